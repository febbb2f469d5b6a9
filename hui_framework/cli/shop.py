"""`hui bundles`, `hui offers` and `hui leaders`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import hui_framework as hui
from hui_framework.cli import terminal
from hui_framework.cli.options import FILE, Grouped, file_or_stdout, table_options, threads_option
from hui_framework.errors import InputError
from hui_framework.io.formats import files_among
from hui_framework.io.paths import input_files
from hui_framework.runs.output import Output, require_writable

Command = Callable[..., Any]


def _advice_command(function: Command) -> click.Command:
    for decorator in (
        click.option("-o", "--output", type=FILE, help="Write a file: .html is a report to send."),
        click.option(
            "--format", metavar="F", help="table, csv, xlsx, html, jsonl, parquet or spmf."
        ),
        click.argument("data", nargs=-1, required=True),
    ):
        function = decorator(function)
    return click.command(cls=Grouped)(function)


def _test_options(function: Command) -> Command:
    for option in (
        click.option("--exclude", multiple=True, metavar="ITEM", help="Leave it out. Repeat it."),
        click.option(
            "--significance",
            type=float,
            metavar="P",
            help="The risk of a false find.  [default: 0.05]",
        ),
        click.option(
            "--min-lift",
            type=float,
            metavar="X",
            help="Times as often as by chance.  [default: 1.5]",
        ),
    ):
        function = option(function)
    return function


def _run(
    verb: Command, data: tuple[str, ...], output: Path | None, format: str | None, **options: Any
) -> None:
    output = file_or_stdout(output)
    if format == "table" and output:
        raise InputError("--format table is for the screen. Leave out -o.")
    destination = Output(output, format) if output or format not in (None, "table") else None
    require_writable(output, input_files(data, files_among(options)))
    table = verb(data, **{key: value for key, value in options.items() if value is not None})
    if destination:
        destination.write_table(table.to_arrow())
        terminal.say(f"{table.caption.title}.")
    elif len(table):
        print(table.as_text(terminal.width()), flush=True)
    for note in table.caption.notes:
        terminal.say(note)


@_advice_command
@click.option("--top", type=int, metavar="K", help="How many bundles.  [default: 20]")
@click.option("--holdout", metavar="DATE", help="Choose before this day, and score from it on.")
@click.option("--per", metavar="COL|month|quarter", help="Show each bundle's value by group.")
@click.option("--min-customers", type=int, metavar="N", help="The fewest, with --customer.")
@click.option("--min-support", metavar="N|P%", help="The fewest orders, or a share of them.")
@click.option("--min-surplus", metavar="N|P%", help="How low to search.  [default: 0.01%]")
@click.option("--max-length", type=int, metavar="N", help="The most items.  [default: 4]")
@click.option("--max-repeats", type=int, metavar="N", help="Bundles for one item.  [default: 2]")
@_test_options
@threads_option
@table_options
def bundles(**options: Any) -> None:
    """Find distinct bundles in DATA that sell together beyond chance, by what that is worth."""
    _run(hui.bundles, **options)


@_advice_command
@click.option("--per-item", type=int, metavar="N", help="Offers for each product.  [default: 3]")
@click.option("--later", metavar="30d", help="What its buyers come back for within this time.")
@_test_options
@threads_option
@table_options
def offers(**options: Any) -> None:
    """For every product in DATA, find what to offer with it, and what that is worth."""
    _run(hui.offers, **options)


@_advice_command
@threads_option
@table_options
def leaders(**options: Any) -> None:
    """List the items in DATA that lose money, and whether each pays for itself."""
    _run(hui.leaders, **options)
