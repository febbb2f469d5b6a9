"""Guess from the richest transactions."""

import numpy as np

from hui_framework import Database, threshold
from hui_framework.jit import Array
from hui_framework.kit import Guessing, Query

_MOST_SUBSETS = 200_000


@threshold()
def rich_baskets(guessing: Guessing, baskets: int = 3) -> int:
    """The K-th best subset of one of the richest `baskets` transactions."""
    data, query, top = guessing.database, guessing.query, guessing.top
    if query.is_cross_level:  # a basket's subsets would count its lines twice
        return 0
    if query.maximal:
        return _kth_basket(data, query, top)
    if query.min_support > 1 or top > _MOST_SUBSETS:
        return 0
    gains, guess = guessing.gains.copy(), 0
    enough = guessing.kth(guessing.single_items())  # a basket that gains no more cannot help
    for _ in range(baskets):
        if gains[row := int(gains.argmax())] <= max(guess, enough):
            break
        gains[row], cells = 0, slice(*data.starts[row : row + 2])
        guess = max(guess, _kth_subset(data.items[cells], data.utilities[cells], query, top))
    return guess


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
