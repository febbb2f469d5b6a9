"""Report itemsets from a search, and turn the reports into columns.

A report holds only the items that differ from the report before it. So reporting takes constant
time, and ten million long itemsets fit in memory until the cap on results is reached.
"""

from dataclasses import dataclass

import numpy as np

from hui_framework.data.itemsets import Itemsets, copy_items
from hui_framework.engine.frames import Found, Frame, QueryRecord, Worker
from hui_framework.engine.memory import append
from hui_framework.engine.rows import sort_distinct
from hui_framework.jit import Array, Int32s, Int64s, simd, usual_kernel
from hui_framework.jit.primitives import call, prefetch, read_shared
from hui_framework.jit.simd import WIDTH
from hui_framework.support.parallel import Spare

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

    def __len__(self) -> int:
        return self.count

    def heads(self) -> tuple[Array, Array, Array]:
        """The utilities, the lengths and the supports."""
        utilities, lengths, supports = np.empty((3, self.count), np.int64)
        _read_heads(self.stream, utilities, lengths, supports)
        return utilities, lengths, supports

    def expanded(self, spare: Spare | None = None) -> Itemsets:
        utilities, lengths, supports = self.heads()
        starts = np.zeros(self.count + 1, np.int64)
        lengths.cumsum(out=starts[1:])
        room = self.volume + WIDTH
        items = spare.take(room) if spare else np.empty(room, np.int32)
        self.write_items(items, starts[:-1], may_spill=True)
        return Itemsets(starts, items[: self.volume], utilities, supports, self.values)

    def write_items(self, items: Array, places: Array, may_spill: bool = False) -> None:
        """Put each itemset's items, sorted, where `places` says.

        `may_spill` lets whole vectors be written, which some processors do much faster.
        """
        rows = min(self.longest, _LONGEST_INSERTED)
        stride = (rows + WIDTH) & -WIDTH
        path, prefixes = (
            np.empty(size, np.int32) for size in (self.longest + WIDTH, (rows + 1) * stride)
        )
        _expand(self.stream, path, prefixes, stride, items, places, may_spill)


def take_batch(found: Found) -> Batch:
    """Its stream is valid until the worker goes on."""
    stream, values, count = found.stream, found.values, found.count
    columns = values.size // (4 * count) if count else 0
    words = values.room[: values.size].copy().view(np.int64).reshape(count, columns, 2)
    batch = Batch(stream.room[: stream.size], words, count, found.volume, found.longest)
    stream.size = values.size = found.count = found.volume = found.longest = found.shared = 0
    return batch


@usual_kernel
def _read_heads(stream: Int32s, utilities: Int64s, lengths: Int64s, supports: Int64s) -> None:
    at = 0
    for index in range(len(lengths)):
        prefetch(stream, at + 256)
        low, high = stream[at + _UTILITY_LOW], stream[at + _UTILITY_HIGH]
        utilities[index] = (high << 32) | (low & 0xFFFFFFFF)
        lengths[index], supports[index] = stream[at + _LENGTH], stream[at + _SUPPORT]
        at += _HEADER + stream[at + _LENGTH] - stream[at + _SHARED]


@usual_kernel
def _expand(
    stream: Int32s,
    path: Int32s,
    prefixes: Int32s,
    stride: int,
    items: Int32s,
    places: Int64s,
    may_spill: bool,
) -> None:
    """Row `n` of `prefixes` holds the first `n` items of the path, sorted."""
    at = 0
    for index in range(len(places)):
        shared, length = stream[at + _SHARED], stream[at + _LENGTH]
        at += _HEADER
        for size in range(shared, length):
            path[size] = stream[at]
            if size < _LONGEST_INSERTED:
                _insert(
                    prefixes[size * stride :], size, stream[at], prefixes[(size + 1) * stride :]
                )
            at += 1
        if length > _LONGEST_INSERTED:
            sort_distinct(path[:length], items[places[index] :])
        elif may_spill:
            for done in range(0, length, WIDTH):
                simd.store(items, places[index] + done, simd.load(prefixes, length * stride + done))
        else:
            copy_items(prefixes[length * stride :], length, items, places[index])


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
