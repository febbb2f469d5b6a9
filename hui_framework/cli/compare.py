"""`hui compare`."""

from pathlib import Path
from typing import Any

import click

from hui_framework.cli import terminal
from hui_framework.cli.options import (
    FILE,
    Grouped,
    plugin_option,
    query_options,
    scheduler_option,
    set_option,
    table_options,
    threads_option,
)
from hui_framework.errors import count_of
from hui_framework.experiments import compare as comparing


@click.command(
    cls=Grouped, epilog=f"The studies that come with hui: {', '.join(comparing.studies())}."
)
@click.argument("data", nargs=-1, required=True, metavar="DATA...|EXPERIMENT.yaml|STUDY")
@click.option(
    "-a",
    "--algorithm",
    "algorithms",
    multiple=True,
    metavar="NAME|FILE.yaml|spmf:NAME",
    help="Repeat it. Speed-ups are over the first.",
)
@click.option("--min-utility", multiple=True, metavar="N|P%", help="Repeat it for a curve.")
@click.option("--top", multiple=True, type=int, metavar="K", help="Likewise.")
@query_options
@click.option("--out", type=FILE, metavar="DIR", help="Write the report here, and resume from it.")
@click.option("--ablate", is_flag=True, default=None, help="Also take each rule out in turn.")
@click.option(
    "--metric", "metrics", multiple=True, metavar="NAME", help="What to draw, such as joins."
)
@click.option("--panels", metavar="metrics|data", help="What a figure's panels differ in.")
@click.option("--width", metavar="column|page|INCHES", help="Of the figures.  [default: page]")
@click.option("--fraction", "fractions", multiple=True, type=float, help="A share of the data.")
@click.option("--repeats", type=int, metavar="N", help="[default: 3]")
@click.option("--time-limit", type=float, metavar="SECONDS", help="For each run.  [default: 60]")
@click.option("--memory-limit", metavar="SIZE", help="For each run, such as 4GB.")
@threads_option
@scheduler_option
@click.option("--data-dir", type=FILE, metavar="DIR", help="Where an experiment's data files lie.")
@click.option("--spmf-jar", type=FILE, metavar="FILE.jar", help="For -a spmf:NAME.")
@plugin_option
@set_option
@table_options
def compare(data: tuple[str, ...], out: Path | None, **options: Any) -> int:
    """Time algorithms side by side, and check that their itemsets agree."""
    # A flag that is not given must not override the experiment's own.
    options = {key: value for key, value in options.items() if value is not False}
    with terminal.progress_bar(True) as show:
        comparison = comparing.compare(
            data,
            out=out,
            progress=lambda done, total, about: show(about, done, total, f"{done}/{total} runs"),
            **options,
        )
    print(comparison, flush=True)
    if out:
        reused = f", reusing {count_of(comparison.reused, 'earlier run')}" * bool(comparison.reused)
        terminal.say(f"Wrote {out / 'report.html'}, results.csv, table.tex and figures{reused}.")
    return 0 if comparison.agrees else 1
