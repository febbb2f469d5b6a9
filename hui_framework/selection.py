"""Keep the transactions that hold some items."""

from dataclasses import replace

import numpy as np

from hui_framework.database import Database
from hui_framework.jit import Bytes, Int32s, Int64s, Record, kernel
from hui_framework.parallel import even_ranges, for_each


class _Selection(Record):
    starts: Int64s
    items: Int32s
    utilities: Int64s
    wanted: Bytes  # by item
    new_starts: Int64s  # first the lengths
    new_items: Int32s
    new_utilities: Int64s


@kernel
def _find_lengths(job: _Selection, first: int, last: int, count: int) -> None:
    starts, wanted = job.starts, job.wanted
    for row in range(first, last):
        held = 0
        for item in job.items[starts[row] : starts[row + 1]]:
            held += wanted[item]
        job.new_starts[row + 1] = (starts[row + 1] - starts[row]) * (held == count)


@kernel
def _copy_rows(job: _Selection, first: int, last: int) -> None:
    items, utilities, new_items, new_utilities = (
        job.items,
        job.utilities,
        job.new_items,
        job.new_utilities,
    )
    for row in range(first, last):
        shift = job.starts[row] - job.new_starts[row]
        for cell in range(job.new_starts[row], job.new_starts[row + 1]):
            new_items[cell], new_utilities[cell] = items[cell + shift], utilities[cell + shift]


def holding(database: Database, items: tuple[int, ...], threads: int) -> Database:
    """The others are left empty, so that every transaction keeps its number."""
    wanted, starts = np.zeros(database.item_count, np.uint8), np.zeros_like(database.starts)
    wanted[list(items)] = 1
    job = _Selection(
        starts=database.starts,
        items=database.items,
        utilities=database.utilities,
        wanted=wanted,
        new_starts=starts,
    )
    ranges = even_ranges(database.starts, threads)
    for_each(lambda rows: _find_lengths(job, *rows, len(items)), ranges, threads)
    np.cumsum(starts, out=starts)
    kept = job.new_items = np.empty(starts[-1], np.int32)
    utilities = job.new_utilities = np.empty(starts[-1], np.int64)
    for_each(lambda rows: _copy_rows(job, *rows), ranges, threads)
    losses = -int(np.minimum(utilities, 0).sum()) if database.losses else 0
    return replace(
        database,
        starts=starts,
        items=kept,
        utilities=utilities,
        gains=int(utilities.sum()) + losses,
        losses=losses,
    )
