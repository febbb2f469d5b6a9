"""Random databases and queries, of the shapes on which rules go wrong."""

import random
from dataclasses import dataclass, field, replace
from string import ascii_lowercase
from typing import Any

from hui_framework.testing.oracle import Transactions, brute_force

SHORT_SHAPES = ("wide", "equal")  # two-phase searches cannot finish the others
SHAPES = (*SHORT_SHAPES, "long", "dense")
QUERY_KINDS = (
    *("top", "max_length", "min_length", "top", "min_support", "include", "top", "max_length"),
    *(
        "closed",
        "top",
        "maximal",
        "minimal",
        "exclude",
        "generators",
        "skyline",
        "at_least",
        "rank",
    ),
)


@dataclass(frozen=True)
class Case:
    transactions: Transactions
    min_utility: int
    query: dict[str, Any] = field(default_factory=dict)  # further keywords of `hui.mine`

    def scaled(self, factor: int) -> Case:
        rows = [{item: factor * value for item, value in row.items()} for row in self.transactions]
        return replace(self, transactions=rows, min_utility=factor * self.min_utility)

    def measures(self, itemset: frozenset[str]) -> tuple[int, int]:
        """Its utility and support."""
        rows = [row for row in self.transactions if itemset <= row.keys()]
        return sum(row[item] for row in rows for item in itemset), len(rows)


def random_case(seed: int, losses: bool, most_items: int = 7, most_rows: int = 10) -> Case:
    """Dense or sparse, with zeros, with one sign to an item or both, and with ties."""
    chance = random.Random(seed)
    items = ascii_lowercase[: chance.randint(2, most_items)]
    density = chance.choice((0.3, 0.55, 0.8, 0.95))
    largest = chance.choice((2, 5, 20, 200))
    zeros = chance.choice((0, 0, 0.15, 0.4))
    flipped = chance.choice((0, 0.1, 0.35)) if losses else 0
    signs = {item: -1 if losses and chance.random() < 0.25 else 1 for item in items}

    def utility(item: str) -> int:
        size = 0 if chance.random() < zeros else chance.randint(1, largest)
        return size * signs[item] * (-1 if chance.random() < flipped else 1)

    transactions = [
        {item: utility(item) for item in items if chance.random() < density}
        or {items[0]: utility(items[0])}
        for _ in range(chance.randint(1, most_rows))
    ]
    levels = sorted({utility for utility, _ in brute_force(transactions, 1).values()}) or [1]
    level = levels[int(len(levels) * chance.random() ** 0.6)]
    return Case(transactions, level + (chance.random() < 0.2))


def larger_database(seed: int, losses: bool, shape: str) -> Transactions:
    """Hundreds of items, many equal rows, long rows, or hundreds of dense ones."""
    chance = random.Random(seed)
    count, items, length = {
        "wide": (chance.randint(100, 400), chance.randint(100, 300), chance.randint(4, 9)),
        "equal": (chance.randint(3, 12), chance.randint(6, 14), chance.randint(4, 9)),
        "long": (chance.choice((1, 2, 4, 12, 24)), 90, chance.choice((14, 20, 40, 75))),
        "dense": (chance.randint(30, 300), 18, chance.randint(12, 17)),
    }[shape]
    labels = [
        f"i{number:03}" for number in range(min(items, length + 12) if shape == "long" else items)
    ]
    chance.shuffle(labels)
    largest = chance.choice((3, 20, 1000))
    profits = {item: chance.randint(1, largest) for item in labels}
    for item in chance.sample(labels, min(len(labels) // 5, 3 + 40 * (shape == "wide")) * losses):
        profits[item] *= -1
    weights = [1 / (1 + rank) for rank in range(len(labels))]

    def basket() -> list[str]:
        if shape == "wide":
            return chance.choices(labels, weights, k=chance.randint(1, length))
        return chance.sample(labels, min(chance.randint(length - 3, length), len(labels)))

    baskets = [basket() for _ in range(count)]
    if shape == "equal":
        baskets = [one for one in baskets for _ in range(chance.choice((1, 5, 20, 70)))]
    return [{item: profits[item] * chance.randint(1, 5) for item in sorted(one)} for one in baskets]


def random_query(seed: int, rows: Transactions, kind: str) -> dict[str, Any]:
    """A query of one of the `QUERY_KINDS`, at times with a limit on the length too."""
    chance = random.Random(seed)
    row = chance.choice(rows)
    item, some = chance.choice(sorted(row)), chance.randint(2, max(len(row) - 1, 3))
    queries: dict[str, dict[str, Any]] = {
        "top": {"top": chance.choice((1, 2, 7, 60))},
        "max_length": {"max_length": some},
        "min_length": {"min_length": min(some, 4)},
        "min_support": {"min_support": chance.randint(2, 2 + len(rows) // 10)},
        "include": {"include": [item]},
        "exclude": {"exclude": [item]},
        "at_least": {"at_least": {"all-confidence": chance.choice((0.1, 0.5))}},
        "rank": {"rank": "average-utility", "top": chance.choice((1, 9))},
    }
    query = queries.get(kind, {kind: True})
    is_limited = kind in ("top", "closed", "maximal") and chance.random() < 0.3
    return {**query, "max_length": some} if is_limited else query
