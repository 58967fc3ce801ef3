"""SIMD vectors for numba kernels, where LLVM will not keep a short loop in registers by itself.

LLVM splits a vector to fit the processor, so the same code runs on AVX-512, AVX2 and NEON. Vectors of floats
take `+` and `*`. Loads and stores use flat offsets into C-ordered arrays, and are not bounds-checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.extending import intrinsic, models, overload, register_model

VECTOR_SIZE = 16
_FEATURES = (config.CPU_FEATURES or binding.get_host_cpu_features().flatten()).split(",")
WIDE = 2 * VECTOR_SIZE if "+avx512f" in _FEATURES else VECTOR_SIZE
"""Six vectors of this many values fill the registers that a matrix product may sum in."""
HAS_PAIR_PRODUCTS = "+avx2" in _FEATURES
"""Whether `add_pair_products` is one instruction."""
_INDEX = ir.IntType(32)


class _Vector(types.Type):
    def __init__(self, dtype: Any, count: int = VECTOR_SIZE) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(name=f"Vector({dtype}, {count})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: _Vector) -> None:
        element = manager.lookup(vector_type.dtype).get_value_type()
        super().__init__(manager, vector_type, ir.VectorType(element, vector_type.count))


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])


def _picked(builder: Any, vector: Any, places: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, len(places)), [*places]))


def _repeat(builder: Any, scalar: Any, count: int) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, count), ir.Undefined)
    return _picked(builder, builder.insert_element(empty, scalar, _INDEX(0)), [0] * count)


def _sources(count: int) -> tuple[Any, Any, Any]:
    @intrinsic
    def load(_: Any, array: Any, offset: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            vector = context.get_value_type(signature.return_type)
            address = builder.bitcast(_address(context, builder, array, *args), vector.as_pointer())
            return builder.load(address, align=4)

        return _Vector(array.dtype, count)(array, types.intp), generate

    @intrinsic
    def spread(_: Any, scalar: Any) -> Any:
        """The scalar in every place."""
        return _Vector(scalar, count)(scalar), lambda _, builder, __, args: _repeat(builder, args[0], count)

    @intrinsic
    def spread_from(_: Any, array: Any, offset: Any) -> Any:
        """One element in every place."""

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return _repeat(builder, builder.load(_address(context, builder, array, *args)), count)

        return _Vector(array.dtype, count)(array, types.intp), generate

    return load, spread, spread_from


load, spread = _sources(VECTOR_SIZE)[:2]
load_wide, spread_wide, spread_wide_from = _sources(WIDE)


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, array, args[0], args[1])
        builder.store(args[2], builder.bitcast(address, args[2].type.as_pointer()), align=4)

    return types.void(array, types.intp, _Vector(array.dtype, vector.count)), generate


def _compare(builder: Any, vector_type: _Vector, relation: str, left: Any, right: Any) -> Any:
    is_whole = isinstance(vector_type.dtype, types.Integer)
    return (builder.icmp_signed if is_whole else builder.fcmp_ordered)(relation, left, right)


@intrinsic
def where_greater(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(_compare(builder, left, ">", args[0], args[1]), args[2], args[3])

    return then(left, left, then, then), generate


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left = args[0]
        while half := left.type.count // 2:
            low, high = (_picked(builder, left, range(start, start + half)) for start in (0, half))
            left = builder.select(_compare(builder, vector, ">", low, high), low, high)
        return builder.extract_element(left, _INDEX(0))

    return vector.dtype(vector), generate


@intrinsic
def bits_at_least(_: Any, left: Any, right: Any) -> Any:
    """A bit for each place, which is set where `left` is no less than `right`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(_compare(builder, left, ">=", *args), ir.IntType(left.count))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(left, left), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    return bits(bits), lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(1))


@intrinsic
def add_pair_products(_: Any, sums: Any, left: Any, right: Any) -> Any:
    """Each int32 of `left` and of `right` holds two int16. Both products are added to its place in `sums`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        count = 2 * sums.count
        narrow = (builder.bitcast(operand, ir.VectorType(ir.IntType(16), count)) for operand in args[1:])
        products = builder.mul(*(builder.sext(operand, ir.VectorType(_INDEX, count)) for operand in narrow))
        return builder.add(
            args[0], builder.add(*(_picked(builder, products, range(first, count, 2)) for first in (0, 1)))
        )

    return sums(sums, sums, sums), generate


def _define(function: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args, flags=["contract"])

        return left(left, left), generate

    @overload(function, strict=False)
    def _(left: Any, right: Any) -> Any:
        if isinstance(left, _Vector) and left == right:
            return lambda left, right: apply(left, right)
        return None


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
