"""The three measures that the search itself knows, so that a query can name them too."""

from math import inf

from hui_framework import Node, measure


@measure(money=True, checked=False)
def utility(node: Node) -> int:
    """What the items earn in the transactions that hold them all."""
    return node.utility


@measure(trend="falls", values=(0, inf), checked=False)
def support(node: Node) -> int:
    """The number of transactions that hold the itemset."""
    return node.support


@measure(trend="rises", values=(1, inf), checked=False)
def length(node: Node) -> int:
    """The number of items."""
    return node.length


ALL = utility, support, length
