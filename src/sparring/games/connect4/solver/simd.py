"""Vectors of 64-bit integers for kernels, so that one expression tries every column at once.

`load` makes a vector of a record's array. Vectors take Python's integer operators, with each other
or with plain integers; `>>` shifts zeros in, and a comparison gives -1 where it holds, else 0.

Only LLVM's portable instructions are emitted. It turns them into AVX-512, AVX2, NEON or plain
arithmetic, whichever the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from sparring.core.bits import intrinsic

Vector: TypeAlias = Any

_I32, _I64 = ir.IntType(32), ir.IntType(64)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"i64x{count}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(_I64, kind.count))


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments, with each plain integer copied into every lane."""
    vector = context.get_value_type(signature.return_type)
    blank, first = vector(ir.Undefined), ir.VectorType(_I32, vector.count)(None)
    spread = []
    for kind, value in zip(signature.args, values, strict=True):
        if not isinstance(kind, _VectorType):
            number = context.cast(builder, value, kind, types.int64)
            value = builder.insert_element(blank, number, _I32(0))
            value = builder.shuffle_vector(value, blank, first)
        spread.append(value)
    return spread


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _define(function: Any, emit: Callable[..., Any]) -> None:
    """Give vectors a binary operator."""

    def result(left: Any, right: Any) -> Any:
        return next((kind for kind in (left, right) if isinstance(kind, _VectorType)), None)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_vectors(context, builder, signature, values))

    type_callable(function)(lambda _: result)
    for pair in (
        (_VectorType, _VectorType),
        (_VectorType, types.Integer),
        (types.Integer, _VectorType),
    ):
        lower_builtin(function, *pair)(lower)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.sext(builder.icmp_signed(sign, a, b), a.type)


for _name, _instruction in {
    "and": "and_", "or": "or_", "xor": "xor", "lshift": "shl", "rshift": "lshr",
    "add": "add", "sub": "sub", "mul": "mul",
}.items():  # fmt: skip
    for _function in (getattr(operator, f"__{_name}__"), getattr(operator, f"i{_name}")):
        _define(_function, getattr(ir.IRBuilder, _instruction))
for _name, _sign in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _define(getattr(operator, _name), _comparison(_sign))

type_callable(operator.invert)(lambda _: lambda a: a if isinstance(a, _VectorType) else None)
lower_builtin(operator.invert, _VectorType)(
    lambda _, builder, __, values: builder.xor(values[0], values[0].type(-1))
)


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, count: int) -> Any:
    start = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(start, [offset]), ir.VectorType(_I64, count).as_pointer())


@intrinsic
def load(_: Any, array: Any) -> Any:
    """All of an array that is a field of a record."""
    (count,) = array.shape

    def emit(context: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values[0], _I64(0), count), align=8)

    return _VectorType(count)(array), emit


@intrinsic
def load_eight(_: Any, array: Any, offset: Any) -> Any:
    """`array[offset : offset + 8]`, which is a cache line."""

    def emit(context: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values[0], values[1], 8), align=8)

    return _VectorType(8)(array, types.int64), emit


@intrinsic
def store(_: Any, array: Any, vector: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, __: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], _I64(0), vector.count)
        builder.store(values[1], address, align=8)
        return context.get_dummy_value()

    return types.none(array, vector), emit


@intrinsic
def store_eight(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """The reverse of `load_eight`."""

    def emit(context: Any, builder: Any, __: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], 8)
        builder.store(values[2], address, align=8)
        return context.get_dummy_value()

    return types.none(array, types.int64, vector), emit


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring `array[offset]` into the cache, and do not wait for it."""

    def emit(context: Any, builder: Any, __: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], 1)
        address = builder.bitcast(address, cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _I32(0), _I32(3), _I32(1))
        return context.get_dummy_value()

    return types.none(array, types.int64), emit


@intrinsic
def where(_: Any, condition: Any, yes: Any, no: Any) -> Any:
    """Lane by lane, `yes if condition else no`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        test, *choices = _vectors(context, builder, signature, values)
        return builder.select(builder.icmp_signed("!=", test, test.type(None)), *choices)

    return condition(condition, yes, no), emit


@intrinsic
def count(_: Any, cells: Any) -> Any:
    """How many bits are set: in an integer, or in each lane."""
    name = f"v{cells.count}i64" if isinstance(cells, _VectorType) else "i64"

    def emit(__: Any, builder: Any, ___: Any, values: Any) -> Any:
        return _call(builder, f"llvm.ctpop.{name}", values[0].type, *values)

    return cells(cells), emit


@intrinsic
def occupied(_: Any, vector: Any) -> Any:
    """An integer with a bit for each lane that is not 0."""

    def emit(__: Any, builder: Any, ___: Any, values: Any) -> Any:
        flags = builder.icmp_signed("!=", values[0], values[0].type(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(vector.count)), _I64)

    return types.int64(vector), emit


@intrinsic
def highest(_: Any, vector: Any) -> Any:
    """The greatest of the lanes."""

    def emit(__: Any, builder: Any, ___: Any, values: Any) -> Any:
        return _call(builder, f"llvm.vector.reduce.smax.v{vector.count}i64", _I64, *values)

    return types.int64(vector), emit
