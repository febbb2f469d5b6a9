"""What becomes of the itemsets that workers report. Any thread may deliver a batch."""

import threading
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hui_framework.data.itemsets import Itemsets
from hui_framework.data.query import Query
from hui_framework.data.ranking import joined, ranked
from hui_framework.data.values import as_floats
from hui_framework.engine.found import Batch
from hui_framework.errors import TooManyResultsError
from hui_framework.jit import Array
from hui_framework.support.parallel import Spare

Risen = tuple[int, int, float | None, Array | None]  # the arguments of `Run.raise_threshold`
OnRise = Callable[[int, int, float | None, Array | None], None]
_SORTED_OFTEN = 4096  # a larger top is too slow to sort each time that its level rises


class Sink:
    """Keeps the itemsets, or passes them to `stream`."""

    def __init__(
        self, cap: int | None, stream: Callable[[Itemsets], None] | None = None, measures: int = 0
    ) -> None:
        self.count, self._measures = 0, measures
        self._cap, self._stream = cap, stream
        self.batches: list[Batch] = []
        self._lock = threading.Lock()
        self._items = Spare(np.int32)

    def deliver(self, batch: Batch) -> None:
        with self._lock:
            self.count += batch.count
            require_within(self.count, self._cap)
        if self._stream:
            self._stream(batch.expanded(self._items))
        else:
            self.batches.append(replace(batch, stream=batch.stream.copy()))

    def unranked(self) -> Itemsets:
        batches, self.batches = self.batches, []
        return joined(batches, self._measures)

    def ranked(self, threads: int, by: int | None, least: int) -> Itemsets:
        return ranked(self.batches, self._measures, threads, by, least)


class TopSink:
    """Keeps the best `top` itemsets, and tells `on_rise` the utility and length of the last."""

    def __init__(self, top: int, cap: int | None, on_rise: OnRise, measures: int) -> None:
        self._top, self._cap, self._on_rise = top, cap, on_rise
        self._measures, self._parts = measures, [Itemsets.empty(0, 0, measures)]
        self._held = 0
        self._utilities = self._lengths = np.empty(0, np.int64)  # of the best, when last chosen
        self._fresh: list[Itemsets] = []  # delivered since
        self._lock = threading.Lock()
        self.count = 0

    def deliver(self, batch: Batch) -> None:
        part = batch.expanded()
        with self._lock:
            self._parts.append(part)
            self._fresh.append(part)
            self._held += len(part)
            self.count = min(self.count + len(part), self._top)
            require_within(self.count, self._cap)
            # Choosing takes time in K, so it waits for a share of K.
            if self.count == self._top and sum(map(len, self._fresh)) >= self._top // 8:
                self._keep_best()
            if self._held > 3 * self._top + 4096:
                self._drop_beaten()

    def _keep_best(self) -> None:
        fresh, self._fresh = self._fresh, []
        self._utilities = np.concatenate([self._utilities, *(part.utilities for part in fresh)])
        self._lengths = np.concatenate([self._lengths, *(np.diff(part.starts) for part in fresh)])
        last = np.partition(self._utilities, -self._top)[-self._top]
        above = self._utilities > last
        tied = np.sort(self._lengths[self._utilities == last])[: self._top - above.sum()]
        self._lengths = np.concatenate([self._lengths[above], tied])
        self._utilities = np.concatenate([self._utilities[above], np.full(len(tied), last)])
        self._on_rise(int(last), int(tied[-1]), None, None)

    def _drop_beaten(self) -> None:
        """Sorting is needed only when a great many tie with the last."""
        least = self._utilities[-1] if len(self._utilities) else 0
        kept = [part.taken(np.flatnonzero(part.utilities >= least)) for part in self._parts]
        whole = joined(kept, self._measures)
        if len(whole) > 2 * self._top:
            whole = ranked([whole], self._measures, 1, least=least).first(self._top)
            last = whole.items[whole.starts[-2] :]
            self._on_rise(int(whole.utilities[-1]), len(last), None, last)
        self._parts, self._held = [whole], len(whole)

    def ranked(self, threads: int) -> Itemsets:
        self._drop_beaten()
        return ranked(self._parts, self._measures, threads).first(self._top)


class RankSink(TopSink):
    """Keeps the best `top` by one of the measures."""

    def __init__(self, top: int, cap: int | None, on_rise: OnRise, measures: int, by: int) -> None:
        super().__init__(top, cap, on_rise, measures)
        self._by, self._values = by, np.empty(0)  # of the best, when last chosen

    def _keep_best(self) -> None:
        if self._top <= _SORTED_OFTEN:
            return self._drop_beaten()
        fresh, self._fresh = self._fresh, []
        values = np.concatenate([self._values, *map(self._values_of, fresh)])
        self._values = np.partition(values, -self._top)[-self._top :]
        self._on_rise(0, 1, float(self._values[0]), None)  # ties wait for the next sort

    def _values_of(self, part: Itemsets) -> Array:
        return as_floats(part.values[:, self._by])

    def _drop_beaten(self) -> None:
        best = self._sorted(1)
        self._parts, self._fresh, self._held = [best], [], len(best)
        self._values, length = self._values_of(best), int(best.starts[-1] - best.starts[-2])
        self._on_rise(int(best.utilities[-1]), length, float(self._values[-1]), None)

    def _sorted(self, threads: int) -> Itemsets:
        return ranked(self._parts, self._measures, threads, self._by).first(self._top)

    def ranked(self, threads: int) -> Itemsets:
        return self._sorted(threads)


def top_sink(query: Query, cap: int | None, on_rise: OnRise) -> TopSink:
    assert query.top
    if query.rank_column is None:
        return TopSink(query.top, cap, on_rise, len(query.measures))
    return RankSink(query.top, cap, on_rise, len(query.measures), query.rank_column)


def require_within(count: int, cap: int | None) -> None:
    if cap is not None and count > cap:
        raise TooManyResultsError(cap)
