"""--wide: turn a table with a column for each item into order lines."""

from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hui_framework.data.assemble import grouping_order, starts_of
from hui_framework.errors import InputError
from hui_framework.io.formats import ROLES, Sheet, TableOptions
from hui_framework.jit import Array
from hui_framework.sales.columns import comparable, matching
from hui_framework.sales.identifiers import TextColumn
from hui_framework.sales.roles import columns_named
from hui_framework.sales.vocabulary import is_a, plain, recognised
from hui_framework.support.notices import notice

_ABSENT = r"(?i)^(|false|no|n|f|nan|[^1-9a-z]*0[^1-9a-z]*)$"
_PRESENT = r"(?i)^(true|yes|y|t|x)$"
_ROW_NAMES = ("", "id", "index", "unnamed0")
_SUMS = ("total", "sum", "subtotal", "grandtotal")


class _Filled(NamedTuple):
    """The rows that hold an item, and their cells."""

    rows: Array
    codes: Array  # into `texts`
    texts: Any


def as_lines(sheet: Sheet, options: TableOptions, filtered: list[str]) -> Sheet:
    """Each column is an item, but for the orders' and those that an option names."""
    names, own_count = sheet.names, sheet.own_count or len(sheet.names)
    given = [*filtered, *(name for role in ROLES for name in options.columns(role))]
    kept = [at for name in given for at in columns_named(names, name)]
    ids = recognised("transaction", names) or [
        at
        for at, name in enumerate(names)
        if (at == 0 and plain(name) in _ROW_NAMES) or at >= own_count
    ]
    kept = list(dict.fromkeys([*kept, *ids]))
    items = [at for at in range(own_count) if at not in kept and names[at].strip()]
    is_quantity = options.count or options.profits is not None or options.products is not None
    added = ["row", "item", "quantity" if is_quantity else "utility"]
    cells: list[Array] = []  # each line's row and column

    def load(indexes: list[int], are_numbers: list[bool]) -> list[Any]:
        columns = sheet.load([*kept, *items], [False] * (len(kept) + len(items)))
        filled = {
            at: _filled(sheet, at, column)
            for at, column in zip(items, columns[len(kept) :], strict=True)
        }
        parts = {at: part for at, part in filled.items() if part}
        sizes = [len(part.rows) for part in parts.values()]
        if not any(sizes):
            raise InputError(f"{sheet.source} holds no item: every cell is empty, 0 or false.")
        rows, count = np.concatenate([part.rows for part in parts.values()]), len(columns[-1])
        order = grouping_order(rows, starts_of(rows, count))
        cells[:] = rows[order], np.repeat(np.array([*parts], np.int32), sizes)[order]
        firsts = accumulate((len(part.texts) for part in parts.values()), initial=0)
        codes = [part.codes + first for part, first in zip(parts.values(), firsts, strict=False)]
        own = [  # as dictionaries, so that no cell is copied or hashed again
            (cells[0], pa.array(np.arange(1, count + 1))),
            (cells[1], pa.array(names)),
            (np.concatenate(codes)[order], pa.concat_arrays([one.texts for one in parts.values()])),
        ]
        return [
            comparable(columns[at]).take(cells[0])
            if at < len(kept)
            else pa.DictionaryArray.from_arrays(*own[at - len(kept)])
            for at in indexes
        ]

    suggested = dict(
        zip(("transaction", "item", added[-1]), range(len(kept), len(kept) + 3), strict=True)
    )
    return replace(
        sheet,
        names=[*(names[at] for at in kept), *added],
        load=load,
        locate=lambda row: f"{sheet.locate(int(cells[0][row]))}, under {names[cells[1][row]]}",
        part=None,
        own_count=None,
        suggested=suggested | ({"transaction": kept.index(ids[0])} if len(ids) == 1 else {}),
    )


def _filled(sheet: Sheet, index: int, column: Any) -> _Filled | None:
    """None for a column about the order."""
    texts, name = TextColumn.of(column), sheet.names[index].strip()
    is_absent, is_present = matching(texts.cells, _ABSENT), matching(texts.cells, _PRESENT)
    has_words = not (is_absent | is_present | matching(texts.cells, r"^[^-/:a-zA-Z]+$")).all()
    is_about = plain(name) in _SUMS or is_a("customer", name)
    if is_about or (has_words and (is_a("day", name) or is_a("shop", name))):
        notice(f"{sheet.source}: the column {name!r} is taken to be no item.")
        return None
    rows = np.flatnonzero((~is_absent).take(texts.rows)).astype(np.int32)
    return _Filled(rows, texts.rows.take(rows), pc.if_else(is_present, "1", texts.cells))
