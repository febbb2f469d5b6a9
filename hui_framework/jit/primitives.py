"""Machine-level operations for kernels.

Each body here is the plain-Python meaning; `backend/intrinsics.py` has its machine code.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

from hui_framework.jit import layouts
from hui_framework.jit.layouts import Array, Int64s, Lane, Layout, Record, Records

# Every kernel is `status entry(int64 *words)`: arguments in the words, the result in the first.
Entry = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p)
RAISED, OUT_OF_MEMORY = 1, 2

_realloc = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)(
    ("PyMem_RawRealloc", ctypes.pythonapi)
)
_free = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(("PyMem_RawFree", ctypes.pythonapi))


class KernelError(Exception):
    """Compiled code raised. It carries no detail: run the code as Python to get that."""


class WrongAnswerError(Exception):
    """A plugin returned the wrong kind of value. The message follows the plugin's name."""


def as_number(answer: Any) -> Any:
    """Insist on a number: a truth value in its place would silently count as 0 or 1."""
    if isinstance(answer, bool) or not isinstance(answer, int | float | np.number):
        raise not_a_number(type(answer).__name__)
    return answer


def as_truth(answer: Any) -> bool:
    """Insist on a truth value. None, from a function that just ends, is False."""
    if not isinstance(answer, bool | np.bool_ | None):
        raise not_a_truth(type(answer).__name__)
    return bool(answer)


FLOAT, WHOLE = 0, -1  # in place of a denominator


def as_value(answer: Any) -> tuple[int, int]:
    """A measure's answer as two words: see data/values.py."""
    if (
        isinstance(answer, tuple)
        and [isinstance(one, int | np.integer) for one in answer] == [True] * 2
    ):
        if answer[1] <= 0:
            raise ZeroDivisionError("the denominator of a measure must be above zero")
        return int(answer[0]), int(answer[1])
    if isinstance(answer, int | np.integer | np.bool_):
        return int(answer), WHOLE
    return float_bits(as_number(answer)), FLOAT


def not_a_number(kind: object) -> WrongAnswerError:
    return WrongAnswerError(f"must return a number on every path, not {kind}.")


def not_a_truth(kind: object) -> WrongAnswerError:
    return WrongAnswerError(f"must return True or False, not {kind}. A number needs @hui.bound.")


def check_status(status: int) -> None:
    if status:
        raise MemoryError if status == OUT_OF_MEMORY else KernelError


def outlined[F: Callable[..., Any]](function: F) -> F:
    """Keep a helper out of line. Helpers are otherwise inlined into their callers."""
    function.__dict__["outlined"] = True
    return function


def call(address: int, *arguments: Any) -> int:
    """Call the kernel at an address with integers and records."""
    words = layouts.pack(layouts.layout_of_value(arguments), arguments)
    check_status(Entry(address)(words.ctypes.data))
    return int(words[0])


def unpack(words: Int64s, layout: Layout) -> Any:
    """The value that `pack` stored. The layout must be a constant."""
    return layouts.decode(layout, words.ctypes.data)


def address_of(value: Any) -> int:
    """Where a span or a record starts."""
    layout = layouts.SpanOf(value.kind) if isinstance(value, Records) else None
    return layouts.encode(layout or layouts.layout_of_value(value), value)[0]


def span_at(address: int, count: int, element: type[Any]) -> Any:
    return layouts.view(int(address), int(count), element)


def record_at[R: Record](address: int, kind: type[R]) -> R:
    return kind.at(int(address))


def size_of(element: type[Any]) -> int:
    """Bytes in one element of a span."""
    if layouts.is_record(element):
        return 8 * layouts.words_in(element)
    return 8 if element is Lane else int(np.dtype(element).itemsize)


def as_array(span: Array) -> Array:
    """A span as a read-only numpy array, to hand to a plugin."""
    array = span.view()
    array.flags.writeable = False
    return array


def read_only(span: Array) -> Array:
    """The same span, which can no longer be written through."""
    return as_array(span)


def reallocate(address: int, size: int) -> int:
    """C's realloc, raising MemoryError. Address 0 makes a new block."""
    block = _realloc(address, int(size))
    if not block:
        raise MemoryError
    return int(block)


def free(address: int) -> None:
    _free(address)


def read_shared(span: Array, index: int) -> int:
    """Read a value that another thread may change, which the compiler must not hoist."""
    return int(span[index])


def prefetch(span: Array, index: int) -> None:
    """Hint that an element is about to be read."""


def count_ones(word: int) -> int:
    """How many of a word's 64 bits are set."""
    return (int(word) % 2**64).bit_count()


def lowest_one(word: int) -> int:
    """The index of the lowest set bit of a non-zero word."""
    return (int(word) & -int(word)).bit_length() - 1


def bit_length(word: int) -> int:
    """One more than the index of a word's highest set bit, or 0."""
    return (int(word) % 2**64).bit_length()


def float_bits(value: float) -> int:
    return int(np.float64(value).view(np.int64))


def bits_float(bits: int) -> float:
    return float(np.int64(bits).view(np.float64))


def is_product_below(first: int, second: int, third: int, fourth: int) -> bool:
    """Whether the product of the first two is below that of the others, with no overflow."""
    return int(first) * int(second) < int(third) * int(fourth)


def load_word(text: Array, index: int) -> int:
    """Eight bytes from any offset, the first in the lowest bits."""
    return int.from_bytes(text[index : index + 8].tobytes(), "little", signed=True)


def store_word(text: Array, index: int, word: int) -> None:
    text[index : index + 8] = list(int(word).to_bytes(8, "little", signed=True))
