"""Mine closed itemsets directly.

A superset with the same support adds only items that lie in all the rows. It has at least the same
utility exactly when one of those items, by itself, does not lose over those rows.
"""

import numpy as np

from hui_framework import Frame, pruning
from hui_framework.jit import Int32s
from hui_framework.jit.primitives import lowest_one
from hui_framework.kit import Choosing, Itemsets, Query, RowBits, contained_rows, report_with_all
from hui_plugins.queries.row_bits import (
    Vertical,
    all_within,
    items_of,
    last_row,
    mark_frame,
    mark_prefix,
    rows_of_candidate,
    rows_of_prefix,
    vertical,
)
from hui_plugins.queries.whole_rows import tests_each_maximal

_LONG_ROW = 64  # items


def _is_filtered_as_closed(query: Query) -> bool:
    return query.is_condensed and not tests_each_maximal(query)


def _utility_over(data: Vertical, rows: RowBits, item: int) -> int:
    total = 0
    for at in range(rows.count):
        word = rows.words[at]
        while word:
            row = 64 * rows.indexes[at] + lowest_one(word)
            for cell in range(data.starts[row], data.starts[row + 1]):
                total += data.utilities[cell] * (data.items[cell] == item)
            word &= word - 1
    return total


def _is_outdone(marks: Int32s, data: Vertical, rows: RowBits, own_item: int) -> bool:
    """Whether an unmarked item would make a superset that is as frequent and as good."""
    bitmaps = data.bitmaps
    for item in items_of(data, last_row(rows)):
        is_other = marks[item] == 0 and item != own_item and data.allowed[item]
        if is_other and all_within(bitmaps, rows, item, bitmaps.held):
            never_loses = all_within(bitmaps, rows, item, bitmaps.without_loss)
            if never_loses or _utility_over(data, rows, item) >= 0:
                return True
    return False


def _is_long(data: Vertical, rows: RowBits) -> bool:
    return len(items_of(data, last_row(rows))) > _LONG_ROW


def _has_passed_item(marks: Int32s, data: Vertical, rows: RowBits, position: int) -> bool:
    bitmaps = data.bitmaps
    for item in items_of(data, last_row(rows)):
        is_passed = marks[item] <= position and data.allowed[item]
        if is_passed and all_within(bitmaps, rows, item, bitmaps.without_loss):
            return True
    return False


@pruning(
    scope="itemset",
    moment="frame",
    when=_is_filtered_as_closed,
    prepare=vertical,
    reads=["utility"],  # so that it is asked only about itemsets that reach the threshold
    signs="any",
    checked=False,
)
def not_closed(frame: Frame, data: Vertical) -> None:
    """--closed: do not report an itemset that a superset outdoes."""
    if frame.depth + 1 >= frame.query.max_length or not len(frame.live):
        return
    prefix, rows = rows_of_prefix(frame, data)
    live, kept = frame.live, 0
    marks = mark_prefix(frame)
    for slot in live:
        rows_of_candidate(frame, data, prefix, frame.offered[slot], rows)
        live[kept] = slot
        kept += not _is_outdone(marks, data, rows, frame.offered[slot])
    frame.live = live[:kept]


@pruning(
    essential=False,
    scope="subtree",
    moment="frame",
    when=lambda query: query.is_condensed,
    prepare=vertical,
    signs="any",
    checked=False,
)
def passed_over(frame: Frame, data: Vertical) -> None:
    """--closed: an item that can no longer be added lies in all the rows, and never loses there."""
    if not len(frame.live):
        return
    prefix, rows = rows_of_prefix(frame, data)
    live, marks, kept = frame.live, mark_frame(frame), 0
    for slot in live:
        position, is_open = frame.measures.position[slot], True
        # An itemset of the greatest length allowed has no superset to lose to.
        if frame.depth + len(frame.items) - position < frame.query.max_length:
            rows_of_candidate(frame, data, prefix, frame.offered[slot], rows)
            is_put_off = _is_long(data, rows) and len(frame.plan.shortcuts) > 0
            is_open = is_put_off or not _has_passed_item(marks, data, rows, position)
        live[kept] = slot
        kept += is_open
    frame.live = live[:kept]


@pruning(
    essential=False,
    moment="shortcut",
    when=lambda query: query.is_condensed,
    prepare=vertical,
    signs="any",
    checked=False,
)
def passed_over_late(frame: Frame, data: Vertical) -> bool:
    """--closed: as `passed-over`, for long rows. There the bounds mostly end a branch sooner."""
    if data.longest <= _LONG_ROW:
        return False
    if frame.depth == 0 or frame.depth + len(frame.items) >= frame.query.max_length:
        return False
    rows = rows_of_prefix(frame, data)[0]
    return _is_long(data, rows) and _has_passed_item(mark_frame(frame), data, rows, 0)


@pruning(
    essential=False,
    moment="shortcut",
    when=_is_filtered_as_closed,
    prepare=vertical,
    signs="any",
    checked=False,
)
def closed_union(frame: Frame, data: Vertical) -> bool:
    """--closed: if all candidates are in all rows and none loses, only their union counts."""
    measures, utility = frame.measures, frame.utility
    length = frame.depth + len(frame.items)
    if frame.depth == 0 or length > frame.query.max_length:
        return False
    for slot in frame.live:
        if measures.support[slot] != frame.support or measures.utility[slot] < frame.utility:
            return False
        utility += measures.utility[slot] - frame.utility
    if utility >= frame.threshold:
        is_outdone = _is_outdone(mark_frame(frame), data, rows_of_prefix(frame, data)[0], -1)
        if length == frame.query.max_length or not is_outdone:
            report_with_all(frame, utility, frame.support)
    return True


@pruning(moment="result", when=lambda query: query.closed and not query.is_condensed, signs="any")
def closed(choosing: Choosing) -> Itemsets:
    """--closed, under a limit on a measure: take out those that another result outdoes."""
    found = choosing.itemsets
    found = found.taken(np.lexsort((-np.diff(found.starts), -found.utilities, found.supports)))
    # Only an earlier itemset of the same support can be such a superset.
    earlier = np.searchsorted(found.supports, found.supports), np.arange(len(found))
    every = np.ones(len(found), bool)
    is_outdone = contained_rows(
        found.starts, found.items, every, choosing.threads, choosing.on_tick, earlier
    )
    return found.taken(np.flatnonzero(~is_outdone))


ALL = not_closed, passed_over, passed_over_late, closed_union, closed
