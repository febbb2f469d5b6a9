"""`hui check` and `hui trace`."""

from pathlib import Path
from typing import Any

import click

import hui_framework as hui
from hui_framework.cli.options import (
    FILE,
    Grouped,
    algorithm_option,
    plugin_option,
    query_options,
    set_option,
    table_options,
)
from hui_framework.errors import InputError
from hui_framework.io.formats import files_among
from hui_framework.io.paths import input_files
from hui_framework.runs.output import require_writable, writing
lazy from hui_framework.testing.checking import DEFAULT_CASES


@click.command(cls=Grouped)
@click.argument("target", metavar="FILE.py|FILE.yaml|NAME")
@click.option("--cases", type=click.IntRange(1), help="Small databases to try.  [default: 1000]")
@click.option("--seed", default=0, help="Try other databases.")
@click.option("--data", multiple=True, metavar="FILE", help="Check on your own data too.")
@plugin_option
@click.option(
    "--set", multiple=True, metavar="NAME.PARAMETER=VALUE", help="Give a parameter's value."
)
@table_options
def check(target: str, cases: int | None, data: tuple[str, ...], **options: Any) -> int:
    """Test a plugin or an algorithm against brute force, and show the smallest failure."""
    verdicts = hui.check(target, cases=cases or DEFAULT_CASES, data=data or None, **options)
    print("\n\n".join(map(str, verdicts)))
    return 0 if all(verdict.passed for verdict in verdicts) else 1


@click.command(cls=Grouped)
@click.argument("data", nargs=-1, required=True)
@algorithm_option
@click.option("--min-utility", metavar="N|P%", help="The least utility to report.")
@click.option("--top", type=int, metavar="K", help="The best K.")
@query_options
@click.option("-o", "--output", type=FILE, help="Write FILE.txt, or a picture as FILE.svg.")
@plugin_option
@set_option
@table_options
def trace(data: tuple[str, ...], output: Path | None, **options: Any) -> None:
    """Show the search tree of small DATA: each candidate, its measures and the rule that cut it."""
    suffix = output.suffix.lower() if output else ".txt"
    if suffix not in (".txt", ".svg"):
        raise InputError(f"A trace is written as .txt or .svg, not as {suffix!r}.")
    require_writable(
        output, input_files(data, options["algorithm"], options["plugins"], files_among(options))
    )
    tree = hui.trace(data, **options)
    with writing(output) as file:
        file.write(f"{tree.to_svg() if suffix == '.svg' else tree}\n".encode())
