"""Machine code for `jit.primitives`."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, signature

from hui_framework.jit import primitives
from hui_framework.jit.backend.memory_types import (
    POINTER,
    WORD,
    RecordType,
    SpanType,
    element_pointer,
    element_size,
    load_words,
    make_array,
    make_span,
    require_start_within,
    store_words,
)
from hui_framework.jit.layouts import Record

STATUS = ir.IntType(32)

# A primitive's numba type, by its Python function.
INTRINSICS: dict[object, Any] = {}

Emit = Callable[..., Any]  # (context, builder, *values) -> value
Typer = Callable[..., tuple[Any, Emit] | None]  # (*argument types) -> (result type, emit)


def intrinsic_type(key: object, typer: Typer) -> Any:
    """A callable whose code depends on its argument types. Integers reach `emit` as 64 bits."""

    def lower(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        typed = typer(*sig.args)
        assert typed
        result = typed[1](context, builder, *values)
        return context.get_dummy_value() if result is None else result

    def generic(self: Any, args: Any, kws: Any) -> Any:
        args = [types.int64 if isinstance(arg, types.Integer) else arg for arg in args]
        typed = None if kws else typer(*args)
        return typed and signature(typed[0], *args)

    cpu_target.target_context.insert_func_defn([(lower, key, (types.VarArg(types.Any),))])
    return types.Function(type("Intrinsic", (AbstractTemplate,), {"key": key, "generic": generic}))


def implements(function: object) -> Callable[[Typer], Typer]:
    def register(typer: Typer) -> Typer:
        INTRINSICS[function] = intrinsic_type(function, typer)
        return typer

    return register


def external(builder: Any, name: str, result: Any, *values: Any) -> Any:
    function_type = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), values)


@implements(primitives.call)
def _call(_: Any, *argument_types: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, address: Any, *values: Any) -> Any:
        words = cgutils.alloca_once(builder, WORD, size=len(values) + 1)
        for offset, (value_type, value) in enumerate(zip(argument_types, values, strict=True)):
            store_words(builder, value_type, value, words, offset)
        entry = builder.inttoptr(address, ir.FunctionType(STATUS, [words.type]).as_pointer())
        status = builder.call(entry, [words])
        with builder.if_then(builder.icmp_signed("!=", status, STATUS(0)), likely=False):
            builder.ret(status)
        return builder.load(words)

    return types.int64, emit


@implements(primitives.as_number)
def _as_number(answer: Any) -> tuple[Any, Emit]:
    if not isinstance(answer, types.Integer | types.Float):
        raise primitives.not_a_number(
            None if isinstance(answer, types.Optional) else types.unliteral(answer)
        )
    return answer, lambda _, __, value: value


@implements(primitives.as_value)
def _as_value(answer: Any) -> tuple[Any, Emit]:
    pair = types.UniTuple(types.int64, 2)
    is_ratio = isinstance(answer, types.BaseTuple) and len(answer) == 2
    if not (is_ratio and all(isinstance(part, types.Integer) for part in answer)):
        is_ratio = False
        if not isinstance(answer, types.Boolean):
            _as_number(answer)

    def emit(context: Any, builder: Any, value: Any) -> Any:
        if is_ratio:
            ratio = context.cast(builder, value, answer, pair)
            is_bad = builder.icmp_signed("<=", builder.extract_value(ratio, 1), WORD(0))
            with builder.if_then(is_bad, likely=False):
                builder.ret(STATUS(primitives.RAISED))
            return ratio
        if isinstance(answer, types.Float):
            bits = builder.bitcast(context.cast(builder, value, answer, types.float64), WORD)
            return context.make_tuple(builder, pair, [bits, WORD(primitives.FLOAT)])
        whole = context.cast(builder, value, answer, types.int64)
        return context.make_tuple(builder, pair, [whole, WORD(primitives.WHOLE)])

    return pair, emit


@implements(primitives.bits_float)
def _bits_float(_: Any) -> tuple[Any, Emit]:
    return types.float64, lambda _, builder, bits: builder.bitcast(bits, ir.DoubleType())


@implements(primitives.is_product_below)
def _is_product_below(*_: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, *words: Any) -> Any:
        wide = [builder.sext(word, ir.IntType(128)) for word in words]
        return builder.icmp_signed("<", builder.mul(*wide[:2]), builder.mul(*wide[2:]))

    return types.boolean, emit


@implements(primitives.as_truth)
def _as_truth(answer: Any) -> tuple[Any, Emit]:
    inner = answer.type if isinstance(answer, types.Optional) else answer
    if not isinstance(inner, types.Boolean | types.NoneType):
        raise primitives.not_a_truth(types.unliteral(answer))

    def emit(context: Any, builder: Any, value: Any) -> Any:
        if isinstance(answer, types.Optional):
            optional = context.make_helper(builder, answer, value)
            return builder.and_(cgutils.as_bool_bit(builder, optional.valid), optional.data)
        return cgutils.false_bit if inner == types.none else value

    return types.boolean, emit


@implements(primitives.unpack)
def _unpack(_: Any, layout: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, words: Any, _: Any) -> Any:
        data = builder.extract_value(words, 0)
        return load_words(context, builder, layout.instance_type, data, 0)

    return layout.instance_type, emit


@implements(primitives.address_of)
def _address_of(value_type: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, value: Any) -> Any:
        pointer = value if isinstance(value_type, RecordType) else builder.extract_value(value, 0)
        return builder.ptrtoint(pointer, WORD)

    return types.int64, emit


@implements(primitives.span_at)
def _span_at(_: Any, __: Any, element: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, address: Any, count: Any, _: Any) -> Any:
        return make_span(builder, builder.inttoptr(address, POINTER), count)

    return SpanType(element.instance_type), emit


@implements(primitives.record_at)
def _record_at(_: Any, kind: Any) -> tuple[Any, Emit]:
    assert issubclass(kind.instance_type.kind, Record)
    return kind.instance_type, lambda _, builder, address, __: builder.inttoptr(address, POINTER)


@implements(primitives.size_of)
def _size_of(element: Any) -> tuple[Any, Emit]:
    return types.int64, lambda *_: WORD(element_size(element.instance_type))


@implements(primitives.as_array)
def _as_array(span_type: SpanType) -> tuple[Any, Emit]:
    array_type = types.Array(span_type.element, 1, "C", readonly=True)

    def emit(context: Any, builder: Any, span: Any) -> Any:
        data, length = builder.extract_value(span, 0), builder.extract_value(span, 1)
        return make_array(context, builder, array_type, data, [length])

    return array_type, emit


@implements(primitives.read_only)
def _read_only(span_type: SpanType) -> tuple[Any, Emit]:
    return SpanType(span_type.element, is_writable=False), lambda _, __, span: span


@implements(primitives.reallocate)
def _reallocate(*_: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, address: Any, size: Any) -> Any:
        old = builder.inttoptr(address, POINTER)
        block = external(builder, "PyMem_RawRealloc", POINTER, old, size)
        with builder.if_then(cgutils.is_null(builder, block), likely=False):
            builder.ret(STATUS(primitives.OUT_OF_MEMORY))
        return builder.ptrtoint(block, WORD)

    return types.int64, emit


@implements(primitives.free)
def _free(_: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, address: Any) -> None:
        external(builder, "PyMem_RawFree", ir.VoidType(), builder.inttoptr(address, POINTER))

    return types.none, emit


@implements(primitives.read_shared)
def _read_shared(span_type: SpanType, _: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, span: Any, index: Any) -> Any:
        pointer = element_pointer(builder, span_type, span, index)
        return builder.load_atomic(builder.bitcast(pointer, WORD.as_pointer()), "monotonic", 8)

    assert span_type.element == types.int64
    return types.int64, emit


@implements(primitives.prefetch)
def _prefetch(span_type: SpanType, _: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, span: Any, index: Any) -> None:
        pointer = element_pointer(builder, span_type, span, index)
        read, keep_close, data = STATUS(0), STATUS(3), STATUS(1)
        external(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, read, keep_close, data)

    return types.none, emit


@implements(primitives.count_ones)
def _count_ones(_: Any) -> tuple[Any, Emit]:
    return types.int64, lambda _, builder, word: builder.ctpop(word)


@implements(primitives.lowest_one)
def _lowest_one(_: Any) -> tuple[Any, Emit]:
    return types.int64, lambda _, builder, word: builder.cttz(word, cgutils.false_bit)


@implements(primitives.bit_length)
def _bit_length(_: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, word: Any) -> Any:
        return builder.sub(WORD(64), builder.ctlz(word, cgutils.false_bit))

    return types.int64, emit


@implements(primitives.float_bits)
def _float_bits(value_type: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, value: Any) -> Any:
        return builder.bitcast(context.cast(builder, value, value_type, types.float64), WORD)

    return types.int64, emit


def _unaligned_word(builder: Any, span_type: SpanType, span: Any, index: Any) -> Any:
    return builder.bitcast(element_pointer(builder, span_type, span, index), WORD.as_pointer())


@implements(primitives.load_word)
def _load_word(span_type: SpanType, _: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, span: Any, index: Any) -> Any:
        require_start_within(context, builder, span, index)
        return builder.load(_unaligned_word(builder, span_type, span, index), align=1)

    return types.int64, emit


@implements(primitives.store_word)
def _store_word(span_type: SpanType, *_: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, span: Any, index: Any, word: Any) -> None:
        require_start_within(context, builder, span, index)
        builder.store(word, _unaligned_word(builder, span_type, span, index), align=1)

    return types.none, emit


def _extreme(relation: Callable[[int, int], bool]) -> Typer:
    """numba compiles its own min and max anew in each process, which would slow every build."""

    def typer(*argument_types: Any) -> tuple[Any, Emit] | None:
        if argument_types != (types.int64, types.int64):
            return None
        name = "llvm.smax.i64" if relation is operator.gt else "llvm.smin.i64"
        return types.int64, lambda _, builder, *pair: external(builder, name, WORD, *pair)

    return typer


# For the framework's own kernels, which take the least or greatest of two integers only.
PAIRWISE = {
    "max": intrinsic_type("max of two", _extreme(operator.gt)),
    "min": intrinsic_type("min of two", _extreme(operator.lt)),
}
