"""What a table's items are called."""

import re
import unicodedata
from collections import Counter
from itertools import compress

from hui_framework.data.labels import distinct_names, number_items
from hui_framework.errors import count_of
from hui_framework.jit import Array
from hui_framework.sales.identifiers import WHOLE_FLOAT
from hui_framework.support.notices import notice

type LabelCounts = Counter[tuple[str, str]]  # lines, by item code and label
_ENOUGH_LINES = 100


def name_items(
    given: list[str], counts: LabelCounts, is_converted: bool = False
) -> tuple[list[str], Array, dict[str, int]]:
    """The labels, each code's item, and the aliases. An item goes by its most frequent label."""
    twins = {} if is_converted else _printed_as_floats(given)
    codes = [twins.get(code, code) for code in given] if twins else given
    _point_out_lookalikes(list(dict.fromkeys(codes)) if twins else codes)
    if not counts:
        return *number_items(codes), {}
    ranked = sorted(counts, key=lambda pair: (counts[pair], pair[1]))
    commonest = {twins.get(code, code): label for code, label in ranked if label}
    if _are_mixed(counts, ranked):
        notice("The labels do not name the items: each has many. They are shown as examples.")
        several = Counter(twins.get(code, code) for code, label in counts if label)
        commonest = {
            code: f"{code} ({label}{' and others' * (several[code] > 1)})"
            for code, label in commonest.items()
        }
    names = distinct_names(codes, [commonest.get(code, code) for code in codes])
    labels, item_of = number_items(names)
    return labels, item_of, dict(zip(given, item_of.tolist(), strict=True))


def _are_mixed(counts: LabelCounts, ranked: list[tuple[str, str]]) -> bool:
    """As when the items are categories, and the labels are the products in them."""
    named = sum(count for (_, label), count in counts.items() if label)
    commonest = {code: counts[code, label] for code, label in ranked if label}
    return named >= _ENOUGH_LINES and sum(commonest.values()) < 0.75 * named


def codes_by_item(aliases: dict[str, int]) -> list[str] | None:
    """None if the items have no labels. Of two spellings of a code, the shorter stands."""
    shortest = {aliases[code]: code for code in sorted(aliases, key=len, reverse=True)}
    return [shortest[item] for item in range(len(shortest))] or None


def _printed_as_floats(codes: list[str]) -> dict[str, str]:
    """Each code such as 85123.0 that also occurs as 85123, with that spelling."""
    text = "\n".join(codes)
    printed = list(re.finditer(WHOLE_FLOAT, text, re.MULTILINE)) if ".0" in text else []
    known = set(codes) if printed else set()
    return {match[0]: match[1] for match in printed if match[1] in known}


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
