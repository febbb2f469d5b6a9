"""The transactions that are results as a whole. Nothing that lies inside one is maximal."""

import numpy as np

from hui_framework import Database
from hui_framework.jit import Array, Int64s, Record
from hui_framework.kit import Query, contained_rows, select
from hui_plugins.queries.constraints import allowed_items

_SHORT = 4  # items


class WholeRows(Record):
    sizes: Int64s  # by transaction: any shorter itemset that it holds is not maximal. Else 0
    gains: Int64s  # the most that it adds to a maximal itemset; if whole, with the rows like it
    whole_bits: Int64s  # as words of `Bitmaps`: the rows with a size
    other_bits: Int64s  # the other rows that gain
    threshold: int  # the query's own, however far the search's has risen
    tests_each: bool


def tests_each_maximal(query: Query) -> bool:
    """Whether --maximal looks for a superset of each itemset, and so needs no list of them all.

    Under a low threshold, one is nearly always found in a step, and the list would be vast. It is
    the other way round where a high threshold or a least support ends long itemsets.
    """
    is_quick = query.is_lenient and (query.min_support == 1 or query.max_length <= _SHORT)
    return query.maximal and query.is_condensed and is_quick


def whole_rows(data: Database, query: Query) -> WholeRows:
    if query.exclude:
        data = select(data, np.arange(len(data)), allowed_items(data, query).view(bool))
    lengths, gains = np.diff(data.starts), data.transaction_gains()
    totals = data.row_sums(data.utilities)
    is_whole = (totals >= query.threshold) & (query.min_support == 1)
    is_whole &= (query.min_length <= lengths) & (lengths <= query.max_length)
    if query.include:
        is_whole &= data.row_sums(np.isin(data.items, query.include)) == len(query.include)
    is_settled = is_whole
    if data.losses and is_whole.any():  # the same items could lose more in another transaction
        is_whole &= ~_lie_inside(data, is_whole, totals < gains)
        is_settled = is_whole | _lie_inside(data, ~is_whole & (lengths > 0), is_whole)
    sizes = lengths * is_settled
    if is_whole.any():
        kinds, with_equals = _kinds(data), np.zeros(len(data), np.int64)
        np.add.at(with_equals, kinds, totals.clip(0) * is_settled)
        gains = np.where(is_settled, with_equals[kinds] * is_whole, gains)
        if data.losses and len(others := np.flatnonzero(~is_settled)):
            gains[others] = _netted(select(data, others), kinds[others])
    return WholeRows(
        sizes=sizes,
        gains=gains,
        whole_bits=_as_words(sizes > 0),
        other_bits=_as_words((sizes == 0) & (gains > 0)),
        threshold=query.threshold,
        tests_each=tests_each_maximal(query),
    )


def _lie_inside(data: Database, among: Array, outer: Array) -> Array:
    """Which of the rows marked in `among` lie inside another one that is marked in `outer`."""
    order, is_inside = np.argsort(~outer, kind="stable"), np.empty(len(data), bool)
    rows, ends = select(data, order), np.full(len(data), outer.sum())
    is_inside[order] = contained_rows(
        rows.starts, rows.items, among[order], ranges=(0 * ends, ends)
    )
    return is_inside


def _kinds(data: Database) -> Array:
    """By row: the first row with the same hash of its items. A collision only loosens a bound."""
    codes = np.random.default_rng(0).integers(2**40, size=data.item_count)
    hashes = data.row_sums(codes[data.items])
    _, firsts, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    kinds: Array = firsts[inverse]
    return kinds


def _netted(rows: Database, kinds: Array) -> Array:
    """Their gains, once rows with the same items, such as an order and its return, are summed."""
    _, firsts, kinds, counts = np.unique(kinds, True, True, True)
    keys = np.repeat(kinds, np.diff(rows.starts)) * rows.item_count + rows.items
    keys, cells, repeats = np.unique(keys, return_inverse=True, return_counts=True)
    if (repeats != counts[keys // rows.item_count]).any():  # a collision
        return rows.transaction_gains()
    sums, gains = np.zeros(len(keys), np.int64), np.zeros(len(rows), np.int64)
    np.add.at(sums, cells, rows.utilities)
    np.add.at(gains, firsts[keys // rows.item_count], sums.clip(0))
    return gains


def _as_words(flags: Array) -> Array:
    return np.packbits(np.pad(flags, (0, -len(flags) % 64)), bitorder="little").view(np.int64)
