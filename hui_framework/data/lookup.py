"""Find the items that a user names: by label, by code or by pattern."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
lazy import difflib

from hui_framework.data.database import Catalog
from hui_framework.errors import InputError
from hui_framework.support.arguments import wildcard_pattern


def as_labels(given: Any) -> list[str]:
    several = hasattr(given, "__iter__") and not isinstance(given, str)
    return list(dict.fromkeys(map(str, given if several else [] if given is None else [given])))


def item_groups(database: Catalog, labels: Sequence[str], option: str) -> list[tuple[int, ...]]:
    """For each label, code, shared name or pattern with * and ?, the items that it stands for."""
    number_of = {label: number for number, label in enumerate(database.labels)} if labels else {}
    number_of = {**database.aliases, **number_of}

    def group(label: str) -> tuple[int, ...]:
        if label in number_of:
            return (number_of[label],)
        names = [*number_of.items(), *_shared_names(database)]
        is_meant = re.compile(wildcard_pattern(label), re.I | re.S).fullmatch
        is_pattern = "*" in label or "?" in label
        found = {item for name, item in names if (is_meant(name) if is_pattern else name == label)}
        if not found:
            advice = _nearest(label, number_of)
            raise InputError(f"{option}: {database.source} has no item {label!r}.{advice}")
        return tuple(sorted(found))

    return list(map(group, labels))


def _shared_names(database: Catalog) -> Iterator[tuple[str, int]]:
    """Items of one name have their codes after it."""
    for code, item in database.aliases.items():
        if (label := database.labels[item]).endswith(f" ({code})"):
            yield label.removesuffix(f" ({code})"), item


def _nearest(label: str, names: Iterable[str]) -> str:
    folded = {known.casefold(): known for known in names}
    near = difflib.get_close_matches(label.casefold(), folded, cutoff=0.5)
    near += [known for known in folded if label.casefold() in known][:3]
    shown = [repr(folded[name]) for name in list(dict.fromkeys(near))[:3]]
    return f" Did you mean {' or '.join(shown)}?" if shown else ""


def items_named(database: Catalog, labels: Sequence[str], option: str) -> tuple[int, ...]:
    """All the items that some labels stand for, each once."""
    groups = item_groups(database, labels, option)
    return tuple(dict.fromkeys(item for group in groups for item in group))
