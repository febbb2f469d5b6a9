"""An order happens on one day, in one shop. A number that spans several is not a whole key."""

import re
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hui_framework.errors import InputError
from hui_framework.jit import Array
from hui_framework.sales.columns import changes, end_to_end
from hui_framework.sales.identifiers import TextColumn, shared_codes
from hui_framework.sales.order_lines import OrderLines
from hui_framework.sales.vocabulary import is_a, plain

_TIME_OF_DAY = (
    r"(?:^|[T ,]+)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
    r"(?: ?[AaPp][Mm])?(?: ?(?:Z|[-+][\d:]+|[A-Z]{3,4}))?"
)
_UNKNOWN = 0


def _codes(column: Any, name: str) -> Array:
    """A number for each cell's day or shop, which is the same in every file and process."""
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.date32())
    texts = TextColumn.of(column)
    if is_a("day", name):
        texts = texts.respelt(_TIME_OF_DAY, "")
    rows, cells = (pc.dictionary_encode(texts.cells).indices, pc.unique(texts.cells).to_pylist())
    spelt = map(_day_of, cells) if is_a("day", name) else cells
    codes = [zlib.crc32(cell.casefold().encode()) + 1 if cell else _UNKNOWN for cell in spelt]
    found: Array = np.array(codes, np.int64)[rows.to_numpy()][texts.rows]
    return found


def _day_of(text: str) -> str:
    """For a moment that is written as one number."""
    if re.fullmatch(r"(19|20)\d{10}(\d\d)?", text):
        return text[:8]
    if re.fullmatch(r"\d{10}(\d{3}){0,3}(\.\d*)?", text):  # since 1970, in seconds or finer
        return str(int(text[:10]) // 86_400)
    return text.partition(".")[0] if re.fullmatch(r"\d{5}\.\d+", text) else text  # Excel's days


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


def _one_for_each_order(orders: Array, count: int, codes: Array) -> tuple[Array, Array]:
    """Each order's code, and the orders that have several. An empty cell agrees with any."""
    is_known = codes != _UNKNOWN
    orders, codes, own = orders[is_known], codes[is_known], np.zeros(count, np.int64)
    own[orders] = codes
    return own, orders[own[orders] != codes]


def require_one_occasion(
    seen: Mapping[str, tuple[Array, Array]], ids: Any, key: str, source: str
) -> dict[str, Array]:
    """`seen` has orders and their codes, by column name. Returns one code for each order."""
    found = {name: _one_for_each_order(pair[0], len(ids), pair[1]) for name, pair in seen.items()}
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


def order_periods(sheets: Sequence[OrderLines], orders: Array, ids: Any, source: str) -> Array:
    """By order: its period, if all are whole numbers, or else the period's place among them all."""
    rows, texts = shared_codes([lines.texts["period"] for lines in sheets])
    if pc.all(pc.match_substring_regex(texts, r"^\d{1,18}$")).as_py():
        numbers = texts.cast(pa.int64()).to_numpy()
    else:
        numbers = pc.rank(texts).to_numpy().astype(np.int64) - 1
    periods, torn = _one_for_each_order(orders, len(ids), numbers[rows] + 1)
    if len(torn):
        raise InputError(
            f"{source}: the order {ids[torn[0]].as_py()!r} has lines in two periods. Correct them, "
            "or make that column part of the order's key with a second --transaction."
        )
    return periods - 1
