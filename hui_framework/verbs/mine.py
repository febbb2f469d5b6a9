"""`hui.mine`: from data and options to a result."""

import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from hui_framework.compose.algorithm import Algorithm
from hui_framework.compose.asking import QUERY_OPTIONS, Limits, measures_among, parse_query
from hui_framework.compose.config import (
    DEFAULT_ALGORITHM,
    AlgorithmSource,
    Settings,
    load_algorithm,
    point_out_unused_rules,
)
from hui_framework.compose.registry import HOW_TO_ADD, PluginSource, is_built_in
from hui_framework.data.query import Amount
from hui_framework.engine.answering import DEFAULT_MAX_RESULTS, Progress
from hui_framework.engine.program import Program
from hui_framework.errors import InputError
from hui_framework.io.captions import settings_of
from hui_framework.io.formats import files_among
from hui_framework.io.paths import input_files
from hui_framework.io.sources import PathLike
from hui_framework.runs.advice import on_crowding, on_empty, on_noise, require_a_limit
from hui_framework.runs.budget import Budget
from hui_framework.runs.mining import Mining, Receiver
from hui_framework.runs.output import Output, require_writable
from hui_framework.runs.reading import Data
from hui_framework.runs.result import Result
from hui_framework.runs.sites import ThisMachine
from hui_framework.runs.stats import Stopwatch
from hui_framework.support.arguments import as_list, whole_number
from hui_framework.support.notices import notice
from hui_framework.support.parallel import thread_count
lazy from hui_framework.cluster.site import on_cluster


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
    mining = Mining(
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
        point_out_unused_rules(composed, query, database)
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
    return on_cluster(here, scheduler, client, budget)


def _program(algorithm: Algorithm, has_plugins: bool, debug: bool) -> Program:
    program = Program(algorithm, debug)
    if program.debug and not debug:
        notice("A plugin prints or sets a breakpoint, so your plugins run as plain Python.")
    if has_plugins and all(
        is_built_in(one.component) for one in (*algorithm.choices(), *algorithm.on_call)
    ):
        notice(f"{algorithm.name} uses none of your plugins. {HOW_TO_ADD}")
    return program
