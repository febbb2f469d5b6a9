"""How much of its baskets an itemset makes up."""

from math import inf
from typing import NamedTuple

from hui_framework import Database, Node, bound, measure
from hui_framework.jit import Array
from hui_framework.kit import Query

_GUESSES = 5


class Baskets(NamedTuple):
    gains: Array  # by transaction
    least_gain: int  # above zero
    min_support: int


def baskets(data: Database, query: Query) -> Baskets:
    gains = data.transaction_gains()
    return Baskets(gains, int(gains[gains > 0].min(initial=max(data.gains, 1))), query.min_support)


def _share(amount: int, gain: int) -> float:
    return amount / gain if gain else 0.0


@measure(values=(-inf, 1), prepare=baskets, checked=False)
def occupancy(node: Node, data: Baskets) -> float:
    """The mean, over the itemset's transactions, of its utility as a share of their gains."""
    total = 0.0
    for row in node.transaction_rows:
        total += _share(row.utility, data.gains[row.transaction])
    return total / node.support


@bound(of=occupancy, scope="subtree", signs="any", prepare=baskets, checked=False)
def occupancy_by_utility(node: Node, data: Baskets) -> float:
    """As if all that the subtree can earn came from the fewest and smallest baskets allowed."""
    return node.subtree_utility / data.least_gain / data.min_support


@bound(of=occupancy, scope="subtree", signs="any", prepare=baskets, checked=False)
def occupancy_of_best(node: Node, data: Baskets) -> float:
    """An extension keeps at least `min_support` transactions, at best those of the highest shares.

    For any cut, the mean of those is at most the cut plus all that lies above it, spread over them.
    """
    low, high, best = 0.0, 1.0, 1.0
    for _ in range(_GUESSES):
        cut, above, count, most = (low + high) / 2, 0.0, 0, 0.0
        for row in node.transaction_rows:
            share = _share(row.utility + row.remaining, data.gains[row.transaction])
            above += share - cut if share > cut else 0.0
            count += share > cut
            most = share if share > most else most
        best = cut + above / data.min_support if cut + above / data.min_support < best else best
        best = most if most < best else best
        if data.min_support == 1:
            break
        low, high = (cut, high) if count > data.min_support else (low, cut)
    return best


ALL = occupancy, occupancy_by_utility, occupancy_of_best
