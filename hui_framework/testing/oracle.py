"""Mine by brute force, straight from the definitions. It shares no code with the miners."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any

type Transactions = list[dict[str, int]]
type Answer = dict[frozenset[str], tuple[Any, int]]  # utility and support


def brute_force(transactions: Iterable[Mapping[str, Any]], min_utility: Any = None) -> Answer:
    """Every itemset that occurs and reaches `min_utility`. It takes time 2^(longest basket)."""
    totals: Answer = {}
    for transaction in transactions:
        for length in range(1, len(transaction) + 1):
            for items in map(frozenset, combinations(transaction, length)):
                utility, support = totals.get(items, (0, 0))
                totals[items] = utility + sum(transaction[item] for item in items), support + 1
    return {
        items: measures
        for items, measures in totals.items()
        if min_utility is None or measures[0] >= min_utility
    }


def brute_force_query(
    transactions: Transactions,
    *,
    min_utility: int = 1,
    top: int | None = None,
    min_support: int = 1,
    min_length: int = 1,
    max_length: int = 10**9,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    closed: bool = False,
    maximal: bool = False,
) -> list[tuple[tuple[str, ...], int, int]]:
    """Items, utility and support, in the order of a result. Labels must sort as text does."""
    allowed = {
        items: (utility, support)
        for items, (utility, support) in brute_force(transactions, min_utility).items()
        if support >= min_support and min_length <= len(items) <= max_length
        if items.issuperset(include) and items.isdisjoint(exclude)
    }

    def is_hidden(items: frozenset[str], utility: int, support: int) -> bool:
        above = (allowed[other] for other in allowed if other > items)
        return any(maximal or (theirs[1] == support and theirs[0] >= utility) for theirs in above)

    kept = [
        (tuple(sorted(items)), *allowed[items])
        for items in allowed
        if not ((closed or maximal) and is_hidden(items, *allowed[items]))
    ]
    return sorted(kept, key=lambda found: (-found[1], len(found[0]), found[0]))[:top]
