"""A table of items and their unit profits."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hui_framework.errors import InputError, count_of
from hui_framework.io.formats import TableOptions
from hui_framework.io.sources import Source
from hui_framework.sales.amounts import Amounts
from hui_framework.sales.frames import frame_sheet
from hui_framework.sales.identifiers import TextColumn
from hui_framework.sales.order_lines import read_lines
from hui_framework.sales.sheets import PLAIN_NAMES, PROFIT_NAMES, Sheet, plain


@dataclass(frozen=True)
class Profits:
    row_of: dict[str, int]  # by item
    amounts: Amounts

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
        is_plain = isinstance(given, Mapping)
        sheet = frame_sheet(
            {"item": list(map(str, given)), "profit": list(given.values())} if is_plain else given
        )
    item_names = PLAIN_NAMES["item"] | {plain(options.item)}
    item, profit = (
        [i for i, name in enumerate(sheet.names) if plain(name) in known]
        for known in (item_names, PROFIT_NAMES)
    )
    item = [i for i in item if plain(sheet.names[i]) == plain(options.item)] or item
    # A price stands for the profit only where the table knows of nothing better.
    prices = [i for i in profit if plain(sheet.names[i]) in PLAIN_NAMES["price"]]
    if len(profit) > len(prices) or any("cost" in plain(name) for name in sheet.names):
        profit = [i for i in profit if i not in prices]
    if len(sheet.names) == 2 and len(item) + len(profit) == 1:
        item, profit = item or [1 - profit[0]], profit or [1 - item[0]]
    if len(item) != 1 or len(profit) != 1:
        raise InputError(
            f"{sheet.source}: a table of profits needs a header with one column 'item' and one "
            f"'profit'. The columns are: {', '.join(sheet.names)}."
        )
    lines = read_lines(sheet, {"item": item[0], "utility": profit[0]}, own, 1)
    amounts, row_of, column = lines.numbers["utility"], dict[str, int](), lines.texts["item"]
    values = amounts.as_floats() if amounts.digits is None else amounts.digits
    for row, code in enumerate(column.cells.take(column.rows).to_pylist()):
        if values[row_of.setdefault(code, row)] != values[row]:
            raise InputError(f"{sheet.source}: the item {code!r} has two different profits.")
    return Profits(row_of, amounts)
