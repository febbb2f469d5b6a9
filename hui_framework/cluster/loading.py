"""How a worker turns some rows of a Parquet file into a piece."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hui_framework.cluster.pieces import join, unnamed
from hui_framework.data.assemble import assemble, grouped
from hui_framework.data.database import Database
from hui_framework.errors import InputError
from hui_framework.io.formats import TableOptions
from hui_framework.io.sources import Source
from hui_framework.jit import Array
from hui_framework.runs.reading import open_sheet
from hui_framework.sales.columns import encoded
from hui_framework.sales.item_names import LabelCounts
from hui_framework.sales.joining import overlap_error, repeated_parts, signatures
from hui_framework.sales.occasions import require_one_occasion
from hui_framework.sales.profits import Profits
from hui_framework.sales.roles import Roles
from hui_framework.sales.tables import load_sales
from hui_framework.support.notices import overheard

_LEAST_REPEATS = 5  # an order that a piece's end cuts in two can have equal halves


@dataclass(frozen=True)
class Rows:
    source: Source
    row_count: int  # of the whole file
    rows: range
    roles: Roles
    key: str  # the name of the column of orders


@dataclass(frozen=True)
class Summary:
    """What the client needs to know of a piece."""

    codes: Any  # an Arrow array: the piece's own items
    label_counts: LabelCounts
    skipped: int
    places: int
    volume: int  # the size of its utilities
    a_loss: str
    currencies: dict[str, str]
    is_converted: bool
    notices: list[str]


def load(
    share: Rows, options: TableOptions, profits: Profits | None, volume: float
) -> tuple[Database, Summary]:
    name = share.source.name
    if not share.source.path or not share.source.path.is_file():
        raise InputError(f"A worker cannot see {name}. Put the data where all machines share it.")
    sheet = open_sheet(share.source, options)
    if sheet.row_count != share.row_count or not sheet.part:
        raise InputError(f"{name} has changed, or is another file on a worker.")
    with overheard() as notices:
        sheets = [(sheet.part(share.rows), share.roles)]
        sales = load_sales(sheets, name, options, profits, 1, volume, is_piece=True)
    piece = sales.database(sales.codes, np.arange(len(sales.codes), dtype=np.int32), name, 1)
    summary = Summary(
        pa.array(sales.codes, pa.string()),
        sales.label_counts,
        sales.skipped,
        piece.places,
        piece.gains + piece.losses,
        piece.first_loss() if piece.losses else "",
        sales.currencies,
        sales.is_converted,
        [f"{name}, from row {share.rows.start + 1:,}: {text}" for text in notices],
    )
    piece = replace(piece, columns=sales.occasions)
    del sales
    pa.default_memory_pool().release_unused()
    return replace(piece, labels=unnamed(piece.item_count)), summary


def summary_of(loaded: tuple[Database, Summary]) -> Summary:
    return loaded[1]


@dataclass(frozen=True)
class Numbering:
    codes: Any  # of all the pieces
    item_of: Array
    places: int


def renumber(loaded: tuple[Database, Summary], numbering: Numbering) -> Database:
    """Into the item numbers and the unit that all pieces share."""
    piece, summary = loaded
    item_of = numbering.item_of[pc.index_in(summary.codes, numbering.codes).to_numpy()]
    scale = 10 ** (numbering.places - piece.places)
    return replace(
        piece,
        items=item_of[piece.items],
        utilities=piece.utilities * scale,
        gains=piece.gains * scale,
        losses=piece.losses * scale,
        labels=unnamed(int(numbering.item_of.max()) + 1),
        places=numbering.places,
    )


def merge(pieces: list[Database], key: str, source: str) -> Database:
    """Join pieces, and make one transaction of those with the same identifier."""
    whole = join(pieces)
    if not len(whole):
        return whole
    numbers, ids = encoded(whole.transaction_ids)
    if len(ids) == len(whole):
        return whole
    seen = {name: (numbers, codes) for name, codes in whole.columns.items()}
    occasions = require_one_occasion(seen, ids, key, source)
    rows = np.repeat(np.arange(len(whole), dtype=np.int32), np.diff(whole.starts))
    signs = signatures(rows, len(whole), whole.items, whole.utilities)
    for part in repeated_parts(numbers, signs, _LEAST_REPEATS)[:1]:
        raise overlap_error(source, ids[numbers[part]].as_py())
    transactions = numbers[rows]
    parts = grouped(transactions, len(ids), whole.items, whole.utilities, np.empty(0, np.uint8))
    merged = assemble(parts, whole.labels, np.arange(whole.item_count, dtype=np.int32), source, 1)
    return replace(merged, places=whole.places, transaction_ids=ids, columns=occasions)
