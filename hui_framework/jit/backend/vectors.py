"""Machine code for `jit.simd`."""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.extending import lower_builtin, register_model
from numba.core.typing.templates import AbstractTemplate, infer_global, signature

from hui_framework.jit import simd
from hui_framework.jit.backend.intrinsics import STATUS, Emit, external, implements
from hui_framework.jit.backend.memory_types import (
    WORD,
    SpanType,
    element_pointer,
    require_start_within,
)
from hui_framework.jit.machine_code import has_feature
from hui_framework.jit.simd import WIDTH


class VectorType(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.machine = ir.VectorType(ir.IntType(bits), WIDTH)
        self.suffix = f"v{WIDTH}i{bits}"
        super().__init__(f"vector{bits}")


MASK = VectorType(1)


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, vector.machine)


def _widest(*operands: Any) -> VectorType:
    return VectorType(max(item.bits for item in operands if isinstance(item, VectorType)))


def _shuffle(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(STATUS, len(lanes))(list(lanes)))


def _as(builder: Any, value: Any, target: VectorType) -> Any:
    """A vector of another width, or a number in every lane."""
    is_vector = isinstance(value.type, ir.VectorType)
    bits = (value.type.element if is_vector else value.type).width
    resized = target.machine if is_vector else target.machine.element
    if bits != target.bits:
        value = (builder.sext if bits < target.bits else builder.trunc)(value, resized)
    if is_vector:
        return value
    single = builder.insert_element(target.machine(ir.Undefined), value, STATUS(0))
    return _shuffle(builder, single, single, [0] * WIDTH)


def _define_operator(function: Any, instruction: str) -> None:
    compares = not instruction[0].isalpha()

    @infer_global(function)
    class _Typing(AbstractTemplate):
        def generic(self, args: Any, kws: Any) -> Any:
            args = [types.int64 if isinstance(arg, types.Integer) else arg for arg in args]
            vectors = [arg for arg in args if isinstance(arg, VectorType)]
            if not vectors or len(vectors) + args.count(types.int64) != 2:
                return None
            return signature(MASK if compares else _widest(*args), *args)

    @lower_builtin(function, VectorType, VectorType)
    @lower_builtin(function, VectorType, types.Integer)
    @lower_builtin(function, types.Integer, VectorType)
    def _lower(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        operands = [_as(builder, value, _widest(*sig.args)) for value in args]
        if compares:
            return builder.icmp_signed(instruction, *operands)
        return getattr(builder, instruction)(*operands)


for _name in ("add", "sub", "mul", "and_", "or_"):
    _define_operator(getattr(operator, _name), _name)
    _define_operator(getattr(operator, "i" + _name.rstrip("_")), _name)
for _name, _symbol in {
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "ne": "!=",
}.items():
    _define_operator(getattr(operator, _name), _symbol)


@infer_global(operator.invert)
class _Invert(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        return signature(args[0], *args) if isinstance(args[0], VectorType) else None


@lower_builtin(operator.invert, VectorType)
def _invert(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.not_(args[0])


def _pointer(context: Any, builder: Any, span_type: SpanType, span: Any, start: Any) -> Any:
    require_start_within(context, builder, span, start)
    vector = VectorType(span_type.element.bitwidth)
    pointer = element_pointer(builder, span_type, span, start)
    return builder.bitcast(pointer, vector.machine.as_pointer())


@implements(simd.load)
def _load(span_type: SpanType, _: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, span: Any, start: Any) -> Any:
        return builder.load(_pointer(context, builder, span_type, span, start), align=1)

    return VectorType(span_type.element.bitwidth), emit


@implements(simd.store)
def _store(span_type: SpanType, *_: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, span: Any, start: Any, value: Any) -> None:
        value = _as(builder, value, VectorType(span_type.element.bitwidth))
        builder.store(value, _pointer(context, builder, span_type, span, start), align=1)

    return types.none, emit


@implements(simd.store_first)
def _store_first(span_type: SpanType, *_: Any) -> tuple[Any, Emit]:
    vector, numbers = VectorType(span_type.element.bitwidth), VectorType(32)

    def emit(context: Any, builder: Any, span: Any, start: Any, value: Any, count: Any) -> None:
        lanes = numbers.machine(list(range(WIDTH)))
        mask = builder.icmp_signed("<", lanes, _as(builder, count, numbers))
        pointer = _pointer(context, builder, span_type, span, start)
        name = f"llvm.masked.store.{vector.suffix}.p0"
        external(
            builder, name, ir.VoidType(), _as(builder, value, vector), pointer, STATUS(1), mask
        )

    return types.none, emit


@implements(simd.gather)
def _gather(span_type: SpanType, _: Any) -> tuple[Any, Emit]:
    result = VectorType(span_type.element.bitwidth)

    def emit(context: Any, builder: Any, span: Any, indexes: Any) -> Any:
        gathered = result.machine(ir.Undefined)
        for lane in map(STATUS, range(WIDTH)):
            index = builder.sext(builder.extract_element(indexes, lane), WORD)
            pointer = _pointer(context, builder, span_type, span, index)
            value = builder.load(builder.bitcast(pointer, result.machine.element.as_pointer()))
            gathered = builder.insert_element(gathered, value, lane)
        return gathered

    return result, emit


@implements(simd.permute)
def _permute(vector: VectorType, _: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, value: Any, lanes: Any) -> Any:
        # LLVM knows no variable shuffle, and does not always recognise the sixteen moves below.
        if vector.bits == 32 and has_feature("avx512f"):
            name = "llvm.x86.avx512.permvar.si.512"
            return external(builder, name, vector.machine, value, _as(builder, lanes, vector))
        if vector.bits == 32 and has_feature("avx2"):
            return _permute_halves(builder, value, _as(builder, lanes, vector))
        lanes = builder.and_(_as(builder, lanes, vector), vector.machine([WIDTH - 1] * WIDTH))
        moved = vector.machine(ir.Undefined)
        for lane in map(STATUS, range(WIDTH)):
            source = builder.extract_element(value, builder.extract_element(lanes, lane))
            moved = builder.insert_element(moved, source, lane)
        return moved

    return vector, emit


def _permute_halves(builder: Any, value: Any, lanes: Any) -> Any:
    def halves(whole: Any) -> list[Any]:
        return [_shuffle(builder, whole, whole, range(start, start + 8)) for start in (0, 8)]

    def from_half(half: Any) -> Any:
        parts = [
            external(builder, "llvm.x86.avx2.permd", half.type, half, at) for at in halves(lanes)
        ]
        return _shuffle(builder, parts[0], parts[1], range(WIDTH))

    low, high = map(from_half, halves(value))
    eight = lanes.type([8] * WIDTH)
    return builder.select(builder.icmp_signed("==", builder.and_(lanes, eight), eight), high, low)


@implements(simd.compress)
def _compress(span_type: SpanType, *_: Any) -> tuple[Any, Emit]:
    vector = VectorType(span_type.element.bitwidth)

    def emit(context: Any, builder: Any, span: Any, start: Any, value: Any, mask: Any) -> None:
        name = f"llvm.masked.compressstore.{vector.suffix}"
        require_start_within(context, builder, span, start)
        pointer = element_pointer(builder, span_type, span, start)
        pointer = builder.bitcast(pointer, vector.machine.element.as_pointer())
        external(builder, name, ir.VoidType(), _as(builder, value, vector), pointer, mask)

    return types.none, emit


@implements(simd.splat)
def _splat(_: Any, element: Any) -> tuple[Any, Emit]:
    vector = VectorType(element.instance_type.bitwidth)
    return vector, lambda _, builder, value, __: _as(builder, value, vector)


@implements(simd.lane_numbers)
def _lane_numbers() -> tuple[Any, Emit]:
    return VectorType(32), lambda *_: VectorType(32).machine(list(range(WIDTH)))


@implements(simd.where)
def _where(_: Any, *choices: Any) -> tuple[Any, Emit]:
    vector = _widest(*choices)

    def emit(context: Any, builder: Any, mask: Any, *values: Any) -> Any:
        return builder.select(mask, *(_as(builder, value, vector) for value in values))

    return vector, emit


def _lanewise(instruction: str, *operands: Any) -> tuple[Any, Emit]:
    vector = _widest(*operands)

    def emit(context: Any, builder: Any, *values: Any) -> Any:
        pair = (_as(builder, value, vector) for value in values)
        return external(builder, f"llvm.{instruction}.{vector.suffix}", vector.machine, *pair)

    return vector, emit


implements(simd.maximum)(lambda *operands: _lanewise("smax", *operands))
implements(simd.minimum)(lambda *operands: _lanewise("smin", *operands))


@implements(simd.first)
def _first(_: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, value: Any) -> Any:
        return builder.sext(builder.extract_element(value, STATUS(0)), WORD)

    return types.int64, emit


@implements(simd.total)
def _total(vector: VectorType) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, value: Any) -> Any:
        name = f"llvm.vector.reduce.add.{vector.suffix}"
        return builder.sext(external(builder, name, vector.machine.element, value), WORD)

    return types.int64, emit


@implements(simd.sums_after)
def _sums_after(vector: VectorType) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, value: Any) -> Any:
        sums, zeros = value, cgutils.get_null_value(vector.machine)
        for step in (1, 2, 4, 8):
            sums = builder.add(sums, _shuffle(builder, sums, zeros, range(step, step + WIDTH)))
        return builder.sub(sums, value)

    return vector, emit


@implements(simd.bits_of)
def _bits_of(_: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, mask: Any) -> Any:
        return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), WORD)

    return types.int64, emit


@implements(simd.mask_of)
def _mask_of(_: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, bits: Any) -> Any:
        return builder.bitcast(builder.trunc(bits, ir.IntType(WIDTH)), MASK.machine)

    return MASK, emit
