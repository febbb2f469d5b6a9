"""Give each transaction the categories of its items, as further items."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hui_framework.data.database import Database
from hui_framework.data.labels import number_items
from hui_framework.data.limits import LARGEST_TOTAL, require_few_cells, too_large
from hui_framework.errors import InputError, count_of
from hui_framework.jit import Array, Int32s, Int64s, Record, kernel
from hui_framework.support.notices import notice

_MOST_LEVELS = 64


def with_taxonomy(data: Database, edges: Iterable[tuple[str, str]], source: str) -> Database:
    """`edges` has each child, an item's code or name or a category, with its parent."""
    data.require_no_taxonomy("Data that has categories already")
    item_of = {**{label: item for item, label in enumerate(data.labels)}, **data.aliases}
    parent_of = _parents(edges, item_of, data, source)
    categories, level = dict[str, None](), [*data.labels]
    for depth in range(_MOST_LEVELS + 1):
        level = list(dict.fromkeys(parent_of[name] for name in level if name in parent_of))
        categories |= dict.fromkeys(level)
        if level and depth == _MOST_LEVELS:
            raise InputError(f"{source}: {level[0]!r} lies more than {depth} levels above an item.")
    if not categories:
        raise InputError(
            f"{source} gives a category to no item of the data. Each line must be an item's code "
            "and then its category."
        )
    if loose := [label for label in data.labels if label not in parent_of]:
        notice(
            f"{source} gives no category to {count_of(len(loose), 'item')}, such as {loose[0]!r}."
        )
    names = [*data.labels, *categories]
    labels, numbers = number_items(names)
    number_of = dict(zip(names, numbers.tolist(), strict=True))
    parents = np.array([number_of.get(parent_of.get(name, ""), -1) for name in labels], np.int32)
    starts, items, utilities = _stacked(data, numbers, parents)
    could_overflow = (data.gains + data.losses) * (_MOST_LEVELS + 1) > LARGEST_TOTAL
    if could_overflow and np.abs(utilities).sum(dtype=np.float64) > LARGEST_TOTAL:
        raise too_large(source, data.places)
    codes = data.codes and [*data.codes, *categories]
    return replace(
        data,
        starts=starts,
        items=items,
        utilities=utilities,
        labels=labels,
        parents=parents,
        aliases={code: int(numbers[item]) for code, item in data.aliases.items()},
        codes=codes and [codes[at] for at in np.argsort(numbers)],
    )


def _parents(
    edges: Iterable[tuple[str, str]], item_of: dict[str, int], data: Database, source: str
) -> dict[str, str]:
    parent_of: dict[str, str] = {}
    for child, parent in dict.fromkeys(edges):
        if parent in item_of:
            raise InputError(f"{source}: {parent!r} is both a category and an item. Rename one.")
        name = data.labels[item_of[child]] if child in item_of else child
        if parent_of.setdefault(name, parent) != parent:
            raise InputError(
                f"{source}: {child!r} has two parents, {parent_of[name]!r} and {parent!r}. "
                "Keep one."
            )
    first_reached_from: dict[str, str] = {}
    for start in parent_of:
        name = start
        while name in parent_of and name not in first_reached_from:
            first_reached_from[name], name = start, parent_of[name]
        if first_reached_from.get(name) == start and name in parent_of:
            raise InputError(f"{source}: {name!r} is its own ancestor. Break that circle.")
    return parent_of


class _Stacking(Record):
    starts: Int64s
    items: Int32s
    utilities: Int64s
    numbers: Int32s  # by old item
    parents: Int32s
    last_cell: Int64s  # by new item: one past where it was last put
    new_starts: Int64s
    new_items: Int32s  # empty while they are only counted
    new_utilities: Int64s


def _stacked(data: Database, numbers: Array, parents: Array) -> tuple[Array, Array, Array]:
    job = _Stacking(starts=data.starts, items=data.items, utilities=data.utilities)
    job.numbers, job.parents = numbers, parents
    job.new_starts = starts = np.zeros_like(data.starts)
    job.last_cell = last_cell = np.zeros(len(parents), np.int64)
    _stack(job)
    require_few_cells(int(starts[-1]), data.source)
    job.new_items = items = np.empty(starts[-1], np.int32)
    job.new_utilities = utilities = np.zeros(starts[-1], np.int64)
    last_cell[:] = 0
    _stack(job)
    return starts, items, utilities


@kernel
def _stack(job: _Stacking) -> None:
    last_cell, items, utilities, size = job.last_cell, job.new_items, job.new_utilities, 0
    for row in range(len(job.starts) - 1):
        first = size
        for cell in range(job.starts[row], job.starts[row + 1]):
            item = job.numbers[job.items[cell]]
            while item >= 0:
                if last_cell[item] <= first:
                    size += 1
                    last_cell[item] = size
                if len(items):
                    items[last_cell[item] - 1] = item
                    utilities[last_cell[item] - 1] += job.utilities[cell]
                item = job.parents[item]
        job.new_starts[row + 1] = size
