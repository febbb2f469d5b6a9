"""How values are laid out in 64-bit words, where Python and compiled code both reach them.

A kernel's arguments, a record's fields and a rule's parameters all use these layouts.
"""

import ctypes
import math
import struct
import typing
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray

from hui_framework.errors import suggest

type Array = NDArray[Any]

# All of memory, from address 8 on. Making a ctypes view for each access takes ten times as long.
_WORDS: Any = (ctypes.c_int64 * 2**59).from_address(8)


class Lane(np.int64):
    """Stands for the integer type of utilities: 32 bits where that is provably exact, else 64."""


@dataclass(frozen=True)
class SpanOf:
    """A pointer and a length. Compiled code can index, slice and iterate it, and no more."""

    element: type[Any]  # a numpy scalar type, Lane or a Record class


@dataclass(frozen=True)
class ArrayOf:
    """A borrowed numpy array, with all that numba can do with one."""

    element: type[Any]
    dimensions: int
    is_writable: bool = False


@dataclass(frozen=True)
class TupleOf:
    kind: type[Any]  # tuple or a named tuple
    members: tuple[Layout, ...]


type Layout = type[Any] | SpanOf | ArrayOf | TupleOf  # a type: int, float, bool or a Record

type Bytes = Annotated[Array, SpanOf(np.uint8)]
type Int32s = Annotated[Array, SpanOf(np.int32)]
type Int64s = Annotated[Array, SpanOf(np.int64)]
type Float64s = Annotated[Array, SpanOf(np.float64)]
type Lanes = Annotated[Array, SpanOf(Lane)]


class Record:
    """A struct that compiled code receives by pointer. Annotations declare its fields.

    Fields start at zero. Properties are compiled too. A record made in Python owns its memory and
    keeps alive whatever is assigned to it.
    """

    def __init__(self, **values: object) -> None:
        memory = (ctypes.c_int64 * max(1, words_in(type(self))))()
        self.__dict__.update(_address=ctypes.addressof(memory), _owned={"": memory})
        for name, value in values.items():
            setattr(self, name, value)

    @classmethod
    def at(cls, address: int, can_own: bool = False) -> Self:
        record = cls.__new__(cls)
        record.__dict__.update(_address=address, _owned={} if can_own else None)
        return record

    def __repr__(self) -> str:
        """Its numbers only: a pointer may be unset or stale."""
        fields = fields_of(type(self)).items()
        shown = (
            f"{name}={getattr(self, name)}"
            for name, (_, layout) in fields
            if layout in (int, float, bool)
        )
        return f"{type(self).__name__}({', '.join(shown)})"

    if not TYPE_CHECKING:  # a type checker should see only the declared fields

        def __getattr__(self, name):
            offset, layout = self._field(name)
            return decode(layout, self._address + 8 * offset)

        def __setattr__(self, name, value):
            offset, layout = self._field(name)
            if layout is int:
                _WORDS[(self._address >> 3) + offset - 1] = int(value)
                return
            words = encode(layout, value)
            if self._owned is not None:
                self._owned[name] = value
            elif isinstance(value, np.ndarray) and len(value) and _is_pythons_own(value):
                raise TypeError(f"'{name}' takes a span from keep or borrow, not a numpy array")
            first = (self._address >> 3) + offset - 1
            _WORDS[first : first + len(words)] = words

        def _field(self, name):
            try:
                return fields_of(type(self))[name]
            except KeyError:
                raise AttributeError(unknown_field(type(self), name)) from None


class Records[R: Record]:
    """Records side by side in memory. As an annotation, a span of them."""

    def __init__(self, kind: type[R], count: int, words: Array | None = None) -> None:
        self.kind = kind
        self.words = np.zeros((count, words_in(kind)), np.int64) if words is None else words
        self.address: int = self.words.ctypes.data
        self._views: dict[int, R] = {}  # kept, as each one owns what is assigned through it

    def __len__(self) -> int:
        return len(self.words)

    @typing.overload
    def __getitem__(self, index: int) -> R: ...
    @typing.overload
    def __getitem__(self, index: slice) -> Records[R]: ...
    def __getitem__(self, index: int | slice) -> R | Records[R]:
        if isinstance(index, slice):
            return Records(self.kind, len(self.words[index]), self.words[index])
        if not 0 <= index < len(self):
            raise IndexError(f"index {index} is out of range for {len(self)} records")
        if index not in self._views:
            self._views[index] = self.kind.at(
                self.address + 8 * int(index) * words_in(self.kind), True
            )
        return self._views[index]

    def __iter__(self) -> typing.Iterator[R]:
        return (self[index] for index in range(len(self)))

    def column(self, name: str) -> Array:
        """One integer field of all the records, as a writable view."""
        return self.words[:, fields_of(self.kind)[name][0]]

    def addresses(self) -> Array:
        return self.address + 8 * words_in(self.kind) * np.arange(len(self))


def _once_per_class[T](function: Callable[[type[Record]], T]) -> Callable[[type[Record]], T]:
    return cache(function)  # type: ignore[return-value]  # mypy doubts that a class is hashable


def _is_pythons_own(array: Any) -> bool:
    """Whether the memory goes when the array does."""
    return _is_pythons_own(array.base) if isinstance(array, np.ndarray) else array is None


def unknown_field(kind: type[Record], name: str) -> str:
    properties = (key for key in dir(kind) if isinstance(getattr(kind, key), property))
    public = [key for key in (*fields_of(kind), *properties) if not key.startswith("_")]
    return f"a {kind.__name__} has no field '{name}'. {suggest(name, public)}"


def is_record(layout: object) -> typing.TypeGuard[type[Record]]:
    return isinstance(layout, type) and issubclass(layout, Record)


def layout_of_annotation(annotation: Any) -> Layout:
    if isinstance(annotation, typing.TypeAliasType):
        return layout_of_annotation(annotation.__value__)
    if typing.get_origin(annotation) is Annotated:
        return typing.cast(Layout, annotation.__metadata__[0])
    if typing.get_origin(annotation) is Records:
        return SpanOf(typing.get_args(annotation)[0])
    if annotation in (int, float, bool) or is_record(annotation):
        return typing.cast(Layout, annotation)
    raise TypeError(f"{annotation} is not int, float, bool, a span such as Int64s, or a Record")


def layout_of_value(value: object, is_writable: bool = False) -> Layout:
    """The layout of a parameter or of a prepared table."""
    if isinstance(value, bool | np.bool_):
        return bool
    if isinstance(value, int | np.integer):
        return int
    if isinstance(value, float | np.floating):
        return float
    if isinstance(value, Record):
        return type(value)
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.ndim:
        return ArrayOf(value.dtype.type, value.ndim, is_writable)
    if isinstance(value, tuple):
        return TupleOf(type(value), tuple(layout_of_value(one, is_writable) for one in value))
    raise TypeError(f"a {type(value).__name__} is not a number, a numeric array or a tuple of them")


@_once_per_class
def fields_of(kind: type[Record]) -> dict[str, tuple[int, Layout]]:
    """Each field's offset in words, and its layout."""
    fields, offset = {}, 0
    for name, annotation in typing.get_type_hints(kind, include_extras=True).items():
        layout = layout_of_annotation(annotation)
        fields[name] = (offset, layout)
        offset += width_of(layout)
    return fields


@_once_per_class
def words_in(kind: type[Record]) -> int:
    return sum(width_of(layout) for _, layout in fields_of(kind).values())


def width_of(layout: Layout) -> int:
    match layout:
        case SpanOf():
            return 2
        case ArrayOf(dimensions=dimensions):
            return 1 + dimensions
        case TupleOf(members=members):
            return sum(map(width_of, members))
    return 1


def view(address: int, count: int, element: type[Any]) -> Any:
    """The memory at an address, as an array or as records."""
    if is_record(element):
        words = view(address, count * words_in(element), np.int64)
        return Records(element, count, words.reshape(count, words_in(element)))
    dtype = np.int64 if element is Lane else element
    return np.frombuffer(_WORDS, dtype, count, address - 8) if count else np.empty(0, dtype)


def encode(layout: Layout, value: Any) -> list[int]:
    if layout is int:
        return [int(value)]
    if isinstance(layout, (SpanOf, ArrayOf)):
        if isinstance(value, Records):
            return [value.address, len(value)]
        expected = (np.int32, np.int64) if layout.element is Lane else (layout.element,)
        if value.dtype not in expected or not value.flags.c_contiguous:
            raise TypeError(f"expected a contiguous array of {layout.element.__name__}")
        return [value.ctypes.data, *value.shape]
    if isinstance(layout, TupleOf):
        pairs = zip(layout.members, value, strict=True)
        return [word for pair in pairs for word in encode(*pair)]
    if layout is float:
        return list(struct.unpack("q", struct.pack("d", value)))
    return [value.__dict__["_address"] if is_record(layout) else int(value)]


def decode(layout: Layout, address: int) -> Any:
    if layout is int:
        return _WORDS[(address >> 3) - 1]
    if isinstance(layout, TupleOf):
        values = []
        for member in layout.members:
            values.append(decode(member, address))
            address += 8 * width_of(member)
        return tuple(values) if layout.kind is tuple else layout.kind(*values)
    if layout is float:
        return ctypes.c_double.from_address(address).value
    first = _WORDS[index := (address >> 3) - 1]
    if isinstance(layout, SpanOf):
        return view(first, _WORDS[index + 1], layout.element)
    if isinstance(layout, ArrayOf):
        shape = _WORDS[index + 1 : index + 1 + layout.dimensions]
        array = view(first, math.prod(shape), layout.element).reshape(shape)
        array.flags.writeable = layout.is_writable
        return array
    return layout.at(first) if is_record(layout) else layout(first)


def pack(layout: Layout, value: object) -> Int64s:
    """A value as words, for `unpack`. The caller keeps the value alive."""
    return np.array([*encode(layout, value), 0], np.int64)
