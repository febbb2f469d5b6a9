"""Read, search and write for one query, and gather the statistics."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

from hui_framework.compose.config import (
    require_exact,
)
from hui_framework.data.database import Catalog, in_own_units
from hui_framework.data.itemsets import Itemsets
from hui_framework.data.query import Query
from hui_framework.engine.answering import Answering, Progress
from hui_framework.engine.tallies import as_statistics
from hui_framework.errors import LimitError, TooManyResultsError
from hui_framework.io.formats import with_any_date
from hui_framework.io.result_layout import ResultLayout
from hui_framework.jit.kernels import compiler
from hui_framework.runs.advice import on_too_many
from hui_framework.runs.budget import Budget
from hui_framework.runs.output import Output
from hui_framework.runs.reading import Data
from hui_framework.runs.result import Result
from hui_framework.runs.sites import ThisMachine
from hui_framework.runs.stats import Stopwatch, peak_memory_bytes

Receiver = Callable[[Itemsets], None]


class Mining:
    """The steps of one call, each timed and kept within the budget."""

    def __init__(
        self,
        output: Output | Receiver | None,
        stream: bool,
        budget: Budget,
        stopwatch: Stopwatch,
        progress: Callable[[Progress], None] | None,
    ) -> None:
        self._output, self._stream, self._progress = output, stream, progress
        self._budget, self._stopwatch, self._compiled = budget, stopwatch, compiler.compiled
        self.tally = _Tally()

    def read(self, site: ThisMachine, data: Data, table: dict[str, Any]) -> Catalog:
        if self._stream and isinstance(self._output, Output):
            site.require_streamable(self._output)
        if isinstance(self._output, Output) and self._output.is_report:  # it names the period
            table = with_any_date(table)
        with self._stopwatch.phase("read"):
            database = site.read(data, table)
        self._budget()
        require_exact(site.program.algorithm, database)
        return database

    def search(
        self, site: ThisMachine, database: Catalog, query: Query, settings: dict[str, str]
    ) -> Result:
        output, tally, writer = self._output, self.tally, None
        is_lossy = bool(site.program.algorithm.lossy_rules())
        layout = ResultLayout(
            database.labels,
            database.places,
            is_lossy,
            query.measures,
            query.rank,
            database.codes,
            settings,
        )
        with ExitStack() as files:
            if isinstance(output, Output):
                writer = files.enter_context(site.open(output, layout, self._stream))
            tally.then = writer.write if writer else output if callable(output) else None
            with self._stopwatch.phase("mine"):
                answering, itemsets = self._answer(site, database, query)
            self._budget()
            with self._stopwatch.phase("write"):
                if writer:
                    tally.then = None
                    writer.finish(itemsets, site.threads)
                tally(itemsets)
                files.close()
        least = int(itemsets.utilities.min()) if query.top and len(itemsets) else query.threshold
        stats = self._statistics(site, database, answering, least)
        kept = Itemsets.empty(0, 0, len(query.measures)) if self._stream else itemsets
        return Result(kept, layout, stats)

    def _answer(
        self, site: ThisMachine, database: Catalog, query: Query
    ) -> tuple[Answering, Itemsets]:
        runs, stream = site.runs(database, query), self.tally if self._stream else None
        answering = Answering(runs, query, site.threads, site.cap, stream, self._on_progress)
        try:
            return answering, answering.answer()
        except TooManyResultsError as error:
            raise LimitError(error.message + on_too_many(database, query, self._stream)) from None

    def _on_progress(self, now: Progress) -> None:
        self._budget()
        if self._progress:
            self._progress(now)

    def _statistics(
        self, site: ThisMachine, database: Catalog, answering: Answering, least: int
    ) -> dict[str, Any]:
        algorithm = site.program.algorithm
        return {
            "algorithm": algorithm.name,
            "itemsets": self.tally.count + site.written_elsewhere,
            "approximate": bool(algorithm.lossy_rules()),
            "min_utility": in_own_units(least, database.places),
            "transactions": len(database),
            "items": database.item_count,
            **site.stats(),
            **as_statistics(answering.counts),
            "pruned": dict(answering.pruned),
            **answering.details,
            **{
                key: in_own_units(value, database.places)
                for key, value in answering.details.items()
                if key == "first_threshold"
            },
            "peak_memory_bytes": peak_memory_bytes(),
            "kernels_compiled": compiler.compiled - self._compiled,
            "seconds": self._stopwatch.seconds,
            "config": algorithm.as_document(),
        }


class _Tally:
    """Counts itemsets on their way out. Any thread may call it."""

    def __init__(self) -> None:
        self.then: Receiver | None = None
        self.count = self.single_orders = 0
        self._lock = threading.Lock()

    def __call__(self, itemsets: Itemsets) -> None:
        with self._lock:
            self.count += len(itemsets)
            self.single_orders += int(np.count_nonzero(itemsets.supports == 1))
        if self.then and len(itemsets):
            self.then(itemsets)
