"""What chance would give, judged among baskets of like size. Large baskets hold everything."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from hui_framework.data.bitmaps import Bitmaps, RowBits, build_bitmaps, copy_holders, keep_holders
from hui_framework.data.database import Database
from hui_framework.data.selection import select
from hui_framework.jit import Array, Float64s, Int32s, Int64s, Record, kernel
from hui_framework.jit.primitives import (
    address_of,
    bit_length,
    bits_float,
    count_ones,
    float_bits,
    size_of,
    span_at,
)

LONGEST_JUDGED = 16  # items: every way to split a bundle is tried
GROWTH = 1.3  # from one class of sizes to the next


def size_classes(sizes: Array, growth: float = GROWTH) -> Array:
    """0 for no items. Each of the first six sizes has a class of its own."""
    classes = np.log(np.maximum(sizes, 1)) / math.log(growth)
    return np.where(sizes > 0, classes.astype(np.int64) + 1, 0)


def classes_of(data: Database) -> Array:
    """By transaction, numbered from 0: by its size, unless the data has a column "class"."""
    classes = data.columns["class"] if "class" in data.columns else size_classes(data.sizes())
    numbers: Array = (np.cumsum(np.bincount(classes) > 0) - 1)[classes]
    return numbers


class Chance(Record):
    """A database's transactions, class by class, as `expected_support` needs them."""

    bitmaps: Bitmaps  # each class has whole words
    class_of_word: Int32s
    shares: Float64s  # by class: 1 over its number of transactions
    supports: Int32s  # by item, and then by class


_known: WeakKeyDictionary[Database, Chance] = WeakKeyDictionary()


def chance_of(data: Database) -> Chance:
    """It can serve as a `prepare` step, and is built once for each database."""
    if data not in _known:
        classes = classes_of(data)
        sizes = np.bincount(classes)
        ordered = select(data, np.argsort(classes.astype(np.int16), kind="stable"))
        ends, supports = sizes.cumsum(), np.zeros((data.item_count, len(sizes)), np.int32)
        for index, (first, end) in enumerate(zip(ends - sizes, ends, strict=True)):
            items = ordered.items[ordered.starts[first] : ordered.starts[end]]
            supports[:, index] = np.bincount(items, minlength=data.item_count)
        padding = np.repeat(ends, -sizes % 64)  # empty rows
        starts = np.insert(ordered.starts, padding, ordered.starts[padding])
        _known[data] = Chance(
            bitmaps=build_bitmaps(starts, ordered.items, data.item_count),
            class_of_word=np.repeat(np.arange(len(sizes), dtype=np.int32), -(-sizes // 64)),
            shares=1 / sizes,
            supports=supports.ravel(),
        )
    return _known[data]


def room_for(chance: Chance, length: int) -> int:
    """How many 64-bit words `expected_support` works in, for so many items."""
    return length * (size_of(RowBits) // 8 + 2 * chance.bitmaps.word_count + 2) + (
        len(chance.shares) << length
    )


def expected_support(chance: Chance, items: Int32s, room: Int64s) -> float:
    """The most that two independent parts of an itemset would give, over all ways to split it."""
    classes, whole, most = len(chance.shares), (1 << len(items)) - 1, 0.0
    counts, shares = room[: classes << len(items)], chance.shares
    _count_subsets(chance, items, counts, room[len(counts) :])
    for part in range(1, (whole + 1) >> 1):
        one, other, together = counts[part * classes :], counts[(whole - part) * classes :], 0.0
        for index in range(classes):
            together += one[index] * other[index] * shares[index]
        most = together if together > most else most
    return most


def _count_subsets(chance: Chance, items: Int32s, counts: Int64s, room: Int64s) -> None:
    """By subset, as bits, and then by class: its transactions. The whole set is left out."""
    length, classes, words = len(items), len(chance.shares), chance.bitmaps.word_count + 1
    sets, room = span_at(address_of(room), length, RowBits), room[length * size_of(RowBits) // 8 :]
    for depth in range(length):
        sets[depth].words = room[2 * depth * words :]
        sets[depth].indexes = span_at(address_of(room[(2 * depth + 1) * words :]), words, np.int32)
    subset = depth = place = 0
    while place < length or depth:
        if place == length or depth == length - 1:
            place, depth = bit_length(subset), depth - 1
            subset -= 1 << (place - 1)
            continue
        subset, item = subset + (1 << place), items[place]
        own, rows = counts[subset * classes : (subset + 1) * classes], sets[depth]
        for index in range(classes):
            own[index] = 0 if depth else chance.supports[item * classes + index]
        if depth:
            keep_holders(chance.bitmaps, sets[depth - 1], item, rows)
            for index in range(rows.count):
                own[chance.class_of_word[rows.indexes[index]]] += count_ones(rows.words[index])
        elif length > 2 and place < length - 1:
            copy_holders(chance.bitmaps, item, rows)
        depth, place = depth + 1, place + 1


@kernel
def _expected_bits(chance: Chance, items: Int32s, room: Int64s) -> int:
    return float_bits(expected_support(chance, items, room))


def expected_in(data: Database, items: Array) -> float:
    """`expected_support`, from Python, for 2 to `LONGEST_JUDGED` items."""
    chance = chance_of(data)
    room = np.empty(room_for(chance, len(items)), np.int64)
    return bits_float(_expected_bits(chance, np.array(items, np.int32), room))


def poisson_tail(count: int, mean: float) -> float:
    """The chance of at least `count`, or 1 where that is no more than the mean."""
    if count <= mean:
        return 1.0
    first = math.exp(count * math.log(mean) - mean - math.lgamma(count + 1))
    later = np.cumprod(mean / np.arange(count + 1, count + 20 + 8 * math.isqrt(count)))
    return first * (1 + float(later.sum()))


class ChanceTest:
    """Whether chance would give an excess, anywhere among all the itemsets of that length."""

    def __init__(self, item_count: int, significance: float) -> None:
        self._items, self._significance = item_count, significance

    def _level(self, length: int) -> float:
        possible = max(math.comb(self._items, length), 1)
        return self._significance / possible if self._significance < 1 else 1.0

    def passes(self, supports: Array, expected: Array, lengths: Array) -> Array:
        levels = np.array([self._level(length) for length in range(lengths.max(initial=0) + 1)])
        distinct, place = np.unique(supports, return_inverse=True)
        factorials = np.array([math.lgamma(count + 1) for count in distinct.tolist()])[place]
        # The tail lies between its first term and a geometric series of that.
        first = np.exp(supports * np.log(expected) - expected - factorials)
        ratio, level = np.minimum(expected / (supports + 1), 1), levels[lengths]
        is_past: Array = (first <= level * (1 - ratio)) | (level == 1)
        for at in np.flatnonzero(~is_past & (first <= level)):
            is_past[at] = poisson_tail(int(supports[at]), expected[at]) <= level[at]
        return is_past

    def least_support(self, orders: int, lengths: range) -> int:
        """No rarer itemset can pass: each of its parts is at least as frequent as itself."""
        level = max(map(self._level, lengths))
        counts = (
            count for count in range(1, orders) if poisson_tail(count, count**2 / orders) <= level
        )
        return next(counts, orders + 1)
