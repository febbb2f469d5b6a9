"""A table of findings: bundles, offers, loss leaders or orders."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

import pyarrow as pa

from hui_framework.io.captions import Caption, shown_cells
from hui_framework.io.sources import PathLike
from hui_framework.io.text_tables import format_table, html_table
from hui_framework.runs.output import Output
from hui_framework.runs.result import library
from hui_framework.support.shown_text import printable_lines

_ROWS_SHOWN = 100


class Table:
    """It prints, shows itself in a notebook, and gives its rows as dicts.

    Attributes:
        caption: Its `title`, the `settings` that it was made with, and any `notes`.
    """

    def __init__(self, columns: dict[str, Any], caption: Caption) -> None:
        self._table, self.caption = caption.on(pa.table(columns)), caption

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        yield from self._table.to_pylist()

    def __getitem__(self, index: int) -> dict[str, Any]:
        row: dict[str, Any] = self._table.slice(range(len(self))[index], 1).to_pylist()[0]
        return row

    def to_arrow(self) -> Any:
        """Money stays exact."""
        return self._table

    def to_polars(self) -> Any:
        """Likewise, as a Polars data frame."""
        return library("polars").from_arrow(self._table)

    def to_pandas(self) -> Any:
        """As `to_arrow`, but a list of items is a tuple, and decimals become floats."""
        pandas = library("pandas")

        def plain(column: Any) -> Any:
            if pa.types.is_large_list(column.type):
                return pandas.Series(list(map(tuple, column.to_pylist())), dtype=object)
            is_decimal = pa.types.is_decimal(column.type)
            return (
                column.cast(pa.string()).cast(pa.float64()) if is_decimal else column
            ).to_pandas()

        return pandas.DataFrame(
            {name: plain(self._table[name]) for name in self._table.column_names}
        )

    def write(self, path: PathLike, format: str | None = None) -> None:
        """Write a file, whole or not at all, in the format of its extension."""
        Output(Path(path), format).write_table(self._table)

    def _shown(self) -> tuple[list[str], list[list[str]], list[int], list[str]]:
        """The headings, the first rows, the columns of numbers, and the sentences below."""
        table = self._table.slice(0, _ROWS_SHOWN)
        texts = (pa.types.is_large_list, pa.types.is_large_string, pa.types.is_string)
        numbers = [
            at for at, kind in enumerate(table.schema.types) if not any(one(kind) for one in texts)
        ]
        more = [f"... and {len(self) - len(table):,} more rows."] * (len(self) > len(table))
        rows = list(map(list, zip(*shown_cells(table), strict=True)))
        return table.column_names, rows, numbers, [*more, *[self.caption.reading] * bool(rows)]

    def as_text(self, width: int = 1000) -> str:
        """The first rows. The items go last, where they can wrap."""
        names, rows, numbers, below = self._shown()
        order = sorted(
            range(len(names)), key=lambda at: (names[at] == "items", names[at] == "codes")
        )
        turned = [[row[at] for at in order] for row in (names, *rows)]
        table = format_table(turned[0], turned[1:], list(map(order.index, numbers)), width)
        return "\n\n".join([table] * bool(rows) + list(map(printable_lines, below)))

    def __repr__(self) -> str:
        parts = self.caption.title, self.as_text(), *self.caption.notes
        return printable_lines("\n\n".join(filter(None, parts)))

    def _repr_html_(self) -> str:
        names, rows, numbers, below = self._shown()
        sentences = "".join(f"<p>{escape(text)}</p>" for text in (*below, *self.caption.notes))
        return f"<h4>{escape(self.caption.title)}</h4>{html_table(names, rows, numbers)}{sentences}"
