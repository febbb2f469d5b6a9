"""A table of items and their unit profits."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hui_framework.errors import InputError, count_of
from hui_framework.io.formats import Sheet, TableOptions
from hui_framework.io.sources import Source
from hui_framework.sales.amounts import Amounts
from hui_framework.sales.data_frames import data_frame_sheet
from hui_framework.sales.identifiers import TextColumn
from hui_framework.sales.order_lines import read_lines
from hui_framework.sales.roles import Roles, listed
from hui_framework.sales.vocabulary import plain, recognised


@dataclass(frozen=True)
class Profits:
    row_of: dict[str, int]  # by item
    amounts: Amounts
    currencies: dict[str, str]

    def of(self, items: TextColumn, source: str) -> Amounts:
        """The unit profit on each line."""
        rows = np.array([self.row_of.get(code, -1) for code in items.cells.to_pylist()])[items.rows]
        if len(missing := np.unique(items.rows[rows < 0])):
            names = ", ".join(map(repr, items.cells.take(missing[:5]).to_pylist()))
            raise InputError(
                f"{source}: the table of profits lacks {count_of(len(missing), 'item')}: "
                f"{names}{', ...' * (len(missing) > 5)}."
            )
        return self.amounts.take(rows)


def read_profits(
    options: TableOptions, open_source: Callable[[Source, TableOptions], Sheet]
) -> Profits | None:
    if options.profits is None:
        return None
    own = TableOptions(item=options.item, decimal=options.decimal, encoding=options.encoding)
    given: Any = options.profits
    if isinstance(given, str | os.PathLike):
        sheet = open_source(Source(given), own)
    else:
        if isinstance(given, Mapping) or getattr(given, "ndim", 2) == 1:
            given = {
                "item": [key for key, _ in given.items()],
                "profit": [value for _, value in given.items()],
            }
        sheet = data_frame_sheet(given)
    lines = read_lines(sheet, _roles(sheet, options), own, 1)
    assert lines
    amounts, row_of, column = lines.numbers["utility"], dict[str, int](), lines.texts["item"]
    values = amounts.comparable()
    for row, code in enumerate(column.cells.take(column.rows).to_pylist()):
        if values[row_of.setdefault(code, row)] != values[row]:
            raise InputError(f"{sheet.source}: the item {code!r} has two different profits.")
    return Profits(row_of, amounts, lines.currencies)


def _roles(sheet: Sheet, options: TableOptions) -> Roles:
    """The item goes by the same columns as in the sales, or else by a plain name."""
    names, keys = sheet.names, list(map(plain, options.columns("item")))
    item = [at for key in keys for at, name in enumerate(names) if plain(name) == key]
    item = item if item and len(item) == len(keys) else recognised("item", names)
    profit = recognised("unit profit", names)
    if len(names) == 2 and len(profit) == 1 and not item:
        item = [1 - profit[0]]
    if len(item) not in (1, len(keys) or 1) or len(profit) != 1:
        raise InputError(
            f"{sheet.source}: a table of profits needs a header with one column 'item' and one "
            f"'profit'. No other column, such as a price, is taken for the profit: rename it if "
            f"you mean that. {listed(names)}"
        )
    return Roles({"item": item, "utility": profit})
