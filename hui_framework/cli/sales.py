"""`hui explain` and `hui convert`."""

from pathlib import Path
from typing import Any

import click

from hui_framework.cli.options import FILE, table_options
from hui_framework.verbs import convert as converting
from hui_framework.verbs import explain as explaining


@click.command()
@click.argument("data")
@click.argument("items", nargs=-1, required=True, metavar="ITEM...")
@click.option("--also", multiple=True, metavar="DATA", help="Read this file too.")
@table_options
def explain(data: str, items: tuple[str, ...], also: tuple[str, ...], **table: Any) -> None:
    """Show what each item adds to a bundle, the orders behind it, and if a loss leader pays."""
    print(explaining.explain([data, *also], items, **table))


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option(
    "-o", "--output", type=FILE, required=True, help=".txt (SPMF), .csv, .parquet or .xlsx."
)
@click.option("--format", metavar="F", help="Instead of the extension's.")
@table_options
def convert(data: tuple[str, ...], output: Path, **options: Any) -> None:
    """Convert between sales tables and the SPMF utility format, keeping names."""
    converting.convert(data, output, **options)
