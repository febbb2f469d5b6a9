"""Skip what cannot be maximal. Other itemsets that get through are filtered out at the end."""

import numpy as np

from hui_framework import Frame, pruning
from hui_framework.jit import Int32s
from hui_framework.jit.primitives import lowest_one
from hui_framework.kit import (
    Choosing,
    Itemsets,
    RowBits,
    contained_rows,
    frame_rows,
    report_with_all,
)
from hui_plugins.queries.row_bits import (
    Vertical,
    items_of,
    mark_frame,
    rows_of_candidate,
    rows_of_prefix,
    vertical,
)


def _can_be_maximal(marks: Int32s, data: Vertical, rows: RowBits, position: int) -> bool:
    """Below this branch, in a row that is a result itself, only the whole row is maximal."""
    for at in range(rows.count):
        word = rows.words[at]
        while word:
            row = 64 * rows.indexes[at] + lowest_one(word)
            word &= word - 1
            is_within_reach = True
            for item in items_of(data, row) if data.whole[row] else data.items[:0]:
                if marks[item] <= position and data.allowed[item]:
                    is_within_reach = False
                    break
            if is_within_reach:
                return True
    return False


@pruning(
    scope="subtree",
    moment="frame",
    when=lambda query: query.maximal and query.is_condensed,
    prepare=vertical,
    signs="any",
    checked=False,
)
def inside_results(frame: Frame, data: Vertical) -> None:
    """--maximal: every row of the branch is a result as a whole, and none can be completed."""
    prefix, rows = rows_of_prefix(frame, data)
    live, kept = frame.live, 0
    marks = mark_frame(frame)
    for slot in live:
        rows_of_candidate(frame, data, prefix, frame.offered[slot], rows)
        live[kept] = slot
        kept += _can_be_maximal(marks, data, rows, frame.measures.position[slot])
    frame.live = live[:kept]


@pruning(
    moment="shortcut",
    when=lambda query: query.maximal and query.is_condensed,
    reads=["rows"],
    signs="any",
    checked=False,
)
def maximal_union(frame: Frame) -> bool:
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
    if utility < frame.threshold or support < query.min_support:
        return False
    report_with_all(frame, utility, support)
    return True


@pruning(moment="result", when=lambda query: query.maximal, signs="any")
def maximal(choosing: Choosing) -> Itemsets:
    """--maximal: take out those that lie inside another one."""
    found = choosing.itemsets.taken(
        np.argsort(-np.diff(choosing.itemsets.starts))
    )  # supersets first
    every = np.ones(len(found), bool)
    is_inside = contained_rows(found.starts, found.items, every, choosing.threads, choosing.on_tick)
    return found.taken(np.flatnonzero(~is_inside))


ALL = inside_results, maximal_union, maximal
