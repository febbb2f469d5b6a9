"""Items' labels, and the order that numbers them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from hui_framework.data.limits import require_few_items
from hui_framework.jit import Array

_MOST_DIGITS = 18  # that 64 bits hold


def number_items(labels: Sequence[str]) -> tuple[list[str], Array]:
    """The distinct labels in order, and each given label's number.

    Whole numbers come first, by value, and then words, by code point.
    """
    require_few_items(len(labels), "The data")
    texts = np.array(labels, object)
    is_number = np.fromiter(map(str.isdigit, labels), bool)
    is_number &= np.fromiter(map(str.isascii, labels), bool)
    words = sorted(np.flatnonzero(~is_number).tolist(), key=labels.__getitem__)
    numbers = np.flatnonzero(is_number)
    order = np.concatenate([numbers[_by_value(texts[numbers])], np.array(words, np.int64)])
    texts, is_new = texts[order], np.ones(len(labels), bool)
    is_new[1:] = texts[1:] != texts[:-1]
    item_of = np.empty(len(labels), np.int32)
    item_of[order] = is_new.cumsum() - 1
    return texts[is_new].tolist(), item_of


def _by_value(numbers: Array) -> Array:
    if max(map(len, numbers), default=0) <= _MOST_DIGITS:
        order = np.argsort(values := numbers.astype(np.int64))
        if np.diff(values[order]).all():
            return order
    # Too long for a word, or tied, as 007 and 7 are.
    keys = [(len(digits := text.lstrip("0")), digits, text) for text in numbers]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)


def distinct_names(codes: Sequence[str], names: list[str]) -> list[str]:
    """Two items of one name stay two items: each gets its code after the name."""
    if len(set(names)) == len(names):
        return names
    owners = Counter(name for _, name in set(zip(codes, names, strict=True)))
    return [
        f"{name} ({code})" if owners[name] > 1 and name != code else name
        for code, name in zip(codes, names, strict=True)
    ]
