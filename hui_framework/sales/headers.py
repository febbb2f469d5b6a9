"""Find the header among the first rows of a sheet."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from hui_framework.io.formats import ROLES, TableOptions
from hui_framework.sales.vocabulary import is_heading, plain

HEADER_ROWS = 50  # how far down a header is looked for
CONVERTED_NAMES = ["transaction", "item", "utility"]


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
