"""Results and databases as Arrow tables, with no Python object for each row."""

from typing import Any

import numpy as np
import pyarrow as pa

from hui_framework.data.database import Database
from hui_framework.data.itemsets import Itemsets
from hui_framework.data.values import are_whole, in_units
from hui_framework.io.result_layout import ResultLayout
from hui_framework.jit import Array


def result_table(itemsets: Itemsets, layout: ResultLayout) -> Any:
    names = pa.array(layout.labels, pa.large_string()).take(itemsets.items)
    columns = {
        "items": pa.LargeListArray.from_arrays(itemsets.starts, names),
        "utility": _amounts(itemsets.utilities, layout.places),
        "support": itemsets.supports,
        "length": np.diff(itemsets.starts),
    }
    for column, measure in enumerate(layout.measures):
        values, places = itemsets.values[:, column], layout.places_of(column)
        shown = _amounts(values[:, 0], places) if are_whole(values) else in_units(values, places)
        columns.setdefault(measure.name, shown)
    if layout.approximate:
        columns["approximate"] = np.ones(len(itemsets), bool)
    return pa.table(columns, metadata={"rank": layout.rank} if layout.rank else None)


def lines_table(database: Database) -> Any:
    rows = np.repeat(np.arange(len(database)), np.diff(database.starts))
    ids = database.transaction_ids
    return pa.table(
        {
            "transaction": rows + 1 if ids is None else ids.take(rows),
            "item": pa.array(database.labels, pa.large_string()).take(database.items),
            "utility": _amounts(database.utilities, database.places),
        }
    )


def _amounts(scaled: Array, places: int) -> Any:
    if not places:
        return pa.array(scaled)
    halves = np.stack([scaled, scaled >> 63], axis=1)  # 128 bits, the low half first
    return pa.Array.from_buffers(
        pa.decimal128(19, places), len(scaled), [None, pa.py_buffer(halves)]
    )
