"""Write itemsets as lines of text, in compiled code."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

import numpy as np

from hui_framework.data.itemsets import Itemsets
from hui_framework.data.query import AskedMeasure
from hui_framework.io.result_layout import ResultLayout
from hui_framework.jit import Array, Bytes, Int32s, Int64s, Record, usual_kernel
from hui_framework.jit.primitives import load_word, outlined, store_word
from hui_framework.support.parallel import Spare

_POINT, _ZERO = b".0"
_HEAD, _BEFORE_UTILITY, _BEFORE_SUPPORT, _BEFORE_LENGTH, _BEFORE_CODES, _TAIL = range(6)
_FIRST_LABEL = 6
_FEW_LABELS = 1000
_NUMBERS = 64  # bytes: the most that the three numbers take


@dataclass(frozen=True)
class LineFormat:
    """The layout of one itemset's line: its items, then its utility, support and length.

    Attributes:
        quote: Turns an item's label into the text to write.
        separator: The text between two items.
        head: The text before the first item.
        before_utility: The text between the last item and the utility.
        before_support: The text before the support. If it is empty, no support is written.
        before_length: Likewise for the length.
        tail: The text that ends the line.
        header: The text that starts the file.
        approximate: The text to put before the tail when a lossy rule was used.
        approximate_header: The header for that case. It must start as `header` does.
        before_measure: Takes a measure's name, and returns the text before its value. Without it,
            the format cannot hold measures.
        measure_heading: Takes a measure's name, and returns what it adds to the header.
        around_codes: The text before and after the items' codes, where they have labels, and what
            that adds to the header. Without it, no codes are written.
    """

    quote: Callable[[str], str]
    separator: str
    head: str = ""
    before_utility: str = ""
    before_support: str = ""
    before_length: str = ""
    tail: str = "\n"
    header: str = ""
    approximate: str = ""
    approximate_header: str = ""
    before_measure: Callable[[str], str] | None = None
    measure_heading: Callable[[str], str] = lambda _: ""
    around_codes: tuple[str, str, str] | None = None

    def adapted(self, layout: ResultLayout) -> LineFormat:
        """With the tail and the header that a result needs."""
        start = self.header.removesuffix("\n")
        headings = "".join(self.measure_heading(one.name) for _, one in self.further(layout))
        headings += self.around_codes[2] if self.around_codes and layout.codes else ""
        header = self.approximate_header if layout.approximate else self.header
        tail = self.approximate * layout.approximate + self.tail
        return replace(self, tail=tail, header=header.replace(start, start + headings, 1))

    def further(self, layout: ResultLayout) -> list[tuple[int, AskedMeasure]]:
        """The measures that the line does not hold anyway, each with its column."""
        held = {"utility": True, "support": self.before_support, "length": self.before_length}
        return [pair for pair in enumerate(layout.measures) if not held.get(pair[1].name)]


class _Pieces(Record):
    letters: Bytes
    starts: Int64s
    short_labels: Int64s  # by item: up to 7 bytes, and their count in the top byte; or negative
    first_code: int  # the codes follow the labels, if there are any
    separator_size: int
    places: int


class LineWriter:
    def __init__(self, line: LineFormat, layout: ResultLayout) -> None:
        self._line, self._layout, self._labels = line, layout, layout.labels
        self._unspent = len(layout.labels) // 2  # labels to quote piecemeal before quoting all pays

    @cached_property
    def _pieces(self) -> tuple[_Pieces, Array, int]:
        line = self._line
        codes = self._layout.codes or () if line.around_codes else ()
        before, after, _ = line.around_codes if line.around_codes and codes else ("", "", "")
        texts = [line.head, line.before_utility, line.before_support, line.before_length]
        texts += [before, after + line.tail]
        texts += [quoted + line.separator for quoted in map(line.quote, [*self._labels, *codes])]
        encoded = [text.encode("utf-8", "backslashreplace") for text in texts]
        sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
        short_labels = np.array(encoded[_FIRST_LABEL:], "S8").view(np.uint8).reshape(-1, 8)
        short_labels[:, 7] = np.where(sizes[_FIRST_LABEL:] < 8, sizes[_FIRST_LABEL:], 255)
        pieces = _Pieces(
            letters=np.frombuffer(b"".join(encoded) + bytes(8), np.uint8),
            starts=np.concatenate([[0], sizes.cumsum()]),
            short_labels=short_labels.view(np.int64).ravel(),
            first_code=len(self._labels) * bool(codes),
            separator_size=len(line.separator.encode()),
            places=self._layout.places,
        )
        return pieces, sizes, int(sizes[_FIRST_LABEL:].max())

    def encode(self, itemsets: Itemsets, spare: Spare | None = None) -> memoryview:
        items = itemsets.items[itemsets.starts[0] : itemsets.starts[-1]]
        if self._unspent > _FEW_LABELS:
            own = np.zeros(len(self._labels), np.int32)
            own[items] = 1
            used = np.flatnonzero(own)
            own[used] = np.arange(len(used))
            self._unspent -= len(used) + len(own) // 256
            labels, codes = (
                names and list(map(names.__getitem__, used.tolist()))
                for names in (self._labels, self._layout.codes or [])
            )
            few = LineWriter(self._line, replace(self._layout, labels=labels, codes=codes))
            few._unspent, starts = 0, itemsets.starts - itemsets.starts[0]
            return few.encode(replace(itemsets, starts=starts, items=own[items]), spare)
        pieces, sizes, widest = self._pieces
        names = sum(
            widest * len(items) if widest <= 32 else int(sizes[_FIRST_LABEL + first :][items].sum())
            for first in {0, pieces.first_code}
        )
        fixed = int(sizes[:_FIRST_LABEL].sum()) + _NUMBERS
        values, ends = self._values(itemsets)
        room = names + fixed * len(itemsets) + len(values) + 8
        text = spare.take(room) if spare else np.empty(room, np.uint8)
        size = _format(
            pieces,
            itemsets.starts,
            itemsets.items,
            itemsets.utilities,
            itemsets.supports,
            values,
            ends,
            text,
        )
        return text[:size].data

    def _values(self, itemsets: Itemsets) -> tuple[Array, Array]:
        """The text of all the itemsets' measures, and where each itemset's starts."""
        columns = []
        for column, measure in self._line.further(self._layout):
            assert self._line.before_measure
            before, numbers = (
                self._line.before_measure(measure.name),
                self._layout.numbers(itemsets, column),
            )
            spelt = {
                number: f"{before}{number:{'f' * isinstance(number, Decimal)}}".encode()
                for number in set(numbers)
            }
            columns.append(map(spelt.__getitem__, numbers))
        texts = list(map(b"".join, zip(*columns, strict=True)))
        ends = np.cumsum([0, *map(len, texts)]) if texts else np.empty(0, np.int64)
        return np.frombuffer(b"".join(texts) + bytes(8), np.uint8), ends


def _put(letters: Bytes, start: int, end: int, text: Bytes, at: int) -> int:
    store_word(text, at, load_word(letters, start))
    if end - start > 8:
        for offset in range(8, end - start, 8):
            store_word(text, at + offset, load_word(letters, start + offset))
    return at + end - start


def put_amount(text: Bytes, at: int, amount: int, places: int) -> int:
    """Write a scaled amount that is not negative. Returns where it ends."""
    if places == 0:
        return _put_digits(text, at, amount)
    unit = 1
    for _ in range(places):
        unit *= 10
    at = _put_digits(text, at, amount // unit)
    text[at] = _POINT
    return _put_long(text, at + 1, amount % unit, places)


def _put_digits(text: Bytes, at: int, number: int) -> int:
    """A number that is not negative."""
    if number >= 10**8:
        return _put_long(text, at, number, 1)
    # Split into halves, quarters and single digits, all at once within one word.
    word = number * 109951163 >> 40
    word |= (number - word * 10000) << 32
    high = (word * 10486 >> 20) & 0x0000007F0000007F
    word = high | (word - high * 100) << 16
    high = (word * 103 >> 10) & 0x000F000F000F000F
    word = high | (word - high * 10) << 8
    # Counted apart from the digits, so that the next piece need not wait for them.
    zeros = (number < 10) + (number < 100) + (number < 1000) + (number < 10**4)
    zeros += (number < 10**5) + (number < 10**6) + (number < 10**7)
    store_word(text, at, (word | 0x3030303030303030) >> 8 * zeros)
    return at + 8 - zeros


@outlined
def _put_long(text: Bytes, at: int, number: int, least_digits: int) -> int:
    end, rest = at, number
    while rest or end - at < least_digits:
        rest //= 10
        end += 1
    for index in range(end - 1, at - 1, -1):
        text[index] = _ZERO + number % 10
        number //= 10
    return end


@usual_kernel
def _format(
    pieces: _Pieces,
    starts: Int64s,
    items: Int32s,
    utilities: Int64s,
    supports: Int64s,
    values: Bytes,
    value_starts: Int64s,
    text: Bytes,
) -> int:
    letters, bounds, places = pieces.letters, pieces.starts, pieces.places
    labels, short_labels, first_code = bounds[_FIRST_LABEL:], pieces.short_labels, pieces.first_code
    head, before_utility = bounds[_HEAD], bounds[_BEFORE_UTILITY]
    before_support, before_length = bounds[_BEFORE_SUPPORT], bounds[_BEFORE_LENGTH]
    before_codes, tail, tail_end = bounds[_BEFORE_CODES], bounds[_TAIL], labels[0]
    at, separator = 0, pieces.separator_size
    for index in range(len(utilities)):
        own = items[starts[index] : starts[index + 1]]
        if head < before_utility:
            at = _put(letters, head, before_utility, text, at)
        at = _put_items(letters, labels, short_labels, own, text, at) - separator
        at = _put(letters, before_utility, before_support, text, at)
        at = put_amount(text, at, utilities[index], places)
        if before_support < before_codes:
            at = _put(letters, before_support, before_length, text, at)
            at = _put_digits(text, at, supports[index])
            if before_length < before_codes:
                at = _put(letters, before_length, before_codes, text, at)
                at = _put_digits(text, at, len(own))
        if len(value_starts):
            at = _put(values, value_starts[index], value_starts[index + 1], text, at)
        if first_code:
            at = _put(letters, before_codes, tail, text, at)
            at = _put_items(letters, labels[first_code:], short_labels[first_code:], own, text, at)
            at -= separator
        at = _put(letters, tail, tail_end, text, at)
    return at


def _put_items(
    letters: Bytes, starts: Int64s, short: Int64s, items: Int32s, text: Bytes, at: int
) -> int:
    for item in items:
        word = short[item]
        if word >= 0:
            store_word(text, at, word)
            at += word >> 56
        else:
            at = _put(letters, starts[item], starts[item + 1], text, at)
    return at
