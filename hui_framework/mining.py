"""`hui.mine`: from data and options to a result."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from hui_framework.advice import on_empty, on_noise, on_too_many
from hui_framework.algorithm import Algorithm
from hui_framework.answering import DEFAULT_MAX_RESULTS, Answering, Progress
from hui_framework.arguments import whole_number
from hui_framework.budget import Budget
from hui_framework.config import (
    DEFAULT_ALGORITHM,
    AlgorithmSource,
    Settings,
    load_algorithm,
    require_exact,
)
from hui_framework.database import in_own_units
from hui_framework.engine.program import Program
from hui_framework.errors import InputError, LimitError, TooManyResultsError
from hui_framework.io.sources import PathLike, input_files
from hui_framework.itemsets import Itemsets
from hui_framework.jit.kernels import compiler
from hui_framework.notices import notice
from hui_framework.output import Output, require_writable
from hui_framework.parallel import thread_count
from hui_framework.query import Amount, Query
from hui_framework.reading import Data
from hui_framework.registry import HOW_TO_ADD, PluginSource, is_built_in
from hui_framework.result import Result
from hui_framework.sites import ThisMachine
from hui_framework.stats import Stopwatch, peak_memory_bytes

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
    closed: bool = False,
    maximal: bool = False,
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
    """Find the itemsets that reach `min_utility` (a number or "2%"), or the `top` K; by default 20.

    The keywords mirror the options of `hui mine`. `client` is a Dask client, in place of a
    `scheduler`'s address. With `stream`, itemsets go to `output` as they are found, and the result
    holds only `stats`. `advice` logs what to try after a poor result. Other keywords go to
    `hui.read`.
    """
    budget, stopwatch, compiled = Budget(time_limit, memory_limit), Stopwatch(), compiler.compiled
    query = Query(
        min_utility=min_utility,
        top=top,
        min_support=min_support,
        min_length=min_length,
        max_length=max_length,
        include=include,
        exclude=exclude,
        closed=closed,
        maximal=maximal,
    )
    threads, cap = thread_count(threads), None if stream else DEFAULT_MAX_RESULTS
    cap = cap if max_results is None else whole_number(max_results, "--max-results")
    output = Output(Path(output), format) if isinstance(output, str | os.PathLike) else output
    if stream and output is None:
        raise InputError("stream=True needs an output: a file, or a function that takes itemsets.")
    if isinstance(output, Output):
        require_writable(output.path, input_files(data, algorithm, plugins, table.get("profits")))
    with stopwatch.phase("compile"):
        program = _program(load_algorithm(algorithm, plugins, set), bool(plugins), debug)
    lossy, tally = program.algorithm.lossy_rules(), _Tally()

    def on_progress(now: Progress) -> None:
        budget()
        if progress:
            progress(now)

    with ExitStack() as opened:
        site = ThisMachine(program, threads, cap)
        if scheduler is not None or client is not None:
            from hui_framework.cluster.site import on_cluster

            site = opened.enter_context(on_cluster(site, scheduler, client, budget))
        if stream and isinstance(output, Output):
            site.require_streamable(output)
        with stopwatch.phase("read"):
            database = site.read(data, table)
        budget()
        require_exact(program.algorithm, database)
        goal, files, writer = query.goal(database), opened.enter_context(ExitStack()), None
        if isinstance(output, Output):
            writer = files.enter_context(site.open(output, database, stream))
        tally.then = writer.write if writer else output if callable(output) else None
        with stopwatch.phase("mine"):
            runs = site.runs(database, goal)
            answering = Answering(runs, goal, threads, cap, tally if stream else None, on_progress)
            try:
                itemsets = answering.answer()
            except TooManyResultsError as error:
                raise LimitError(f"{error}{on_too_many(database, goal, stream)}") from None
        budget()
        with stopwatch.phase("write"):
            if writer:
                tally.then = None
                writer.finish(itemsets, threads)
            tally(itemsets)
            files.close()
        count, about_site = tally.count + site.written_elsewhere, site.stats()
    least = int(itemsets.utilities[-1]) if goal.top and len(itemsets) else goal.threshold
    stats: dict[str, Any] = {
        "algorithm": program.algorithm.name,
        "itemsets": count,
        "approximate": bool(lossy),
        "min_utility": in_own_units(least, database.places),
        "transactions": len(database),
        "items": database.item_count,
        **about_site,
        **answering.counts,
        "pruned": dict(answering.pruned),
        **answering.details,
        "peak_memory_bytes": peak_memory_bytes(),
        "kernels_compiled": compiler.compiled - compiled,
        "seconds": stopwatch.seconds,
        "config": program.algorithm.as_document(),
    }
    if lossy:
        notice(f"This result is approximate: {', '.join(lossy)} may have dropped itemsets.")
    if advice and not count:
        notice(on_empty(database, goal, threads))
    elif advice and (noise := on_noise(goal, tally.count, tally.single_orders)):
        notice(noise)
    kept = Itemsets.empty(0, 0) if stream else itemsets
    return Result(kept, database.labels, database.places, stats)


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
    if has_plugins and all(is_built_in(choice.component) for choice in algorithm.choices()):
        notice(f"{algorithm.name} uses none of your plugins. {HOW_TO_ADD}")
    return program
