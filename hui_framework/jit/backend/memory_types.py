"""numba types for spans and records, and their loads and stores."""

import operator
from typing import Any, ClassVar

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.extending import lower_builtin, register_model
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.np import arrayobj, numpy_support

from hui_framework.jit import layouts
from hui_framework.jit.kernels import Variant
from hui_framework.jit.layouts import ArrayOf, Lane, Layout, SpanOf, TupleOf

WORD = ir.IntType(64)
POINTER = ir.IntType(8).as_pointer()


class RecordType(types.Type):
    kinds: ClassVar[dict[str, type[layouts.Record]]] = {}  # by the name in numba's messages

    def __init__(self, kind: type[layouts.Record], variant: Variant) -> None:
        self.kind, self.variant = kind, variant
        self.kinds[kind.__name__] = kind
        super().__init__(kind.__name__)

    @property
    def key(self) -> object:
        return self.kind, self.variant


class SpanType(types.IterableType):
    def __init__(self, element: Any, is_writable: bool = True) -> None:
        self.element, self.is_writable = element, is_writable
        # Every integer is read as 64 bits, so arithmetic never wraps early or mixes signs.
        self.value = types.int64 if isinstance(element, types.Integer) else element
        super().__init__(f"{'' if is_writable else 'readonly '}span({element})")

    @property
    def key(self) -> object:
        return self.element, self.is_writable

    @property
    def iterator_type(self) -> Any:
        return SpanIterator(self)


class SpanIterator(types.SimpleIteratorType):
    def __init__(self, span: SpanType) -> None:
        self.span = span
        super().__init__(f"iter({span})", span.value)

    @property
    def key(self) -> object:
        return self.span


register_model(RecordType)(models.OpaqueModel)


@register_model(SpanType)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, span: SpanType) -> None:
        super().__init__(manager, span, [("data", types.voidptr), ("length", types.int64)])


@register_model(SpanIterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, iterator: SpanIterator) -> None:
        members = [("span", iterator.span), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, iterator, members)


def element_type(element: type[Any], variant: Variant) -> Any:
    if layouts.is_record(element):
        return RecordType(element, variant)
    if element is Lane:
        return types.int32 if variant.narrow else types.int64
    return numpy_support.from_dtype(np.dtype(element))


def numba_type(layout: Layout, variant: Variant) -> Any:
    match layout:
        case SpanOf(element=element):
            return SpanType(element_type(element, variant))
        case ArrayOf(element=element, dimensions=dimensions):
            kind = element_type(element, variant)
            return types.Array(kind, dimensions, "C", readonly=not layout.is_writable)
        case TupleOf(kind=kind, members=members):
            member_types = [numba_type(member, variant) for member in members]
            return types.BaseTuple.from_types(member_types, None if kind is tuple else kind)
    return element_type(layout, variant)


def element_size(element: Any) -> int:
    if isinstance(element, RecordType):
        return 8 * layouts.words_in(element.kind)
    return int(numpy_support.as_dtype(element).itemsize)


def word_pointer(builder: Any, base: Any, offset: int, value_type: Any = WORD) -> Any:
    word = builder.gep(builder.bitcast(base, WORD.as_pointer()), [WORD(offset)], inbounds=True)
    return builder.bitcast(word, value_type.as_pointer())


def make_span(builder: Any, data: Any, length: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [data, length])


def make_array(context: Any, builder: Any, array_type: Any, data: Any, shape: list[Any]) -> Any:
    array = arrayobj.make_array(array_type)(context, builder)
    strides = [WORD(element_size(array_type.dtype))]
    for extent in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], extent))
    data = builder.bitcast(data, array.data.type)
    arrayobj.populate_array(array, data, shape, strides, strides[-1], meminfo=None)
    return array._getvalue()


def load_words(context: Any, builder: Any, value_type: Any, base: Any, offset: int) -> Any:
    """Read a value that lies at a word offset, as `layouts.encode` wrote it."""

    def word(index: int, kind: Any = WORD) -> Any:
        return builder.load(word_pointer(builder, base, offset + index, kind))

    if isinstance(value_type, SpanType):
        return make_span(builder, word(0, POINTER), word(1))
    if isinstance(value_type, types.Array):
        shape = [word(1 + axis) for axis in range(value_type.ndim)]
        return make_array(context, builder, value_type, word(0, POINTER), shape)
    if isinstance(value_type, types.BaseTuple):
        members = []
        for member in value_type:
            members.append(load_words(context, builder, member, base, offset))
            offset += _width(member)
        return context.make_tuple(builder, value_type, members)
    if value_type == types.boolean:
        return builder.icmp_signed("!=", word(0), WORD(0))
    return word(0, context.get_value_type(value_type))


def store_words(builder: Any, value_type: Any, value: Any, base: Any, offset: int) -> None:
    if isinstance(value_type, SpanType):
        parts = [builder.extract_value(value, 0), builder.extract_value(value, 1)]
    else:
        parts = [builder.zext(value, WORD) if value_type == types.boolean else value]
    for index, part in enumerate(parts):
        builder.store(part, word_pointer(builder, base, offset + index, part.type))


def _width(value_type: Any) -> int:
    if isinstance(value_type, types.BaseTuple):
        return sum(map(_width, value_type))
    if isinstance(value_type, types.Array):
        return 1 + int(value_type.ndim)
    return 2 if isinstance(value_type, SpanType) else 1


def element_pointer(builder: Any, span_type: SpanType, span: Any, index: Any) -> Any:
    offset = builder.mul(index, WORD(element_size(span_type.element)), flags=["nsw"])
    return builder.gep(builder.extract_value(span, 0), [offset], inbounds=True)


def _require_below(context: Any, builder: Any, index: Any, limit: Any, relation: str) -> None:
    if context.enable_boundscheck:
        with builder.if_then(builder.not_(builder.icmp_unsigned(relation, index, limit)), False):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of range",))


def require_start_within(context: Any, builder: Any, span: Any, start: Any) -> None:
    """A vector or a word may run into the padding past a span's end, but not start there."""
    _require_below(context, builder, start, builder.extract_value(span, 1), "<=")


def _read_element(context: Any, builder: Any, span_type: SpanType, span: Any, index: Any) -> Any:
    pointer = element_pointer(builder, span_type, span, index)
    if isinstance(span_type.element, RecordType):
        return pointer
    stored = context.get_data_type(span_type.element)
    value = context.unpack_value(
        builder, span_type.element, builder.bitcast(pointer, stored.as_pointer())
    )
    return context.cast(builder, value, span_type.element, span_type.value)


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        span, index = args
        if isinstance(span, SpanType) and isinstance(index, types.Integer):
            return signature(span.value, span, types.int64)
        if isinstance(span, SpanType) and isinstance(index, types.SliceType) and not index.has_step:
            return signature(span, span, types.slice2_type)
        return None


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        span, index, value = args
        if not isinstance(span, SpanType) or not isinstance(value, types.Number | types.Boolean):
            return None
        if not span.is_writable:
            return None
        if isinstance(index, types.Integer):
            return signature(types.none, span, types.int64, span.value)
        if isinstance(index, types.SliceType) and not index.has_step:
            return signature(types.none, span, types.slice2_type, span.value)
        return None


@infer_global(len)
class _Length(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        return signature(types.int64, *args) if isinstance(args[0], SpanType) else None


@lower_builtin(len, SpanType)
def _length(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.extract_value(args[0], 1)


@lower_builtin(operator.getitem, SpanType, types.Integer)
def _get_element(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    span, index = args
    _require_below(context, builder, index, builder.extract_value(span, 1), "<")
    return _read_element(context, builder, sig.args[0], span, index)


@lower_builtin(operator.setitem, SpanType, types.Integer, types.Any)
def _set_element(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    span_type, (span, index, value) = sig.args[0], args
    _require_below(context, builder, index, builder.extract_value(span, 1), "<")
    stored = context.get_data_type(span_type.element)
    pointer = builder.bitcast(element_pointer(builder, span_type, span, index), stored.as_pointer())
    value = context.cast(builder, value, span_type.value, span_type.element)
    context.pack_value(builder, span_type.element, value, pointer)
    return context.get_dummy_value()


@lower_builtin(operator.getitem, SpanType, types.SliceType)
def _get_slice(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    span, bounds = args[0], context.make_helper(builder, sig.args[1], args[1])
    length = builder.extract_value(span, 1)
    stop = builder.select(builder.icmp_signed("<", bounds.stop, length), bounds.stop, length)
    _require_below(context, builder, stop, length, "<=")
    _require_below(context, builder, bounds.start, stop, "<=")
    data = element_pointer(builder, sig.args[0], span, bounds.start)
    return make_span(builder, data, builder.sub(stop, bounds.start))


@lower_builtin(operator.setitem, SpanType, types.SliceType, types.Any)
def _fill_slice(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    part = _get_slice(context, builder, sig, args)
    with cgutils.for_range(builder, builder.extract_value(part, 1)) as loop:
        _set_element(context, builder, sig, (part, loop.index, args[2]))
    return context.get_dummy_value()


@lower_builtin("getiter", SpanType)
def _iterate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    iterator = context.make_helper(builder, sig.return_type)
    iterator.span = args[0]
    iterator.index = cgutils.alloca_once_value(builder, WORD(0))
    return iterator._getvalue()


@lower_builtin("iternext", SpanIterator)
@iternext_impl(RefType.UNTRACKED)
def _advance(context: Any, builder: Any, sig: Any, args: Any, result: Any) -> None:
    iterator = context.make_helper(builder, sig.args[0], args[0])
    index = builder.load(iterator.index)
    valid = builder.icmp_signed("<", index, builder.extract_value(iterator.span, 1))
    result.set_valid(valid)
    with builder.if_then(valid):
        result.yield_(_read_element(context, builder, sig.args[0].span, iterator.span, index))
        builder.store(builder.add(index, WORD(1), flags=["nsw"]), iterator.index)
