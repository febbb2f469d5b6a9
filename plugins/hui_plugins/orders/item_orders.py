"""Orders in which items are added. Ties go by label."""

from hui_framework import Node, order


@order(checked=False)
def twu_ascending(node: Node) -> int:
    """Lowest transaction-weighted utility first."""
    return node.twu


@order(checked=False)
def twu_descending(node: Node) -> int:
    """Highest transaction-weighted utility first."""
    return -node.twu


@order(checked=False)
def local_utility_ascending(node: Node) -> int:
    """Lowest local utility first. It is d2HUP's descending order, which is read from the end."""
    return node.local_utility


@order(checked=False)
def support_ascending(node: Node) -> int:
    """Rarest first."""
    return node.support


@order(checked=False)
def lexical(node: Node, reverse: bool = False) -> int:
    """By label: whole numbers by value, then words."""
    return -node.item if reverse else node.item


ALL = twu_ascending, twu_descending, local_utility_ascending, support_ascending, lexical
