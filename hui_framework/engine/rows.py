"""Build and look into sparse rows."""

from typing import Any

from hui_framework.engine.frames import SparseRows
from hui_framework.jit import Array, Int32s, simd
from hui_framework.jit.primitives import count_ones, lowest_one, outlined
from hui_framework.jit.simd import WIDTH

_LONGEST_COUNTED = 512


def holders_of(rows: SparseRows, position: int) -> Int32s:
    """The rows that hold a position, ascending."""
    return rows.holders[rows.first_holder[position] : rows.first_holder[position + 1]]


def rows_ahead(rows: Int32s, index: int) -> tuple[int, int, int]:
    """The row at an index, one whose cells should be fetched, and one whose offsets should."""
    last = len(rows) - 1
    return rows[index], rows[min(index + 8, last)], rows[min(index + 16, last)]


def find_cell(rows: SparseRows, row: int, position: int) -> int:
    """The row's cell for a position, or -1."""
    return find_between(rows.positions, rows.starts[row], rows.starts[row + 1], position)


def find_between(positions: Int32s, start: int, end: int, position: int) -> int:
    """The index of `position` in the ascending `positions[start:end]`, or -1."""
    while end - start > 4 * WIDTH:
        middle = (start + end) >> 1
        start, end = (middle, end) if positions[middle] <= position else (start, middle)
    while True:  # from the end, where the frequent items are
        cell = max(end - WIDTH, start)
        matches = simd.bits_of(simd.load(positions, cell) == position) & ((1 << (end - cell)) - 1)
        if matches or cell == start:
            return cell + lowest_one(matches) if matches else -1
        end = cell


def sort_distinct(keys: Array, ordered: Array) -> None:
    """Write distinct keys to `ordered`, ascending. A vector may be read past the keys' end."""
    count = len(keys)
    if count > _LONGEST_COUNTED:
        _heapsort(keys, ordered)
    elif count <= WIDTH:
        # A key's place is the number of smaller keys: no branch to mispredict.
        vector, used = simd.load(keys, 0), (1 << count) - 1
        for key in keys:
            ordered[count_ones(simd.bits_of(vector < key) & used)] = key
    else:
        last = (count - 1) & -WIDTH
        vector, used = simd.load(keys, last), (1 << (count - last)) - 1
        for key in keys:
            smaller = count_ones(simd.bits_of(vector < key) & used)
            for start in range(0, last, WIDTH):
                smaller += count_ones(simd.bits_of(simd.load(keys, start) < key))
            ordered[smaller] = key


@outlined
def _heapsort(keys: Array, heap: Array) -> None:
    count = len(keys)
    for index in range(count):
        heap[index] = keys[index]
    for top in range(count // 2 - 1, -1, -1):
        sink_into_heap(heap, top, count, heap[top])
    for end in range(count - 1, 0, -1):
        last, heap[end] = heap[end], heap[0]
        sink_into_heap(heap, 0, end, last)


def sink_into_heap(heap: Array, hole: int, end: int, key: Any) -> None:
    """Put a key in place of the one at `hole`, in a heap whose top is the greatest."""
    while 2 * hole + 1 < end:
        child = 2 * hole + 1
        child += child + 1 < end and heap[child + 1] > heap[child]
        if heap[child] < key:
            break
        heap[hole] = heap[child]
        hole = child
    heap[hole] = key
