"""Products with a matrix that is mostly zeros, such as MNIST.

This is BLAS's own scheme, less the zeros. The dense factor is cut into panels that stay in the L2 cache.
A few rows of the result stay in registers, and a column of the sparse factor that is zero in all is skipped.
"""

import math
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import config, extending, types
from numba.core import cgutils, codegen

from shallownets.common.jit import compiled

# The layout is compiled into the kernels, so it must follow the features that Numba compiles for and keys its
# cache by. Under NUMBA_CPU_NAME=generic, those are not the host's.
_CHOSEN = getattr(config, "CPU_FEATURES", None)
_TARGET = codegen.get_host_cpu_features() if _CHOSEN is None else _CHOSEN
# A panel is four x86 vector registers wide. A group is as many rows as then fit, while still skipping much.
PANEL_BYTES, GROUP = (256, 4) if "+avx512f" in _TARGET else (128, 3)
REGISTERS = 4
CACHE_LINE = 64
ONE_PASS_BYTES = 2**18  # of a dense factor that stays whole in any recent processor's L2 cache
LOOK_AHEAD = 128  # Entries to prefetch: the hardware alone leaves the first panel waiting for memory.

# For each byte, the places of its set bits, and then of the others.
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_SET_BITS = np.argsort(1 - _BITS, axis=1, kind="stable").astype(np.uint32)

intrinsic: Any = extending.intrinsic  # Its own annotations count the typing context as an argument.


class Compressed(NamedTuple):
    """Compressed sparse rows, in groups: `values` is (entries, GROUP). The last row may repeat."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def _emit_prefetch(builder: Any, pointer: Any, offset: Any) -> None:
    """Ask for the cache line of pointer[offset], which will soon be read. Any address is safe."""
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    address = builder.bitcast(builder.gep(pointer, [offset]), cgutils.voidptr_t)
    builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # To read, keep, and as data.


@intrinsic
def _prefetch(typing_context: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _emit_prefetch(builder, context.make_array(array)(context, builder, arguments[0]).data, arguments[1])

    return types.void(array, offset), generate


def _arrays(context: Any, builder: Any, signature: Any, arguments: Any, place: int) -> list[Any]:
    """An intrinsic's argument, which is an array or a tuple of them, as a list of at most GROUP."""
    kind, value = signature.args[place], arguments[place]
    pairs = (
        [(kind, value)]
        if isinstance(kind, types.Array)
        else zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
    )
    return [context.make_array(each)(context, builder, item) for each, item in pairs][:GROUP]


@intrinsic
def _list_eight(typing_context: Any, rows: Any, set_bits: Any, columns: Any, left: Any, at: Any) -> Any:
    """Of eight columns from `left`, write those where some row is not zero to `columns[at:]`; count them.

    The rows must be contiguous. All eight places are written, so that no branch is needed.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows, (table,), (columns,) = (_arrays(context, builder, signature, arguments, i) for i in range(3))
        left, at = arguments[3:]
        numbers = ir.VectorType(context.get_value_type(signature.args[0][0].dtype), 8)
        places = ir.VectorType(cgutils.int32_t, 8)

        def address(array: Any, offset: Any, kind: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [offset]), kind.as_pointer())

        loaded = [builder.load(address(row, left, numbers), align=4) for row in rows]
        used = reduce(builder.or_, [builder.fcmp_unordered("!=", each, numbers(None)) for each in loaded])
        mask = builder.zext(builder.bitcast(used, cgutils.int8_t), cgutils.intp_t)
        found = builder.load(address(table, builder.mul(mask, cgutils.intp_t(8)), places), align=4)
        base = builder.insert_element(places(None), builder.trunc(left, cgutils.int32_t), cgutils.int32_t(0))
        found = builder.add(found, builder.shuffle_vector(base, base, places(None)))
        builder.store(found, address(columns, at, places), align=4)
        return builder.ctpop(mask)

    return types.intp(rows, set_bits, columns, types.intp, types.intp), generate


@intrinsic
def _combine_rows(typing_context: Any, columns: Any, values: Any, panel: Any, outputs: Any) -> Any:
    """Write the rows of valuesᵀ @ panel[columns] to the starts of the first GROUP arrays of `outputs`.

    `values` is (entries, GROUP), or else a tuple of whole rows, to be read at `columns`.
    Numba's own loops would keep the sums in memory, not in registers.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        (columns,), sources, (panel,), outputs = (
            _arrays(context, builder, signature, arguments, i) for i in range(4)
        )
        number = signature.args[2].dtype
        size = number.bitwidth // 8
        vector = ir.VectorType(context.get_value_type(number), PANEL_BYTES // REGISTERS // size)
        zeros = ir.Constant(vector, None)
        first_lane = ir.Constant(ir.VectorType(cgutils.int32_t, vector.count), None)
        rows = builder.bitcast(panel.data, vector.as_pointer())
        parts = list(map(cgutils.intp_t, range(REGISTERS)))
        sums = [[cgutils.alloca_once_value(builder, zeros) for _ in outputs] for _ in parts]
        with cgutils.for_range(builder, columns.nitems) as loop:
            column = builder.zext(builder.load(builder.gep(columns.data, [loop.index])), cgutils.intp_t)
            row = builder.gep(rows, [builder.mul(column, cgutils.intp_t(REGISTERS))])
            if len(sources) == 1:
                first = builder.mul(loop.index, cgutils.intp_t(GROUP))
                places = [(sources[0], builder.add(first, cgutils.intp_t(index))) for index in range(GROUP)]
                _emit_prefetch(
                    builder, sources[0].data, builder.add(first, cgutils.intp_t(GROUP * LOOK_AHEAD))
                )
                _emit_prefetch(builder, columns.data, builder.add(loop.index, cgutils.intp_t(LOOK_AHEAD)))
            else:  # The next rows, which follow the last of these, arrive while this loop computes.
                places = [(source, column) for source in sources]
                ahead = builder.add(sources[-1].nitems, builder.mul(loop.index, cgutils.intp_t(4 * GROUP)))
                _emit_prefetch(builder, sources[-1].data, ahead)
            numbers = [builder.load(builder.gep(source.data, [offset])) for source, offset in places]
            lanes = [builder.insert_element(zeros, each, cgutils.int32_t(0)) for each in numbers]
            factors = [builder.shuffle_vector(lane, zeros, first_lane) for lane in lanes]
            # Loading the row a register at a time leaves AVX2's sixteen just enough for the sums.
            for part, totals in zip(parts, sums, strict=True):
                loaded = builder.load(builder.gep(row, [part]), align=size)
                for factor, total in zip(factors, totals, strict=True):
                    term = builder.fmul(factor, loaded, flags=["contract"])
                    builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        for part, totals in zip(parts, sums, strict=True):
            for total, output in zip(totals, outputs, strict=True):
                target = builder.gep(builder.bitcast(output.data, vector.as_pointer()), [part])
                builder.store(builder.load(total), target, align=size)

    return types.void(columns, values, panel, outputs), generate


@compiled(inline="always")
def _rows(group: int, count: int) -> tuple[int, int, int, int]:
    """A group's rows. The last repeats where there are fewer than four."""
    first, last = GROUP * group, min(GROUP * (group + 1), count) - 1
    return first, min(first + 1, last), min(first + 2, last), last


@compiled(_nrt=False)  # Nothing is allocated here, and counting references to each slice is slow.
def _multiply_panel(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, panel: np.ndarray, out: np.ndarray, left: int
) -> None:
    for group in range(len(starts) - 1):
        entries = slice(starts[group], starts[group + 1])
        i, j, k, m = _rows(group, len(out))
        outputs = out[i, left:], out[j, left:], out[k, left:], out[m, left:]
        _combine_rows(columns[entries], values[entries], panel, outputs)


def _aligned_zeros(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    memory = np.zeros(math.prod(shape) * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, offset=-memory.ctypes.data % CACHE_LINE)


def multiply(matrix: Compressed, dense: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Write matrix @ dense to `out`, which is C-ordered and of the matrix's dtype."""
    depth, units = dense.shape
    width = PANEL_BYTES // out.itemsize
    panel = _aligned_zeros((depth, width), out.dtype)
    if units < width:
        wide = np.empty((len(out), width), out.dtype)
        panel[:, :units] = dense
        _multiply_panel(*matrix, panel, wide, 0)
        out[:] = wide[:, :units]
        return out
    for left in [*range(0, units - width, width), units - width]:  # The last panel may overlap the others.
        panel[:] = dense[:, left : left + width]
        _multiply_panel(*matrix, panel, out, left)
    return out


@compiled(inline="always")
def _list_columns(rows: tuple[np.ndarray, ...], columns: np.ndarray, at: int) -> int:
    """Write the columns in which some row is not zero from `columns[at]` on, and return where they end."""
    a, b, c, d = rows
    in_eights = len(a) // 8 * 8 if a.strides[0] == a.itemsize else 0
    for left in range(0, in_eights, 8):
        at += _list_eight(rows, _SET_BITS, columns, left, at)
    for column in range(in_eights, len(a)):
        columns[at] = column
        at += (a[column] != 0) | (b[column] != 0) | (c[column] != 0) | (d[column] != 0)
    return at


@compiled(_nrt=False)
def _multiply_rows(X: np.ndarray, panels: np.ndarray, out: np.ndarray, columns: np.ndarray) -> None:
    width = panels.shape[2]
    for group in range(-(-len(X) // GROUP)):
        i, j, k, m = _rows(group, len(X))
        rows = X[i], X[j], X[k], X[m]
        count = _list_columns(rows, columns, 0)
        for index in range(len(panels)):
            left = min(index * width, out.shape[1] - width)  # The last panel may overlap the others.
            outputs = out[i, left:], out[j, left:], out[k, left:], out[m, left:]
            _combine_rows(columns[:count], rows, panels[index], outputs)


def suits_one_pass(dense: np.ndarray) -> bool:
    """Whether `dense` fills a panel, and all its panels stay in the cache together."""
    return dense[0].nbytes >= PANEL_BYTES and dense.nbytes <= ONE_PASS_BYTES


def multiply_in_one_pass(X: np.ndarray, dense: np.ndarray, out: np.ndarray) -> None:
    """Write X @ dense to `out` straight from C-ordered X, which saves compressing it for a single use."""
    depth, units = dense.shape
    width = PANEL_BYTES // out.itemsize
    lefts = [*range(0, units - width, width), units - width]
    panels = _aligned_zeros((len(lefts), depth, width), out.dtype)
    for panel, left in zip(panels, lefts, strict=True):
        panel[:] = dense[:, left : left + width]
    _multiply_rows(_read_only(X), panels, out, np.empty(depth, np.uint32))


def _read_only(X: np.ndarray) -> np.ndarray:
    """With this view, one compiled version serves arrays and read-only memory maps."""
    X = X.view()
    X.flags.writeable = False
    return X


@compiled()
def _compress(X: np.ndarray, starts: np.ndarray, columns: np.ndarray, values: np.ndarray) -> None:
    at, width = 0, X.shape[1]
    for group in range(len(starts) - 1):
        i, j, k, m = _rows(group, len(X))
        a, b, c, d = X[i], X[j], X[k], X[m]
        first, at = at, _list_columns((a, b, c, d), columns, at)
        for entry in range(np.uint64(first), np.uint64(at)):  # Unsigned indices are not tested for wrapping.
            kept = columns[entry]
            _prefetch(d, width + 4 * GROUP * (np.int64(entry) - first))
            values[entry, 0], values[entry, 1], values[entry, 2] = a[kept], b[kept], c[kept]
            values[entry, GROUP - 1] = d[kept]
        starts[group + 1] = at


def compress(X: np.ndarray) -> Compressed:
    """The arrays are views of larger ones: copy them if they are to be kept."""
    groups = -(-len(X) // GROUP)
    room = groups * X.shape[1]
    starts, columns, values = (
        np.zeros(groups + 1, np.intp),
        np.empty(room, np.uint32),
        np.empty((room, GROUP), X.dtype),
    )
    _compress(_read_only(X), starts, columns, values)
    return Compressed(starts, columns[: starts[-1]], values[: starts[-1]])


# tanh(z) = z·P(z²) / Q(z²) to float32's rounding: a minimax fit on [0, 9], with the highest powers first.
_P = tuple(np.array([1.341982424e-08, 2.0661264e-05, 0.003498996153, 0.1338398033, 1], np.float32))
_Q = tuple(np.array([7.804730253e-07, 0.0003291038505, 0.02589020665, 0.4671730181, 1], np.float32))
_TANH_LIMIT = np.float32(9)


@compiled(fastmath={"contract"})
def add_and_squash(Z: np.ndarray, biases: np.ndarray, gain: np.float32) -> None:
    """Overwrite Z (n, L), in float32, with gain·tanh(gain·(Z + biases)) + 1 − gain.

    That is tanh for a gain of 1 and the logistic for ½, in one pass and several times as fast as NumPy's.
    """
    level = np.float32(1) - gain
    for i in range(len(Z)):
        row = Z[i]
        for j in range(len(row)):
            z = gain * (row[j] + biases[j])
            z = _TANH_LIMIT if z > _TANH_LIMIT else z  # Unlike min and max, these pass NaN on.
            z = -_TANH_LIMIT if z < -_TANH_LIMIT else z
            s = z * z
            above = (((_P[0] * s + _P[1]) * s + _P[2]) * s + _P[3]) * s + _P[4]
            below = (((_Q[0] * s + _Q[1]) * s + _Q[2]) * s + _Q[3]) * s + _Q[4]
            row[j] = gain * z * above / below + level
