"""Results and databases as Arrow tables, with no Python object for each row."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from hui_framework.data.database import Database
from hui_framework.data.itemsets import Itemsets
from hui_framework.data.values import are_whole, in_units
from hui_framework.errors import count_of
from hui_framework.io.captions import Caption
from hui_framework.io.result_layout import ResultLayout
from hui_framework.jit import Array


def result_table(itemsets: Itemsets, layout: ResultLayout) -> Any:
    columns = {
        "items": item_lists(itemsets.starts, itemsets.items, layout.labels),
        "utility": amounts(itemsets.utilities, layout.places),
        "support": itemsets.supports,
        "length": np.diff(itemsets.starts),
    }
    for column, measure in enumerate(layout.measures):
        values, places = itemsets.values[:, column], layout.places_of(column)
        shown = amounts(values[:, 0], places) if are_whole(values) else in_units(values, places)
        columns.setdefault(measure.name, shown)
    if layout.approximate:
        columns["approximate"] = np.ones(len(itemsets), bool)
    if layout.codes:
        columns["codes"] = item_lists(itemsets.starts, itemsets.items, layout.codes)
    caption = Caption(
        count_of(len(itemsets), "high-utility itemset"),
        "Utility is what the items earn in the orders that hold them all, and support counts those "
        "orders.",
        ["This result is approximate: a lossy rule may have dropped itemsets."]
        * layout.approximate,
        dict(layout.settings),
        [layout.rank or "utility"],
    )
    return caption.on(pa.table(columns))


def item_lists(starts: Array, items: Array, names: Sequence[str]) -> Any:
    return pa.LargeListArray.from_arrays(starts, pa.array(names, pa.large_string()).take(items))


def lines_table(database: Database) -> Any:
    rows = np.repeat(np.arange(len(database)), np.diff(database.starts))
    ids = database.transaction_ids
    return pa.table(
        {
            "transaction": rows + 1 if ids is None else ids.take(rows),
            "item": pa.array(database.labels, pa.large_string()).take(database.items),
            "utility": amounts(database.utilities, database.places),
        }
    )


def amounts(scaled: Array, places: int) -> Any:
    """In the data's own units. A float is rounded to those, and is null unless it is finite."""
    is_known = np.isfinite(scaled) if scaled.dtype.kind == "f" else None
    if is_known is not None:
        scaled = np.where(is_known, scaled, 0).round().astype(np.int64)
    halves = np.stack([scaled, scaled >> 63], axis=1) if places else scaled  # the low half first
    kind = pa.decimal128(19, places) if places else pa.int64()
    validity = None if is_known is None else pa.array(is_known).buffers()[1]
    return pa.Array.from_buffers(
        kind, len(scaled), [validity, pa.py_buffer(np.ascontiguousarray(halves))]
    )
