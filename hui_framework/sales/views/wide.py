"""--wide: turn a table with a column for each item into order lines."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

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
        if not any(len(rows) for rows, _ in parts.values()):
            raise InputError(f"{sheet.source} holds no item: every cell is empty, 0 or false.")
        rows = np.concatenate([rows for rows, _ in parts.values()])
        order = np.argsort(rows, kind="stable")
        places = np.repeat(np.array([*parts], np.int32), [len(rows) for rows, _ in parts.values()])
        cells[:] = rows[order], places[order]
        values = pa.concat_arrays([values for _, values in parts.values()]).take(order)
        own = [cells[0] + 1, pa.DictionaryArray.from_arrays(cells[1], pa.array(names)), values]
        return [
            comparable(columns[at]).take(cells[0])
            if at < len(kept)
            else pa.array(own[at - len(kept)])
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


def _filled(sheet: Sheet, index: int, column: Any) -> tuple[Array, Any] | None:
    """The rows that hold the item, and their cells; or None for a column about the order."""
    texts, name = TextColumn.of(column), sheet.names[index].strip()
    is_absent, is_present = matching(texts.cells, _ABSENT), matching(texts.cells, _PRESENT)
    has_words = not (is_absent | is_present | matching(texts.cells, r"^[^-/:a-zA-Z]+$")).all()
    is_about = plain(name) in _SUMS or is_a("customer", name)
    if is_about or (has_words and (is_a("day", name) or is_a("shop", name))):
        notice(f"{sheet.source}: the column {name!r} is taken to be no item.")
        return None
    rows = np.flatnonzero(~is_absent[texts.rows])
    return rows, pc.if_else(is_present, "1", texts.cells).take(texts.rows[rows])
