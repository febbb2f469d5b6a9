"""`hui explain` and `hui convert`."""

from pathlib import Path
from typing import Any

import click

from hui_framework.cli.options import FILE, Grouped, table_options
from hui_framework.io.formats import files_among, with_any_date
from hui_framework.io.paths import input_files
from hui_framework.runs.output import Output, require_writable
from hui_framework.verbs import convert as converting
from hui_framework.verbs import explain as explaining


@click.command(cls=Grouped)
@click.argument("data")
@click.argument("items", nargs=-1, required=True, metavar="ITEM...")
@click.option("--also", multiple=True, metavar="DATA", help="Read this file too.")
@click.option("-o", "--output", type=FILE, help="Write all the orders that hold the items.")
@table_options
def explain(
    data: str, items: tuple[str, ...], also: tuple[str, ...], output: Path | None, **table: Any
) -> None:
    """Show what each item adds to a bundle, the orders behind it, and if a loss leader pays."""
    if destination := output and Output(output):
        require_writable(output, input_files(data, also, files_among(table)))
        table = with_any_date(table)
    explanation = explaining.explain([data, *also], items, **table)
    print(explanation, flush=True)
    if isinstance(destination, Output):
        destination.write_table(explanation.table().to_arrow())


@click.command(cls=Grouped)
@click.argument("data", nargs=-1, required=True)
@click.option(
    "-o", "--output", type=FILE, required=True, help=".txt (SPMF), .csv, .parquet or .xlsx."
)
@click.option("--format", metavar="F", help="Instead of the extension's.")
@table_options
def convert(data: tuple[str, ...], output: Path, **options: Any) -> None:
    """Convert between sales tables and the SPMF utility format, keeping names."""
    converting.convert(data, output, **options)
