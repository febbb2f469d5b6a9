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
            ("--include", "ITEM", "Every itemset holds it. Repeat it. ITEM may have * and ?."),
            ("--include-any", "ITEM", "Every itemset holds one of those so named. Repeat it."),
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
    "Columns of a sales table": {
        "--transaction COL": "The order. Repeat it for a key of several columns.",
        "--item COL": "The item. Repeat it likewise.",
        "--label COL": "Names to show beside the item codes.",
        "--date COL": "The order's day.",
        "--customer COL": "The order's customer.",
        "--period COL": "The period that an order lies in, for on-shelf-share.",
    },
    "What a line is worth": {
        "--utility COL": "Its utility.",
        "--quantity COL": "Or a quantity, times --price less --cost, or times --profits.",
        "--price COL": "The price of one unit.",
        "--cost COL": "The cost of one unit.",
        "--discount COL": "An amount to take off the line.",
        "--discount-rate COL": "A share to take off its price, such as 0.15 or 15%.",
        "--profits FILE": "A table of items and their unit profits.",
        "--count": "Or 1 for each line or unit. It takes plain lists of baskets too.",
    },
    "Products, filters and categories": {
        "--products FILE": "A table to join by the item's code, whose columns options can name.",
        "--where COL=VALUE": "Keep these rows. Also != < <= > >=, * and ?. Repeat it.",
        "--levels COL,COL": "Mine across these columns of categories, the finest first.",
        "--taxonomy FILE": "Or across those in lines of child,parent.",
    },
    "How the file is written": {
        "--wide": "It has a column for each item, and a row for each order.",
        "--no-header": "It has no names, so the columns are 1, 2, 3 and so on.",
        "--sheet NAME": "The sheet of a workbook.",
        "--decimal .|,": "The decimal mark, where the numbers leave it open.",
        "--date-order dmy|mdy|ymd": "The order of day and month, where the dates leave it open.",
        "--encoding NAME": "A CSV file's, unless UTF-8, UTF-16 or Windows-1252.",
        "--skip-bad-rows": "Leave out rows with a bad or empty cell, and say how many.",
    },
}
_GROUP_OF = {usage.split()[0]: group for group, own in _TABLE_OPTIONS.items() for usage in own}


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for usage, meaning in reversed(
        [pair for own in _TABLE_OPTIONS.values() for pair in own.items()]
    ):
        name, _, metavar = usage.partition(" ")
        # All are multiple, as click would otherwise drop the first of two values in silence.
        kind: dict[str, Any] = (
            {"metavar": metavar, "multiple": True} if metavar else {"is_flag": True}
        )
        command = click.option(name, help=meaning, **kind)(command)
    return command


class Grouped(click.Command):
    """Its help lists the options for reading a table under headings of their own."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                groups.setdefault(_GROUP_OF.get(parameter.opts[0], "Options"), []).append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def file_or_stdout(path: Path | None) -> Path | None:
    """None stands for standard output."""
    return None if path == Path("-") else path
