"""`hui.mine`: from data and options to a result."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from hui_framework.compose.algorithm import Algorithm
from hui_framework.compose.asking import QUERY_OPTIONS, Limits, measures_among, parse_query
from hui_framework.compose.config import (
    DEFAULT_ALGORITHM,
    AlgorithmSource,
    Settings,
    load_algorithm,
    require_exact,
)
from hui_framework.compose.registry import HOW_TO_ADD, PluginSource, is_built_in
from hui_framework.data.database import Catalog, in_own_units
from hui_framework.data.itemsets import Itemsets
from hui_framework.data.query import Amount, Query
from hui_framework.engine.answering import DEFAULT_MAX_RESULTS, Answering, Progress
from hui_framework.engine.program import Program
from hui_framework.engine.tallies import as_statistics
from hui_framework.errors import InputError, LimitError, TooManyResultsError
from hui_framework.io.captions import settings_of
from hui_framework.io.formats import files_among, with_any_date
from hui_framework.io.paths import input_files
from hui_framework.io.result_layout import ResultLayout
from hui_framework.io.sources import PathLike
from hui_framework.jit.kernels import compiler
from hui_framework.runs.advice import on_crowding, on_empty, on_noise, on_too_many, require_a_limit
from hui_framework.runs.budget import Budget
from hui_framework.runs.output import Output, require_writable
from hui_framework.runs.reading import Data
from hui_framework.runs.result import Result
from hui_framework.runs.sites import ThisMachine
from hui_framework.runs.stats import Stopwatch, peak_memory_bytes
from hui_framework.support.arguments import as_list, whole_number
from hui_framework.support.notices import notice
from hui_framework.support.parallel import thread_count

Receiver = Callable[[Itemsets], None]


def mine(
    data: Data,
    *,
    min_utility: Amount | None = None,
    top: int | None = None,
    min_support: Amount | None = None,
    min_length: int | None = None,
    max_length: int | None = None,
    include: Any = (),
    exclude: Any = (),
    include_any: Any = (),
    closed: bool = False,
    maximal: bool = False,
    minimal: bool = False,
    generators: bool = False,
    skyline: bool = False,
    at_least: Limits = None,
    at_most: Limits = None,
    rank: Any = None,
    show: Any = (),
    algorithm: AlgorithmSource = DEFAULT_ALGORITHM,
    plugins: PluginSource | Iterable[PluginSource] = (),
    set: Settings = (),
    threads: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    max_results: int | None = None,
    time_limit: float | None = None,
    memory_limit: str | None = None,
    output: PathLike | Output | Receiver | None = None,
    format: str | None = None,
    stream: bool = False,
    debug: bool = False,
    advice: bool = True,
    progress: Callable[[Progress], None] | None = None,
    **table: Any,
) -> Result:
    """Find the high-utility itemsets of some data.

    Args:
        data: Paths, a data frame, a `Database`, or a list of `{item: utility}` dicts.
        min_utility: The least utility to report, as a number or as a share such as "2%".
        top: Report only this many of the best. It is 20 unless `min_utility`, `at_least` or
            `skyline` is given.
        min_support: The fewest transactions that an itemset must occur in, or a share of them.
        min_length: The fewest items that an itemset must have.
        max_length: The most items that an itemset may have.
        include: The item, or the items, that every itemset must hold.
        exclude: The item, or the items, that no itemset may hold.
        include_any: Some items, of which every itemset must hold at least one. In these three, a
            name can have the wildcards * and ?.
        closed: Report only itemsets that have no superset as frequent and as good.
        maximal: Report only itemsets that have no superset in the result.
        minimal: Report only itemsets that have no subset in the result.
        generators: Report only itemsets that have no subset, but the empty one, as frequent.
        skyline: Report only itemsets that no other one beats on both utility and support.
        at_least: The least value of some measures, such as `{"bond": 0.3}`.
        at_most: The highest value of some measures, likewise.
        rank: The measure to order by, the highest first, and to choose the `top` by.
        show: Further measures to give for each itemset. In these four, a function that is
            decorated with `@hui.measure` can stand for its name.
        algorithm: An algorithm's name, a YAML file, or a dict with the keys of one.
        plugins: Python files, modules or decorated objects that hold further components.
        set: Changes to the algorithm, as a dict or as "KEY=VALUE" texts.
        threads: How many threads to use. By default it is one for each core.
        scheduler: The address of a Dask scheduler, to mine on its workers.
        client: A Dask client, in place of `scheduler`.
        max_results: Fail past this many itemsets. It is ten million unless `stream` is set.
        time_limit: Fail after this many seconds, compiling aside.
        memory_limit: Fail past this much resident memory, such as "4GB".
        output: A file to write, or a function that takes the itemsets in batches.
        format: The file's format, in place of the one that its extension names.
        stream: Pass itemsets to `output` as they are found. The result then holds only `stats`.
        debug: Run your own plugins as plain Python, on one thread.
        advice: Log what to try when the result is empty or mostly noise.
        progress: A function that is told, some times a second, how far the search has come.
        **table: The options of `hui.read`, for a sales table.

    Returns:
        The itemsets, the best first.
    """
    asked = {name: value for name, value in locals().items() if name in QUERY_OPTIONS}
    budget, stopwatch = Budget(time_limit, memory_limit), Stopwatch()
    threads, cap = thread_count(threads), None if stream else DEFAULT_MAX_RESULTS
    cap = cap if max_results is None else whole_number(max_results, "--max-results")
    inputs = data, algorithm, plugins, files_among(table)
    mining = _Mining(
        _destination(output, format, stream, inputs), stream, budget, stopwatch, progress
    )
    with stopwatch.phase("compile"):
        composed = load_algorithm(algorithm, [*as_list(plugins), *measures_among(asked)], set)
        query_for, program = (
            parse_query(composed, **asked),
            _program(composed, bool(plugins), debug),
        )
    with _site(ThisMachine(program, threads, cap), scheduler, client, budget) as site:
        database = mining.read(site, data, table)
        query = query_for(database)
        require_a_limit(composed, query, database)
        result = mining.search(
            site, database, query, settings_of(database, asked | {"top": query.top})
        )
    if lossy := program.algorithm.lossy_rules():
        notice(f"This result is approximate: {', '.join(lossy)} may have dropped itemsets.")
    if advice and not result.stats["itemsets"]:
        notice(on_empty(database, query, threads))
    elif advice and (noise := on_noise(query, mining.tally.count, mining.tally.single_orders)):
        notice(noise)
    elif advice and (crowding := on_crowding(database, query, result.columns)):
        notice(crowding)
    return result


def _destination(
    output: PathLike | Output | Receiver | None,
    format: str | None,
    stream: bool,
    inputs: Iterable[Any],
) -> Output | Receiver | None:
    output = Output(Path(output), format) if isinstance(output, str | os.PathLike) else output
    if stream and output is None:
        raise InputError("--stream needs an output: a file, or a function that takes itemsets.")
    if isinstance(output, Output):
        require_writable(output.path, input_files(*inputs))
    return output


def _site(
    here: ThisMachine, scheduler: str | None, client: Any, budget: Budget
) -> AbstractContextManager[ThisMachine]:
    if scheduler is None and client is None:
        return nullcontext(here)
    from hui_framework.cluster.site import on_cluster

    return on_cluster(here, scheduler, client, budget)


class _Mining:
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


def _program(algorithm: Algorithm, has_plugins: bool, debug: bool) -> Program:
    program = Program(algorithm, debug)
    if program.debug and not debug:
        notice("A plugin prints or sets a breakpoint, so your plugins run as plain Python.")
    if has_plugins and all(
        is_built_in(one.component) for one in (*algorithm.choices(), *algorithm.on_call)
    ):
        notice(f"{algorithm.name} uses none of your plugins. {HOW_TO_ADD}")
    return program
