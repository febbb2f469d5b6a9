"""Find the header among the first rows of a sheet."""

import re
from collections.abc import Sequence
from typing import Any

from hui_framework.errors import InputError
from hui_framework.io.formats import ROLES, TableOptions
from hui_framework.sales.vocabulary import is_heading, plain

HEADER_ROWS = 50  # how far down a header is looked for
CONVERTED_NAMES = ["transaction", "item", "utility"]
_NUMBER = r"[-+(]?[$€£]?\d[-\d.,/: ]*[$€£)]?"  # or a date
_FLAG = re.compile(r"(?i)\s*(true|false)\s*")


def header_row(rows: Sequence[Sequence[Any]], options: TableOptions) -> tuple[int, tuple[int, int]]:
    """The first of the rows that names the most known columns, and how convincing it is.

    A title above the header names none. With no known name at all, the fullest row is taken.
    """
    given = {plain(name) for role in ROLES for name in options.columns(role)} - {""}
    scores = []
    for row in rows:
        named = sum(is_heading(cell) or plain(cell) in given for cell in row)
        named *= not options.no_header
        filled = sum(bool(str(cell).strip()) for cell in row)
        if options.no_header:  # the first row of several cells, as a sale may have empty ones
            filled = min(filled, 2)
        scores.append((named * (filled > 1), filled * (named < 2)))
    best = max(scores, default=(0, 0))
    return scores.index(best) if scores else 0, best


def require_names(names: Sequence[str], options: TableOptions, source: str) -> None:
    """Refuse a header that is the first sale. A year can be a name, and so can an item's number."""
    numbers = [name for name in names if re.fullmatch(_NUMBER, name.strip())]
    if options.wide:
        is_data = len(set(numbers)) < len(numbers) or any(map(_FLAG.fullmatch, names))
    else:
        is_data = any(not re.fullmatch(r"(19|20)\d\d", name.strip()) for name in numbers)
    if is_data and sum(map(is_heading, names)) < 2 and not options.no_header:
        raise InputError(
            f"{source}: the first row, {', '.join(names[:5])}, looks like data and not like names. "
            "If the columns are items, give --wide. If there is no header, give --no-header, and "
            "name the columns by their numbers, such as --transaction 1 --item 2 --utility 3."
        )
