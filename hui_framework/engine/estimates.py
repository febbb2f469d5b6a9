"""A first guess at the threshold of a top-K query.

A guess that is too high only costs another run, so none of this has to be proved.
"""

from collections.abc import Mapping

import numpy as np

from hui_framework.database import Database
from hui_framework.engine.root import RootBuilder
from hui_framework.jit import Array
from hui_framework.query import Goal

_BASKETS_TRIED = 3
_MOST_SUBSETS = 200_000


def guess_threshold(
    database: Database, goal: Goal, top: int, single_items: RootBuilder
) -> tuple[int, int]:
    """A likely threshold, and one that no itemset exceeds.

    The first is the K-th best of the single items, or of the subsets of one rich basket.
    """
    ceiling = int(single_items.totals["twu"].max())
    guess = kth_single_item(single_items.totals, goal, top)
    if goal.min_support > 1 or top > _MOST_SUBSETS:
        return guess, ceiling
    gains = single_items.root.gain.copy()
    for _ in range(_BASKETS_TRIED):
        if gains[row := int(gains.argmax())] <= guess:
            break
        gains[row] = 0
        cells = slice(*database.starts[row : row + 2])
        guess = max(guess, _kth_subset(database.items[cells], database.utilities[cells], goal, top))
    return guess, ceiling


def kth_single_item(totals: Mapping[str, Array], goal: Goal, top: int) -> int:
    """`totals` holds each item's utility and support."""
    is_allowed = totals["support"] >= goal.min_support
    is_allowed[list(goal.exclude)] = False
    if goal.min_length > 1 or goal.include or is_allowed.sum() < top:
        return 0
    return int(np.partition(totals["utility"][is_allowed], -top)[-top])


def _kth_subset(items: Array, utilities: Array, goal: Goal, top: int) -> int:
    """Start from the best allowed subset. Each departure from it costs that item's size."""
    is_fixed = np.isin(items, goal.include)
    is_allowed = ~np.isin(items, goal.exclude)
    if goal.closed:  # without one of its gains, a subset is outdone
        is_fixed |= is_allowed & (utilities >= 0)
    room = goal.max_length - int(is_fixed.sum())
    free = np.sort(utilities[is_allowed & ~is_fixed])[::-1][: max(room, 0)]
    if room < 0 or is_fixed.sum() + len(free) < goal.min_length:
        return 0
    costs = np.zeros(1, np.int64)
    for cost in np.sort(np.abs(free)):
        if len(costs) == top and cost >= costs[-1]:
            break
        costs = np.sort(np.concatenate([costs, costs + cost]))[:top]
    best = utilities[is_fixed].sum() + free[free > 0].sum()
    return int(best - costs[-1]) if len(costs) == top else 0
