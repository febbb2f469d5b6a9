import random

import numpy as np
import pytest

from hui_framework.data import ranking
from hui_framework.data.itemsets import Itemsets


def as_columns(rows):
    utilities, itemsets, supports = zip(*rows, strict=True)
    return Itemsets(
        np.cumsum([0, *map(len, itemsets)]),
        np.array([item for items in itemsets for item in items], np.int32),
        np.array(utilities),
        np.array(supports),
        np.array(supports).repeat(2).reshape(-1, 1, 2),
    )


@pytest.mark.parametrize("seed", range(40))
def test_any_spread_of_utilities_lengths_and_ties_is_ranked(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(ranking, "_BAND", chance.choice([4, 50, 10**4]))
    levels = [
        chance.randint(1, chance.choice([9, 2**62])) for _ in range(chance.choice([1, 3, 99]))
    ]
    shared, highest = chance.choice([0, 7, 15, 40]), chance.choice([55, 10**7])
    itemsets = {
        (*range(shared), *sorted(chance.sample(range(shared, highest), chance.randint(1, 3))))
        for _ in range(500)
    }
    rows = [(chance.choice(levels), items, number) for number, items in enumerate(itemsets)]
    batches = [as_columns(rows[first::5]) for first in range(5)]
    found = ranking.ranked(batches, 1, chance.randint(1, 3), least=chance.choice([0, min(levels)]))
    expected = as_columns(sorted(rows, key=lambda row: (-row[0], len(row[1]), row[1])))
    for name, column in vars(expected).items():
        assert np.array_equal(getattr(found, name), column), name
