"""What a reader hands over."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from hui_framework.io.formats import ROLES, TableOptions
from hui_framework.sales.vocabulary import is_heading, plain

HEADER_ROWS = 50  # how far down a header is looked for
CONVERTED_NAMES = ["transaction", "item", "utility"]


@dataclass(frozen=True)
class Sheet:
    """A table of any format."""

    source: str
    names: list[str]
    # Arrow arrays for some columns, by index. The second list says which ones hold numbers.
    load: Callable[[list[int], list[bool]], list[Any]]
    locate: Callable[[int], str]  # a row, counted from 0 below the header, as "line 12"
    skipped: Callable[[], int] = int  # rows that `load` dropped for --skip-bad-rows
    # For a format that can seek: how many rows it has, and the sheet of some of them.
    row_count: int | None = None
    part: Callable[[range], Sheet] | None = None
    is_converted: bool = False  # `hui convert` wrote it, so each cell means just what it says


def header_row(rows: Sequence[Sequence[Any]], options: TableOptions) -> tuple[int, tuple[int, int]]:
    """The first of the rows that names the most known columns, and how convincing it is.

    A title above the header names none. With no known name at all, the fullest row is taken.
    """
    given = {plain(name) for role in ROLES for name in options.columns(role)} - {""}
    scores = []
    for row in rows:
        named = sum(is_heading(cell) or plain(cell) in given for cell in row)
        filled = sum(bool(str(cell).strip()) for cell in row)
        scores.append((named * (filled > 1), filled * (named < 2)))
    best = max(scores, default=(0, 0))
    return scores.index(best) if scores else 0, best
