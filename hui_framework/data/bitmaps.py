"""For each item, the rows that hold it, as bits. They answer "what else is in all these rows?"."""

import numpy as np

from hui_framework.data.database import Database
from hui_framework.jit import Array, Int32s, Int64s, Record, kernel

_FULL_FROM = 4  # an item with one word in this many is stored in full, and needs no search


class Bitmaps(Record):
    """Word `w` has the bits of the rows from 64 w on. A rare item lists only its own words."""

    word_count: int
    first: Int64s  # by item, into the three below
    indexes: Int32s
    held: Int64s
    without_loss: Int64s
    support: Int64s  # by item


class RowBits(Record):
    """A set of rows: the first `count` of its words, none of them empty, and their indexes."""

    indexes: Int32s
    words: Int64s
    count: int


def copy_holders(bitmaps: Bitmaps, item: int, out: RowBits) -> None:
    """Set `out` to the rows that hold an item."""
    indexes, words, held, count = out.indexes, out.words, bitmaps.held, 0
    for place in range(bitmaps.first[item], bitmaps.first[item + 1]):
        indexes[count], words[count] = bitmaps.indexes[place], held[place]
        count += held[place] != 0
    out.count = count


def keep_holders(bitmaps: Bitmaps, rows: RowBits, item: int, out: RowBits) -> None:
    """Set `out` to those of `rows` that hold an item."""
    old_indexes, old_words, indexes, words = rows.indexes, rows.words, out.indexes, out.words
    start, held, count = bitmaps.first[item], bitmaps.held, 0
    is_full = bitmaps.first[item + 1] - start == bitmaps.word_count
    for at in range(rows.count):
        index = old_indexes[at]
        word = old_words[at] & held[start + index if is_full else place_of(bitmaps, item, index)]
        indexes[count], words[count] = index, word
        count += word != 0
    out.count = count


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


def bitmaps_of(data: Database) -> Bitmaps:
    """A database's bitmaps. It can serve as a `prepare` step."""
    return build_bitmaps(data.starts, data.items, data.item_count)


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
