"""Refuse sheets that cannot be added up: two currencies, overlapping exports, or lost zeros."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from hui_framework.data.limits import MOST_PLACES
from hui_framework.errors import InputError
from hui_framework.io.formats import KEY_ROLES
from hui_framework.jit import Array
from hui_framework.sales.order_lines import OrderLines

_NEARLY_ALL = 0.9
_ORDERS_TRIED = 2000


def require_one_currency(sheets: Iterable[Mapping[str, str]]) -> None:
    found = {code: place for named in sheets for code, place in named.items()}
    if len(found) > 1:
        first, second, *_ = found.values()
        raise InputError(
            f"Amounts in two currencies cannot be added up: {first}, and {second}. Convert them "
            "to one. If they are converted already, name their columns."
        )


def require_same_spelling(sheets: Sequence[OrderLines]) -> None:
    """Where one file holds codes as numbers, its 7 may be another file's 007."""
    for role in KEY_ROLES:
        typed = [lines for lines in sheets if lines.texts[role].is_typed]
        for lines in sheets if typed else ():
            cells = lines.texts[role].cells
            padded = (
                cells[:0]
                if lines in typed
                else cells.filter(pc.match_substring_regex(cells, r"^0\d+$"))
            )
            for other in typed if len(padded) else ():
                is_twin = pc.is_in(pc.utf8_ltrim(padded, "0"), other.texts[role].cells)
                for code in padded.filter(is_twin)[:1].to_pylist():
                    raise InputError(
                        f"The {role} {code!r} in {lines.source} may be the number "
                        f"{code.lstrip('0')} in {other.source}. Save both columns as text."
                    )


def require_no_overlap(
    sheets: Sequence[OrderLines],
    orders: Array,
    ids: Any,
    items: Array,
    amounts: tuple[Array, Array],
    source: str,
) -> None:
    """The arrays run through all the sheets. `amounts` holds the digits and places of `Part`."""
    keys = [lines.texts["transaction"] for lines in sheets]
    if len(sheets) == 1 or sum(len(key.cells) for key in keys) == len(ids):
        return
    ends, holders = np.cumsum([len(key.rows) for key in keys]), np.zeros(len(ids), np.int32)
    for own in np.split(orders, ends[:-1]):
        is_held = np.zeros(len(ids), bool)
        is_held[own] = True
        holders += is_held
    shared, is_tried = np.flatnonzero(holders > 1), np.zeros(len(ids), bool)
    is_tried[shared[:: 1 + len(shared) // _ORDERS_TRIED]] = True
    lines, (digits, places) = np.flatnonzero(is_tried.take(orders)), amounts
    scale = 10 ** (MOST_PLACES - places[lines].astype(np.int64)) if len(places) else 1
    sheet_and_order = np.searchsorted(ends, lines, "right") << 32 | orders[lines]
    parts, part_of = np.unique(sheet_and_order, return_inverse=True)
    signs = signatures(part_of, len(parts), items[lines], digits[lines] * scale)
    least = 1 if len(shared) == len(ids) else 2
    for part in repeated_parts(parts & 0xFFFFFFFF, signs, least)[:1]:
        raise overlap_error(source, ids[parts[part] & 0xFFFFFFFF].as_py())


def signatures(orders: Array, count: int, items: Array, amounts: Array) -> Array:
    """By order: a number that is the same where the lines are, in whatever sequence."""
    mixed = (items + np.int64(1)) * 0x2545F4914F6CDD1D
    mixed = ((mixed ^ mixed >> 29) + amounts) * 0x3C79AC492BA7B653
    sums = np.zeros(count, np.int64)
    np.add.at(sums, orders, mixed ^ mixed >> 32)
    return sums


def repeated_parts(orders: Array, signs: Array, least: int) -> Array:
    """Of the parts of orders that lie in several files, those that repeat another part.

    A part can equal another by chance, so none counts unless nearly all, and `least`, do.
    """
    by_order = np.lexsort((signs, orders))
    is_shared = np.diff(orders[by_order]) == 0
    repeats: Array = by_order[1:][is_shared & (np.diff(signs[by_order]) == 0)]
    return repeats if len(repeats) >= max(least, _NEARLY_ALL * is_shared.sum()) else repeats[:0]


def overlap_error(source: str, order: object) -> InputError:
    return InputError(
        f"{source}: the files overlap. Orders such as {order!r} have the same lines in two of "
        "them, and would count twice. Leave one copy out, or if both are real, join the files."
    )
