"""From sheets of order lines to a database."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from hui_framework.database import Database
from hui_framework.errors import InputError, count_of
from hui_framework.io.assemble import Part, assemble, distinct_names, number_items
from hui_framework.io.formats import TableOptions
from hui_framework.io.sources import Source
from hui_framework.jit import Array, Int32s, Int64s, kernel
from hui_framework.notices import notice
from hui_framework.parallel import even_ranges
from hui_framework.sales.amounts import Amounts, encoded
from hui_framework.sales.order_lines import OrderLines, TextColumn, read_lines
from hui_framework.sales.sheets import PLAIN_NAMES, PROFIT_NAMES, Sheet, choose_columns, plain

_PART_CELLS = 1 << 20


def read_tables(
    sheets: Sequence[Callable[[], Sheet]],
    options: TableOptions,
    open_source: Callable[[Source, TableOptions], Sheet],
    threads: int,
) -> Database:
    """Lines with the same transaction belong together, in whichever file they lie."""
    profits = None if options.profits is None else _read_profits(options, open_source)
    sources, lines, utilities = [], [], []
    for open_sheet in sheets:
        chosen = choose_columns(sheet := open_sheet(), options)
        if any(getattr(options, role) is None for role in chosen):
            used = " ".join(
                f"--{role} {sheet.names[index].strip()!r}" for role, index in chosen.items()
            )
            notice(f"{sheet.source}: using {used}.")
        sources.append(sheet.source)
        lines.append(read_lines(sheet, chosen, options, threads))
        utilities.append(_utilities(lines[-1], profits, sheet.source).exact(sheet.source))
    source = ", ".join(sources)
    transactions, ids = _shared_codes([part.texts["transaction"] for part in lines])
    if not len(transactions):
        raise InputError(f"{source} has no order lines that can be used.")
    items, codes = _shared_codes([part.texts["item"] for part in lines])
    names = codes = codes.to_pylist()
    if options.label:
        names = distinct_names(
            codes, _commonest(items, codes, [part.texts["label"] for part in lines])
        )
    labels, item_of = number_items(names)
    parts = _grouped(transactions, len(ids), items, utilities)
    database = assemble(parts, labels, item_of, source, threads)
    aliases = dict(zip(codes, item_of.tolist(), strict=True)) if options.label else {}
    return replace(database, transaction_ids=ids, aliases=aliases)


def _utilities(
    lines: OrderLines, profits: tuple[dict[str, int], Amounts] | None, source: str
) -> Amounts:
    numbers = lines.numbers
    if "utility" in numbers:
        return numbers["utility"]
    if profits is None:
        unit = (
            numbers["price"].minus(numbers["cost"], source)
            if "cost" in numbers
            else numbers["price"]
        )
        return numbers["quantity"].times(unit, source)
    items, (row_of, amounts) = lines.texts["item"], profits
    rows = np.array([row_of.get(code, -1) for code in items.cells.to_pylist()])[items.rows]
    if len(missing := np.unique(items.rows[rows < 0])):
        names = ", ".join(map(repr, items.cells.take(missing[:5]).to_pylist()))
        raise InputError(
            f"{source}: the table of profits lacks {count_of(len(missing), 'item')}: "
            f"{names}{', ...' * (len(missing) > 5)}."
        )
    return numbers["quantity"].times(amounts.take(rows), source)


def _read_profits(
    options: TableOptions, open_source: Callable[[Source, TableOptions], Sheet]
) -> tuple[dict[str, int], Amounts]:
    """Each item's row, and the unit profits."""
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
    return row_of, amounts


def frame_sheet(frame: Any) -> Sheet:
    """A pandas or Polars data frame, an Arrow table, or a dict of columns."""
    keys = list(
        frame.column_names if hasattr(frame, "column_names") else getattr(frame, "columns", frame)
    )

    def column(index: int) -> Any:
        values = frame[keys[index]]
        if isinstance(values, pa.Array | pa.ChunkedArray):
            return values
        try:
            return (
                values.to_arrow()
                if hasattr(values, "to_arrow")
                else pa.array(values, from_pandas=True)
            )
        except (pa.ArrowException, OverflowError):  # cells of several types
            return pa.array(
                [None if cell is None or cell != cell else str(cell) for cell in values],
                pa.string(),
            )

    return Sheet(
        "the data frame",
        list(map(str, keys)),
        lambda indexes, _: list(map(column, indexes)),
        lambda row: f"row {row:,} (counting from 0)",
    )


def _shared_codes(columns: list[TextColumn]) -> tuple[Array, Any]:
    """Number the identifiers that are in use, across files and stray spaces."""
    used = [np.zeros(len(column.cells), bool) for column in columns]
    for flags, column in zip(used, columns, strict=True):
        flags[column.rows] = True
    cells = pa.concat_arrays(
        [column.cells.filter(flags) for flags, column in zip(used, columns, strict=True)]
    )
    if not len(cells):
        return np.empty(0, np.int32), cells
    numbers, distinct = encoded(cells)
    offsets = np.cumsum([0, *(flags.sum() for flags in used)])
    by_cell = (
        numbers[offset + flags.cumsum() - 1] for offset, flags in zip(offsets, used, strict=False)
    )
    return np.concatenate(
        [own[column.rows] for own, column in zip(by_cell, columns, strict=True)]
    ), distinct


def _commonest(items: Array, codes: list[str], columns: list[TextColumn]) -> list[str]:
    """Each item's most frequent label, or its code if it has none."""
    labels, texts = _shared_codes(columns)
    texts, names = texts.to_pylist(), list(codes)
    pairs, counts = np.unique(items.astype(np.int64) << 32 | labels, return_counts=True)
    ranked = sorted(
        zip(
            counts.tolist(),
            (texts[pair & 0xFFFFFFFF] for pair in pairs.tolist()),
            (pairs >> 32).tolist(),
            strict=True,
        )
    )
    for _, text, item in ranked:
        names[item] = text or names[item]
    return names


@kernel
def _order_rows(transactions: Int32s, next_cell: Int64s, order: Int32s) -> None:
    for row in range(len(transactions)):
        order[next_cell[transactions[row]]] = row
        next_cell[transactions[row]] += 1


def _grouped(
    transactions: Array, count: int, items: Array, utilities: list[tuple[Array, Array]]
) -> list[Part]:
    digits = np.concatenate([digits for digits, _ in utilities])
    places = np.concatenate(
        [own if len(own) else np.zeros(len(digits), np.uint8) for digits, own in utilities]
    )
    starts = np.concatenate([[0], np.bincount(transactions, minlength=count).cumsum()])
    if (transactions[1:] < transactions[:-1]).any():
        _order_rows(transactions, starts[:-1].copy(), order := np.empty(len(items), np.int32))
        items, digits, places = items[order], digits[order], places[order]
    return [
        Part(
            starts[first + 1 : last + 1] - starts[first],
            *(column[starts[first] : starts[last]] for column in (items, digits, places)),
        )
        for first, last in even_ranges(starts, len(items) // _PART_CELLS)
    ]
