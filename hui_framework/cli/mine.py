"""`hui mine`."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import click

from hui_framework.cli import terminal, watchdog
from hui_framework.cli.options import (
    FILE,
    Grouped,
    algorithm_option,
    file_or_stdout,
    plugin_option,
    query_options,
    scheduler_option,
    set_option,
    table_options,
    threads_option,
)
from hui_framework.data.query import DEFAULT_TOP
from hui_framework.engine.answering import DEFAULT_MAX_RESULTS, Progress
from hui_framework.errors import InputError
from hui_framework.io.formats import files_among
from hui_framework.io.paths import input_files
from hui_framework.runs.budget import Budget
from hui_framework.runs.output import Output, require_writable, writing
from hui_framework.verbs import mine as mining


@click.command(cls=Grouped)
@click.argument("data", nargs=-1, required=True)
@algorithm_option
@click.option(
    "--min-utility",
    metavar="N|P%",
    help="The least utility to report, or a share of all positive utilities.",
)
@click.option(
    "--top",
    type=int,
    metavar="K",
    help=f"The best K.  [default with no threshold: {DEFAULT_TOP}]",
)
@query_options
@click.option("-o", "--output", type=FILE, help="Write a file, in the format of its extension.")
@click.option("--format", metavar="F", help="table, spmf, jsonl, csv, parquet, xlsx or html.")
@click.option("--stream", is_flag=True, help="Write itemsets as they are found, in any order.")
@click.option(
    "--max-results",
    type=int,
    metavar="N",
    help=f"Fail past this many itemsets.  [default: {DEFAULT_MAX_RESULTS:,}; none with --stream]",
)
@click.option("--time-limit", type=float, metavar="SECONDS", help="Fail after this long.")
@click.option("--memory-limit", metavar="SIZE", help="Fail past this much memory, such as 4GB.")
@threads_option
@scheduler_option
@click.option("--stats", type=FILE, metavar="FILE.json", help="Write counts, times and memory.")
@plugin_option
@set_option
@click.option("--debug", is_flag=True, help="Run your plugins as plain Python, on one thread.")
@table_options
def mine(
    data: tuple[str, ...],
    output: Path | None,
    format: str | None,
    stats: Path | None,
    **options: Any,
) -> None:
    """Find the high-utility itemsets of DATA: sales tables, SPMF files, or - for standard input."""
    if len(data) > 1 and re.fullmatch(r"[\d.]{1,30}%?", data[-1]) and not Path(data[-1]).exists():
        raise InputError(  # as SPMF takes them: input, output, threshold
            f"There is no file {data[-1]}. Give a threshold as --min-utility {data[-1]}, and a "
            "file to write as -o FILE."
        )
    output = file_or_stdout(output)
    if format == "table" and (output or options["stream"]):
        raise InputError("--format table is for the screen. Leave out -o and --stream.")
    on_screen = output is None and sys.stdout.isatty()
    as_table = format == "table" or (on_screen and not format and not options["stream"])
    if stats:
        inputs = input_files(data, options["algorithm"], options["plugins"], files_among(options))
        require_writable(file_or_stdout(stats), [*inputs, output])
    with terminal.progress_bar(not options["debug"] and (as_table or not on_screen)) as show:

        def progress(now: Progress) -> None:
            counts = f"{now.nodes:,} nodes, {now.itemsets:,} itemsets"
            show(now.phase, now.done, now.total + 1, counts)  # a branch counts when it is begun

        destination = None if as_table else Output(output, format)
        with watchdog.enforcing(Budget(options["time_limit"], options["memory_limit"])):
            result = mining.mine(data, output=destination, progress=progress, **options)
    if as_table:
        terminal.print_result(result)
    if stats:
        with writing(file_or_stdout(stats)) as file:
            file.write(json.dumps(result.stats, indent=2, default=float).encode() + b"\n")
    if sys.stderr.isatty():
        terminal.say(terminal.summary(result.stats))
