"""Prune by support, length and items. The engine keeps what breaks them out of the result."""

import numpy as np

from hui_framework import Database, Frame, Node, borrow, pruning
from hui_framework.jit import Array, Int32s, Int64s
from hui_framework.kit import UNLIMITED, Query, count_required, frame_rows, sink_into_heap

_FEW_ROWS = 16
_SURPLUS = 8  # cells in a mean row, beyond the room left, at which the length-aware bound pays


def allowed_items(data: Database, query: Query) -> Array:
    allowed = np.ones(data.item_count, np.uint8)
    allowed[list(query.exclude)] = 0
    return allowed


@pruning(
    scope="item",
    when=lambda query: bool(query.exclude),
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
    when=lambda query: query.min_support > 1,
    prepare=lambda data, query: query.min_support,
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
    when=lambda query: bool(query.include),
    signs="any",
    checked=False,
)
def include(frame: Frame) -> None:
    """--include: no branch may pass over an item that it still lacks, or leave no room for one."""
    query = frame.query
    missing = query.required_count - count_required(query, frame.prefix)
    if missing == 0:
        return
    first, live, kept = 0, frame.live, 0
    if count_required(query, frame.items) == missing:
        while not query.required[frame.items[first]]:
            first += 1
        has_room = frame.depth + missing < query.max_length
        for slot in live:
            position = frame.measures.position[slot]
            live[kept] = slot
            kept += position == first or (position < first and has_room)
    frame.live = live[:kept]


@pruning(
    scope="subtree",
    when=lambda query: query.min_length > 1,
    prepare=lambda data, query: query.min_length,
    signs="any",
    checked=False,
)
def min_length(node: Node, least: int) -> bool:
    """--min-length: too few later items are left."""
    return node.length + node.later_count < least


@pruning(
    scope="subtree",
    when=lambda query: query.max_length < UNLIMITED,
    prepare=lambda data, query: query.max_length,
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
    when=lambda query: query.max_length < UNLIMITED,
    reads=["rows"],
    signs="any",
    checked=False,
)
def length_aware_utility(frame: Frame) -> None:
    """--max-length: a row can add only as many of its later gains as there is room for."""
    room, count = frame.query.max_length - frame.depth - 1, len(frame.items)
    if frame.depth == 0 or count - 1 <= room:
        return
    cells = 0
    for slot in frame.live:
        cells += frame.measures.support[slot]
    if frame.support > _FEW_ROWS and cells < frame.support * (room + _SURPLUS):
        return
    bounds, heap = borrow(frame, count, np.int64), borrow(frame, room, np.int64)
    bounds[:] = 0
    for row in frame_rows(frame):
        _add_row(bounds, heap, row.items, row.utilities, row.utility)
    live, measures, kept = frame.live, frame.measures, 0
    for slot in live:
        measures.ceiling[slot] = min(measures.ceiling[slot], bounds[measures.position[slot]])
        live[kept] = slot
        kept += measures.ceiling[slot] >= frame.next_threshold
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
