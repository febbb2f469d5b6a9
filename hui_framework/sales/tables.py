"""From sheets of order lines to a database."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from hui_framework.data.assemble import assemble, grouped
from hui_framework.data.database import Database
from hui_framework.data.limits import require_few_cells, require_few_items
from hui_framework.data.taxonomy import with_taxonomy
from hui_framework.errors import InputError, count_of
from hui_framework.io.formats import Sheet, TableOptions
from hui_framework.jit import Array
from hui_framework.sales.amounts import Amounts
from hui_framework.sales.edges import level_edges
from hui_framework.sales.identifiers import shared_codes
from hui_framework.sales.item_names import LabelCounts, codes_by_item, name_items
from hui_framework.sales.joining import (
    require_no_overlap,
    require_one_currency,
    require_same_spelling,
)
from hui_framework.sales.occasions import occasions_of, require_one_occasion
from hui_framework.sales.order_columns import order_columns
from hui_framework.sales.order_lines import OrderLines, read_lines
from hui_framework.sales.profits import Profits
from hui_framework.sales.roles import Roles, describe_amounts, with_roles
from hui_framework.sales.utilities import utilities_of
from hui_framework.support.arguments import as_list
from hui_framework.support.notices import notice


@dataclass
class Sales:
    """The lines of some sheets, with transactions and items numbered as they first appear."""

    transactions: Array
    ids: Any  # an Arrow array
    items: Array
    codes: list[str]
    digits: Array
    places: Array  # as in `Part`
    label_counts: LabelCounts
    skipped: int
    currencies: dict[str, str]
    occasions: dict[str, Array]  # by column name, and then by transaction
    is_converted: bool
    columns: dict[str, Array]  # as in `Database`, like the next
    period_names: dict[int, str]
    amounts: str  # in words
    edges: list[tuple[str, str]]  # each child with its parent, from --levels

    def database(
        self, labels: Sequence[str], item_of: Array, source: str, threads: int
    ) -> Database:
        parts = grouped(self.transactions, len(self.ids), self.items, self.digits, self.places)
        return replace(
            assemble(parts, labels, item_of, source, threads),
            transaction_ids=self.ids,
            columns=self.columns,
            period_names=self.period_names,
        )


def read_tables(
    sheets: Iterable[Sheet],
    source: str,
    options: TableOptions,
    profits: Profits | None,
    threads: int,
) -> Database:
    """Lines with the same transaction belong together, in whichever file they lie."""
    sales = load_sales(with_roles(sheets, options), source, options, profits, threads)
    require_lines(source, len(sales.items), sales.skipped, options)
    labels, item_of, aliases = name_items(sales.codes, sales.label_counts, sales.is_converted)
    about = {"Amounts": sales.amounts, "Filters": "; ".join(map(str, as_list(options.where)))}
    about["Bad rows skipped"] = f"{sales.skipped:,}" * options.skip_bad_rows
    database = replace(
        sales.database(labels, item_of, source, threads),
        aliases=aliases,
        codes=codes_by_item(aliases),
        about={key: text for key, text in about.items() if text},
    )
    return with_taxonomy(database, sales.edges, source) if options.levels else database


def load_sales(
    sheets: Iterable[tuple[Sheet, Roles]],
    source: str,
    options: TableOptions,
    profits: Profits | None,
    threads: int,
    volume: float = 0.0,
    is_piece: bool = False,
) -> Sales:
    """If these sheets are only a piece of the data, `volume` is the size of all its utilities."""
    lines, amounts, is_converted, key, in_words = [], [], True, "", ""
    for sheet, roles in sheets:
        require_few_cells(sheet.row_count or 0, sheet.source)
        if (own := read_lines(sheet, roles, options, threads)) is None:
            continue
        lines.append(own)
        in_words = describe_amounts(sheet, roles, options)
        amounts.append(utilities_of(lines[-1], profits))
        is_converted &= sheet.is_converted
        key = sheet.names[roles.columns["transaction"][0]].strip()
    if not lines and (options.where is not None or options.skip_bad_rows):
        raise _no_lines(source)
    if not lines:
        raise InputError(f"{source} has no rows below its header.")
    named = [*(part.currencies for part in lines), profits.currencies if profits else {}]
    require_one_currency(named)
    require_same_spelling(lines)
    digits, places = Amounts.joined(amounts, source, volume)
    transactions, ids = shared_codes([part.texts["transaction"] for part in lines])
    items, codes = shared_codes([part.texts["item"] for part in lines])
    require_few_items(len(codes), source)
    seen = occasions_of(lines, transactions, len(ids), is_piece)
    occasions = require_one_occasion(seen, ids, key, source)
    require_no_overlap(lines, transactions, ids, items, (digits, places), source)
    counts = _label_counts(lines, items, codes) if options.label and len(items) else Counter()
    return Sales(
        transactions,
        ids,
        items,
        codes.to_pylist(),
        digits,
        places,
        counts,
        sum(part.skipped for part in lines),
        {code: place for part in named for code, place in part.items()},
        occasions,
        is_converted,
        *order_columns(lines, transactions, ids, source),
        in_words,
        [edge for part in lines if part.levels for edge in level_edges(part)],
    )


def _label_counts(lines: list[OrderLines], items: Array, codes: Any) -> LabelCounts:
    labels, texts = shared_codes([part.texts["label"] for part in lines])
    counted = pa.array(items.astype(np.int64) << 32 | labels).value_counts()
    pairs, sizes = (field.to_numpy() for field in counted.flatten())
    keys = codes.take(pairs >> 32).to_pylist(), texts.take(pairs & 0xFFFFFFFF).to_pylist()
    return Counter(dict(zip(zip(*keys, strict=True), sizes.tolist(), strict=True)))


def _no_lines(source: str) -> InputError:
    return InputError(f"{source} has no order lines that can be used.")


def require_lines(source: str, used: int, skipped: int, options: TableOptions) -> None:
    if options.skip_bad_rows:
        notice(f"{source}: skipped {count_of(skipped, 'bad row')}.")
    if not used:
        raise _no_lines(source)
