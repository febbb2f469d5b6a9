"""Answer a query with one or more runs of the search."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from hui_framework.compose.algorithm import Algorithm
from hui_framework.data.bitmaps import contained_rows
from hui_framework.data.database import Database
from hui_framework.data.itemsets import Itemsets
from hui_framework.data.query import Query
from hui_framework.data.selection import holding
from hui_framework.engine.found import Batch
from hui_framework.engine.program import Program
from hui_framework.engine.run import Run
from hui_framework.engine.sinks import Sink, TopSink, require_within
from hui_framework.errors import LimitError, TooManyResultsError

DEFAULT_MAX_RESULTS = 10_000_000
_SUMMED = ("jobs", "worker_seconds")  # details, over the passes


@dataclass(frozen=True)
class Progress:
    phase: str
    done: int
    total: int
    nodes: int
    itemsets: int


class AnyRun(Protocol):
    """A `Run` in this process, or its like on a cluster."""

    algorithm: Algorithm
    phase: str
    total: int
    details: dict[str, Any]

    def guess_threshold(self, top: int) -> tuple[int, int]: ...
    def raise_threshold(self, utility: int, length: int) -> None: ...
    def execute(
        self, threshold: int, deliver: Callable[[Batch], None], on_tick: Callable[[], None]
    ) -> None: ...
    def counts(self) -> Counter[str]: ...
    def pruned(self) -> Counter[str]: ...


def local_runs(
    program: Program, database: Database, query: Query, threads: int
) -> Callable[[], Run]:
    searched = holding(database, query.include, threads)
    return lambda: Run(program, searched, query, 1 if program.debug else threads)


@dataclass
class Answering:
    """With `stream`, a query that can be streamed is, and `answer` returns no itemsets."""

    new_run: Callable[[], AnyRun]
    query: Query
    threads: int = 1
    cap: int | None = None
    stream: Callable[[Itemsets], None] | None = None
    on_progress: Callable[[Progress], None] = lambda _: None  # it may raise, to stop the search
    # What the runs did.
    counts: Counter[str] = field(default_factory=Counter)
    pruned: Counter[str] = field(default_factory=Counter)
    details: dict[str, Any] = field(default_factory=dict)

    def answer(self) -> Itemsets:
        if self.query.maximal:
            return self._maximal()
        if self.query.top:
            return self._top(self.query.top)
        sink = Sink(self.cap, self.stream)
        self._execute(self.new_run(), sink, self.query.threshold)
        return sink.ranked(self.threads)

    def _execute(self, run: AnyRun, sink: Sink | TopSink, threshold: int) -> None:
        def on_tick() -> None:
            now = run.counts()
            self.on_progress(Progress(run.phase, now["done"], run.total, now["nodes"], sink.count))

        run.execute(threshold, sink.deliver, on_tick)
        self.counts.update(run.counts())
        del self.counts["done"]
        self.pruned.update(run.pruned())
        for name, value in run.details.items():
            self.details[name] = value + self.details.get(name, 0) if name in _SUMMED else value

    def _top(self, top: int) -> Itemsets:
        """Start from a guess. If fewer than K itemsets reach it, go lower and start again."""
        run, floor = self.new_run(), self.query.threshold
        guess, ceiling = run.guess_threshold(top)
        guess = max(floor, guess)
        # A search that finds nothing until its end cannot raise the threshold: come from above.
        rises = "rising-threshold" in run.algorithm.search.component.provides
        threshold = guess if rises else max(guess, ceiling)
        step = 10  # percent
        while True:
            sink = TopSink(top, self.cap, run.raise_threshold)
            self._execute(run, sink, threshold)
            self.details["passes"] = self.details.get("passes", 0) + 1
            if sink.count == top or threshold == floor:
                return sink.ranked(self.threads)
            lower = max(floor, threshold * (100 - step) // 100)
            threshold = max(lower, guess) if threshold > guess else lower
            step = min(3 * step, 90) if rises else 20
            run = self.new_run()

    def _maximal(self) -> Itemsets:
        """The rules leave every maximal itemset and few others. Those lie inside another one."""
        sink = Sink(max(self.cap or 0, DEFAULT_MAX_RESULTS))
        try:
            self._execute(self.new_run(), sink, self.query.threshold)
        except TooManyResultsError as error:
            raise LimitError(
                f"There are more than {error.cap:,} candidates for --maximal, the cap. Raise "
                "--min-utility or --max-results."
            ) from None
        found = sink.unranked(self.threads)
        found = found.taken(np.argsort(-np.diff(found.starts)))  # supersets are then met early
        every, item_count = np.ones(len(found), bool), int(found.items.max(initial=0)) + 1
        now = Progress("choosing the maximal", 0, 0, self.counts["nodes"], len(found))
        inside = contained_rows(
            found.starts,
            found.items,
            item_count,
            every,
            self.threads,
            lambda: self.on_progress(now),
        )
        maximal = found.taken(np.flatnonzero(~inside)).ranked(self.threads).first(self.query.top)
        require_within(len(maximal), self.cap)
        return maximal
