"""Make a failing database as small as it can be."""

from collections.abc import Callable, Iterator
from itertools import combinations

from hui_framework.testing.cases import Case
from hui_framework.testing.counterexample import Fault
from hui_framework.testing.oracle import Transactions, brute_force

_MOST_TRIES = 1200


def shrink(case: Case, fault: Fault, run: Callable[[Case], Fault | None]) -> tuple[Case, Fault]:
    """Take the first simplification that still fails, until none does."""
    tried: set[str] = set()
    while True:
        for smaller in _simpler_cases(case, fault):
            if repr(smaller) in tried:
                continue
            tried.add(repr(smaller))
            if len(tried) > _MOST_TRIES:
                return case, fault
            if (found := run(smaller)) and (found.kind == "error") == (fault.kind == "error"):
                case, fault = smaller, found
                break
        else:
            return case, fault


def _simpler_cases(case: Case, fault: Fault) -> Iterator[Case]:
    for rows in _simpler_databases(case.transactions):
        if rows := [row for row in rows if row]:
            # The threshold must follow the utilities down, or the failure is lost with them.
            measured = brute_force(rows, 1)
            best = max((utility for utility, _ in measured.values()), default=1)
            own = measured.get(fault.itemset, (best, 0))[0]
            for threshold in (own, best, case.min_utility):
                yield Case(rows, threshold)


def _simpler_databases(rows: Transactions) -> Iterator[Transactions]:
    for index in range(len(rows)):
        yield rows[:index] + rows[index + 1 :]
    for gone in sorted({item for row in rows for item in row}):
        yield [{item: row[item] for item in row if item != gone} for row in rows]
    for one, other in combinations(range(len(rows)), 2):
        items = sorted(rows[one].keys() | rows[other].keys())
        merged = {item: rows[one].get(item, 0) + rows[other].get(item, 0) for item in items}
        yield [merged, *(row for index, row in enumerate(rows) if index not in (one, other))]
    cells = [(index, item) for index, row in enumerate(rows) for item in row]
    for index, gone in cells:
        rest = {item: value for item, value in rows[index].items() if item != gone}
        yield [*rows[:index], rest, *rows[index + 1 :]]
    if any(abs(value) > 1 for row in rows for value in row.values()):
        yield [{item: _halved(value) for item, value in row.items()} for row in rows]
    for index, item in cells:
        # Towards 1, so that a zero or a loss stays only where the failure needs it.
        value = rows[index][item]
        nearer = value - 1 if value > 0 else value + 1
        for simpler in dict.fromkeys((1, abs(value), _halved(value), nearer)):
            if simpler not in (0, value):
                yield [*rows[:index], rows[index] | {item: simpler}, *rows[index + 1 :]]


def _halved(value: int) -> int:
    return (value + (value > 0)) // 2
