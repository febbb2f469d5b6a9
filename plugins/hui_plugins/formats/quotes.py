"""Decide what each quote in delimited text means, so that every later step sees the same rows.

A quote that starts a cell opens it only if its partner ends a cell. Any other quote is text, as
an inch mark is. Arrow has no such rule: it would take all up to the next quote for one cell.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from mmap import mmap

import numpy as np

from hui_framework.jit import Array, Bytes, Int64s, Record, kernel, simd
from hui_framework.jit.primitives import bit_length, lowest_one
from hui_framework.jit.simd import WIDTH
from hui_framework.kit import padded

_QUOTE, _SPACE, _NEWLINE, _RETURN = b'" \n\r'
_FOUND_AT_ONCE = 4096
PADDING = b"\n" * (4 * WIDTH + 1)  # must end the text


class _Scan(Record):
    text: Bytes
    end: int  # before the padding
    delimiter: int
    reached: int
    found: Int64s  # pairs: where a cell starts, and where its closing quote is, or -1 for a stray
    count: int


def _next_of(text: Bytes, at: int, end: int, first: int, second: int, third: int) -> int:
    """The next place that holds one of three bytes, or `end`."""
    while at < end:
        letters = simd.load(text, at)
        hits = simd.bits_of((letters == first) | (letters == second) | (letters == third))
        if hits:
            return min(at + lowest_one(hits), end)
        at += WIDTH
    return end


def _skip_regular(scan: _Scan, at: int) -> int:
    """Pass, 64 bytes at a time, over cells whose quotes are as every parser expects them."""
    while at < scan.end:
        quotes = breaks = borders = 0
        for shift in range(0, 64, WIDTH):
            letters = simd.load(scan.text, at + shift)
            quotes |= simd.bits_of(letters == _QUOTE) << shift
            breaks |= simd.bits_of((letters == _NEWLINE) | (letters == _RETURN)) << shift
            borders |= simd.bits_of(letters == scan.delimiter) << shift
        inside, edges = quotes, quotes | breaks | borders
        for step in range(6):  # from an opening quote up to its partner
            inside ^= inside << (1 << step)
        odd = (
            (quotes & inside & ~(edges << 1))
            | (quotes & ~inside & ~(edges >> 1))
            | (breaks & inside)
        )
        safe = (breaks | borders) & ~inside & ((odd & -odd) - 1) & ~1
        if quotes and not safe:
            return at
        at += bit_length(safe) - 1 if quotes else 64
    return scan.end


def _is_border(scan: _Scan, at: int) -> bool:
    letter = scan.text[at]
    return bool((letter == scan.delimiter) | (letter == _NEWLINE) | (letter == _RETURN))


def _partner(scan: _Scan, opening: int) -> tuple[int, bool]:
    """The next quote that is not doubled, and whether a line ends before it."""
    text, at, has_break = scan.text, opening + 1, False
    while True:
        at = _next_of(text, at, scan.end, _QUOTE, _NEWLINE, _RETURN)
        if at == scan.end or (text[at] == _QUOTE and text[at + 1] != _QUOTE):
            return at, has_break
        has_break |= text[at] != _QUOTE
        at += 1 + (text[at] == _QUOTE)


def _note(scan: _Scan, start: int, closing: int) -> None:
    scan.found[scan.count], scan.found[scan.count + 1] = start, closing
    scan.count += 2


@kernel
def _settle(scan: _Scan) -> None:
    """Go on until the text ends or `found` is full."""
    text, at, end = scan.text, scan.reached, scan.end
    while scan.count < len(scan.found):
        at = _next_of(text, _skip_regular(scan, at), end, _QUOTE, _QUOTE, _QUOTE)
        if at == end:
            break
        start = at
        while start and text[start - 1] == _SPACE:
            start -= 1
        if start and not _is_border(scan, start - 1):
            at += 1
            continue
        closing, has_break = _partner(scan, at)
        after = closing + 1
        while text[after] == _SPACE:
            after += 1
        if closing < end and _is_border(scan, after):
            if start < at:  # Arrow takes a quote only as a cell's first byte. Cells are trimmed
                text[start], text[at] = _QUOTE, _SPACE
            if has_break:
                _note(scan, start, closing)
            at = after
            continue
        after = _next_of(text, at, end, scan.delimiter, _NEWLINE, _RETURN)
        if after - 1 > at and text[after - 1] == _QUOTE:  # in quotes, with one inside not doubled
            text[at] = text[after - 1] = _SPACE
        elif start == at:
            _note(scan, start, -1)
        at = after
    scan.reached = at


@dataclass(frozen=True)
class SettledText:
    """Text in which every quote that starts a cell has its partner."""

    content: mmap
    delimiter: bytes
    long_cells: Array  # for each cell that holds a line break: its first and last place

    def rows(self, start: int = 0) -> Iterator[tuple[int, int, list[bytes]]]:
        """Each row's first and last place, and its cells, still in their quotes. It is slow."""
        mark, quoted = re.escape(self.delimiter), rb'(?:"(?:[^"]++|"")*+")?'
        one = rb"%s[^%s\r\n]*+" % (quoted, mark)
        cell = re.compile(rb"%s(%s)" % (mark, one))
        row = re.compile(rb'([^"\r\n]*+|%s(?:%s%s)*+)(?:\r\n?|\n)' % (one, mark, one))
        for match in row.finditer(self.content, start):
            line = match[1]
            has_quotes = b'"' in line
            cells = (
                cell.findall(self.delimiter + line) if has_quotes else line.split(self.delimiter)
            )
            yield *match.span(), cells

    def line_at(self, place: int) -> int:
        before = self.content[:place]
        return 1 + before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n")


def settle_quotes(content: mmap, delimiter: bytes) -> SettledText:
    """`content` ends in `PADDING`, and may be changed."""
    found = [np.empty((0, 2), np.int64)]
    if content.find(b'"', 0) >= 0:
        text, end = np.frombuffer(content, np.uint8), len(content) - len(PADDING)
        room = np.empty(_FOUND_AT_ONCE, np.int64)
        scan = _Scan(text=text, end=end, delimiter=delimiter[0], found=room)
        while scan.reached < end:
            scan.count = 0
            _settle(scan)
            found.append(room[: scan.count].reshape(-1, 2).copy())
    cells = np.concatenate(found)
    strays, long_cells = cells[cells[:, 1] < 0, 0], cells[cells[:, 1] >= 0]
    if len(strays):  # a space before it makes a quote text
        content = padded(np.insert(text, strays, _SPACE).data, b"")
    return SettledText(content, delimiter, long_cells + np.searchsorted(strays, long_cells))


def unquoted(cell: bytes) -> str:
    text = cell.decode(errors="replace").rstrip(" ")
    return text[1:-1].replace('""', '"') if text.startswith('"') else text
