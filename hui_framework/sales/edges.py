"""Read a taxonomy as edges, each from a child to its parent."""

import os
from collections.abc import Callable, Mapping
from itertools import pairwise

import numpy as np

from hui_framework.errors import InputError
from hui_framework.io.formats import Sheet, TableOptions
from hui_framework.io.sources import Source
from hui_framework.jit import Array
from hui_framework.sales.artefacts import ERROR, ROUNDED
from hui_framework.sales.columns import matching
from hui_framework.sales.data_frames import data_frame_sheet
from hui_framework.sales.identifiers import WHOLE_FLOAT, TextColumn, one_key
from hui_framework.sales.order_lines import OrderLines


def read_edges(
    options: TableOptions, open_source: Callable[[Source, TableOptions], Sheet]
) -> tuple[list[tuple[str, str]], str]:
    """The edges, and the name of their source. Further columns are further levels.

    A header is read as one more edge, which no item leads to.
    """
    given = options.taxonomy
    if isinstance(given, str | os.PathLike):
        sheet = open_source(Source(given), TableOptions(no_header=True, encoding=options.encoding))
    elif isinstance(given, Mapping):
        sheet = data_frame_sheet({"child": list(given), "parent": list(given.values())})
    else:
        sheet = data_frame_sheet(given)
    source = sheet.source if isinstance(given, str | os.PathLike) else "the taxonomy"
    if (count := sheet.own_count or len(sheet.names)) < 2:
        raise InputError(f"{source}: each line must be a child and its parent, such as 17,drinks.")
    columns = [
        TextColumn.of(column).respelt(WHOLE_FLOAT, r"\1")
        for column in sheet.load(list(range(count)), [False] * count)
        if len(column)
    ]
    for one in columns:
        if (is_bad := matching(one.cells, f"{ERROR}|{ROUNDED}")[one.rows]).any():
            row = int(is_bad.argmax())
            raise InputError(
                f"{source}, {sheet.locate(row)}: {one.cells[one.rows[row]].as_py()!r} is a "
                "spreadsheet's error or a code that it rounded. Correct it."
            )
    return _edges_in(columns, slice(None)), source


def level_edges(lines: OrderLines) -> list[tuple[str, str]]:
    """From --levels, where a cell that repeats the level below it is passed over."""
    columns = [lines.texts["item"], *lines.levels]
    paths = one_key(columns)
    rows = np.full(len(paths.cells), -1)  # one for each path
    rows[paths.rows] = np.arange(len(paths.rows))
    return [
        (child, parent) for child, parent in _edges_in(columns, rows[rows >= 0]) if child != parent
    ]


def _edges_in(columns: list[TextColumn], rows: Array | slice) -> list[tuple[str, str]]:
    """Each row is a path upwards. An empty cell is passed over."""
    paths = zip(*(one.cells.take(one.rows[rows]).to_pylist() for one in columns), strict=True)
    return [edge for path in paths for edge in pairwise(filter(None, path))]
