"""A row of `UNITS` float32 numbers as one value in compiled code, with `+`, `-` and `*`.

Such a value stays in vector registers. A loop over the units would keep its sums in memory, and would test
its arrays for overlap each time that it starts. Matrices are flat arrays of rows; no index is checked.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

UNITS = 64
PAIRS = UNITS // 2  # Unit j and unit j + PAIRS gate each other.

intrinsic: Any = extending.intrinsic  # Its own annotations count the typing context as an argument.
_VECTOR = ir.VectorType(ir.FloatType(), UNITS)
_ZEROS = _VECTOR(None)


class _RowType(types.Type):
    pass


_ROW = _RowType("Row")


class _RowModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


def _as_row(builder: Any, value: Any) -> Any:
    """A float32 stands for a row of its copies."""
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_ZEROS, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, _ZEROS, ir.VectorType(cgutils.int32_t, UNITS)(None))


@intrinsic
def zeros(typing_context: Any) -> Any:
    return _ROW(), lambda *_: _ZEROS


@intrinsic
def load(typing_context: Any, matrix: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _ROW(types.float32[::1].copy(readonly=True), types.intp), generate


@intrinsic
def store(typing_context: Any, matrix: Any, index: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), 4)

    return types.void(types.float32[::1], types.intp, _ROW), generate


@intrinsic
def where_positive(typing_context: Any, test: Any, row: Any) -> Any:
    """`row` where `test` is above 0, and 0 elsewhere."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", arguments[0], _ZEROS), arguments[1], _ZEROS)

    return _ROW(_ROW, _ROW), generate


@extending.register_jitable
def relu(row: Any) -> Any:
    return where_positive(row, row)


@intrinsic
def where_within(typing_context: Any, test: Any, limit: Any, row: Any) -> Any:
    """`row` where `test` is less than `limit` in size, and 0 elsewhere."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        absolute = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fabs.v{UNITS}f32")
        sizes, limits = builder.call(absolute, [arguments[0]]), _as_row(builder, arguments[1])
        return builder.select(builder.fcmp_ordered("<", sizes, limits), arguments[2], _ZEROS)

    return _ROW(_ROW, types.float32, _ROW), generate


@intrinsic
def hard_tanh(typing_context: Any, row: Any) -> Any:
    """`row` clipped to [−1, 1]."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        for comparison, bound in ("<", _VECTOR(1.0)), (">", _VECTOR(-1.0)):
            value = builder.select(builder.fcmp_ordered(comparison, value, bound), value, bound)
        return value

    return _ROW(_ROW), generate


@intrinsic
def partners(typing_context: Any, row: Any) -> Any:
    """`row` with its halves exchanged."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        order = [(unit + PAIRS) % UNITS for unit in range(UNITS)]
        return builder.shuffle_vector(arguments[0], _ZEROS, ir.VectorType(cgutils.int32_t, UNITS)(order))

    return _ROW(_ROW), generate


@extending.register_jitable
def gates(row: Any) -> Any:
    """What each unit's activation is multiplied by, from the pre-activations."""
    return hard_tanh(partners(row))


@intrinsic
def total(typing_context: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        add_up = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{UNITS}f32")
        return builder.call(add_up, [ir.FloatType()(-0.0), arguments[0]], fastmath=["reassoc"])

    return types.float32(_ROW), generate


def _define(instruction: str, *operators: Any) -> None:
    @intrinsic
    def apply(typing_context: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            rows = [_as_row(builder, each) for each in arguments]
            return getattr(builder, instruction)(*rows, flags=["contract"])

        return _ROW(_ROW if left == _ROW else types.float32, _ROW), generate

    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if right == _ROW else None

    for each in operators:
        extending.overload(each, strict=False)(choose)


extending.register_model(_RowType)(_RowModel)
_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul)
