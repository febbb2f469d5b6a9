"""What is kept with each order: its period, its day and its customer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hui_framework.errors import InputError
from hui_framework.jit import Array
from hui_framework.sales import artefacts
from hui_framework.sales.columns import end_to_end, matching
from hui_framework.sales.identifiers import WHOLE_FLOAT, shared_codes
from hui_framework.sales.occasions import one_for_each_order
from hui_framework.sales.order_lines import OrderLines

_SAID = {"period": "period or group"}


def order_columns(
    sheets: Sequence[OrderLines], orders: Array, ids: Any, source: str
) -> tuple[dict[str, Array], dict[int, str]]:
    """The `columns` of a `Database`, and its `period_names`."""

    def by_order(role: str, numbers: Array) -> Array:
        own, torn = one_for_each_order(orders, len(ids), numbers + 1)
        if len(torn):
            raise InputError(
                f"{source}: the order {ids[torn[0]].as_py()!r} has two values in the column of its "
                f"{_SAID.get(role, role)}. Correct them, choose a column with one value for each "
                "order, or make this one part of the order's key with a second --transaction."
            )
        return own - 1

    columns, names = {}, {}
    if "period" in sheets[0].texts:
        rows, texts = shared_codes([lines.texts["period"] for lines in sheets])
        if pc.all(pc.match_substring_regex(texts, r"^\d{1,18}$")).as_py():
            numbers = texts.cast(pa.int64()).to_numpy()
        else:
            numbers = pc.rank(texts).to_numpy().astype(np.int64) - 1
        columns["period"] = by_order("period", numbers[rows])
        names = dict(zip(numbers.tolist(), texts.to_pylist(), strict=True))
    if "customer" in sheets[0].texts:
        whole = [lines.texts["customer"].respelt(WHOLE_FLOAT, r"\1") for lines in sheets]
        rows, texts = shared_codes(whole)
        is_unknown = matching(texts, f"^$|{artefacts.NO_ORDER}")
        columns["customer"] = by_order(
            "customer", np.where(is_unknown, -1, np.arange(len(texts)))[rows]
        )
    if len(days := [lines.days for lines in sheets if lines.days is not None]) == len(sheets):
        columns["date"] = np.full(len(ids), 2**62)  # that of its first line, if they differ
        np.minimum.at(columns["date"], orders, end_to_end(days))
    return columns, names
