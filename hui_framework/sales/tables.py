"""From sheets of order lines to a database."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from hui_framework.database import Database
from hui_framework.errors import InputError, count_of
from hui_framework.io.assemble import Part, assemble
from hui_framework.io.formats import TableOptions
from hui_framework.io.labels import distinct_names, number_items
from hui_framework.io.limits import require_few_cells, require_few_items
from hui_framework.jit import Array, Int32s, Int64s, kernel
from hui_framework.notices import notice
from hui_framework.parallel import even_ranges
from hui_framework.sales.amounts import Amounts
from hui_framework.sales.columns import encoded
from hui_framework.sales.identifiers import TextColumn
from hui_framework.sales.order_lines import OrderLines, read_lines
from hui_framework.sales.profits import Profits
from hui_framework.sales.sheets import Sheet, choose_columns

LabelCounts: TypeAlias = Counter[tuple[str, str]]  # lines, by item code and label

_PART_CELLS = 1 << 20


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

    def database(
        self, labels: Sequence[str], item_of: Array, source: str, threads: int
    ) -> Database:
        parts = grouped(self.transactions, len(self.ids), self.items, self.digits, self.places)
        return replace(assemble(parts, labels, item_of, source, threads), transaction_ids=self.ids)


def read_tables(
    sheets: Iterable[Sheet],
    source: str,
    options: TableOptions,
    profits: Profits | None,
    threads: int,
) -> Database:
    """Lines with the same transaction belong together, in whichever file they lie."""
    sales = load_sales(with_columns(sheets, options), source, options, profits, threads)
    require_lines(source, len(sales.items), sales.skipped, options)
    labels, item_of, aliases = name_items(sales.codes, sales.label_counts)
    return replace(sales.database(labels, item_of, source, threads), aliases=aliases)


def with_columns(
    sheets: Iterable[Sheet], options: TableOptions
) -> Iterator[tuple[Sheet, dict[str, int]]]:
    """Each sheet with its choice of columns. A guess is printed, once for sheets that agree."""
    last = ""
    for sheet in sheets:
        chosen = choose_columns(sheet, options)
        used = " ".join(f"--{role} {sheet.names[at].strip()!r}" for role, at in chosen.items())
        if used != last and any(getattr(options, role) is None for role in chosen):
            notice(f"{sheet.source}: using {used}.")
        last = used
        yield sheet, chosen


def load_sales(
    sheets: Iterable[tuple[Sheet, dict[str, int]]],
    source: str,
    options: TableOptions,
    profits: Profits | None,
    threads: int,
    volume: float = 0.0,
) -> Sales:
    """`volume` is the size of all the utilities, if these sheets hold only some of them."""
    lines, amounts = [], []
    for sheet, chosen in sheets:
        require_few_cells(sheet.row_count or 0, sheet.source)
        lines.append(read_lines(sheet, chosen, options, threads))
        amounts.append(_utilities(lines[-1], profits, sheet.source))
    if not lines:
        raise InputError(f"{source} has no rows below its header.")
    digits, places = Amounts.joined(amounts, source, volume)
    transactions, ids = _shared_codes([part.texts["transaction"] for part in lines])
    items, codes = _shared_codes([part.texts["item"] for part in lines])
    require_few_items(len(codes), source)
    counts: LabelCounts = Counter()
    if options.label and len(items):
        labels, texts = _shared_codes([part.texts["label"] for part in lines])
        counted = pa.array(items.astype(np.int64) << 32 | labels).value_counts()
        pairs, sizes = (field.to_numpy() for field in counted.flatten())
        keys = codes.take(pairs >> 32).to_pylist(), texts.take(pairs & 0xFFFFFFFF).to_pylist()
        counts.update(dict(zip(zip(*keys, strict=True), sizes.tolist(), strict=True)))
    skipped = sum(part.skipped for part in lines)
    return Sales(transactions, ids, items, codes.to_pylist(), digits, places, counts, skipped)


def require_lines(source: str, used: int, skipped: int, options: TableOptions) -> None:
    if options.skip_bad_rows:
        notice(f"{source}: skipped {count_of(skipped, 'bad row')}.")
    if not used:
        raise InputError(f"{source} has no order lines that can be used.")


def name_items(codes: list[str], counts: LabelCounts) -> tuple[list[str], Array, dict[str, int]]:
    """The labels, each code's item, and the aliases. An item goes by its most frequent label."""
    _point_out_lookalikes(codes)
    if not counts:
        return *number_items(codes), {}
    ranked = sorted(counts, key=lambda pair: (counts[pair], pair[1]))
    commonest = {code: label for code, label in ranked if label}
    names = distinct_names(codes, [commonest.get(code, code) for code in codes])
    labels, item_of = number_items(names)
    return labels, item_of, dict(zip(codes, item_of.tolist(), strict=True))


def _point_out_lookalikes(codes: list[str]) -> None:
    """85123A and 85123a can be two products, or one typed two ways. Only the user knows."""
    text = unicodedata.normalize("NFKC", "\0".join([*codes, ""]))
    folded = text.casefold().replace(".\0", "\0").split("\0")[:-1]
    if len(folded) == len(codes) and (count := len(codes) - len(set(folded))):
        twin = Counter(folded).most_common(1)[0][0]
        first, second, *_ = sorted(compress(codes, map(twin.__eq__, folded)))
        notice(
            f"{first!r} and {second!r} are counted as different items"
            + f", as are {count_of(count - 1, 'more lookalike')}" * (count > 1)
            + ". If they are the same, spell them alike."
        )


def _utilities(lines: OrderLines, profits: Profits | None, source: str) -> Amounts:
    numbers = lines.numbers
    if "utility" in numbers:
        return numbers["utility"]
    unit = profits.of(lines.texts["item"], source) if profits else numbers["price"]
    if "cost" in numbers:
        unit = unit.minus(numbers["cost"], source)
    return numbers["quantity"].times(unit, source)


def _shared_codes(columns: list[TextColumn]) -> tuple[Array, Any]:
    """Number the identifiers that are in use, across files and stray spaces."""
    if len(columns) == 1 and columns[0].is_distinct and columns[0].is_whole:
        return columns[0].rows, columns[0].cells
    used = [np.zeros(len(column.cells), bool) for column in columns]
    for flags, column in zip(used, columns, strict=True):
        flags[column.rows] = True
    cells = pa.concat_arrays(
        [column.cells.filter(flags) for flags, column in zip(used, columns, strict=True)]
    )
    if not len(cells):
        return np.empty(0, np.int32), cells
    numbers, distinct = encoded(cells)
    offsets = np.cumsum([0, *(flags.sum() for flags in used)])
    by_cell = (
        numbers[offset + flags.cumsum() - 1] for offset, flags in zip(offsets, used, strict=False)
    )
    return np.concatenate(
        [own[column.rows] for own, column in zip(by_cell, columns, strict=True)]
    ), distinct


@kernel
def _order_rows(transactions: Int32s, next_cell: Int64s, order: Int32s) -> None:
    for row in range(len(transactions)):
        order[next_cell[transactions[row]]] = row
        next_cell[transactions[row]] += 1


def grouped(
    transactions: Array, count: int, items: Array, digits: Array, places: Array
) -> list[Part]:
    """Bring each transaction's lines together."""
    starts = np.concatenate([[0], np.bincount(transactions, minlength=count).cumsum()])
    if (transactions[1:] < transactions[:-1]).any():
        _order_rows(transactions, starts[:-1].copy(), order := np.empty(len(items), np.int32))
        items, digits = items[order], digits[order]
        places = places[order] if len(places) else places
    return [
        Part(
            starts[first + 1 : last + 1] - starts[first],
            *(column[starts[first] : starts[last]] for column in (items, digits, places)),
        )
        for first, last in even_ranges(starts, len(items) // _PART_CELLS)
    ]
