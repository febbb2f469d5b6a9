"""What jobs search: a whole database, or the projections of groups of items."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from hui_framework.cluster import pieces
from hui_framework.cluster.connection import Cluster
from hui_framework.cluster.dispatch import Shard
from hui_framework.cluster.partitioned import BASE_BYTES, Partitioned, sum_over
from hui_framework.cluster.pieces import Ranking
from hui_framework.cluster.shuffle import Shuffle
from hui_framework.compose.algorithm import Algorithm
from hui_framework.data.database import Database
from hui_framework.data.query import Query
from hui_framework.data.selection import holding
from hui_framework.engine.estimates import guess_threshold, kth_single_item
from hui_framework.engine.root import RootBuilder
from hui_framework.errors import LimitError
from hui_framework.jit import Array

_LEAST_BYTES_FOR_CELL = 30  # the projection and its root, before any search


class Whole:
    """Every worker gets a copy."""

    def __init__(
        self,
        cluster: Cluster,
        database: Database,
        query: Query,
        threads: int,
        is_whole: bool = False,
    ) -> None:
        self._database, self._query = holding(database, query.include, threads), query
        self._threads = threads
        self._shared = cluster.share(
            replace(database if is_whole else self._database, transaction_ids=None)
        )

    def guess_threshold(self, algorithm: Algorithm) -> tuple[int, int]:
        single_items = RootBuilder(self._database, False, self._threads)
        return guess_threshold(algorithm, self._database, self._query, single_items)

    def at(self, threshold: int) -> Iterator[Shard]:
        yield Shard(self._shared)


class ItemGroups:
    """Items are ranked by TWU, and cut into groups whose projections each fit a worker."""

    def __init__(self, cluster: Cluster, data: Partitioned, query: Query) -> None:
        self._cluster, self._data, self._query = cluster, data, query
        self._buckets, self._totals = data.buckets, data.weights.totals
        if query.include:
            self._buckets = [cluster.submit(holding, one, query.include) for one in data.buckets]
            self._totals = sum_over(cluster, self._buckets, pieces.weigh).totals

    def guess_threshold(self, algorithm: Algorithm) -> tuple[int, int]:
        """No process has all the data, which the algorithm's own guesses would need."""
        return kth_single_item(self._totals, self._query), int(self._totals["twu"].max())

    def at(self, threshold: int) -> Iterator[Shard]:
        if self._query.maximal:  # a superset counts, however far it is below the top K
            threshold = self._query.threshold
        cluster, (order, gaining) = self._cluster, self._order(threshold)
        if not gaining:
            return
        rank = np.full(self._data.item_count, -1, np.int32)
        rank[order] = np.arange(len(order))
        ranking = cluster.share(Ranking(self._data.labels, rank, self._query.is_condensed))
        sizes = sum_over(cluster, self._buckets, pieces.projection_sizes, ranking)[:gaining]
        self._require_room(int(sizes.max()), self._data.labels[order[sizes.argmax()]])
        before = np.concatenate([[0], sizes.cumsum()])
        # The last groups go first: they raise a top-K threshold the most, and cost the least.
        groups = self._groups(before, self._totals["support"][order])[::-1]

        def anchors(some: range) -> range:
            return range(groups[some[-1]].start, groups[some[0]].stop)

        def pieces_for(some: range) -> int:
            cells = before[anchors(some).stop] - before[anchors(some).start]
            return int(-(-cells // self._data.piece_lines))

        by_item = Shuffle(
            lambda piece, some: cluster.submit(pieces.project, piece, ranking, anchors(some)),
            lambda some: cluster.submit(pieces.join, some),
            pieces_for,
        )
        for number, database in enumerate(by_item.run(list(self._buckets), range(len(groups)))):
            yield Shard(database, ranking, groups[number], f"group {number + 1} of {len(groups)}")

    def _order(self, threshold: int) -> tuple[Array, int]:
        """The promising items, and how many gain. The others come last, and need no group."""
        totals = self._totals
        is_promising = (totals["twu"] >= threshold) & (totals["support"] >= self._query.min_support)
        is_promising[list(self._query.exclude)] = False
        items = np.flatnonzero(is_promising)
        never_gains = totals["positive_utility"][items] == 0
        return items[np.lexsort((totals["twu"][items], never_gains))], int((~never_gains).sum())

    def _groups(self, before: Array, supports: Array) -> list[range]:
        """`before` sums the projections of single items. A group's shares rows, so it is less."""
        room, bounds, end = self._data.piece_lines, [0], len(before) - 1
        cells_from = supports[::-1].cumsum()[::-1]
        while (first := bounds[-1]) < end:
            fits_whole = cells_from[0 if self._query.is_condensed else first] <= room
            last = int(np.searchsorted(before, before[first] + room, "right")) - 1
            bounds.append(end if fits_whole else max(last, first + 1))
        return [range(*pair) for pair in pairwise(bounds)]

    def _require_room(self, cells: int, label: str) -> None:
        needed = BASE_BYTES + cells * _LEAST_BYTES_FOR_CELL
        limits = [machine.memory_bytes for machine in self._cluster.awaited_machines()]
        if cells > self._data.piece_lines and 0 < min(limits) < needed:
            raise LimitError(
                f"The transactions that hold {label!r} must fit one worker. They need over "
                f"{needed / 10**6:,.0f} MB, and a worker has {min(limits) / 10**6:,.0f} MB. Give "
                "each more memory, raise --min-utility, or --exclude that item."
            )
