"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from hui_framework.compose.config import DEFAULT_ALGORITHM

FILE = click.Path(path_type=Path)

algorithm_option = click.option(
    "-a",
    "--algorithm",
    default=DEFAULT_ALGORITHM,
    show_default=True,
    metavar="NAME|FILE.yaml",
    help="See `hui algorithms`.",
)
plugin_option = click.option(
    "--plugin", "plugins", multiple=True, metavar="FILE.py", help="Load components from a file."
)
set_option = click.option(
    "--set",
    "set",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change the algorithm: structure=caul, pruning+=eucp, my-rule.slack=2.",
)

threads_option = click.option(
    "--threads", type=int, metavar="N", help="[default: all usable cores]"
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on a Dask cluster, such as tcp://HOST:8786."
)

_QUERY_OPTIONS = (
    click.option(
        "--min-support", metavar="N|P%", help="The fewest transactions, or a share of them."
    ),
    click.option("--min-length", type=int, metavar="N", help="The fewest items."),
    click.option("--max-length", type=int, metavar="N", help="The most items."),
    *(
        click.option(name, multiple=True, metavar=metavar, help=meaning)
        for name, metavar, meaning in (
            ("--include", "ITEM", "Every itemset holds it. Repeat it."),
            ("--exclude", "ITEM", "No itemset holds it. Repeat it."),
            ("--at-least", "M=V", "The least value of a measure, such as bond=0.3. Repeat it."),
            ("--at-most", "M=V", "The highest value of a measure. Repeat it."),
            ("--rank", "M", "Order by a measure, and choose the top by it. See `hui plugins`."),
            ("--show", "M", "Add a measure as a column. Repeat it."),
        )
    ),
    *(
        click.option(name, is_flag=True, help=f"Only those {meaning}.")
        for name, meaning in (
            ("--closed", "with no superset as frequent and as good"),
            ("--maximal", "with no superset in the result"),
            ("--minimal", "with no subset in the result"),
            ("--generators", "with no subset as frequent"),
            ("--skyline", "that no other beats on both utility and support"),
        )
    ),
)


def query_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """All but --min-utility and --top, which each command takes in its own way."""
    for option in reversed(_QUERY_OPTIONS):
        command = option(command)
    return command


_TABLE_OPTIONS = {
    "--transaction COL": "In a sales table: the order. Repeat it for a key of several columns.",
    "--item COL": "Its item. Repeat it likewise.",
    "--utility COL": "Its utility.",
    "--quantity COL": "Or a quantity, times --price less --cost, or times --profits.",
    "--price COL": "The price of one unit.",
    "--cost COL": "The cost of one unit.",
    "--discount COL": "An amount to take off the line.",
    "--discount-rate COL": "A share to take off its price, such as 0.15 or 15%.",
    "--profits FILE": "A table of items and their unit profits.",
    "--label COL": "Names to show for the item codes.",
    "--period COL": "The period that an order lies in, for on-shelf-share.",
    "--sheet NAME": "The sheet of a workbook.",
    "--decimal .|,": "The decimal mark, where the numbers leave it open.",
    "--encoding NAME": "A CSV file's, unless UTF-8, UTF-16 or Windows-1252.",
}


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    skip = "Leave out rows with a bad or empty cell, and say how many."
    command = click.option("--skip-bad-rows", is_flag=True, help=skip)(command)
    # All are multiple, as click would otherwise drop the first of two values in silence.
    for usage, meaning in reversed(_TABLE_OPTIONS.items()):
        name, metavar = usage.split()
        command = click.option(name, metavar=metavar, help=meaning, multiple=True)(command)
    return command
