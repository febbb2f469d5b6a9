"""The one fixed order of itemsets: by utility, the highest first, then by length and by items.

Sorting a large result at once would miss the processor's cache at every step. So its itemsets are
first dealt into bands of utility, and each band is sorted where it lies.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

import numpy as np

from hui_framework.data.itemsets import Itemsets, padded_items
from hui_framework.data.sorting import sort_in_place
from hui_framework.data.values import descending
from hui_framework.jit import Array, Int32s, Int64s, Record, kernel
from hui_framework.jit.primitives import float_bits, prefetch
from hui_framework.support.parallel import for_each

_BAND = 1 << 14  # itemsets
_MOST_BANDS = 256
_FINENESS = 6  # bits: each doubling of the utility has 64 steps
_STEPS = 64 << _FINENESS
_ONE = 1023 << _FINENESS  # the leading bits of the float 1


class AnyItemsets(Protocol):
    """Itemsets in any form."""

    @property
    def values(self) -> Array: ...
    def __len__(self) -> int: ...
    def heads(self) -> tuple[Array, Array, Array]:
        """Their utilities, lengths and supports."""

    def write_items(self, items: Array, places: Array) -> None:
        """Put each itemset's items, ascending, where `places` says."""


def joined(batches: Sequence[AnyItemsets], measures: int) -> Itemsets:
    """The itemsets in the order that they come in."""
    if not batches:
        return Itemsets.empty(0, 0, measures)
    utilities, lengths, supports = map(
        np.concatenate, zip(*(one.heads() for one in batches), strict=True)
    )
    starts = np.concatenate([[0], lengths.cumsum()])
    items, first = padded_items(starts[-1]), 0
    for batch in batches:
        batch.write_items(items, starts[first : first + len(batch)])
        first += len(batch)
    values = np.concatenate([batch.values for batch in batches])
    return Itemsets(starts, items, utilities, supports, values)


def ranked[Some: AnyItemsets](
    batches: list[Some], measures: int, threads: int, by: int | None = None, least: int = 0
) -> Itemsets:
    """In that order, or first by the measure `by`. No utility is below `least`.

    The list is emptied, so that each batch's memory is free once it has been dealt.
    """
    if sum(map(len, batches)) <= 2 * _BAND:
        whole = joined(batches, measures)
        sort_in_place(whole)
    else:
        hands = [batches[first::threads] for first in range(min(threads, len(batches)))]
        batches.clear()
        whole, cuts = _dealt(hands, measures, least)
        for_each(lambda band: sort_in_place(whole.part(*band)), [*pairwise(cuts)], threads)
    return whole if by is None else whole.taken(descending(whole.values[:, by]))


class _Dealer(Record):
    """One thread's share of the bands."""

    least: int
    band_of: Int64s  # by step
    next_row: Int64s  # by band
    next_item: Int64s
    starts: Int64s
    items: Int32s
    utilities: Int64s
    supports: Int64s


def _dealt[Some: AnyItemsets](
    hands: list[list[Some]], measures: int, least: int
) -> tuple[Itemsets, list[int]]:
    """The itemsets band by band, and where the bands begin. Each hand has a thread."""

    def tally(hand: list[Some]) -> Array:
        sizes = np.zeros((2, _STEPS), np.int64)
        for batch in hand:
            _tally(*batch.heads()[:2], least, sizes[0], sizes[1])
        return sizes

    sizes = np.array(for_each(tally, hands, len(hands)))
    counts = sizes[:, 0].sum(axis=0)
    in_band = max(_BAND, counts.sum() // _MOST_BANDS)
    _, first_steps, band_of = np.unique(
        (counts.cumsum() - counts) // in_band, return_index=True, return_inverse=True
    )
    # The rows and the items that come before each hand's part of each band.
    sizes = np.add.reduceat(sizes, first_steps, axis=2).transpose(1, 2, 0).reshape(2, -1)
    firsts = (sizes.cumsum(axis=1) - sizes).reshape(2, -1, len(hands))
    count, volume = sizes.sum(axis=1)
    whole = Itemsets.empty(count, volume, measures)
    whole.starts[-1] = volume

    def deal(index: int) -> None:
        dealer = _Dealer(least=least, band_of=band_of, starts=whole.starts, items=whole.items)
        dealer.next_row, dealer.next_item = firsts[:, :, index].copy()
        dealer.utilities, dealer.supports = whole.utilities, whole.supports
        while hands[index]:
            batch = hands[index].pop()
            rows, places = np.empty((2, len(batch)), np.int64)
            _deal(dealer, *batch.heads(), rows, places)
            batch.write_items(whole.items, places)
            if measures:
                whole.values[rows] = batch.values

    for_each(deal, range(len(hands)), len(hands))
    return whole, [*firsts[0, :, 0], count]


def _step(utility: int, least: int) -> int:
    """A scale that falls as the utility rises, and is finest where most itemsets are."""
    return _STEPS - 1 + _ONE - (float_bits(float(max(utility - least, 1))) >> (52 - _FINENESS))


@kernel
def _tally(utilities: Int64s, lengths: Int64s, least: int, counts: Int64s, volumes: Int64s) -> None:
    for index in range(len(utilities)):
        step = _step(utilities[index], least)
        counts[step] += 1
        volumes[step] += lengths[index]


@kernel
def _deal(
    dealer: _Dealer,
    utilities: Int64s,
    lengths: Int64s,
    supports: Int64s,
    rows: Int64s,
    places: Int64s,
) -> None:
    """Write all but the items, and say where each itemset and its items go."""
    band_of, next_row, next_item = dealer.band_of, dealer.next_row, dealer.next_item
    least, starts, items = dealer.least, dealer.starts, dealer.items
    to_utilities, to_supports = dealer.utilities, dealer.supports
    for index in range(len(utilities)):
        band = band_of[_step(utilities[index], least)]
        row, place = next_row[band], next_item[band]
        rows[index], places[index] = row, place
        next_row[band], next_item[band] = row + 1, place + lengths[index]
        starts[row], to_utilities[row], to_supports[row] = place, utilities[index], supports[index]
        # The processor follows only a few streams of writes by itself.
        prefetch(starts, row + 16)
        prefetch(to_utilities, row + 16)
        prefetch(to_supports, row + 16)
        prefetch(items, place)
