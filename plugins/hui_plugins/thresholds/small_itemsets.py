"""Guess from the exact utilities of itemsets that are cheap to measure, as top-K papers do."""

import numpy as np

from hui_framework import threshold
from hui_framework.jit import Array, Int32s, Int64s, Record, kernel
from hui_framework.jit.simd import WIDTH
from hui_framework.kit import Guessing, sort_distinct


class _Sums(Record):
    """For each two of the chosen items, the itemset that they make or enclose."""

    starts: Int64s
    items: Int32s
    utilities: Int64s
    place: Int32s  # by item, in ascending order of TWU; -1 if it is not chosen
    totals: Int64s  # by the two places
    supports: Int64s
    utility_at: Int64s  # by place, for one row
    found: Int32s
    ordered: Int32s


@kernel
def _sum(sums: _Sums, is_run: bool) -> None:
    size, places, utility_at = len(sums.utility_at), sums.ordered, sums.utility_at
    for row in range(len(sums.starts) - 1):
        count = 0
        for cell in range(sums.starts[row], sums.starts[row + 1]):
            place = sums.place[sums.items[cell]]
            if place >= 0:
                sums.found[count], utility_at[place] = place, sums.utilities[cell]
                count += 1
        sort_distinct(sums.found[:count], places)
        for first in range(count):
            utility = utility_at[places[first]]
            for last in range(first + 1, count):
                if is_run and places[last] != places[last - 1] + 1:
                    break
                at = places[first] * size + places[last]
                sums.totals[at] += utility + utility_at[places[last]]
                sums.supports[at] += 1
                utility += utility_at[places[last]] * is_run


def _guess(guessing: Guessing, most_items: int, is_run: bool) -> int:
    data, query = guessing.database, guessing.query
    if query.include or query.include_any or query.maximal:
        return 0
    by_twu = np.argsort(guessing.totals["twu"], kind="stable")
    by_twu = by_twu[~np.isin(by_twu, query.exclude)]
    chosen = by_twu[max(len(by_twu) - most_items, 0) :]
    size, place = len(chosen), np.full(data.item_count, -1, np.int32)
    place[chosen] = np.arange(size)
    sums = _Sums(starts=data.starts, items=data.items, utilities=data.utilities, place=place)
    sums.totals, sums.supports = totals, supports = np.zeros((2, size * size), np.int64)
    sums.utility_at = np.empty(size, np.int64)
    sums.found, sums.ordered = np.empty((2, size + WIDTH), np.int32)
    _sum(sums, is_run)
    cells: Array = np.flatnonzero(supports >= query.min_support)
    lengths = cells % size - cells // size + 1 if is_run else np.full(len(cells), 2)
    cells = cells[(query.min_length <= lengths) & (lengths <= query.max_length)]
    return guessing.kth(np.concatenate([guessing.single_items(), totals[cells]]))


@threshold()
def riu(guessing: Guessing) -> int:
    """Real item utilities: the K-th best single item (Ryang and Yun, 2015)."""
    return guessing.kth(guessing.single_items())


@threshold()
def cud(guessing: Guessing, items: int = 500) -> int:
    """Co-occurrence utilities: the K-th best single item or pair (Duong et al., 2016).

    Pairs are taken among the `items` of the highest TWU.
    """
    return _guess(guessing, items, False)


@threshold()
def liu(guessing: Guessing, items: int = 500) -> int:
    """Leaf itemset utilities: the K-th best run of neighbours by TWU (Krishnamoorthy, 2019).

    Runs are taken among the `items` of the highest TWU.
    """
    return _guess(guessing, items, True)


ALL = riu, cud, liu
