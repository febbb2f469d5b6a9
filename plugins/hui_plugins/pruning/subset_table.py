"""Finish a small subtree by computing the utility of every subset at once."""

import numpy as np

from hui_framework import Frame, borrow, pruning
from hui_framework.jit import Lane, Lanes, simd
from hui_framework.jit.primitives import bit_length, count_ones, lowest_one, record_at
from hui_framework.jit.simd import WIDTH
from hui_framework.kit import report_itemset, set_item
from hui_plugins.structures.lanes import absent
from hui_plugins.structures.merged.table import Table

_LOW = 4  # the subsets of this many candidates fill one vector
_UTILITY, _SUPPORT, _FIRST_OWN = range(3)  # the vectors of a group


@pruning(moment="shortcut", signs="any", needs=["lanes"], checked=False)
def subset_table(frame: Frame, items: int = 10, min_length: int = 2) -> bool:
    """With at most `items` candidates left, sum all their subsets in vectors instead of searching.

    Nodes shorter than `min_length` are few, and are left to the other rules.
    """
    table, count = record_at(frame.table, Table), len(frame.items)
    if count > min(items, WIDTH) or count < 2 or table.width == 0 or frame.depth < min_length:
        return False
    high = max(count - _LOW, 0)
    stride = WIDTH * (_FIRST_OWN + high)
    groups = borrow(frame, stride << high, Lane)
    for start in range(0, len(groups), WIDTH):
        simd.store(groups, start, 0)
    _group_rows(table, groups, stride, high)
    _fold_groups(groups, stride, high)
    _report_high(frame, groups, stride, high)
    return True


def _group_rows(table: Table, groups: Lanes, stride: int, high: int) -> None:
    """Rows with the same high candidates form a group. Lane `s` sums over those that hold the low
    subset `s`: the utility of the prefix with `s`, the support, and each high candidate's utility.
    """
    subsets = simd.lane_numbers()
    for row in range(table.row_count):
        lanes = table.lanes[row * WIDTH :]
        present = simd.bits_of(simd.load(lanes, 0) != absent())
        held = subsets & ~present == 0
        utility = simd.splat(table.prefixes[row], Lane)
        for low in range(_LOW):
            utility += simd.where(subsets & (1 << low) != 0, simd.splat(lanes[low], Lane), 0)
        group = groups[(present >> _LOW) * stride :]
        _add(group, _UTILITY, simd.where(held, utility, 0))
        _add(group, _SUPPORT, simd.where(held, simd.splat(table.weights[row], Lane), 0))
        for item in range(high):  # an absent one adds a value that is never read
            _add(
                group, _FIRST_OWN + item, simd.where(held, simd.splat(lanes[_LOW + item], Lane), 0)
            )


def _add(group: Lanes, vector: int, more: simd.Vector) -> None:
    simd.store(group, WIDTH * vector, simd.load(group, WIDTH * vector) + more)


def _fold_groups(groups: Lanes, stride: int, high: int) -> None:
    """One candidate at a time, turn "rows that hold it" into "subsets that take it"."""
    for item in range(high - 1, -1, -1):
        bit = 1 << item
        for pair in range(1 << (high - 1)):
            without = (pair >> item << item + 1) | (pair & (bit - 1))
            skips, takes = groups[without * stride :], groups[(without | bit) * stride :]
            for vector in range(_FIRST_OWN + item):
                _add(skips, vector, simd.load(takes, WIDTH * vector))
            _add(takes, _UTILITY, simd.load(takes, WIDTH * (_FIRST_OWN + item)))


def _report_high(frame: Frame, groups: Lanes, stride: int, high: int) -> None:
    items = frame.items
    threshold = min(frame.threshold, ~absent())  # it must fit a lane
    winners, count = borrow(frame, WIDTH << high, np.int32), 0
    for group in range(1 << high):
        subsets = simd.lane_numbers() + group * WIDTH
        wins = (simd.load(groups, group * stride) >= threshold) & (subsets > 0)
        simd.compress(winners, count, subsets, wins)
        count += count_ones(simd.bits_of(wins))
    previous = 0
    for subset in winners[:count]:
        # Items go on the path from the highest bit down, so neighbours share most of it.
        changed = bit_length(subset ^ previous)
        length = frame.depth + count_ones(subset)
        rest, index = subset & ((1 << changed) - 1), length
        while rest:
            index -= 1
            set_item(frame, index, items[lowest_one(rest)])
            rest &= rest - 1
        at = (subset >> _LOW) * stride + (subset & (WIDTH - 1))
        report_itemset(frame, length, groups[at + WIDTH * _UTILITY], groups[at + WIDTH * _SUPPORT])
        previous = subset
