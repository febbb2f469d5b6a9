"""The result of mining."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from html import escape
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, overload

from hui_framework.data.itemsets import Itemsets
from hui_framework.errors import InputError
from hui_framework.io.sources import PathLike
from hui_framework.runs.output import Output
from hui_framework.support.parallel import thread_count

_ROWS_IN_NOTEBOOK = 20


class Itemset(NamedTuple):
    """One itemset of a result: its items' labels, its utility and its support."""

    items: tuple[str, ...]
    utility: int | Decimal  # a Decimal when the data has decimal places
    support: int


class Result(Sequence[Itemset]):
    """Itemsets by utility descending, then shorter first, then by items.

    They are held as `columns`. A Python object is made only for an itemset that is asked for.
    """

    def __init__(
        self, columns: Itemsets, labels: Sequence[str], places: int, stats: dict[str, Any]
    ) -> None:
        self.columns, self.labels, self.places, self.stats = columns, labels, places, stats

    def __len__(self) -> int:
        return len(self.columns)

    @overload
    def __getitem__(self, index: int) -> Itemset: ...
    @overload
    def __getitem__(self, index: slice) -> list[Itemset]: ...
    def __getitem__(self, index: int | slice) -> Itemset | list[Itemset]:
        rows = range(len(self))[index]
        if isinstance(rows, int):
            return next(self._between(rows, rows + 1))
        if rows and rows.step == 1:
            return list(self._between(rows.start, rows.stop))
        return [self[row] for row in rows]

    def __iter__(self) -> Iterator[Itemset]:
        firsts = range(0, len(self), 4096)
        return chain.from_iterable(self._between(first, first + 4096) for first in firsts)

    def _items_of(self, part: Itemsets) -> Iterator[tuple[str, ...]]:
        """No line of Python runs for each itemset."""
        items = part.items[part.starts[0] : part.starts[-1]].tolist()
        names = tuple(map(self.labels.__getitem__, items))
        starts = (part.starts - part.starts[0]).tolist()
        return map(names.__getitem__, map(slice, starts, starts[1:]))

    def _between(self, first: int, last: int) -> Iterator[Itemset]:
        part = self.columns.part(first, last)
        utilities = part.utilities.tolist()
        if self.places:
            utilities = map(Decimal, map(f"{{}}e-{self.places}".format, utilities))
        rows = zip(self._items_of(part), utilities, part.supports.tolist(), strict=True)
        return map(partial(tuple.__new__, Itemset), rows)

    def __repr__(self) -> str:
        kind = "approximate " if self.approximate else ""
        return f"<Result: {len(self):,} {kind}itemsets from {self.stats['algorithm']}>"

    @property
    def approximate(self) -> bool:
        """Whether a lossy rule may have dropped itemsets."""
        return bool(self.stats["approximate"])

    def write(self, path: PathLike, format: str | None = None) -> None:
        """Write a file, whole or not at all, in the format of its extension."""
        with Output(Path(path), format).open(self.labels, self.places, self.approximate) as writer:
            writer.finish(self.columns, thread_count(None))

    def to_arrow(self) -> Any:
        """Columns items, utility, support and length. Utilities stay exact."""
        from hui_framework.io.arrow import result_table

        return result_table(self.columns, self.labels, self.places, self.approximate)

    def to_polars(self) -> Any:
        return _library("polars").from_arrow(self.to_arrow())

    def to_pandas(self) -> Any:
        """As `to_arrow`, but each itemset's items are a tuple, and decimals become floats."""
        pandas, table = _library("pandas"), self.to_arrow()
        if self.places:
            table = table.set_column(1, "utility", [self.columns.utilities / 10**self.places])
        frame = table.drop_columns("items").to_pandas()
        frame.insert(0, "items", pandas.Series(list(self._items_of(self.columns)), dtype=object))
        return frame

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><td style='text-align: left'>{escape(', '.join(itemset.items))}</td>"
            f"<td>{itemset.utility:,}</td><td>{itemset.support:,}</td></tr>"
            for itemset in self[:_ROWS_IN_NOTEBOOK]
        )
        head = "<tr><th style='text-align: left'>items</th><th>utility</th><th>support</th></tr>"
        return f"<table>{head}{rows}</table><p>{escape(repr(self)[1:-1])}</p>"


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise InputError(f"This needs {name}: pip install {name}") from None
