"""Read a program's export by its layout."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from hui_framework.errors import InputError
from hui_framework.io.formats import Layout, Sheet, TableOptions
from hui_framework.jit import Array
from hui_framework.sales.amounts import NumberColumn, floats_of
from hui_framework.sales.identifiers import TextColumn
from hui_framework.sales.roles import columns_named

_CENTS = 100


def with_layout(sheet: Sheet, options: TableOptions, layouts: Iterable[Layout]) -> Sheet:
    """The sheet as it is, if no layout fits. An export may lack its column of discounts."""

    def place(name: str) -> int | None:
        return next(iter(columns_named(sheet.names, name)), None)

    for layout in layouts:
        needed = [name for role, name in layout.columns.items() if role != "discount"]
        if None not in map(place, (*needed, *layout.marks)):
            roles = {
                role: at for role, name in layout.columns.items() if (at := place(name)) is not None
            }
            sums = [place(name) for name in layout.order_discount or ()]
            return _Export(sheet, options, roles, {*map(place, layout.of_order)}, sums).sheet()
    return sheet


class _Export:
    def __init__(
        self,
        whole: Sheet,
        options: TableOptions,
        roles: dict[str, int],
        of_order: set[int | None],
        sums: list[int | None],
    ) -> None:
        self._whole, self._options, self._roles, self._of_order = whole, options, roles, of_order
        # The columns that each line's share of its order's discount is worked out from.
        self._sums = [*sums, *map(roles.get, ("quantity", "price", "discount"))]
        self._shares = bool(sums) and sums[0] is not None

    def sheet(self) -> Sheet:
        whole, added = self._whole, ["Discount, with the order's"] * self._shares
        roles = self._roles | ({"discount": len(whole.names)} if added else {})
        return replace(
            whole, names=[*whole.names, *added], load=self._load, suggested=roles, part=None
        )

    def _load(self, indexes: list[int], are_numbers: list[bool]) -> list[Any]:
        added, wanted = len(self._whole.names), list(zip(indexes, are_numbers, strict=True))
        more = [(at, True) for at in self._sums if at is not None and added in indexes]
        key = self._roles["transaction"], False
        own = list(dict.fromkeys([key, *(one for one in wanted if one[0] != added), *more]))
        loaded = dict(zip(own, self._whole.load(*map(list, zip(*own, strict=True))), strict=True))
        orders = TextColumn.of(loaded[key]).rows if len(loaded[key]) else np.empty(0, np.int32)
        if added in indexes:
            numbers = [
                self._numbers(at, loaded.get((at or 0, True)), len(orders)) for at in self._sums
            ]
            loaded[added, True] = loaded[added, False] = pa.array(_discounts(orders, *numbers))
        for one in (one for one in wanted if one[0] in self._of_order and len(orders)):
            loaded[one] = _filled_down(loaded[one], orders)
        return [loaded[one] for one in wanted]

    def _numbers(self, index: int | None, column: Any, count: int) -> Array:
        if index is None or not count:
            return np.zeros(count)
        sheet, cells = self._whole, NumberColumn(column)
        values = floats_of(cells, self._options.decimal, sheet.source, sheet.names[index])
        is_bad = (np.isnan(values) & ~cells.is_empty)[cells.rows]
        if is_bad.any() and index not in (self._roles["quantity"], self._roles["price"]):
            place = (
                f"{sheet.source}, {sheet.locate(int(is_bad.argmax()))}, column {sheet.names[index]}"
            )
            raise InputError(f"{place}: the cell is not a number. Correct it.")
        found: Array = np.nan_to_num(values)[cells.rows]
        return found


def _filled_down(column: Any, orders: Array) -> Any:
    texts, rows = TextColumn.of(column), np.arange(len(orders))
    is_filled, source = ~texts.is_empty[texts.rows], np.full(orders.max() + 1, -1)
    source[orders[is_filled]] = rows[is_filled]
    return column.take(np.where(is_filled | (source[orders] < 0), rows, source[orders]))


def _discounts(
    orders: Array,
    whole: Array,
    subtotal: Array,
    shipping: Array,
    quantity: Array,
    price: Array,
    own: Array,
) -> Array:
    """Each line's own discount and its share of the order's, in cents that add up exactly."""

    def of_order(values: Array) -> Array:
        most = np.zeros(orders.max(initial=0) + 1)
        np.maximum.at(most, orders, np.abs(values))
        return most

    paid = np.maximum(quantity * price - own, 0)
    totals = np.bincount(orders, paid, 1)
    rest = of_order(whole) - np.bincount(orders, own, 1)
    # Where the lines make up the subtotal as they are, the discount was on the shipping.
    rest -= of_order(shipping) * np.isclose(totals, of_order(subtotal))
    share = (rest.clip(0, totals) / np.maximum(totals, 1 / _CENTS))[orders] * paid
    by_order, cents = np.argsort(orders, kind="stable"), np.empty(len(orders))
    cents[by_order] = np.diff(np.round(_CENTS * share[by_order].cumsum()), prepend=0)
    discounts: Array = np.round(own + cents / _CENTS, 6)
    return discounts
