"""`hui describe`."""

from typing import Any

import click

from hui_framework.cli.options import Grouped, table_options, threads_option
from hui_framework.verbs import describe as describing


@click.command(cls=Grouped)
@click.argument("data", nargs=-1, required=True)
@click.option(
    "--time-limit",
    default=describing.DEFAULT_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="For finding thresholds.",
)
@threads_option
@table_options
def describe(data: tuple[str, ...], **options: Any) -> None:
    """Show DATA's statistics, and the thresholds for about 10, 100 and 1,000 itemsets."""
    print(describing.describe(data, **options))
