"""What workers do to the pieces of partitioned data. A piece is a `Database` of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
lazy import pyarrow as pa

from hui_framework.cluster.groups import ANCHOR, EARLIER, LATER
from hui_framework.data.database import Database
from hui_framework.data.selection import count_marked, select
from hui_framework.engine.root import RootBuilder
from hui_framework.engine.rows import sort_distinct
from hui_framework.io.spmf.lexicon import hash_of
from hui_framework.jit import Array, Bytes, Int32s, Int64s, Record, kernel
from hui_framework.jit.simd import WIDTH


def unnamed(count: int) -> Sequence[str]:
    """Stands in for the labels, which travel once and not with every piece."""
    return cast(Sequence[str], range(count))


@kernel
def _hash_all(letters: Bytes, offsets: Int32s, hashes: Int64s) -> None:
    for row in range(len(hashes)):
        hashes[row] = hash_of(letters[offsets[row] : offsets[row + 1]])


def cut_by_transaction(piece: Database, buckets: range, count: int) -> Database:
    ids, hashes = piece.transaction_ids, np.empty(len(piece), np.int64)
    if len(piece):
        offsets, letters = ids.buffers()[1:]
        offsets = np.frombuffer(offsets, np.int32, len(ids) + 1, 4 * ids.offset)
        _hash_all(np.frombuffer(letters, np.uint8), offsets, hashes)
    hashes %= count
    return select(piece, np.flatnonzero((buckets.start <= hashes) & (hashes < buckets.stop)))


def join(pieces: list[Database]) -> Database:
    """One after the other."""
    lengths = np.concatenate([[0], *(np.diff(piece.starts) for piece in pieces)])
    ids = [piece.transaction_ids for piece in pieces]
    return replace(
        pieces[0],
        starts=lengths.cumsum(),
        items=np.concatenate([piece.items for piece in pieces]),
        utilities=np.concatenate([piece.utilities for piece in pieces]),
        gains=sum(piece.gains for piece in pieces),
        losses=sum(piece.losses for piece in pieces),
        transaction_ids=None if ids[0] is None else pa.concat_arrays(ids),
        columns={
            name: np.concatenate(
                [piece.columns.get(name, np.zeros(len(piece), np.int64)) for piece in pieces]
            )
            for name in dict.fromkeys(name for piece in pieces for name in piece.columns)
        },
    )


@dataclass(frozen=True)
class Weights:
    """Sums over transactions. Those of two pieces add up."""

    transactions: int
    gains: int
    losses: int
    totals: dict[str, Array]  # by item: utility, support, positive_utility and twu

    def __add__(self, other: Weights) -> Weights:
        return Weights(
            self.transactions + other.transactions,
            self.gains + other.gains,
            self.losses + other.losses,
            {name: own + other.totals[name] for name, own in self.totals.items()},
        )


def weigh(piece: Database) -> Weights:
    return Weights(len(piece), piece.gains, piece.losses, RootBuilder(piece, False, 1).totals)


def add_up(values: list[Any]) -> Any:
    return sum(values[1:], values[0])


@dataclass(frozen=True)
class Ranking:
    """The order of all items. An itemset belongs to the group of its first."""

    labels: Sequence[str]
    rank: Array  # by item; -1 if no wanted itemset holds it
    keeps_earlier: bool  # closed and maximal must see every item that could make a superset

    def group(self, anchors: range) -> Array:
        """For `GroupQuery.group`."""
        group = np.full(len(self.rank), ANCHOR, np.uint8)
        group[self.rank < anchors.start], group[self.rank >= anchors.stop] = EARLIER, LATER
        return group


def project(piece: Database, ranking: Ranking, anchors: range) -> Database:
    """The transactions that hold an anchor, from the first anchor on."""
    rows = np.flatnonzero(count_marked(piece, ranking.group(anchors) == ANCHOR))
    first = 0 if ranking.keeps_earlier else anchors.start
    return select(replace(piece, transaction_ids=None, columns={}), rows, ranking.rank >= first)


class _Sizing(Record):
    starts: Int64s
    items: Int32s
    rank: Int32s
    keeps_earlier: bool
    ranks: Int32s
    ordered: Int32s
    sizes: Int64s


@kernel
def _add_sizes(job: _Sizing) -> None:
    ranks, ordered = job.ranks, job.ordered
    for row in range(len(job.starts) - 1):
        length = 0
        for item in job.items[job.starts[row] : job.starts[row + 1]]:
            ranks[length] = job.rank[item]
            length += job.rank[item] >= 0
        sort_distinct(ranks[:length], ordered)
        for index in range(length):
            job.sizes[ordered[index]] += length if job.keeps_earlier else length - index


def projection_sizes(piece: Database, ranking: Ranking) -> Array:
    """By rank: the cells in that one item's projection."""
    ranks, ordered = np.empty((2, piece.longest + WIDTH), np.int32)
    sizes = np.zeros(piece.item_count, np.int64)
    _add_sizes(
        _Sizing(
            starts=piece.starts,
            items=piece.items,
            rank=ranking.rank,
            keeps_earlier=ranking.keeps_earlier,
            ranks=ranks,
            ordered=ordered,
            sizes=sizes,
        )
    )
    return sizes
