"""Lists of items as single cells of text."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hui_framework.kit import separator_for


def with_items_joined(table: Any) -> Any:
    for index, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if pa.types.is_large_list(column.type):
            separator = separator_for(pc.unique(pc.list_flatten(column)).to_pylist())
            joined = pc.binary_join(column, pa.scalar(separator, pa.large_string()))
            table = table.set_column(index, name, joined)
    return table
