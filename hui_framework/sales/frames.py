"""Data frames as sheets."""

from typing import Any

import pyarrow as pa

from hui_framework.sales.sheets import Sheet


def frame_sheet(frame: Any) -> Sheet:
    """A pandas or Polars data frame, an Arrow table, or a dict of columns."""
    keys = list(
        frame.column_names if hasattr(frame, "column_names") else getattr(frame, "columns", frame)
    )

    def column(index: int) -> Any:
        values = frame[keys[index]]
        if isinstance(values, pa.Array | pa.ChunkedArray):
            return values
        try:
            return (
                values.to_arrow()
                if hasattr(values, "to_arrow")
                else pa.array(values, from_pandas=True)
            )
        except MemoryError:
            raise
        except (pa.ArrowException, OverflowError):  # cells of several types
            return pa.array(
                [None if cell is None or cell != cell else str(cell) for cell in values],
                pa.string(),
            )

    return Sheet(
        "the data frame",
        list(map(str, keys)),
        lambda indexes, _: list(map(column, indexes)),
        lambda row: f"row {row:,} (counting from 0)",
    )
