"""Utility for each item, so that an itemset gains nothing by being long."""

from math import inf

import numpy as np

from hui_framework import Database, Frame, Node, borrow, bound, measure, pruning
from hui_framework.jit import Array, Int32s, Int64s, kernel
from hui_framework.kit import frame_rows


@measure(
    utility_needed=lambda value, lengths: value * lengths,
    values=(0, inf),
    money=True,
    checked=False,
)
def average_utility(node: Node) -> tuple[int, int]:
    """The utility divided by the number of items."""
    return node.utility, node.length


@kernel
def _add_best_gains(starts: Int64s, items: Int32s, utilities: Int64s, sums: Int64s) -> None:
    for row in range(len(starts) - 1):
        best = 0
        for utility in utilities[starts[row] : starts[row + 1]]:
            best = max(best, utility)
        for item in items[starts[row] : starts[row + 1]]:
            sums[item] += best


def best_gains(data: Database) -> Array:
    _add_best_gains(
        data.starts, data.items, data.utilities, sums := np.zeros(data.item_count, np.int64)
    )
    return sums


@bound(
    of=average_utility, scope="item", signs="any", prepare=best_gains, monotone=True, checked=False
)
def average_of_best(node: Node, sums: Array) -> int:
    """No average in a transaction is above its best item. The literature calls this auub."""
    return int(sums[node.item])


@pruning(
    of=average_utility, scope="subtree", moment="frame", reads=["rows"], signs="any", checked=False
)
def average_by_columns(frame: Frame) -> None:
    """A later item lifts the average to the level only by as much as its own gains exceed that."""
    level, count = frame.level, len(frame.items)
    if frame.depth == 0 or level <= 0:
        return
    gains, with_prefix = borrow(frame, count, np.int64), borrow(frame, count, np.int64)
    gains[:] = with_prefix[:] = 0
    for row in frame_rows(frame):
        positions, utilities = row.items, row.utilities
        for cell in range(len(positions)):
            gains[positions[cell]] += max(utilities[cell], 0)
            with_prefix[positions[cell]] += max(row.utility + utilities[cell], 0)
    is_open, surplus, best = borrow(frame, count, np.uint8), 0.0, 0
    for position in range(count - 1, -1, -1):
        # An extension takes every later item that is above the level, or else the best one.
        later = surplus if best > level else best - level
        is_open[position] = with_prefix[position] + later >= level * (frame.depth + 1)
        surplus += gains[position] - level if gains[position] > level else 0.0
        best = max(best, gains[position])
    live, kept = frame.live, 0
    for slot in live:
        live[kept] = slot
        kept += is_open[frame.measures.position[slot]]
    frame.live = live[:kept]


ALL = average_utility, average_of_best, average_by_columns
