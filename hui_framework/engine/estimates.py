"""A first guess at the threshold of a top-K query.

A guess that is too high only costs another run, so none of this has to be proved.
"""

from collections.abc import Mapping

import numpy as np

from hui_framework.data.database import Database
from hui_framework.data.query import Query
from hui_framework.engine.root import RootBuilder
from hui_framework.jit import Array

_BASKETS_TRIED = 3
_MOST_SUBSETS = 200_000


def guess_threshold(
    database: Database, query: Query, top: int, single_items: RootBuilder
) -> tuple[int, int]:
    """A likely threshold, and one that no itemset exceeds.

    The first is the K-th best of the single items, or of the subsets of one rich basket.
    """
    ceiling = int(single_items.totals["twu"].max())
    guess = kth_single_item(single_items.totals, query, top)
    if query.maximal:
        return _kth_basket(database, query, top), ceiling
    if query.min_support > 1 or top > _MOST_SUBSETS:
        return guess, ceiling
    gains = single_items.root.gain.copy()
    for _ in range(_BASKETS_TRIED):
        if gains[row := int(gains.argmax())] <= guess:
            break
        gains[row] = 0
        cells = slice(*database.starts[row : row + 2])
        guess = max(
            guess, _kth_subset(database.items[cells], database.utilities[cells], query, top)
        )
    return guess, ceiling


def kth_single_item(totals: Mapping[str, Array], query: Query, top: int) -> int:
    """`totals` holds each item's utility and support."""
    is_allowed = totals["support"] >= query.min_support
    is_allowed[list(query.exclude)] = False
    if query.min_length > 1 or query.include or query.maximal or is_allowed.sum() < top:
        return 0
    return int(np.partition(totals["utility"][is_allowed], -top)[-top])


def _kth_subset(items: Array, utilities: Array, query: Query, top: int) -> int:
    """The K-th best subset of a basket. Leaving out a gain, or taking a loss, costs its amount."""
    is_fixed = np.isin(items, query.include)
    is_allowed = ~np.isin(items, query.exclude)
    if query.closed:  # without one of its gains, a subset is outdone
        is_fixed |= is_allowed & (utilities >= 0)
    room = query.max_length - int(is_fixed.sum())
    free = np.sort(utilities[is_allowed & ~is_fixed])[::-1][: max(room, 0)]
    if room < 0 or is_fixed.sum() + len(free) < query.min_length:
        return 0
    costs = np.zeros(1, np.int64)
    for cost in np.sort(np.abs(free)):
        if len(costs) == top and cost >= costs[-1]:
            break
        costs = np.sort(np.concatenate([costs, costs + cost]))[:top]
    best = utilities[is_fixed].sum() + free[free > 0].sum()
    return int(best - costs[-1]) if len(costs) == top else 0


def _kth_basket(database: Database, query: Query, top: int) -> int:
    """Most rich baskets are maximal itemsets. Twice as many allow for those that are not."""
    lengths = np.diff(database.starts)
    fits = (query.min_length <= lengths) & (lengths <= query.max_length) & (query.min_support == 1)
    totals = database.row_sums(database.utilities)[fits]
    return int(np.partition(totals, -2 * top)[-2 * top]) if len(totals) >= 2 * top else 0
