"""Test the columns that were guessed from their names against what they hold.

`orders` and `items` give a number for each line, the same for lines of one order or item.
"""

import numpy as np

from hui_framework.jit import Array
from hui_framework.sales.vocabulary import plain

_NEARLY_ALL = 0.9  # of the orders: a refund or a correction does not clear a column
_SAMPLE = 10_000  # lines


def _are_enough(count: int, name: str) -> bool:
    """One order can look any way by chance, unless the name itself suggests an order's total."""
    return count >= (1 if plain(name) == "total" else 2)


def _sample(orders: Array) -> Array | slice:
    """All the lines of some of the orders, from all over the table."""
    if len(orders) <= _SAMPLE:
        return slice(None)
    chosen = np.zeros(orders.max() + 1, bool)
    chosen[:: len(orders) // _SAMPLE] = True
    return np.flatnonzero(chosen.take(orders))


def _varies(orders: Array, values: Array) -> Array:
    """By order: whether its lines hold more than one value."""
    some = np.zeros(orders.max(initial=0) + 1, values.dtype)
    some[orders] = values
    return np.bincount(orders, values != some[orders], len(some)) > 0


def sits_on_one_line(orders: Array, is_filled: Array, name: str) -> bool:
    """Whether each order of several lines has a value on just one of them."""
    is_long = np.bincount(orders) > 1
    has_one = np.bincount(orders, is_filled)[is_long] == 1
    return _are_enough(has_one.sum(), name) and bool(has_one.mean() >= _NEARLY_ALL)


def is_the_orders(orders: Array, items: Array, values: Array, name: str) -> bool:
    """Whether a column holds one value for each order: repeated, or with zeros on other lines."""
    lines = _sample(orders)
    orders = np.unique(orders[lines], return_inverse=True)[1]
    items, values = items[lines], values[lines]
    is_mixed = _varies(orders, items)
    is_flat = is_mixed & ~_varies(orders, values)
    if _are_enough(int(is_flat.sum()), name) and is_flat.sum() >= _NEARLY_ALL * is_mixed.sum():
        # In a shop with one price for all, the lines agree across orders too.
        commonest = np.unique(values[is_flat[orders]], return_counts=True)[1].max()
        return plain(name) == "total" or bool(commonest < _NEARLY_ALL * is_flat[orders].sum())
    # A free gift is zero in every order. A line that lacks its order's total is not.
    return sits_on_one_line(orders, values != 0, name) and bool(_varies(items, values != 0).any())


def names_first_lines_only(orders: Array, is_empty: Array) -> bool:
    """Whether no order is named twice, and several have lines below them that name none."""
    gaps = np.count_nonzero(is_empty[1:] & ~is_empty[:-1])
    return bool(gaps >= 2 and not is_empty[0] and np.bincount(orders[~is_empty]).max() == 1)
