"""Mine by brute force, straight from the definitions. It shares no code with the miners."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any, TypeAlias

Transactions: TypeAlias = list[dict[str, int]]
Answer: TypeAlias = dict[frozenset[str], tuple[Any, int]]  # utility and support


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
