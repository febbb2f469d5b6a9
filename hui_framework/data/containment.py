"""Which rows lie inside which. Rows are laid out as a database's are.

It can take quadratic time, so it works in short steps and calls `on_tick`, which may raise.
"""

import threading
from collections.abc import Callable

import numpy as np

from hui_framework.data.bitmaps import Bitmaps, build_bitmaps, place_of, rarest_of
from hui_framework.jit import Array, Bytes, Int32s, Int64s, Record, kernel
from hui_framework.jit.primitives import lowest_one
from hui_framework.support.parallel import for_each

_WORDS_IN_STEP = 1 << 21


class _Rows(Record):
    bitmaps: Bitmaps
    starts: Int64s
    items: Int32s
    firsts: Int64s  # by row: the range of the rows that may count as its supersets
    ends: Int64s
    flags: Bytes


def _supersets_in(rows: _Rows, row: int, place: int) -> int:
    """Among the 64 rows of one of its rarest item's words, the others that hold all its items."""
    bitmaps, index = rows.bitmaps, rows.bitmaps.indexes[place]
    word = bitmaps.held[place] & ~((index == row >> 6) << (row & 63))
    for item in rows.items[rows.starts[row] : rows.starts[row + 1]]:
        if word == 0:
            break
        word &= bitmaps.held[place_of(bitmaps, item, index)]
    return int(word)


def _places(rows: _Rows, row: int) -> tuple[int, int]:
    """The words of the row's rarest item that may hold a superset."""
    bitmaps = rows.bitmaps
    rarest = rarest_of(bitmaps, rows.items[rows.starts[row] : rows.starts[row + 1]])
    start, end = bitmaps.first[rarest], bitmaps.first[rarest + 1]
    if end - start == bitmaps.word_count and len(rows.firsts):
        return start + (rows.firsts[row] >> 6), start + ((rows.ends[row] + 63) >> 6)
    return start, end


@kernel
def _keep_contained(rows: _Rows, first: int, last: int) -> None:
    for row in range(first, last):
        if not rows.flags[row] or rows.starts[row] == rows.starts[row + 1]:
            continue
        is_inside = False
        start, end = _places(rows, row)
        for place in range(start, end):
            word = _supersets_in(rows, row, place)
            while word and not is_inside:
                other = 64 * rows.bitmaps.indexes[place] + lowest_one(word)
                is_inside = len(rows.firsts) == 0 or rows.firsts[row] <= other < rows.ends[row]
                word &= word - 1
            if is_inside:
                break
        rows.flags[row] = is_inside


@kernel
def _mark_containing(rows: _Rows, first: int, last: int) -> None:
    for row in range(first, last):
        if not rows.flags[row]:  # else its supersets are marked by the row inside it
            start, end = _places(rows, row)
            for place in range(start, end):
                word = _supersets_in(rows, row, place)
                while word:
                    rows.flags[64 * rows.bitmaps.indexes[place] + lowest_one(word)] = 1
                    word &= word - 1


def contained_rows(
    starts: Array,
    items: Array,
    among: Array,
    threads: int = 1,
    on_tick: Callable[[], None] = lambda: None,
    ranges: tuple[Array, Array] | None = None,
) -> Array:
    """Which of the rows marked in `among` have all their items in some other row too.

    `ranges` gives, for each row, the first row and the end of the rows that count for it.
    """
    rows = _rows(starts, items, among)
    if ranges:
        rows.firsts, rows.ends = ranges
    return _in_steps(_keep_contained, rows, threads, on_tick)


def containing_rows(
    starts: Array, items: Array, threads: int = 1, on_tick: Callable[[], None] = lambda: None
) -> Array:
    """Which of some distinct rows hold all the items of another. Put the short rows first."""
    rows = _rows(starts, items, np.zeros(len(starts) - 1, bool))
    return _in_steps(_mark_containing, rows, threads, on_tick)


def _rows(starts: Array, items: Array, flags: Array) -> _Rows:
    bitmaps = build_bitmaps(starts, items, int(items.max(initial=0)) + 1)
    return _Rows(bitmaps=bitmaps, starts=starts, items=items, flags=flags.astype(np.uint8))


def _in_steps(
    work: Callable[[_Rows, int, int], None], rows: _Rows, threads: int, on_tick: Callable[[], None]
) -> Array:
    count, caller = len(rows.flags), threading.current_thread()
    size = max(_WORDS_IN_STEP // (rows.bitmaps.word_count + 1), 1)

    def step(first: int) -> None:
        work(rows, first, min(first + size, count))
        if threading.current_thread() is caller:
            on_tick()

    for_each(step, range(0, count, size), threads)
    return rows.flags.astype(bool)
