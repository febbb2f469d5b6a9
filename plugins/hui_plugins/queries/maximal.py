"""Mine maximal itemsets, by a test of each or by a filter at the end."""

from functools import partial

import numpy as np

from hui_framework import Frame, borrow, pruning
from hui_framework.jit import Int32s, Int64s
from hui_framework.jit.primitives import count_ones, lowest_one
from hui_framework.kit import (
    Choosing,
    Itemsets,
    RowBits,
    clear_marks,
    contained_rows,
    frame_rows,
    give_back,
    keep_holders,
    list_rows,
    mark_all,
    note_borrowed,
    report_with_all,
)
from hui_plugins.queries.ceilings import lower_ceilings
from hui_plugins.queries.row_bits import (
    IN_ITEMSET,
    Vertical,
    items_of,
    mark_frame,
    rows_of_candidate,
    rows_of_prefix,
    vertical,
)
from hui_plugins.queries.supersets import has_wanted_superset
from hui_plugins.queries.whole_rows import tests_each_maximal

_FEW_ROWS = 200
_FEW_CANDIDATES = 8


_rule = partial(pruning, prepare=vertical, signs="any", checked=False)


def _count_among(rows: RowBits, words: Int64s) -> int:
    count = 0
    for at in range(rows.count):
        count += count_ones(rows.words[at] & words[rows.indexes[at]])
    return count


def _add_row(data: Vertical, marks: Int32s, row: int, wholes: Int64s, others: Int64s) -> None:
    """A whole row can be completed only in the branch of its first candidate."""
    gain, first = data.whole.gains[row], IN_ITEMSET
    if data.whole.sizes[row] == 0:
        for item in items_of(data, row):
            if 0 < marks[item] < IN_ITEMSET:
                others[marks[item] - 1] += gain
    elif gain:
        for item in items_of(data, row):
            first = min(first, marks[item] if data.allowed[item] else first)
            if first == 0:
                return
        if first < IN_ITEMSET:
            wholes[first - 1] = max(wholes[first - 1], gain)


@_rule(
    essential=False,
    scope="subtree",
    moment="frame",
    when=lambda query: query.maximal and query.is_condensed,
)
def inside_results(frame: Frame, data: Vertical) -> None:
    """--maximal: a result is either a whole transaction, or earns only in those that are none."""
    prefix, count = rows_of_prefix(frame, data)[0], len(frame.items)
    if frame.depth:
        whole_count = _count_among(prefix, data.whole.whole_bits)
        if (
            whole_count == 0
            or _count_among(prefix, data.whole.other_bits) > whole_count + _FEW_ROWS
        ):
            return
    wholes, others = borrow(frame, count, np.int64), borrow(frame, count, np.int64)
    wholes[:] = others[:] = 0
    marks, listed = mark_frame(frame), list_rows(frame, prefix)
    for index in range(len(listed) if frame.depth else len(data.whole.sizes)):
        _add_row(data, marks, listed[index] if frame.depth else index, wholes, others)
    for position in range(count):
        wholes[position] += others[position]
    lower_ceilings(frame, wholes)


def _is_maximal(frame: Frame, data: Vertical, added: Int32s, rows: RowBits) -> bool:
    """For the prefix with `added`, whose transactions are `rows`."""
    length = frame.depth + len(added)
    if length >= frame.query.max_length:
        return True
    for at in range(rows.count):
        word = rows.words[at] & data.whole.whole_bits[rows.indexes[at]]
        while word:
            if data.whole.sizes[64 * rows.indexes[at] + lowest_one(word)] > length:
                return False
            word &= word - 1
    before = note_borrowed(frame)
    itemset = borrow(frame, length, np.int32)
    for index in range(length):
        itemset[index] = frame.prefix[index] if index < frame.depth else added[index - frame.depth]
    transactions, threshold = list_rows(frame, rows), data.whole.threshold
    is_inside = has_wanted_superset(frame, data, itemset, transactions, threshold)
    give_back(frame, before)
    return not is_inside


def _drop_inside_whole_rows(frame: Frame, data: Vertical, prefix: RowBits) -> None:
    """One pass over the rows settles most candidates, where there are many."""
    marks, live, kept = clear_marks(frame), frame.live, 0
    for row in list_rows(frame, prefix):
        if data.whole.sizes[row] > frame.depth + 1:
            mark_all(frame, items_of(data, row))
    for slot in live:
        live[kept] = slot
        kept += marks[frame.offered[slot]] == 0
    frame.live = live[:kept]


@_rule(scope="itemset", moment="frame", when=tests_each_maximal, reads=["utility"])
def not_maximal(frame: Frame, data: Vertical) -> None:
    """--maximal: do not report an itemset that has a superset which reaches the threshold."""
    if frame.depth + 1 >= frame.query.max_length:
        return
    prefix, rows = rows_of_prefix(frame, data)
    if len(frame.live) > _FEW_CANDIDATES:
        _drop_inside_whole_rows(frame, data, prefix)
    live, kept = frame.live, 0
    for slot in live:
        rows_of_candidate(frame, data, prefix, frame.offered[slot], rows)
        live[kept] = slot
        kept += _is_maximal(frame, data, frame.offered[slot : slot + 1], rows)
    frame.live = live[:kept]


@_rule(
    essential=False,
    moment="shortcut",
    when=lambda query: query.maximal and query.is_condensed,
    reads=["rows"],
)
def maximal_union(frame: Frame, data: Vertical) -> bool:
    """--maximal: when the prefix with all its candidates is a result, nothing inside it matters."""
    query, count = frame.query, len(frame.items)
    if frame.depth == 0 or count < 2 or frame.depth + count > query.max_length:
        return False
    utility = support = 0
    for row in frame_rows(frame):
        if len(row.items) == count:
            utility += row.utility
            support += row.weight
            for own in row.utilities:
                utility += own
    if utility < data.whole.threshold or support < query.min_support:
        return False
    is_wanted = utility >= frame.threshold
    if is_wanted and data.whole.tests_each:
        rows = rows_of_prefix(frame, data)[0]
        for item in frame.items:
            keep_holders(data.bitmaps, rows, item, rows)
        is_wanted = _is_maximal(frame, data, frame.items, rows)
    if is_wanted:
        report_with_all(frame, utility, support)
    return True


@pruning(
    moment="result", when=lambda query: query.maximal and not tests_each_maximal(query), signs="any"
)
def maximal(choosing: Choosing) -> Itemsets:
    """--maximal: take out those that lie inside another one."""
    found = choosing.itemsets.taken(
        np.argsort(-np.diff(choosing.itemsets.starts))
    )  # supersets first
    every = np.ones(len(found), bool)
    is_inside = contained_rows(found.starts, found.items, every, choosing.threads, choosing.on_tick)
    return found.taken(np.flatnonzero(~is_inside))


ALL = inside_results, not_maximal, maximal_union, maximal
