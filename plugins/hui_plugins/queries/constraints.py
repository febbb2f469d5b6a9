"""Prune by support, length and items. The engine keeps what breaks them out of the result."""

import numpy as np

from hui_framework import Database, Frame, Node, pruning
from hui_framework.engine.frames import borrow
from hui_framework.engine.node import frame_rows
from hui_framework.engine.rows import sink_into_heap
from hui_framework.jit import Array, Int32s, Int64s
from hui_framework.query import UNLIMITED, Goal

_FEW_ROWS = 16
_SURPLUS = 8  # candidates beyond the room left, from which the length-aware bound repays its cost


def allowed_items(data: Database, goal: Goal) -> Array:
    allowed = np.ones(data.item_count, np.uint8)
    allowed[list(goal.exclude)] = 0
    return allowed


@pruning(
    scope="item",
    when=lambda goal: bool(goal.exclude),
    prepare=allowed_items,
    monotone=True,
    signs="any",
    checked=False,
)
def exclude(node: Node, allowed: Array) -> bool:
    """--exclude: drop the item before anything is measured."""
    return not allowed[node.item]


@pruning(
    scope="item",
    when=lambda goal: goal.min_support > 1,
    prepare=lambda data, goal: goal.min_support,
    monotone=True,
    signs="any",
    checked=False,
)
def min_support(node: Node, least: int) -> bool:
    """--min-support: no superset occurs more often."""
    return node.support < least


@pruning(
    scope="subtree",
    moment="frame",
    when=lambda goal: bool(goal.include),
    signs="any",
    checked=False,
)
def include(frame: Frame) -> None:
    """--include: those items come first in the order, so only the branch that takes them counts."""
    wishes = frame.worker.wishes
    if frame.depth < wishes.required_count:
        is_first = frame.measures.position[frame.live[0]] == 0
        frame.live = frame.live[: int(is_first and wishes.required[frame.items[0]] != 0)]


@pruning(
    scope="subtree",
    when=lambda goal: goal.min_length > 1,
    prepare=lambda data, goal: goal.min_length,
    signs="any",
    checked=False,
)
def min_length(node: Node, least: int) -> bool:
    """--min-length: too few later items are left."""
    return node.length + node.later_count < least


@pruning(
    scope="subtree",
    when=lambda goal: goal.max_length < UNLIMITED,
    prepare=lambda data, goal: goal.max_length,
    monotone=True,
    signs="any",
    checked=False,
)
def max_length(node: Node, most: int) -> bool:
    """--max-length: the itemset is full."""
    return node.length >= most


@pruning(
    scope="subtree",
    moment="frame",
    when=lambda goal: goal.max_length < UNLIMITED,
    reads=["rows"],
    signs="any",
    checked=False,
)
def length_aware_utility(frame: Frame) -> None:
    """--max-length: a row can add only as many of its later gains as there is room for."""
    room, count = frame.worker.wishes.max_length - frame.depth - 1, len(frame.items)
    surplus = count - 1 - room
    if surplus <= 0 or (surplus < _SURPLUS and frame.support > _FEW_ROWS):
        return
    bounds, heap = borrow(frame, count, np.int64), borrow(frame, room, np.int64)
    bounds[:] = 0
    if frame.depth == 0:
        rows = frame.worker.root.rows
        for row in range(len(rows.starts) - 1):
            cells = slice(rows.starts[row], rows.starts[row + 1])
            _add_row(bounds, heap, rows.positions[cells], rows.utilities[cells], 0)
    else:
        for listed in frame_rows(frame):
            _add_row(bounds, heap, listed._items, listed._utilities, listed.utility)
    live, measures, kept = frame.live, frame.measures, 0
    for slot in live:
        measures.ceiling[slot] = min(measures.ceiling[slot], bounds[measures.position[slot]])
        live[kept] = slot
        kept += measures.ceiling[slot] >= frame.threshold
    frame.live = live[:kept]


def _add_row(
    bounds: Int64s, heap: Int64s, positions: Int32s, utilities: Array, prefix: int
) -> None:
    """The heap holds the best later gains, negated, so that its top is the least of them."""
    size, later = min(len(heap), len(positions)), 0
    is_limited = size < len(positions) - 1
    if is_limited:
        heap[:size] = 0
    for cell in range(len(positions) - 1, -1, -1):
        utility = utilities[cell]
        bounds[positions[cell]] += max(prefix + utility + later, 0)
        if not is_limited:
            later += max(utility, 0)
        elif utility > -heap[0]:
            later += utility + heap[0]
            sink_into_heap(heap, 0, size, -utility)


ALL = exclude, min_support, include, min_length, max_length, length_aware_utility
