"""Read transactions given in Python, each a mapping from item to utility."""

import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import compress
from typing import Any

import numpy as np

from hui_framework.data.assemble import Part, assemble
from hui_framework.data.database import Database
from hui_framework.data.decimals import exact_decimals
from hui_framework.data.labels import number_items
from hui_framework.errors import InputError
from hui_framework.support.arguments import is_missing

SOURCE = "the data"
_FLAGS = frozenset({bool, np.bool_})  # an item that is True is worth 1; one that is False is absent


def read_mappings(transactions: Iterable[Mapping[Any, Any]], threads: int) -> Database:
    keys: list[Any] = []
    values: list[Any] = []
    ends = []
    for transaction in transactions:
        if not isinstance(transaction, Mapping):
            raise InputError(
                f"Transaction {len(ends) + 1} is a {type(transaction).__name__}. Each must map "
                "items to utilities, such as {'tea': 5, 'jam': -1}."
            )
        keys += transaction
        values += transaction.values()
        ends.append(len(keys))
    if (kinds := set(map(type, values))) & _FLAGS:
        is_present = [type(value) not in _FLAGS or bool(value) for value in values]
        ends = np.cumsum([0, *is_present])[ends].tolist()
        keys = list(compress(keys, is_present))
        values = [1 if type(value) in _FLAGS else value for value in compress(values, is_present)]
    if not keys:
        raise InputError("The data holds no transactions.")

    def place(cell: int) -> str:
        return f"Transaction {np.searchsorted(ends, cell, 'right') + 1}, item {keys[cell]!r}"

    for kind in kinds - _FLAGS:
        if not issubclass(kind, numbers.Integral | float | np.floating | Decimal):
            cell = list(map(type, values)).index(kind)
            raise InputError(
                f"{place(cell)}: {values[cell]!r} is not an int, float or Decimal. If each dict is "
                "a line of a table, name its columns with --transaction and --item."
            )
    digits, places = exact_decimals(values, place)
    # 1, 1.0 and True are one key but three items, so only keys of one plain type are kept as is.
    texts = keys
    if set(map(type, keys)) not in ({str}, {int}):
        texts = list(map(str, keys))
        for cell in (cell for cell, key in enumerate(keys) if is_missing(key)):
            raise InputError(f"{place(cell)}: the item is missing.")
    code_of = {text: code for code, text in enumerate(dict.fromkeys(texts))}
    codes = np.fromiter(map(code_of.__getitem__, texts), np.int32, len(texts))
    labels, item_of = number_items(list(map(str, code_of)))
    part = Part(np.array(ends, np.int64), codes, digits, places)
    return assemble([part], labels, item_of, SOURCE, threads)


def as_mappings(database: Database) -> list[dict[int, int]]:
    """Each transaction's utilities, by the numbers of its items."""
    return [
        dict(zip(items.tolist(), utilities.tolist(), strict=True))
        for items, utilities in database.transactions()
    ]
