"""What a person at a terminal sees: messages, tables and the progress bar."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from hui_framework.errors import count_of
from hui_framework.io.text import printable
from hui_framework.mining import Progress
from hui_framework.result import Result

MOST_ROWS = 100
_PATIENCE = 0.5  # seconds before a progress bar appears


def say(message: str) -> None:
    """A line on standard error. It may quote users' text, so control codes are spelt out."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], right: int = 0) -> None:
    """The first `right` columns hold numbers. No cell is read as markup."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for index, header in enumerate(headers):
        last = index == len(headers) - 1
        justify: Any = "right" if index < right else "left"
        table.add_column(
            header, justify=justify, overflow="fold", no_wrap=not last and index < max(right, 1)
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 160)
    with console.capture() as capture:
        console.print(table)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()), flush=True)


def print_result(result: Result) -> None:
    rows = (
        (f"{itemset.utility:,}", f"{itemset.support:,}", ", ".join(itemset.items))
        for itemset in result[:MOST_ROWS]
    )
    if len(result):
        print_table(
            ("utility", "support", "items (approximate)" if result.approximate else "items"),
            rows,
            2,
        )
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
def progress_bar(wanted: bool) -> Iterator[Callable[[Progress], None] | None]:
    if not (wanted and sys.stderr.isatty()):
        yield None
        return
    first_call: list[float] = []
    bars: list[Any] = []
    with ExitStack() as shown:

        def update(progress: Progress) -> None:
            first_call[:] = first_call or [time.monotonic()]
            if time.monotonic() - first_call[0] < _PATIENCE:
                return
            if not bars:
                bars.append(shown.enter_context(_make_bar()))
                bars[0].add_task("", counts="")
            bars[0].update(
                bars[0].task_ids[0],
                description=progress.phase,
                total=progress.total + 1,  # a branch counts when it is begun
                completed=progress.done,
                counts=f"{progress.nodes:,} nodes, {progress.itemsets:,} itemsets",
            )

        yield update


def _make_bar() -> Any:
    from rich import console, progress

    return progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        "{task.fields[counts]}",
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
