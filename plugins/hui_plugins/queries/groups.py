"""Keep to one group of items, when the data is too large to be mined whole.

The engine puts the group's anchors first at the root, so the branches that start with one hold
all the itemsets that hold one.
"""

from hui_framework import Node, pruning
from hui_framework.components import Rule, Scope
from hui_framework.jit import Array
from hui_framework.query import ANCHOR, EARLIER


def _in_earlier_group(node: Node, group: Array) -> bool:
    """Partitioned data: an earlier group finds the itemsets that hold this item."""
    return bool(group[node.item] == EARLIER)


def _in_later_group(node: Node, group: Array) -> bool:
    """Partitioned data: a later group finds the itemsets that start with this item."""
    return node.length == 1 and group[node.item] != ANCHOR


def _rule(name: str, scope: Scope) -> Rule:
    return pruning(
        name,
        scope=scope,
        when=lambda goal: goal.group is not None,
        prepare=lambda data, goal: goal.group,
        signs="any",
        checked=False,
    )(_in_earlier_group if scope == "item" else _in_later_group)


ALL = (
    _rule("earlier-group", "item"),
    _rule("later-group", "subtree"),
    _rule("later-item", "itemset"),
)
