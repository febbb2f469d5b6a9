"""Report itemsets from a search, and turn the reports into columns.

A report holds only the items that differ from the report before it. So reporting takes constant
time, and ten million long itemsets fit in memory until the cap on results is reached.
"""

from dataclasses import dataclass

import numpy as np

from hui_framework.data.itemsets import Itemsets
from hui_framework.engine.frames import Found, Frame, QueryRecord, Worker
from hui_framework.engine.memory import append
from hui_framework.engine.rows import sort_distinct
from hui_framework.jit import Array, Int32s, Int64s, kernel, simd
from hui_framework.jit.primitives import call, read_shared
from hui_framework.jit.simd import WIDTH

_SHARED, _LENGTH, _SUPPORT, _UTILITY_LOW, _UTILITY_HIGH, _HEADER = range(6)
_BATCH_VOLUME = 1 << 17  # items: a batch and its text stay in the processor's cache
_LONGEST_INSERTED = 256  # items; past that, the sorted prefixes would take quadratic memory
_NO_ITEM = 2**31 - 1


def set_path(worker: Worker, index: int, item: int) -> None:
    """Put an item at a place in the thread's current itemset."""
    worker.path[index] = item
    worker.found.shared = min(worker.found.shared, index)


def count_required(query: QueryRecord, items: Int32s) -> int:
    """How many of `items` the query requires."""
    required, count = query.required, 0
    for item in items:
        count += required[item]
    return count


def report(worker: Worker, length: int, utility: int, support: int) -> bool:
    """Report the first `length` items of the path, if the query allows them. Returns whether so."""
    found, path, query = worker.found, worker.path, worker.query
    if (length < query.min_length) | (length > query.max_length) | (support < query.min_support):
        return False
    if query.required_count and count_required(query, path[:length]) < query.required_count:
        return False
    if query.judge and not call(query.judge, worker, length, utility, support):
        return False
    shared = min(found.shared, length)
    entry = append(found.stream, _HEADER + length - shared)
    entry[_SHARED], entry[_LENGTH], entry[_SUPPORT] = shared, length, support
    entry[_UTILITY_LOW], entry[_UTILITY_HIGH] = (
        ((utility + 2**31) & 0xFFFFFFFF) - 2**31,
        utility >> 32,
    )
    for index in range(shared, length):
        entry[_HEADER + index - shared] = path[index]
    found.shared = length
    found.count += 1
    found.volume += length
    found.longest = max(found.longest, length)
    return True


def set_item(frame: Frame, index: int, item: int) -> None:
    """Put an item into the itemset to report, at an index from `frame.depth` on."""
    set_path(frame.worker, index, item)


def report_itemset(frame: Frame, length: int, utility: int, support: int) -> bool:
    """Report the prefix with the items from `set_item`, `length` in all, if the query allows it.

    Returns whether it does.
    """
    return report(frame.worker, length, utility, support)


def report_with_all(frame: Frame, utility: int, support: int) -> None:
    """Report the prefix together with all its candidates."""
    for position in range(len(frame.items)):
        set_path(frame.worker, frame.depth + position, frame.items[position])
    report(frame.worker, frame.depth + len(frame.items), utility, support)


def should_pause(worker: Worker) -> bool:
    """Whether a search should return to Python."""
    is_full = worker.found.volume >= _BATCH_VOLUME or worker.found.count >= worker.query.batch_count
    return is_full or read_shared(worker.interrupt, 0) != 0


@dataclass
class Batch:
    stream: Array
    values: Array  # as in `Itemsets`
    count: int
    volume: int
    longest: int

    def write_into(self, itemsets: Itemsets, first: int, offset: int) -> None:
        """Fill in itemsets from number `first` on, and their items from `offset` on."""
        last, rows = first + self.count, min(self.longest, _LONGEST_INSERTED)
        itemsets.values[first:last] = self.values
        stride = (rows + WIDTH) & -WIDTH
        _expand(
            self.stream,
            np.empty(self.longest + WIDTH, np.int32),
            np.empty((rows + 1) * stride, np.int32),
            stride,
            itemsets.items[: offset + self.volume],
            offset,
            itemsets.starts[first + 1 : last + 1],
            itemsets.utilities[first:last],
            itemsets.supports[first:last],
        )


def take_batch(found: Found) -> Batch:
    """Its stream is valid until the worker goes on."""
    stream, values, count = found.stream, found.values, found.count
    columns = values.size // (4 * count) if count else 0
    words = values.room[: values.size].copy().view(np.int64).reshape(count, columns, 2)
    batch = Batch(stream.room[: stream.size], words, count, found.volume, found.longest)
    stream.size = values.size = found.count = found.volume = found.longest = found.shared = 0
    return batch


@kernel
def _expand(
    stream: Int32s,
    path: Int32s,
    prefixes: Int32s,
    stride: int,
    items: Int32s,
    end: int,
    ends: Int64s,
    utilities: Int64s,
    supports: Int64s,
) -> None:
    """Row `n` of `prefixes` holds the first `n` items of the path, sorted."""
    at = 0
    for index in range(len(ends)):
        shared, length = stream[at + _SHARED], stream[at + _LENGTH]
        supports[index] = stream[at + _SUPPORT]
        low, high = stream[at + _UTILITY_LOW], stream[at + _UTILITY_HIGH]
        utilities[index] = (high << 32) | (low & 0xFFFFFFFF)
        at += _HEADER
        for size in range(shared, length):
            path[size] = stream[at]
            if size < _LONGEST_INSERTED:
                _insert(
                    prefixes[size * stride :], size, stream[at], prefixes[(size + 1) * stride :]
                )
            at += 1
        ordered = prefixes[min(length, _LONGEST_INSERTED) * stride :]
        if length > _LONGEST_INSERTED:
            sort_distinct(path[:length], items[end:])
        elif end + length + WIDTH <= len(items):
            simd.store(items, end, simd.load(ordered, 0))
            for start in range(WIDTH, length, WIDTH):
                simd.store(items, end + start, simd.load(ordered, start))
        else:  # another thread may be writing just past the end
            for start in range(length):
                items[end + start] = ordered[start]
        end += length
        ends[index] = end


def _insert(shorter: Int32s, size: int, item: int, longer: Int32s) -> None:
    """Each place gets the median of its old item, the one before that, and the new item."""
    lanes, start, carried = simd.lane_numbers(), 0, simd.splat(-1, np.int32)
    while True:
        old = simd.where(lanes < size - start, simd.load(shorter, start), _NO_ITEM)
        rotated = simd.permute(old, lanes - 1)
        before = simd.where(lanes == 0, carried, rotated)
        simd.store(longer, start, simd.maximum(before, simd.minimum(old, item)))
        start, carried = start + WIDTH, rotated
        if start > size:
            return
