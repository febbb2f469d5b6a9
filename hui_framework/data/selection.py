"""Cut a database down to some of its transactions and items."""

from dataclasses import replace

import numpy as np

from hui_framework.data.database import Database
from hui_framework.jit import Array, Bytes, Int32s, Int64s, Record, kernel
from hui_framework.support.parallel import even_ranges, for_each


class _Selection(Record):
    starts: Int64s
    items: Int32s
    utilities: Int64s
    kept: Bytes  # by item
    rows: Int64s
    new_starts: Int64s
    new_items: Int32s
    new_utilities: Int64s


@kernel
def _count_marked(starts: Int64s, items: Int32s, marked: Bytes, counts: Int32s) -> None:
    for row in range(len(counts)):
        count = 0
        for item in items[starts[row] : starts[row + 1]]:
            count += marked[item]
        counts[row] = count


def count_marked(database: Database, marked: Array, threads: int = 1) -> Array:
    """For each transaction, how many of its items are true in `marked`."""
    counts, flags = np.empty(len(database), np.int32), marked.view(np.uint8)

    def count(rows: tuple[int, int]) -> None:
        _count_marked(database.starts[rows[0] :], database.items, flags, counts[slice(*rows)])

    for_each(count, even_ranges(database.starts, threads), threads)
    return counts


@kernel
def _copy_rows(job: _Selection, first: int, last: int) -> None:
    items, utilities, kept = job.items, job.utilities, job.kept
    new_items, new_utilities = job.new_items, job.new_utilities
    for index in range(first, last):
        cell, size = job.starts[job.rows[index]], job.new_starts[index]
        while size < job.new_starts[index + 1]:
            new_items[size], new_utilities[size] = items[cell], utilities[cell]
            size += kept[items[cell]]
            cell += 1


def select(
    database: Database, rows: Array, kept: Array | None = None, threads: int = 1
) -> Database:
    """The transactions numbered in `rows`, with the items that are true in `kept`, or with all."""
    lengths = np.diff(database.starts) if kept is None else count_marked(database, kept, threads)
    starts = np.concatenate([[0], lengths[rows].cumsum(dtype=np.int64)])
    items, utilities = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.int64)
    job = _Selection(
        starts=database.starts,
        items=database.items,
        utilities=database.utilities,
        kept=np.ones(database.item_count, np.uint8) if kept is None else kept.view(np.uint8),
        rows=rows,
        new_starts=starts,
        new_items=items,
        new_utilities=utilities,
    )
    for_each(lambda share: _copy_rows(job, *share), even_ranges(starts, threads), threads)
    losses = -int(np.minimum(utilities, 0).sum()) if database.losses else 0
    ids = database.transaction_ids
    return replace(
        database,
        starts=starts,
        items=items,
        utilities=utilities,
        gains=int(utilities.sum()) + losses,
        losses=losses,
        transaction_ids=None if ids is None else ids.take(rows),
        columns={name: values[rows] for name, values in database.columns.items()},
    )


def holding(
    database: Database,
    items: tuple[int, ...],
    threads: int = 1,
    groups: tuple[tuple[int, ...], ...] = (),
) -> Database:
    """The transactions that hold all the items, and one of each group.

    The others are left empty, so that every transaction keeps its number.
    """
    if not items and not groups:
        return database
    holds, every = np.ones(len(database), bool), np.arange(database.item_count)
    for some, least in ((items, len(items)), *((group, 1) for group in groups)):
        holds &= count_marked(database, np.isin(every, some), threads) >= least
    selected = select(database, np.flatnonzero(holds), threads=threads)
    starts = selected.starts[np.concatenate([[0], holds.cumsum()])]
    return replace(
        selected, starts=starts, transaction_ids=database.transaction_ids, columns=database.columns
    )
