"""Products with a matrix that is mostly zeros, such as MNIST.

This is BLAS's own scheme, less the zeros. The dense factor is cut into panels that stay in the L2 cache.
A few rows of the result stay in registers, and a column of the sparse factor that is zero in all is skipped.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import config, extending, types
from numba.core import cgutils, codegen

from shallownets.jit import compiled

# The layout is compiled into the kernels, so it must follow the features that Numba compiles for and keys its
# cache by. Under NUMBA_CPU_NAME=generic, those are not the host's.
_CHOSEN = getattr(config, "CPU_FEATURES", None)
_TARGET = codegen.get_host_cpu_features() if _CHOSEN is None else _CHOSEN
# A panel is four x86 vector registers wide. A group is as many rows as then fit, while still skipping much.
PANEL_BYTES, GROUP = (256, 4) if "+avx512f" in _TARGET else (128, 3)
REGISTERS = 4
CACHE_LINE = 64
LOOK_AHEAD = 128  # Entries to prefetch: the hardware alone leaves the first panel waiting for memory.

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


@intrinsic
def _combine_rows(typing_context: Any, columns: Any, values: Any, panel: Any, outputs: Any) -> Any:
    """Write the rows of valuesᵀ @ panel[columns] to the starts of the first GROUP arrays of `outputs`.

    A row of `panel` is one LLVM vector. Numba's own loops would keep the sums in memory, not in registers.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kinds = [*signature.args[:3], *signature.args[3]]
        arrays = [*arguments[:3], *cgutils.unpack_tuple(builder, arguments[3])]
        columns, values, panel, *outputs = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(kinds[: 3 + GROUP], arrays, strict=False)
        )
        number = signature.args[1].dtype
        size = number.bitwidth // 8
        vector = ir.VectorType(context.get_value_type(number), PANEL_BYTES // REGISTERS // size)
        zeros = ir.Constant(vector, None)
        first_lane = ir.Constant(ir.VectorType(cgutils.int32_t, vector.count), None)
        rows = builder.bitcast(panel.data, vector.as_pointer())
        entries = builder.bitcast(values.data, ir.ArrayType(vector.element, GROUP).as_pointer())
        parts = list(map(cgutils.intp_t, range(REGISTERS)))
        sums = [[cgutils.alloca_once_value(builder, zeros) for _ in outputs] for _ in parts]
        with cgutils.for_range(builder, columns.nitems) as loop:
            column = builder.zext(builder.load(builder.gep(columns.data, [loop.index])), cgutils.intp_t)
            row = builder.gep(rows, [builder.mul(column, cgutils.intp_t(REGISTERS))])
            ahead = builder.add(loop.index, cgutils.intp_t(LOOK_AHEAD))
            _emit_prefetch(builder, entries, ahead)
            _emit_prefetch(builder, columns.data, ahead)
            entry = builder.load(builder.gep(entries, [loop.index]))
            lanes = [
                builder.insert_element(zeros, builder.extract_value(entry, index), cgutils.int32_t(0))
                for index in range(GROUP)
            ]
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


def multiply(matrix: Compressed, dense: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Write matrix @ dense to `out`, which is C-ordered and of the matrix's dtype."""
    depth, units = dense.shape
    width = PANEL_BYTES // out.itemsize
    memory = np.zeros(depth * PANEL_BYTES + CACHE_LINE, np.uint8)
    panel = np.ndarray((depth, width), out.dtype, memory, offset=-memory.ctypes.data % CACHE_LINE)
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


@compiled()
def _compress(X: np.ndarray, starts: np.ndarray, columns: np.ndarray, values: np.ndarray) -> None:
    at, width = np.uint64(0), X.shape[1]  # Unsigned indices are not tested for wrapping.
    used = np.empty(width, np.uint8)
    for group in range(len(starts) - 1):
        i, j, k, m = _rows(group, len(X))
        a, b, c, d = X[i], X[j], X[k], X[m]
        for column in range(width):
            used[column] = (a[column] != 0) | (b[column] != 0) | (c[column] != 0) | (d[column] != 0)
        first = at
        for column in range(width):  # Writing each column, and moving on only if it is used, needs no branch.
            columns[at] = column
            at += used[column]
            _prefetch(d, width + GROUP * column)
        for entry in range(first, at):
            kept = columns[entry]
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
    X = X.view()
    X.flags.writeable = False  # One compiled version then serves arrays and read-only memory maps.
    _compress(X, starts, columns, values)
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
