"""Small random databases, of the shapes on which rules go wrong."""

import random
from dataclasses import dataclass
from string import ascii_lowercase

from hui_framework.testing.oracle import Transactions, brute_force


@dataclass(frozen=True)
class Case:
    transactions: Transactions
    min_utility: int

    def scaled(self, factor: int) -> "Case":
        rows = [{item: factor * value for item, value in row.items()} for row in self.transactions]
        return Case(rows, factor * self.min_utility)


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
