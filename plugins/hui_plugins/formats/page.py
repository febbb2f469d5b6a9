"""A table as one HTML page that needs no network: its settings, a chart, search and sorting."""

from pathlib import Path
from typing import Any, BinaryIO

import jinja2
import pyarrow.types

from hui_framework import LimitError
from hui_framework.kit import Caption, caption_of, shown_cells

MOST_ROWS = 50_000
CHARTED = 15


def write(table: Any, file: BinaryIO) -> None:
    if len(table) > MOST_ROWS:
        raise LimitError(
            f"A page holds {MOST_ROWS:,} rows, not {len(table):,}. Use --top, or write .csv."
        )
    template = jinja2.Template(
        Path(__file__).with_name("page.html").read_text("utf-8"), autoescape=True
    )
    caption = caption_of(table)
    table = table.select([name for name in table.column_names if name != "approximate"])
    shown = dict(zip(table.column_names, shown_cells(table), strict=True))
    numbers = {
        field.name: [
            None if cell is None else float(cell) for cell in table[field.name].to_pylist()
        ]
        for field in table.schema
        if _is_number(field.type)
    }
    tops = [
        max(filter(None, row), default=1)
        for row in zip(*map(numbers.__getitem__, caption.shaded), strict=True)
    ]
    page = template.render(
        caption=caption,
        count=len(table),
        shown=shown,
        numbers=numbers,
        tops=tops,
        chart=_chart(caption, shown, numbers) if caption.chart and len(table) else None,
    )
    file.write(page.encode())


def _is_number(kind: Any) -> bool:
    types = pyarrow.types
    return bool(types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind))


def _chart(
    caption: Caption, shown: dict[str, list[str]], numbers: dict[str, list[Any]]
) -> dict[str, Any]:
    """Places are percentages of the width."""
    columns = [numbers[name] for name in caption.chart]
    rows = list(range(len(columns[0])))
    if len(columns) == 1:
        rows.sort(key=lambda row: -columns[0][row])
    drawn = [column[row] for column in columns for row in rows[:CHARTED] if column[row] is not None]
    left, right = min(0, *drawn), max(0, *drawn)

    def place(value: float | None) -> float | None:
        return None if value is None else round(100 * (value - left) / (right - left or 1), 1)

    names = ["item", "offer"] if "offer" in shown else list(shown)[:1]
    bars = [
        {
            "name": " → ".join(shown[name][row] for name in names),
            "text": shown[caption.chart[0]][row],
            "verdict": shown["verdict"][row] if "verdict" in shown else "",
            "places": [place(column[row]) for column in columns],
        }
        for row in rows[:CHARTED]
    ]
    return {"zero": place(0), "bars": bars}
