"""The result of mining."""

import importlib
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from html import escape
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, overload

from hui_framework.data.itemsets import Itemsets
from hui_framework.data.values import in_units
from hui_framework.errors import InputError
from hui_framework.io.result_layout import ResultLayout, rounded
from hui_framework.io.sources import PathLike
from hui_framework.io.text_tables import html_table
from hui_framework.runs.output import Output
from hui_framework.support.parallel import thread_count
lazy from hui_framework.io.arrow import result_table

_ROWS_IN_NOTEBOOK = 20


class Itemset(NamedTuple):
    """One itemset of a result: its items' labels, its utility and its support."""

    items: tuple[str, ...]
    utility: int | Decimal  # a Decimal when the data has decimal places
    support: int

    @property
    def measures(self) -> Mapping[str, int | Decimal | float]:
        """The value of each measure that the query named."""
        return getattr(self, "_measures", {})

    @property
    def codes(self) -> tuple[str, ...]:
        """The items' codes, where `label` gave them names. Otherwise they are the items."""
        return getattr(self, "_codes", self.items)


class _MeasuredItemset(Itemset):
    """It has room for more than its three fields, and still unpacks into those."""

    _measures: dict[str, int | Decimal | float]
    _codes: tuple[str, ...]

    def __repr__(self) -> str:
        more = f", measures={self.measures}" * bool(self.measures)
        more += f", codes={self.codes}" * (self.codes != self.items)
        return f"{Itemset(*self)!r}"[:-1] + f"{more})"


class Result(Sequence[Itemset]):
    """Itemsets, the best first: by any `rank`, then by utility, then by length and by items.

    They are held as `columns`. A Python object is made only for an itemset that is asked for.
    """

    def __init__(self, columns: Itemsets, layout: ResultLayout, stats: dict[str, Any]) -> None:
        self.columns, self.layout, self.stats = columns, layout, stats
        self.labels, self.places = layout.labels, layout.places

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

    def _items_of(self, part: Itemsets, labels: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """No line of Python runs for each itemset."""
        items = part.items[part.starts[0] : part.starts[-1]].tolist()
        names = tuple(map(labels.__getitem__, items))
        starts = (part.starts - part.starts[0]).tolist()
        return map(names.__getitem__, map(slice, starts, starts[1:], strict=False))

    def _between(self, first: int, last: int) -> Iterator[Itemset]:
        part = self.columns.part(first, last)
        utilities = part.utilities.tolist()
        if self.places:
            utilities = map(Decimal, map(f"{{}}e-{self.places}".format, utilities))
        rows = zip(
            self._items_of(part, self.labels), utilities, part.supports.tolist(), strict=True
        )
        if not self.layout.measures and not self.layout.codes:
            return map(partial(tuple.__new__, Itemset), rows)
        names = [measure.name for measure in self.layout.measures]
        columns = (self.layout.numbers(part, column) for column in range(len(names)))
        itemsets = list(map(_MeasuredItemset._make, rows))
        for itemset, *values in zip(itemsets, *columns, strict=True):
            itemset._measures = dict(zip(names, values, strict=True))
        if self.layout.codes:
            for itemset, codes in zip(
                itemsets, self._items_of(part, self.layout.codes), strict=True
            ):
                itemset._codes = codes
        return iter(itemsets)

    def __repr__(self) -> str:
        kind = "approximate " if self.approximate else ""
        return f"<Result: {len(self):,} {kind}itemsets from {self.stats['algorithm']}>"

    @property
    def approximate(self) -> bool:
        """Whether a lossy rule may have dropped itemsets."""
        return self.layout.approximate

    def write(self, path: PathLike, format: str | None = None) -> None:
        """Write a file, whole or not at all, in the format of its extension."""
        with Output(Path(path), format).open(self.layout) as writer:
            writer.finish(self.columns, thread_count(None))

    def to_arrow(self) -> Any:
        """Columns items, utility, support, length and each measure. Utilities stay exact."""
        return result_table(self.columns, self.layout)

    def to_polars(self) -> Any:
        return library("polars").from_arrow(self.to_arrow())

    def to_pandas(self) -> Any:
        """As `to_arrow`, but each itemset's items are a tuple, and decimals become floats."""
        pandas, table = library("pandas"), self.to_arrow()
        if self.places:
            table = table.set_column(1, "utility", [self.columns.utilities / 10**self.places])
        for column, measure in enumerate(self.layout.measures):
            if places := self.layout.places_of(column):
                floats = in_units(self.columns.values[:, column], places)
                table = table.set_column(
                    table.column_names.index(measure.name), measure.name, [floats]
                )
        lists = {"items": self.labels} | ({"codes": self.layout.codes} if self.layout.codes else {})
        frame = table.drop_columns(list(lists)).to_pandas()
        for name, labels in lists.items():
            cells = pandas.Series(list(self._items_of(self.columns, labels)), dtype=object)
            frame.insert(table.column_names.index(name), name, cells)
        return frame

    def shown_numbers(self, count: int) -> tuple[list[str], list[list[str]]]:
        """For a person to read: the headings of the numbers, and those of the first itemsets."""
        names = [one.name for one in self.layout.measures if one.name not in ("utility", "support")]
        rows = [(*one[1:], *map(one.measures.__getitem__, names)) for one in self[:count]]
        return ["utility", "support", *names], [list(map(rounded, row)) for row in rows]

    def _repr_html_(self) -> str:
        names, numbers = self.shown_numbers(_ROWS_IN_NOTEBOOK)

        rows = ([self.shown_items(one), *cells] for one, cells in zip(self, numbers, strict=False))
        table = html_table(["items", *names], rows, range(1, 1 + len(names)))
        return f"{table}<p>{escape(repr(self)[1:-1])}</p>"

    def shown_items(self, itemset: Itemset, separator: str = ", ") -> str:
        """For a person to read: its labels, and after them any codes."""
        codes = f"  [{separator.join(itemset.codes)}]" * (itemset.codes != itemset.items)
        return separator.join(itemset.items) + codes


def library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise InputError(f"This needs {name}: pip install {name}") from None
