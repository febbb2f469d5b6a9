"""A result's items as one cell of text."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hui_framework.kit import separator_for


def with_items_joined(table: Any) -> Any:
    if "items" not in table.column_names:
        return table
    separator = separator_for(pc.unique(pc.list_flatten(table["items"])).to_pylist())
    joined = pc.binary_join(table["items"], pa.scalar(separator, pa.large_string()))
    return table.set_column(0, "items", joined)
