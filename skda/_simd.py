"""Sixteen float32 values as one number, inside kernels.

Loops over tags, or over a word's vector, are too short for LLVM to vectorise well by itself. Such
rows are padded to a multiple of ``SIMD_WIDTH`` and handled through this type, which LLVM maps onto
the processor's vector registers. ``load`` and ``store`` index a contiguous array as a flat one.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from skda._kernels import array_data, declare_function, intrinsic

SIMD_WIDTH = 16
_FLOATS = ir.VectorType(ir.FloatType(), SIMD_WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), SIMD_WIDTH)


def padded(size: int) -> int:
    """The width of a row that holds this many values."""
    return -(-size // SIMD_WIDTH) * SIMD_WIDTH


class _Vector(types.Type):
    pass


_vector = _Vector("SIMDVector")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _operation(signature: Any) -> Callable[[Callable], Any]:
    """Make a function of an IR builder and one value callable from kernels."""

    def define(build: Callable) -> Any:
        def typer(typing_context: Any, value: Any) -> tuple:
            return signature, lambda context, builder, _, values: build(builder, *values)

        return intrinsic(typer)

    return define


def _define_operator(symbol: Callable, build: Callable) -> None:
    type_callable(symbol)(lambda context: lambda a, b: _vector if a == b == _vector else None)
    lower_builtin(symbol, _vector, _vector)(lambda _, builder, __, values: build(builder, *values))


def _larger(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


# "contract" lets a product and a sum fuse into one instruction.
_define_operator(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define_operator(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_define_operator(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define_operator(operator.or_, _larger)  # a | b is the larger of each pair


def _fold(builder: ir.IRBuilder, values: ir.Value, combine: Callable) -> ir.Value:
    for shift in (8, 4, 2, 1):
        order = _INTEGERS([(lane + shift) % SIMD_WIDTH for lane in range(SIMD_WIDTH)])
        values = combine(builder, values, builder.shuffle_vector(values, values, order))
    return builder.extract_element(values, ir.IntType(32)(0))


@_operation(_vector(types.float32))
def spread(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    """One number in every lane."""
    first = builder.insert_element(_FLOATS(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


@_operation(types.float32(_vector))
def simd_sum(builder: ir.IRBuilder, values: ir.Value) -> ir.Value:
    return _fold(builder, values, ir.IRBuilder.fadd)


@_operation(types.float32(_vector))
def simd_max(builder: ir.IRBuilder, values: ir.Value) -> ir.Value:
    return _fold(builder, values, _larger)


@_operation(_vector(_vector))
def rounded(builder: ir.IRBuilder, values: ir.Value) -> ir.Value:
    kind = ir.FunctionType(_FLOATS, [_FLOATS])
    return builder.call(declare_function(builder.module, kind, "llvm.rint.v16f32"), [values])


@_operation(_vector(_vector))
def power_of_two(builder: ir.IRBuilder, exponents: ir.Value) -> ir.Value:
    """2^n for whole n from -126 to 127, written straight into the exponent bits."""
    biased = builder.add(builder.fptosi(exponents, _INTEGERS), _INTEGERS([127] * SIMD_WIDTH))
    return builder.bitcast(builder.shl(biased, _INTEGERS([23] * SIMD_WIDTH)), _FLOATS)


def _address(context: Any, builder: ir.IRBuilder, signature: Any, values: tuple) -> ir.Value:
    data = array_data(context, builder, signature.args[0], values[0])
    return builder.bitcast(builder.gep(data, [values[1]]), _FLOATS.as_pointer())


@intrinsic
def prefetch(typing_context: Any, array: Any, at: Any) -> tuple:
    """Ask for an element that will be read soon. A place past the end is harmless."""

    def build(context: Any, builder: ir.IRBuilder, signature: Any, values: tuple) -> None:
        address, number = _address(context, builder, signature, values), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = declare_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(3), number(1)])

    return types.none(array, types.intp), build


def _is_flat(array: Any) -> bool:
    return array.dtype == types.float32 and array.layout == "C"


@intrinsic
def load(typing_context: Any, array: Any, at: Any) -> tuple | None:
    def build(context: Any, builder: ir.IRBuilder, signature: Any, values: tuple) -> ir.Value:
        return builder.load(_address(context, builder, signature, values), align=4)

    return (_vector(array, types.intp), build) if _is_flat(array) else None


@intrinsic
def store(typing_context: Any, array: Any, at: Any, vector: Any) -> tuple | None:
    def build(context: Any, builder: ir.IRBuilder, signature: Any, values: tuple) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return (types.none(array, types.intp, _vector), build) if _is_flat(array) else None
