"""A result as one HTML page, with a chart and a sortable table."""

from pathlib import Path
from typing import Any, BinaryIO

import jinja2

from hui_framework import LimitError
from hui_framework.kit import rounded
from hui_plugins.formats.joined_items import with_items_joined

MOST_ROWS = 50_000
CHARTED = 15


def write(table: Any, file: BinaryIO) -> None:
    if len(table) > MOST_ROWS:
        raise LimitError(
            f"A page holds {MOST_ROWS:,} itemsets, not {len(table):,}. Use --top, or write .csv."
        )
    template = jinja2.Template(
        Path(__file__).with_name("page.html").read_text("utf-8"), autoescape=True
    )
    rows, approximate = with_items_joined(table).to_pylist(), "approximate" in table.column_names
    rank = (table.schema.metadata or {}).get(b"rank", b"utility").decode()
    charted = rows[:CHARTED]
    page = template.render(
        rows=rows,
        columns=[name for name in table.column_names[1:] if name != "approximate"],
        rank=rank,
        charted=charted,
        longest=max((abs(row[rank]) for row in charted), default=0) or 1,
        approximate=approximate,
        rounded=rounded,
    )
    file.write(page.encode())
