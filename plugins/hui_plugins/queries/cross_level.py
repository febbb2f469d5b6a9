"""Mine items together with categories. The database holds each category as one more item."""

from functools import partial

import numpy as np

from hui_framework import Database, Frame, Node, borrow, measure, pruning
from hui_framework.jit import Array, Int32s, Int64s
from hui_framework.kit import Query, clear_marks, frame_rows, mark
from hui_plugins.queries.ceilings import lower_ceilings


def _applies(query: Query) -> bool:
    return query.is_cross_level


def _parents(data: Database) -> Array:
    assert data.parents is not None
    return data.parents


def _is_above(parents: Array, category: int, item: int) -> bool:
    while item >= 0 and parents[item] != category:
        item = parents[item]
    return item >= 0


def _are_related(parents: Array, one: int, other: int) -> bool:
    return _is_above(parents, one, other) or _is_above(parents, other, one)


@measure(when=_applies, prepare=_parents, checked=False)
def unrelated(node: Node, parents: Array) -> bool:
    """--taxonomy: the itemset holds no item together with its own category."""
    items = node.items
    for index in range(len(items)):
        for other in items[:index]:
            if _are_related(parents, items[index], other):
                return False
    return True


_rule = partial(pruning, when=_applies, essential=False, signs="any", checked=False)


@_rule(scope="item", prepare=_parents, monotone=True)
def relatives(node: Node, parents: Array) -> bool:
    """--taxonomy: the candidate lies above or below the prefix's last item."""
    return node.length > 1 and _are_related(parents, node.items[-2], node.item)


@_rule(scope="item", monotone=True, where_measured=True)
def twu_of_lines(node: Node) -> bool:
    """--taxonomy: the TWU, which counts each line once, is too low."""
    return node.twu < node.threshold


@_rule(scope="subtree", moment="frame", prepare=_parents, reads=["rows"])
def each_line_once(frame: Frame, parents: Array) -> None:
    """--taxonomy: a row can add a category or what lies below it, but not both."""
    above = _nearest_above(frame, parents)
    if frame.depth == 0 or len(above) == 0:
        return
    reach = borrow(frame, 3 * len(above), np.int64)
    reach[:] = 0
    own, below = reach[len(above) : 2 * len(above)], reach[2 * len(above) :]
    for row in frame_rows(frame):
        positions, utilities, later = row.items, row.utilities, 0
        for cell in range(len(positions) - 1, -1, -1):
            position, utility = positions[cell], utilities[cell]
            reach[position] += max(row.utility + utility + later - below[position], 0)
            later += _add(above, own, below, position, utility)
        for position in positions:
            while position >= 0:
                own[position] = below[position] = 0
                position = above[position]
    lower_ceilings(frame, reach)


def _nearest_above(frame: Frame, parents: Array) -> Int32s:
    """By position: the nearest category above it among the candidates. Empty if none has one."""
    marks, above, count = clear_marks(frame), borrow(frame, len(frame.items), np.int32), 0
    for position in range(len(above)):
        mark(frame, frame.items[position], position + 1)
    for position in range(len(above)):
        item = parents[frame.items[position]]
        while item >= 0 and marks[item] == 0:
            item = parents[item]
        above[position] = marks[item] - 1 if item >= 0 else -1
        count += item >= 0
    found: Int32s = above[: len(above) * (count > 0)]
    return found


def _add(above: Int32s, own: Int64s, below: Int64s, position: int, utility: int) -> int:
    """Let a cell be chosen. Returns by how much that raises the best choice in the row."""
    rise = max(utility - below[position], 0)
    own[position], position = utility, above[position]
    while rise and position >= 0:
        before = max(own[position], below[position])
        below[position] += rise
        rise, position = max(own[position], below[position]) - before, above[position]
    return int(rise)


ALL = unrelated, relatives, twu_of_lines, each_line_once
