"""Join what a reader parsed into one exact database."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hui_framework.data.database import Database
from hui_framework.data.limits import (
    LARGEST_TOTAL,
    require_few_cells,
    require_short_baskets,
    too_large,
)
from hui_framework.jit import Array, Bytes, Int32s, Int64s, Record, kernel
from hui_framework.support.parallel import even_ranges, for_each

_PART_CELLS = 1 << 20


@dataclass
class Part:
    """Consecutive transactions. A cell's utility is `digits / 10**places`."""

    ends: Array  # int64: where each transaction's cells end
    codes: Array  # int32: the reader's own numbers for items
    digits: Array  # int64
    places: Array  # uint8, or empty when all are whole numbers


class _Copy(Record):
    ends: Int64s
    codes: Int32s
    digits: Int64s
    places: Bytes
    item_of: Int32s  # by code
    powers: Int64s  # by a cell's places: its factor
    last_cell: Int32s  # by item: one past where it was last put
    offset: int
    out_ends: Int64s
    items: Int32s
    utilities: Int64s
    gains: int
    losses: int


@kernel
def _copy_part(job: _Copy) -> int:
    """Number the items, scale the utilities, sum repeats. Returns the cells, or -1 on overflow."""
    codes, digits, places, item_of = job.codes, job.digits, job.places, job.item_of
    items, utilities, last_cell, powers = job.items, job.utilities, job.last_cell, job.powers
    scaled = powers[0] > 1
    size = cell = volume = net = 0
    for row in range(len(job.ends)):
        first, end = size, job.ends[row]
        while cell < end:
            item, utility = item_of[codes[cell]], digits[cell]
            if scaled:
                power = powers[places[cell] if len(places) else 0]
                if abs(utility) > LARGEST_TOTAL // power:
                    return -1
                utility *= power
            if abs(utility) > LARGEST_TOTAL - volume:
                return -1
            volume += abs(utility)
            net += utility
            if last_cell[item] > first:
                earlier = utilities[last_cell[item] - 1]
                utilities[last_cell[item] - 1] = earlier + utility
                volume -= abs(earlier) + abs(utility) - abs(earlier + utility)
            else:
                items[size], utilities[size] = item, utility
                size += 1
                last_cell[item] = size
            cell += 1
        job.out_ends[row] = job.offset + size
    job.losses = (volume >> 1) - (net >> 1)
    job.gains = volume - job.losses
    return size


def assemble(
    parts: list[Part], labels: Sequence[str], item_of: Array, source: str, threads: int
) -> Database:
    """`item_of` gives each code's index in `labels`. Parts are released as they are copied."""
    places = max((int(part.places.max(initial=0)) for part in parts), default=0)
    rows = np.cumsum([0, *(len(part.ends) for part in parts)]).tolist()
    cells = np.cumsum([0, *(len(part.codes) for part in parts)]).tolist()
    require_few_cells(cells[-1], source)
    starts = np.zeros(rows[-1] + 1, np.int64)
    items, utilities = np.empty(cells[-1], np.int32), np.empty(cells[-1], np.int64)
    waiting = dict(enumerate(parts))
    parts.clear()

    def copy(index: int) -> tuple[int, int, int]:
        job = _Copy(
            **vars(waiting.pop(index)),
            item_of=item_of,
            powers=10 ** np.arange(places, -1, -1),
            last_cell=np.zeros(len(labels), np.int32),
            offset=cells[index],
            out_ends=starts[rows[index] + 1 :],
            items=items[cells[index] :],
            utilities=utilities[cells[index] :],
        )
        return _copy_part(job), job.gains, job.losses

    copied = for_each(copy, range(len(waiting)), threads)
    sizes, gains, losses = (list(column) for column in zip((0, 0, 0), *copied, strict=True))
    if min(sizes) < 0 or sum(gains) + sum(losses) > LARGEST_TOTAL:
        raise too_large(source, places)
    end = 0
    for index, size in enumerate(sizes[1:]):
        if gap := cells[index] - end:  # left by repeated items
            for array in (items, utilities):
                array[end : end + size] = array[end + gap : end + gap + size]
            starts[rows[index] + 1 : rows[index + 1] + 1] -= gap
        end += size
    database = Database(
        starts=starts,
        items=items[:end],
        utilities=utilities[:end],
        labels=labels,
        places=places,
        gains=sum(gains),
        losses=sum(losses),
        source=source,
    )
    require_short_baskets(database)
    return database


@kernel
def _order_rows(transactions: Int32s, next_cell: Int64s, order: Int32s) -> None:
    for row in range(len(transactions)):
        order[next_cell[transactions[row]]] = row
        next_cell[transactions[row]] += 1


def grouping_order(transactions: Array, starts: Array) -> Array:
    """A stable sort by counting. `starts` says where each transaction's lines are to begin."""
    _order_rows(transactions, starts.copy(), order := np.empty(len(transactions), np.int32))
    return order


def starts_of(transactions: Array, count: int) -> Array:
    return np.concatenate([[0], np.bincount(transactions, minlength=count).cumsum()])


def grouped(
    transactions: Array, count: int, items: Array, digits: Array, places: Array
) -> list[Part]:
    """Bring each transaction's lines together."""
    starts = starts_of(transactions, count)
    if (transactions[1:] < transactions[:-1]).any():
        order = grouping_order(transactions, starts)
        items, digits = items[order], digits[order]
        places = places[order] if len(places) else places
    return [
        Part(
            starts[first + 1 : last + 1] - starts[first],
            *(column[starts[first] : starts[last]] for column in (items, digits, places)),
        )
        for first, last in even_ranges(starts, len(items) // _PART_CELLS)
    ]
