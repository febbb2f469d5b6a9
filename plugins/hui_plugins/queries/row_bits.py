"""The transactions of a frame and of its candidates, as bits: what closed and maximal ask about."""

import numpy as np

from hui_framework import Database, Frame, borrow
from hui_framework.jit import Bytes, Int32s, Int64s, Record
from hui_framework.jit.primitives import lowest_one
from hui_framework.kit import (
    Bitmaps,
    Query,
    RowBits,
    build_bitmaps,
    clear_marks,
    copy_holders,
    keep_holders,
    mark,
    place_of,
    rarest_of,
)
from hui_plugins.queries.constraints import allowed_items
from hui_plugins.queries.whole_rows import WholeRows, whole_rows

IN_ITEMSET = 2**31 - 1  # the mark of the prefix's items. A candidate's is 1 + its position


class Vertical(Record):
    """The whole database. An item that the search has dropped can still make a superset."""

    starts: Int64s
    items: Int32s
    utilities: Int64s
    longest: int  # row
    allowed: Bytes
    bitmaps: Bitmaps
    whole: WholeRows  # filled in only for --maximal


def vertical(data: Database, query: Query) -> Vertical:
    """All the rules of both shapes have this one `prepare` step, so a run builds it once."""
    return Vertical(
        starts=data.starts,
        items=data.items,
        utilities=data.utilities,
        longest=data.longest,
        allowed=allowed_items(data, query),
        bitmaps=build_bitmaps(data.starts, data.items, data.item_count, data.utilities),
        whole=whole_rows(data, query) if query.maximal else WholeRows(),
    )


def rows_of_prefix(frame: Frame, data: Vertical) -> tuple[RowBits, RowBits]:
    """Its rows, of which the root has none, and room for a candidate's."""
    bitmaps, prefix = data.bitmaps, frame.prefix
    room, both = bitmaps.word_count, borrow(frame, 2, RowBits)
    for rows in both:
        rows.count = 0
        rows.indexes, rows.words = (
            borrow(frame, room + 1, np.int32),
            borrow(frame, room + 1, np.int64),
        )
    if frame.depth:
        rarest = rarest_of(bitmaps, prefix)
        copy_holders(bitmaps, rarest, both[0])
        for item in prefix:
            if item != rarest:
                keep_holders(bitmaps, both[0], item, both[0])
    return both[0], both[1]


def rows_of_candidate(
    frame: Frame, data: Vertical, prefix: RowBits, item: int, out: RowBits
) -> None:
    if frame.depth:
        keep_holders(data.bitmaps, prefix, item, out)
    else:
        copy_holders(data.bitmaps, item, out)


def all_within(bitmaps: Bitmaps, rows: RowBits, item: int, words: Int64s) -> bool:
    """`words` is `bitmaps.held` or `bitmaps.without_loss`."""
    for at in range(rows.count):
        if rows.words[at] & ~words[place_of(bitmaps, item, rows.indexes[at])]:
            return False
    return True


def items_of(data: Vertical, row: int) -> Int32s:
    return data.items[data.starts[row] : data.starts[row + 1]]


def last_row(rows: RowBits) -> int:
    return 64 * int(rows.indexes[rows.count - 1]) + lowest_one(rows.words[rows.count - 1])


def mark_prefix(frame: Frame) -> Int32s:
    marks = clear_marks(frame)
    for item in frame.prefix:
        mark(frame, item, IN_ITEMSET)
    return marks


def mark_frame(frame: Frame) -> Int32s:
    marks = mark_prefix(frame)
    for position in range(len(frame.items)):
        mark(frame, frame.items[position], position + 1)
    return marks
