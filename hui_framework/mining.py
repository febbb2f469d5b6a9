"""`hui.mine`: from data and options to a result."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hui_framework.algorithm import Algorithm
from hui_framework.config import DEFAULT_ALGORITHM, AlgorithmSource, Settings, load_algorithm
from hui_framework.database import Database, in_own_units
from hui_framework.engine.program import Program
from hui_framework.engine.run import Run
from hui_framework.errors import HuiError, InputError, TimeLimitError
from hui_framework.io.output import Output, require_writable
from hui_framework.io.reading import Data, PathLike, read
from hui_framework.itemsets import Itemsets
from hui_framework.jit.kernels import compiler
from hui_framework.notices import notice
from hui_framework.parallel import thread_count
from hui_framework.query import Amount, Level, Query
from hui_framework.registry import PluginSource, Registry, is_built_in
from hui_framework.result import Result
from hui_framework.sinks import Sink
from hui_framework.stats import Stopwatch, peak_memory_bytes

DEFAULT_MAX_RESULTS = 10_000_000


@dataclass(frozen=True)
class Progress:
    phase: str
    done: int
    total: int
    nodes: int
    itemsets: int


def mine(
    data: Data,
    *,
    min_utility: Amount,
    algorithm: AlgorithmSource = DEFAULT_ALGORITHM,
    plugins: PluginSource | Iterable[PluginSource] = (),
    set: Settings = (),
    threads: int | None = None,
    max_results: int | None = None,
    time_limit: float | None = None,
    output: PathLike | Output | Callable[[Itemsets], None] | None = None,
    format: str | None = None,
    stream: bool = False,
    debug: bool = False,
    progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Find the itemsets whose utility is at least `min_utility`: a number, or "2%" of all gains.

    The keywords mirror the options of `hui mine`. With `stream`, itemsets go to `output` as they
    are found, and the result holds only `stats`.
    """
    started = time.monotonic() - compiler.seconds  # compiling does not count against the limit
    stopwatch, compiled = Stopwatch(), compiler.compiled
    query = Query(Level.parse(min_utility, "--min-utility"))
    threads = thread_count(threads)
    for option, value in (("--max-results", max_results), ("--time-limit", time_limit)):
        if value is not None and not (isinstance(value, int | float) and value > 0):
            raise InputError(f"{option} must be a number above zero, not {value!r}.")
    receiver = output if callable(output) else None
    if isinstance(output, str | os.PathLike):
        output = Output(Path(output), format)
    if stream and output is None:
        raise InputError("stream=True needs an output: a file, or a function that takes itemsets.")
    output = None if callable(output) else output
    if output and output.path:
        require_writable(output.path, input_files(data, algorithm, plugins))
    with stopwatch.phase("compile"):
        chosen = load_algorithm(algorithm, plugins, set)
        program, lossy = Program(chosen, debug), chosen.lossy_rules()
    if program.debug and not debug:
        notice("A plugin prints or sets a breakpoint, so your plugins run as plain Python.")
    if (
        plugins
        and chosen.sources
        and all(is_built_in(choice.component) for choice in chosen.choices())
    ):
        notice(f"{chosen.name} uses none of your plugins. Add a rule with --set pruning+=NAME.")
    with stopwatch.phase("read"):
        database = read(data, threads=threads)
    require_exact(chosen, database)

    def on_tick(run: Run) -> None:
        if time_limit and time.monotonic() - compiler.seconds - started > time_limit:
            raise TimeLimitError(f"Stopped at the time limit of {time_limit:g} seconds.")
        if progress:
            progress(
                Progress(run.phase, run.count("done"), run.total, run.count("nodes"), sink.count)
            )

    with ExitStack() as files:
        writer = output and files.enter_context(
            output.open(database.labels, database.places, bool(lossy))
        )
        with stopwatch.phase("mine"):
            cap = max_results or (None if stream else DEFAULT_MAX_RESULTS)
            sink = Sink(cap, writer.write if writer and stream else receiver)
            threshold = query.threshold(database)
            run = Run(
                program, database, threshold, 1 if program.debug else threads, sink.deliver, on_tick
            )
            run.execute()
            itemsets = sink.ranked(threads)
        with stopwatch.phase("write"):
            if writer:
                writer.write_in_order(itemsets, threads)
            files.close()
    if lossy:
        notice(f"This result is approximate: {', '.join(lossy)} may have dropped itemsets.")
    stats: dict[str, Any] = {
        "algorithm": chosen.name,
        "itemsets": sink.count,
        "approximate": bool(lossy),
        "min_utility": in_own_units(threshold, database.places),
        "transactions": len(database),
        "items": database.item_count,
        "threads": len(run.workspaces),
        **{counter: run.count(counter) for counter in ("nodes", "candidates", "joins")},
        "pruned": run.pruned(),
        **run.details,
        "peak_memory_bytes": peak_memory_bytes(),
        "kernels_compiled": compiler.compiled - compiled,
        "seconds": stopwatch.seconds,
        "config": chosen.as_document(),
    }
    return Result(itemsets, database.labels, database.places, stats)


def input_files(*arguments: Any) -> list[Path]:
    """The existing files that some arguments name."""
    groups = (item if isinstance(item, list | tuple) else [item] for item in arguments)
    named = (
        Path(item) for group in groups for item in group if isinstance(item, str | os.PathLike)
    )
    return [path for path in named if path.is_file()]


def require_exact(algorithm: Algorithm, database: Database) -> None:
    """Refuse a composition that could miss itemsets of this data."""
    if database.losses and (unfit := algorithm.unfit_for_losses()):
        raise InputError(
            f"{database.source} has negative utilities ({database.first_loss()}), and "
            f"{' and '.join(map(str, unfit))} of {algorithm.name} cannot take them. "
            f"Use an algorithm that can: {', '.join(_exact_with_losses())}."
        )


def _exact_with_losses() -> Iterable[str]:
    for name in sorted(Registry.installed().algorithms):
        try:
            algorithm = load_algorithm(name)
        except HuiError:
            continue
        if not algorithm.unfit_for_losses() and not algorithm.lossy_rules():
            yield name
