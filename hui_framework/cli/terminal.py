"""What a person at a terminal sees: messages, tables and the progress bar."""

import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

lazy from rich import console, progress

from hui_framework.errors import count_of
from hui_framework.io.text_tables import format_table
from hui_framework.runs.result import Result
from hui_framework.support.shown_text import printable, printable_lines, separator_for

MOST_ROWS = 100
_PATIENCE = 0.5  # seconds before a progress bar appears


def say(message: str) -> None:
    """A line on standard error. It may quote users' text, so control codes are spelt out."""
    print(printable_lines(message), file=sys.stderr, flush=True)


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[str]], numbers: range = range(0)
) -> None:
    print(format_table(headers, rows, numbers, width()), flush=True)


def width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 160


def print_result(result: Result) -> None:
    shown = list(result[:MOST_ROWS])
    separator = separator_for([item for itemset in shown for item in itemset.items])
    names, numbers = result.shown_numbers(MOST_ROWS)
    rows = (
        [*cells, result.shown_items(one, separator)]
        for one, cells in zip(shown, numbers, strict=True)
    )
    if len(result):
        items = "items (approximate)" if result.approximate else "items"
        print_table((*names, items), rows, range(len(names)))
    if len(result) > MOST_ROWS:
        print(f"... and {len(result) - MOST_ROWS:,} more. Write them all with -o FILE.", flush=True)


def summary(stats: dict[str, Any]) -> str:
    seconds = sum(value for phase, value in stats["seconds"].items() if phase != "compile")
    return (
        f"{count_of(stats['itemsets'], 'itemset')} with utility of at least "
        f"{stats['min_utility']:,} in {count_of(stats['transactions'], 'transaction')} "
        f"({stats['algorithm']}, {seconds:.2f} s)"
    )


@contextmanager
def progress_bar(wanted: bool) -> Iterator[Callable[[str, int, int, str], None]]:
    """Yields `show(what, done, total, counts)`."""
    started, bars = time.monotonic(), list[Any]()
    with ExitStack() as shown:

        def show(what: str, done: int, total: int, counts: str) -> None:
            if not (wanted and sys.stderr.isatty()) or time.monotonic() - started < _PATIENCE:
                return
            if not bars:
                bars.append(shown.enter_context(_make_bar()))
                bars[0].add_task("", counts="")
            fields = {"description": printable(what), "total": total, "counts": counts}
            bars[0].update(bars[0].task_ids[0], completed=done, **fields)

        yield show


def _make_bar() -> Any:
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        "{task.fields[counts]}",
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
