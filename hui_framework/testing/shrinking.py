"""Make a failing case as small as it can be."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, islice
from string import ascii_lowercase

from hui_framework.jit.kernels import compiler
from hui_framework.testing.cases import Case
from hui_framework.testing.counterexample import Fault, is_idle
from hui_framework.testing.judging import is_small
from hui_framework.testing.oracle import Transactions, brute_force

Edit = Callable[[], Transactions]  # made only when its turn comes

_MOST_SECONDS = 8
_FEW_ROWS, _FEW_CELLS = 12, 150


def shrink(case: Case, fault: Fault, run: Callable[[Case], Fault | None]) -> tuple[Case, Fault]:
    """Go through each kind of simplification, keeping those that still fail, until none does."""
    tried, deadline = set[int](), compiler.clock() + _MOST_SECONDS

    def keeps_failing(simpler: Iterator[Case]) -> bool:
        nonlocal case, fault
        for smaller in simpler:
            if (key := hash(repr(smaller))) not in tried:
                tried.add(key)
                if (found := run(smaller)) and (found.kind == "error") == (fault.kind == "error"):
                    case, fault = smaller, found
                    return True
        return False

    before = None
    while case != before:
        before = case
        for key in list(case.query):
            rest = {name: value for name, value in case.query.items() if name != key}
            keeps_failing(_with_thresholds(replace(case, query=rest), case.transactions, fault))
        for edits in (
            _to_the_itemset,
            _fewer_rows,
            _fewer_items,
            _merged_rows,
            _fewer_cells,
            _smaller_values,
        ):
            index = 0
            while edit := next(islice(edits(case.transactions, fault.itemset), index, None), None):
                if compiler.clock() > deadline:
                    return case, fault
                rows = [row for row in edit() if row]
                is_new = bool(rows) and rows != case.transactions
                index += not (is_new and keeps_failing(_with_thresholds(case, rows, fault)))
    keeps_failing(_tidied(case))
    return case, fault


def _tidied(case: Case) -> Iterator[Case]:
    """With letters for the items, in their order, and the rows sorted."""
    items = sorted({item for row in case.transactions for item in row})
    if len(items) <= len(ascii_lowercase) and not case.query.keys() & {"include", "exclude"}:
        letter = dict(zip(items, ascii_lowercase, strict=False))
        rows = sorted(
            [(letter[item], row[item]) for item in sorted(row)] for row in case.transactions
        )
        yield replace(case, transactions=list(map(dict, rows)))


def _with_thresholds(case: Case, rows: Transactions, fault: Fault) -> Iterator[Case]:
    """The threshold must follow the utilities down, or the failure is lost with them."""
    case = replace(case, transactions=rows)
    if "top" in case.query:
        yield replace(case, min_utility=1)
        return
    thresholds = [case.measures(fault.itemset)[0]]
    if is_small(case):
        thresholds += [max(brute_force(rows).values())[0], case.min_utility]
    elif fault.kind != "lost":
        thresholds.append(case.min_utility)
    yield from (replace(case, min_utility=one) for one in dict.fromkeys(thresholds) if one > 0)


def _chunks[T](values: Sequence[T]) -> Iterator[Sequence[T]]:
    """Halves, then quarters, and so on down to single values."""
    size = len(values)
    while size > 1:
        size = (size + 1) // 2
        yield from (values[start : start + size] for start in range(0, len(values), size))


def _without_rows(rows: Transactions, gone: Collection[int]) -> Transactions:
    return [row for index, row in enumerate(rows) if index not in gone]


def _without_items(rows: Transactions, gone: Collection[str]) -> Transactions:
    gone = set(gone)
    return [{item: row[item] for item in row if item not in gone} for row in rows]


def _with_row(rows: Transactions, index: int, row: dict[str, int]) -> Transactions:
    return [*rows[:index], row, *rows[index + 1 :]]


def _to_the_itemset(rows: Transactions, itemset: frozenset[str]) -> Iterator[Edit]:
    holding = [row for row in rows if itemset <= row.keys()]
    others = sorted({item for row in rows for item in row} - itemset)
    yield lambda: _without_items(holding, others)
    yield lambda: holding
    if len(others) > _FEW_ROWS:  # an idle row keeps the items' numbers, should those matter
        yield lambda: [*_without_items(holding, others), dict.fromkeys(others, 0)]


def _fewer_rows(rows: Transactions, _: object) -> Iterator[Edit]:
    return (partial(_without_rows, rows, gone) for gone in _chunks(range(len(rows))))


def _fewer_items(rows: Transactions, _: object) -> Iterator[Edit]:
    items = sorted({item for row in rows for item in row})
    return (partial(_without_items, rows, gone) for gone in _chunks(items))


def _merged_rows(rows: Transactions, _: object) -> Iterator[Edit]:
    for one, other in combinations(range(len(rows) * (len(rows) <= _FEW_ROWS)), 2):
        items = sorted(rows[one].keys() | rows[other].keys())
        merged = {item: rows[one].get(item, 0) + rows[other].get(item, 0) for item in items}
        if len(items) <= _FEW_ROWS:
            yield partial(_without_rows, _with_row(rows, one, merged), [other])


def _cells(rows: Transactions) -> list[tuple[int, str]]:
    cells = [(index, item) for index, row in enumerate(rows) if not is_idle(row) for item in row]
    return cells if len(cells) <= _FEW_CELLS else []


def _fewer_cells(rows: Transactions, _: object) -> Iterator[Edit]:
    for index, gone in _cells(rows):
        yield partial(_with_row, rows, index, _without_items([rows[index]], [gone])[0])


def _smaller_values(rows: Transactions, _: object) -> Iterator[Edit]:
    """Towards 1, so that a zero or a loss stays only where the failure needs it."""
    yield lambda: [{item: int(value != 0) for item, value in row.items()} for row in rows]
    yield lambda: [{item: _halved(value) for item, value in row.items()} for row in rows]
    for index, item in _cells(rows):
        value = rows[index][item]
        nearer = value - 1 if value > 0 else value + 1
        for simpler in dict.fromkeys((1, abs(value), _halved(value), nearer)):
            if simpler not in (0, value):
                yield partial(_with_row, rows, index, rows[index] | {item: simpler})


def _halved(value: int) -> int:
    return (value + (value > 0)) // 2
