"""Prune by support, length and items. The engine keeps what breaks them out of the result."""

import numpy as np

from hui_framework import Database, Frame, Node, measure, pruning
from hui_framework.jit import Array
from hui_framework.kit import UNLIMITED, Query, count_required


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
    essential=False,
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
    essential=False,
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
    essential=False,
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
    essential=False,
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


def group_bits(data: Database, query: Query) -> tuple[Array, int]:
    """By item: a bit for each group that has it. And the bits of all the groups."""
    bits = np.zeros(data.item_count, np.int64)
    for place, group in enumerate(query.include_any):
        bits[list(group)] |= 1 << place
    return bits, 2 ** len(query.include_any) - 1


@measure(
    when=lambda query: bool(query.include_any), prepare=group_bits, partitioned=True, checked=False
)
def one_of_each(node: Node, groups: tuple[Array, int]) -> bool:
    """--include-any: the itemset holds an item of each group."""
    held = 0
    for item in node.items:
        held |= groups[0][item]
    return held == groups[1]


@pruning(
    scope="subtree",
    moment="frame",
    when=lambda query: bool(query.include_any),
    essential=False,
    prepare=group_bits,
    signs="any",
    checked=False,
)
def include_any(frame: Frame, groups: tuple[Array, int]) -> None:
    """--include-any: no branch may begin after the last item of a group that it still lacks."""
    held, last, live, kept = 0, len(frame.items), frame.live, 0
    for item in frame.prefix:
        held |= groups[0][item]
    while held != groups[1] and last >= 0:
        last -= 1
        held |= groups[0][frame.items[last]] if last >= 0 else 0
    for slot in live:
        live[kept] = slot
        kept += frame.measures.position[slot] <= last
    frame.live = live[:kept]


ALL = exclude, min_support, include, one_of_each, include_any, min_length, max_length
