"""Lay out a table as plain text, or for a notebook."""

import io
from collections.abc import Container, Iterable, Sequence
from html import escape

lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from hui_framework.support.shown_text import printable

_NARROWEST = 20  # letters, for the column that wraps


def format_table(
    headers: Sequence[str],
    rows: Iterable[Sequence[str]],
    numbers: Container[int],
    width: int = 1000,
) -> str:
    """The columns in `numbers` go to the right. The last one wraps. No cell is read as markup."""
    cells = [[Text(printable(cell)) for cell in row] for row in rows]
    # Rather too wide than with digits cut off.
    *fixed, last = (
        max(cell.cell_len for cell in column)
        for column in zip(map(Text, headers), *cells, strict=True)
    )
    last = last if len(fixed) in numbers else min(last, _NARROWEST)
    width = max(width, sum(fixed) + 2 * len(fixed) + last)
    table = Table(box=None, pad_edge=False)
    for index, header in enumerate(headers):
        table.add_column(
            Text(header),
            justify="right" if index in numbers else "left",
            overflow="fold",
            no_wrap=index < len(headers) - 1,
        )
    for row in cells:
        table.add_row(*row)
    text = io.StringIO()
    Console(file=text, width=width, force_jupyter=False, force_terminal=False).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def html_table(
    headers: Sequence[str], rows: Iterable[Sequence[str]], numbers: Container[int]
) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        sides = ("right" if index in numbers else "left" for index in range(len(cells)))
        pairs = zip(sides, map(escape, cells), strict=True)
        inner = "".join(f"<{tag} style='text-align: {side}'>{cell}</{tag}>" for side, cell in pairs)
        return f"<tr>{inner}</tr>"

    return f"<table>{line('th', headers)}{''.join(line('td', row) for row in rows)}</table>"
