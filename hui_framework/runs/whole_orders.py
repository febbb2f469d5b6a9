"""Keep the whole orders in view where a filter picks some of their lines, such as a department's.

Among that department's lines alone, two of its products would be expected together nearly as
often as they are, and a loss leader would get no credit for the other departments.
"""

import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from hui_framework.data.database import Database
from hui_framework.data.selection import select
from hui_framework.errors import InputError
from hui_framework.io.paths import expanded
from hui_framework.jit import Array
from hui_framework.runs.reading import Data, read
from hui_framework.sales.views.filters import Condition, conditions_of
from hui_framework.support.arguments import as_list
from hui_framework.support.notices import notice, overheard

_FEW = 0.05  # of the orders. A filter on days may cut some that run past midnight


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Excerpt(Database):
    """Every order, but only its chosen lines. Its size and its earnings are those of all."""

    def sizes(self) -> Array:
        return self.columns["whole size"]

    def earnings(self) -> Array:
        return self.columns["whole earnings"]


def within_whole_orders(chosen: Database, data: Data, table: dict[str, Any]) -> Database:
    """`chosen` is `data` as `table` reads it. Only = picks: the other signs leave lines out."""
    conditions = conditions_of(table["where"])
    picks: dict[str, list[Condition]] = {}
    for one in (one for one in conditions if one.sign == "="):
        picks.setdefault(one.column.casefold(), []).append(one)
    if not picks:
        return chosen
    others = [one for one in conditions if one.sign != "="]

    def read_with(some: list[Condition]) -> Database:
        _require_rereadable(data)
        # The lines that were not picked need not be sound.
        options: dict[str, Any] = table | {"where": list(map(str, some)), "skip_bad_rows": True}
        with overheard():
            return read(data, **options)

    try:
        whole = read_with(others)
        if not _cuts_orders(chosen, whole):
            return chosen
        of_orders = [
            one
            for own in picks.values()
            if len(picks) > 1 and not _cuts_orders(read_with(others + own), whole)
            for one in own
        ]
        return _excerpt(chosen, read_with(others + of_orders) if of_orders else whole)
    except InputError:
        notice(
            f"{chosen.source} cannot be read again without its filters, so the lines that meet "
            "them are judged as if they were whole orders."
        )
        return chosen


def _require_rereadable(data: Data) -> None:
    paths = [one for one in as_list(data) if isinstance(one, str | os.PathLike)]
    if not all(os.path.isfile(path) or os.path.isdir(path) for path in expanded(paths)):  # noqa: PTH112, PTH113
        raise InputError("A pipe can be read only once.")


def _rows_in(part: Database, whole: Database) -> Array:
    rows = pc.index_in(part.transaction_ids, whole.transaction_ids)
    if rows.null_count:
        raise InputError("The data has changed.")
    found: Array = rows.to_numpy()
    return found


def _cuts_orders(part: Database, whole: Database) -> bool:
    return bool((part.sizes() < whole.sizes()[_rows_in(part, whole)]).mean() > _FEW)


def _excerpt(chosen: Database, whole: Database) -> Excerpt:
    rows, lengths = _rows_in(chosen, whole), np.zeros(len(whole) + 1, np.int64)
    lengths[rows + 1] = chosen.sizes()
    earnings = (whole.earnings() * 10.0 ** (chosen.places - whole.places)).round().astype(np.int64)
    judged = {"Judged within": "the whole orders, with all their other lines"}
    return replace(
        Excerpt(**vars(select(chosen, np.argsort(rows)))),
        starts=lengths.cumsum(),
        transaction_ids=whole.transaction_ids,
        columns={**whole.columns, "whole size": whole.sizes(), "whole earnings": earnings},
        period_names=whole.period_names,
        about={**chosen.about, **judged},
    )
