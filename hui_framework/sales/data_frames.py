"""Data frames as sheets."""

import reprlib
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from hui_framework.errors import InputError
from hui_framework.io.formats import Sheet
from hui_framework.sales.python_cells import mixed_column

_SOURCE = "the data frame"


def data_frame_sheet(frame: Any) -> Sheet:
    """A pandas or Polars data frame, anything that gives an Arrow table, or a dict of columns."""
    if hasattr(type(frame), "collect_schema"):  # Polars; a lazy frame computes only what is read
        keys = frame.collect_schema().names()
    else:
        is_direct = isinstance(frame, Mapping) or hasattr(frame, "iloc")
        if not is_direct and not hasattr(frame, "__arrow_c_stream__"):
            raise InputError(
                f"Cannot read a {type(frame).__name__}. Give a pandas, Polars or Arrow table."
            )
        frame = frame if is_direct else pa.table(frame)
        keys = list(frame if is_direct else frame.column_names)
    own_count, levels = len(keys), _index_levels(frame, keys)

    def cells_of(indexes: list[int]) -> list[Any]:
        if hasattr(type(frame), "collect_schema"):
            own = frame.lazy().select(list({keys[index] for index in indexes})).collect()
            return [own[keys[index]] for index in indexes]
        if isinstance(frame, Mapping):
            return [frame[keys[index]] for index in indexes]
        if not hasattr(frame, "iloc"):
            return [frame[index] for index in indexes]
        return [
            frame.iloc[:, index] if index < own_count else [*levels.values()][index - own_count]
            for index in indexes
        ]

    def load(indexes: list[int], are_numbers: list[bool]) -> list[Any]:
        columns = list(map(_as_arrow, cells_of(indexes), are_numbers, strict=True))
        if len(set(map(len, columns))) > 1:
            raise InputError(f"{_SOURCE}: its columns differ in length.")
        return columns

    names = [*map(str, keys), *levels]
    return Sheet(
        _SOURCE, names, load, lambda row: f"row {row:,} (counting from 0)", own_count=own_count
    )


def _index_levels(frame: Any, keys: list[Any]) -> dict[str, Any]:
    """The levels of a pandas index, by name. An unnamed one is "index", unless it only counts."""
    index = frame.index if hasattr(frame, "iloc") else None
    if index is None or (type(index).__name__ == "RangeIndex" and index.name is None):
        return {}
    names = {str("index" if name is None else name): at for at, name in enumerate(index.names)}
    own = set(map(str, keys))
    return {name: index.get_level_values(at) for name, at in names.items() if name not in own}


def _as_arrow(cells: Any, is_number: bool) -> Any:
    if isinstance(cells, pa.Array | pa.ChunkedArray):
        return cells
    if isinstance(cells, str) or not isinstance(cells, Iterable):
        raise InputError(f"{_SOURCE}: a column must be a list, not {reprlib.repr(cells)}.")
    is_objects = str(getattr(cells, "dtype", "object")).lower() == "object"
    if hasattr(cells, "to_arrow") and not is_objects:
        return cells.to_arrow()
    cells = list(cells) if not hasattr(cells, "__array__") or hasattr(cells, "to_arrow") else cells
    try:
        column = pa.array(cells, from_pandas=True)
        # Arrow takes a True among floats for 1, and a long whole number among them for the nearest.
        if not (is_objects and pa.types.is_floating(column.type) and {*map(type, cells)} - {float}):
            return column
    except MemoryError:
        raise
    except pa.ArrowException, OverflowError, TypeError:  # cells of several types
        pass
    return mixed_column(cells, is_number)
