"""The transactions of an itemset, on any structure: they come from the database's bitmaps.

Each thread keeps those of every prefix of the itemset that it was last asked about. Neighbours in a
search share a prefix, so most answers take one intersection.
"""

import numpy as np

from hui_framework.data.bitmaps import RowBits, copy_holders, keep_holders
from hui_framework.engine.frames import Frame, Worker
from hui_framework.engine.memory import copy_state, take
from hui_framework.jit import Int32s
from hui_framework.jit.primitives import count_ones, lowest_one, outlined


@outlined
def _rows_of_path(worker: Worker, length: int) -> RowBits:
    cache, path, bitmaps, same = worker.holders, worker.path, worker.root.bitmaps, 0
    while same < min(length, cache.known) and cache.items[same] == path[same]:
        same += 1
    if same < min(length, cache.known):
        copy_state(cache.marks[same], cache.memory)
    for index in range(same, length):
        copy_state(cache.memory, cache.marks[index])
        rows, item = cache.rows[index], path[index]
        room = (
            cache.rows[index - 1].count if index else bitmaps.first[item + 1] - bitmaps.first[item]
        )
        rows.indexes = take(cache.memory, room + 1, np.int32)
        rows.words = take(cache.memory, room + 1, np.int64)
        if index:
            keep_holders(bitmaps, cache.rows[index - 1], item, rows)
        else:
            copy_holders(bitmaps, item, rows)
        cache.items[index], cache.known = item, index + 1
    return cache.rows[length - 1]


@outlined
def transactions_of_path(worker: Worker, length: int) -> Int32s:
    """Those that hold the path's first items, ascending. The span lasts as `borrow`'s does."""
    return _listed(worker, _rows_of_path(worker, length))


def list_rows(frame: Frame, rows: RowBits) -> Int32s:
    """The numbers of the rows in a set, ascending. The span lasts as `borrow`'s does."""
    return _listed(frame.worker, rows)


def _listed(worker: Worker, rows: RowBits) -> Int32s:
    words, indexes, count = rows.words[: rows.count], rows.indexes, 0
    for word in words:
        count += count_ones(word)
    numbers: Int32s = take(worker.scratch, count, np.int32)
    count = 0
    for at in range(len(words)):
        word, first = words[at], 64 * indexes[at]
        while word:
            numbers[count] = first + lowest_one(word)
            count += 1
            word &= word - 1
    return numbers


def prefix_transactions(frame: Frame) -> Int32s:
    """The numbers of the transactions that hold the prefix, which must not be empty.

    The rule must say `reads=["transactions"]`.
    """
    return transactions_of_path(frame.worker, frame.depth)
