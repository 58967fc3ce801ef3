"""A vector of 16 floats for numba kernels, where LLVM will not keep a short loop in registers by itself.

LLVM splits the vector to fit the processor, so the same code runs on AVX-512, AVX2 and NEON. Vectors take
`+`, `-` and `*`. Loads and stores use flat offsets into C-ordered arrays, and are not bounds-checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
_INDEX = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])


def _repeat(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
    first = builder.insert_element(empty, scalar, _INDEX(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INDEX, LANES), [0] * LANES))


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        address = builder.bitcast(_address(context, builder, array, *args), vector.as_pointer())
        return builder.load(address, align=4)

    return _Lanes(array.dtype)(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, array, args[0], args[1])
        builder.store(args[2], builder.bitcast(address, args[2].type.as_pointer()), align=4)

    return types.void(array, types.intp, _Lanes(array.dtype)), generate


@intrinsic
def spread(_: Any, scalar: Any) -> Any:
    """The scalar in every lane."""
    return _Lanes(scalar)(scalar), lambda context, builder, signature, args: _repeat(builder, args[0])


@intrinsic
def spread_from(_: Any, array: Any, offset: Any) -> Any:
    """One element in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _repeat(builder, builder.load(_address(context, builder, array, *args)))

    return _Lanes(array.dtype)(array, types.intp), generate


@intrinsic
def where_greater(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", args[0], args[1]), args[2], args[3])

    return then(left, left, then, then), generate


def _conversion(dtype: Any, instruction: str) -> Any:
    @intrinsic
    def convert(_: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(args[0], context.get_value_type(signature.return_type))

        return _Lanes(dtype)(vector), generate

    return convert


to_double = _conversion(types.float64, "fpext")
to_single = _conversion(types.float32, "fptrunc")


def _define(function: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args, flags=["contract"])

        return left(left, left), generate

    @overload(function, strict=False)
    def _(left: Any, right: Any) -> Any:
        if isinstance(left, _Lanes) and left == right:
            return lambda left, right: apply(left, right)
        return None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
