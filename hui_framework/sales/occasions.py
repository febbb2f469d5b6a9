"""An order happens on one day, in one shop. A number that spans several is not a whole key."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from hui_framework.errors import InputError
from hui_framework.jit import Array
from hui_framework.sales.columns import changes, end_to_end
from hui_framework.sales.dates import without_times
from hui_framework.sales.identifiers import TextColumn
from hui_framework.sales.order_lines import OrderLines
from hui_framework.sales.vocabulary import is_a, plain

_UNKNOWN = 0


def _codes(column: Any, name: str) -> Array:
    """A number for each cell's day or shop, which is the same in every file and process."""
    is_day = is_a("day", name) or pa.types.is_timestamp(column.type)
    texts = without_times(column) if is_day else TextColumn.of(column)
    cells = texts.cells.to_pylist()
    codes = [zlib.crc32(cell.casefold().encode()) + 1 if cell else _UNKNOWN for cell in cells]
    found: Array = np.array(codes, np.int64)[texts.rows]
    return found


def occasions_of(
    sheets: Sequence[OrderLines], orders: Array, count: int, of_all: bool
) -> dict[str, tuple[Array, Array]]:
    """By column name: some lines' orders, and their codes. `orders` runs through all the sheets.

    Unless `of_all` is set, an order whose lines are together and alike is left out.
    """
    found: dict[str, list[tuple[str, Array, Any]]] = {}
    ends = np.cumsum([len(lines.texts["item"].rows) for lines in sheets])
    for lines, own in zip(sheets, np.split(orders, ends[:-1]), strict=True):
        for name, column in lines.occasions.items() if len(own) else ():
            is_new = changes(column)
            is_new[1:] |= own[1:] != own[:-1]
            rows = np.flatnonzero(is_new)
            found.setdefault(plain(name), []).append((name, own[rows], (column, rows)))
    seen = {}
    for parts in found.values():
        name, every = parts[0][0], end_to_end([own for _, own, _ in parts])
        is_open = (np.bincount(every, minlength=count) > 1) | of_all
        chosen = (column.take(rows[is_open[own]]) for _, own, (column, rows) in parts)
        if codes := [_codes(cells, name) for cells in chosen if len(cells)]:
            seen[name] = every[is_open[every]], end_to_end(codes)
    return seen


def one_for_each_order(orders: Array, count: int, codes: Array) -> tuple[Array, Array]:
    """Each order's code, and the orders that have several. An empty cell agrees with any."""
    is_known = codes != _UNKNOWN
    orders, codes, own = orders[is_known], codes[is_known], np.zeros(count, np.int64)
    own[orders] = codes
    return own, orders[own[orders] != codes]


def require_one_occasion(
    seen: Mapping[str, tuple[Array, Array]], ids: Any, key: str, source: str
) -> dict[str, Array]:
    """`seen` has orders and their codes, by column name. Returns one code for each order."""
    found = {name: one_for_each_order(pair[0], len(ids), pair[1]) for name, pair in seen.items()}
    if spanned := {name: several for name, (_, several) in found.items() if len(several)}:
        example = ids[next(iter(spanned.values()))[0]].as_py()
        whole_key = " ".join(f"--transaction {name!r}" for name in (*spanned, key))
        timed = " A date that holds each line's time would split orders, so keep only its day."
        raise InputError(
            f"{source}: the column {key} may not tell the orders apart, as one value, such as "
            f"{example!r}, covers more than one {' and '.join(map(repr, spanned))}. If the numbers "
            f"start again, give {whole_key}.{timed * any(is_a('day', name) for name in spanned)} "
            f"If they do not, give --transaction {key!r}."
        )
    return {name: own for name, (own, _) in found.items()}
