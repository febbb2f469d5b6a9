"""For each item, the rows that hold it, as bits. They answer "what else is in all these rows?"."""

import threading
from collections.abc import Callable

import numpy as np

from hui_framework.jit import Array, Bytes, Int32s, Int64s, Record, kernel
from hui_framework.jit.primitives import count_ones
from hui_framework.support.parallel import for_each

_WORDS_IN_STEP = 1 << 21
_FULL_FROM = 4  # an item with one word in this many is stored in full, and needs no search


class Bitmaps(Record):
    """Word `w` has the bits of the rows from 64 w on. A rare item lists only its own words."""

    word_count: int
    first: Int64s  # by item, into the three below
    indexes: Int32s
    held: Int64s
    without_loss: Int64s
    support: Int64s  # by item


def place_of(bitmaps: Bitmaps, item: int, index: int) -> int:
    """Where the item's word lies in `held`; the last place holds no bit, and stands for none."""
    start, count = bitmaps.first[item], bitmaps.first[item + 1] - bitmaps.first[item]
    if count == bitmaps.word_count:
        return int(start + index)
    indexes = bitmaps.indexes
    while count > 1:
        half = count >> 1
        start += half * (indexes[start + half] <= index)
        count -= half
    return int(start) if count and indexes[start] == index else len(indexes) - 1


def rarest_of(bitmaps: Bitmaps, items: Int32s) -> int:
    """Of some items, the one that the fewest rows hold."""
    rarest = items[0]
    for item in items:
        rarest = item if bitmaps.support[item] < bitmaps.support[rarest] else rarest
    return int(rarest)


def build_bitmaps(
    starts: Array, items: Array, item_count: int, utilities: Array | None = None
) -> Bitmaps:
    """The bitmaps of rows that are laid out as a database's are. `utilities` tell the losses."""
    word_count = (len(starts) + 62) // 64
    sizes, last, support = (np.zeros(item_count, np.int64) for _ in range(3))
    _count_words(starts, items, sizes, last, support)
    sizes[sizes * _FULL_FROM >= word_count] = word_count
    first = np.concatenate([[0], sizes.cumsum()])
    held = np.zeros(first[-1] + 1, np.int64)
    has_losses = utilities is not None and bool(utilities.min(initial=0) < 0)
    bitmaps = Bitmaps(
        word_count=word_count,
        first=first,
        indexes=np.full(len(held), -1, np.int32),
        held=held,
        without_loss=held.copy() if has_losses else held,
        support=support,
    )
    signs = utilities if utilities is not None and has_losses else held[:0]
    _fill_words(bitmaps, starts, items, signs, first[:-1] - 1)
    return bitmaps


@kernel
def _count_words(
    starts: Int64s, items: Int32s, sizes: Int64s, last: Int64s, support: Int64s
) -> None:
    for row in range(len(starts) - 1):
        for item in items[starts[row] : starts[row + 1]]:
            sizes[item] += last[item] <= row >> 6
            last[item] = (row >> 6) + 1
            support[item] += 1


@kernel
def _fill_words(bitmaps: Bitmaps, starts: Int64s, items: Int32s, signs: Int64s, at: Int64s) -> None:
    first, indexes = bitmaps.first, bitmaps.indexes
    for row in range(len(starts) - 1):
        for cell in range(starts[row], starts[row + 1]):
            item = items[cell]
            if first[item + 1] - first[item] == bitmaps.word_count:
                at[item] = first[item] + (row >> 6)
            elif at[item] < first[item] or indexes[at[item]] != row >> 6:
                at[item] += 1
            indexes[at[item]] = row >> 6
            bitmaps.held[at[item]] |= 1 << (row & 63)
            if len(signs) and signs[cell] >= 0:
                bitmaps.without_loss[at[item]] |= 1 << (row & 63)


@kernel
def _mark_contained(
    bitmaps: Bitmaps, starts: Int64s, items: Int32s, first: int, out: Bytes
) -> None:
    for offset in range(len(out)):
        row = items[starts[first + offset] : starts[first + offset + 1]]
        if not out[offset] or len(row) == 0:
            continue
        rarest, holders = rarest_of(bitmaps, row), 0
        for place in range(bitmaps.first[rarest], bitmaps.first[rarest + 1]):
            word = bitmaps.held[place]
            for item in row:
                if word == 0:
                    break
                word &= bitmaps.held[place_of(bitmaps, item, bitmaps.indexes[place])]
            holders += count_ones(word)
            if holders > 1:
                break
        out[offset] = holders > 1


def contained_rows(
    starts: Array,
    items: Array,
    item_count: int,
    among: Array,
    threads: int,
    on_tick: Callable[[], None] = lambda: None,
) -> Array:
    """Which of the rows marked in `among` have all their items in some other row too.

    It takes quadratic time, so it works in short steps and calls `on_tick`, which may raise.
    """
    bitmaps, out = build_bitmaps(starts, items, item_count), among.astype(np.uint8)
    step = max(_WORDS_IN_STEP // (bitmaps.word_count + 1), 1)

    def mark(first: int) -> None:
        _mark_contained(bitmaps, starts, items, first, out[first : first + step])
        if threading.current_thread() is caller:
            on_tick()

    caller = threading.current_thread()
    for_each(mark, range(0, len(out), step), threads)
    return out.view(bool)
