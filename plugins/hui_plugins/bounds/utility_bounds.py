"""The upper bounds of the papers."""

from hui_framework import Node, bound


@bound(scope="item", signs="any", monotone=True, where_measured=True, checked=False)
def twu(node: Node) -> int:
    """Transaction-weighted utility, from positive utilities only (FHN, Definitions 6 and 7).

    A structure that does not measure it applies it to single items, as FHM does.
    """
    return node.twu


@bound(scope="item", monotone=True, where_measured=True, checked=False)
def net_twu(node: Node) -> int:
    """Two-Phase's TWU, from whole transaction utilities (FHN, Definitions 5 and 6).

    Without losses it equals `twu`. With losses it is no bound.
    """
    return node.twu


@bound(scope="subtree", signs="any", checked=False)
def remaining_utility(node: Node) -> int:
    """The itemset's gains plus those of the later items: iputil + rutil (FHN, section 3.2)."""
    return node.positive_utility + node.remaining


@bound(scope="subtree", checked=False)
def net_remaining_utility(node: Node) -> int:
    """The itemset's utility plus that of the later items: iutil + rutil (FHN, Property 7).

    With losses it is no bound: an extension may leave out the transactions that hold them.
    """
    return node.utility + node.remaining


@bound(scope="item", signs="any", checked=False)
def local_utility(node: Node) -> int:
    """All that the prefix could reach where the item occurs: uB_item (d2HUP, Corollary 2)."""
    return node.local_utility


@bound(scope="subtree", signs="any", checked=False)
def subtree_utility(node: Node) -> int:
    """All that the itemset could reach with later items: uB_fpe (d2HUP, Theorem 1)."""
    return node.subtree_utility


ALL = twu, net_twu, remaining_utility, net_remaining_utility, local_utility, subtree_utility
