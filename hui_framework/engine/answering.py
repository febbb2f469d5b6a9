"""Answer a query with one or more runs of the search."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from hui_framework.compose.algorithm import Algorithm
from hui_framework.data.database import Database
from hui_framework.data.itemsets import Itemsets
from hui_framework.data.query import Query
from hui_framework.data.ranking import ranked
from hui_framework.data.selection import holding
from hui_framework.engine.found import Batch
from hui_framework.engine.program import Program
from hui_framework.engine.run import Run
from hui_framework.engine.sinks import Sink, TopSink, require_within, top_sink
from hui_framework.errors import LimitError, TooManyResultsError
from hui_framework.jit import Array

DEFAULT_MAX_RESULTS = 10_000_000
_SUMMED = ("jobs", "worker_seconds")  # details, over the passes


@dataclass(frozen=True)
class Progress:
    phase: str
    done: int
    total: int
    nodes: int
    itemsets: int


@dataclass(frozen=True)
class Choosing:
    """What a rule of the moment "result" gets. It returns the itemsets to keep, in any order."""

    itemsets: Itemsets
    threads: int
    on_tick: Callable[[], None]  # call it often: it raises when the run must stop


class AnyRun(Protocol):
    """A `Run` in this process, or its like on a cluster."""

    algorithm: Algorithm
    phase: str
    total: int
    details: dict[str, Any]

    def guess_threshold(self) -> tuple[int, int]: ...
    def raise_threshold(
        self, utility: int, length: int, value: float | None, items: Array | None
    ) -> None: ...
    def execute(
        self, threshold: int, deliver: Callable[[Batch], None], on_tick: Callable[[], None]
    ) -> None: ...
    def counts(self) -> Counter[str]: ...
    def pruned(self) -> Counter[str]: ...


def local_runs(
    program: Program, database: Database, query: Query, threads: int
) -> Callable[[], Run]:
    # A measure's pruning needs an itemset's true transactions, even before it has one of a group.
    groups = () if query.measures or query.generators or query.skyline else query.include_any
    searched = holding(database, query.include, threads, groups)
    return lambda: Run(program, searched, query, 1 if program.debug else threads, database)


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
        query = self.query
        if query.is_filtered:
            return self._filtered()
        if query.top:
            return self._top(query.top)
        sink = Sink(self.cap, None if query.rank else self.stream, len(query.measures))
        self._execute(self.new_run(), sink, query.threshold)
        return sink.ranked(self.threads, query.rank_column, query.threshold)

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
        # A lossy search that finds too few proves nothing about the guess.
        is_blind = self.query.rank or run.algorithm.search.component.lossy
        guess, ceiling = (floor, floor) if is_blind else run.guess_threshold()
        guess = self.details["first_threshold"] = max(floor, guess)
        # A search that finds nothing until its end cannot raise the threshold: come from above.
        rises = "rising-threshold" in run.algorithm.search.component.provides
        threshold = guess if rises else max(guess, ceiling)
        step = 10  # percent
        while True:
            sink = top_sink(self.query, self.cap, run.raise_threshold)
            self._execute(run, sink, threshold)
            self.details["passes"] = self.details.get("passes", 0) + 1
            if sink.count == top or threshold == floor:
                return sink.ranked(self.threads)
            lower = max(floor, threshold * (100 - step) // 100)
            threshold = max(lower, guess) if threshold > guess else lower
            step = min(3 * step, 90) if rises else 20
            run = self.new_run()

    def _filtered(self) -> Itemsets:
        """The search leaves every wanted itemset and some others, which a last step takes out."""
        query, run = self.query, self.new_run()
        sink = Sink(max(self.cap or 0, DEFAULT_MAX_RESULTS), measures=len(query.measures))
        filters = run.algorithm.result_filters(query)
        try:
            self._execute(run, sink, query.threshold)
        except TooManyResultsError as error:
            raise LimitError(
                f"There are more than {error.cap:,} candidates for --{filters[0].name}, the cap. "
                "Raise --min-utility or --max-results."
            ) from None
        found = sink.unranked()
        for choice in filters:
            now = Progress(f"choosing for {choice.name}", 0, 0, self.counts["nodes"], len(found))
            found = choice.component(Choosing(found, self.threads, partial(self.on_progress, now)))
        found = ranked([found], len(query.measures), self.threads, query.rank_column).first(
            query.top
        )
        require_within(len(found), self.cap)
        return found
