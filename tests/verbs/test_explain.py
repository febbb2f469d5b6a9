"""`hui explain` must not find a pattern in noise, or in large baskets."""

import math
import random
from collections import Counter
from itertools import combinations

import pytest

import hui_framework as hui


def uneven_shop(chance, orders=3000):
    """Independent items, in baskets of very different sizes, with a long tail of amounts."""
    sizes = (min(1 + int(chance.lognormvariate(1, 1)), 150) for _ in range(orders))
    return [
        {f"i{item}": round(chance.lognormvariate(3, 1)) for item in chance.sample(range(200), size)}
        for size in sizes
    ]


def test_the_parts_of_a_bundle(cli):
    data = [{"milk": -2, "cereal": 9}, {"milk": -2, "cereal": 7}, {"milk": -1}, {"cereal": 4}]
    bundle = hui.explain(data, ["milk", "cereal"])
    assert (bundle.utility, bundle.support) == (12, 2)
    assert bundle.items[0][:5] == ("milk", -4, -5, 3, 20)
    assert [part.verdict for part in bundle.items] == ["cannot tell", None]
    assert bundle.orders() == [("1", 7, 7), ("2", 5, 5)]
    hui.convert(data, "a.csv")
    assert "milk loses 5" in cli("explain", "a.csv", "milk", "cereal").out
    assert "'milk'" in cli("explain", "a.csv", "mlik").err


@pytest.mark.parametrize("seed", range(5))
def test_lift_equals_its_definition(seed):
    chance = random.Random(seed)
    data = [dict.fromkeys(chance.sample(range(12), chance.randint(1, 12)), 1) for _ in range(200)]
    bundle = set(range(2 + seed % 3))

    def by_class(items):
        return Counter(int(math.log(len(row), 1.3)) for row in data if items <= row.keys())

    parts = (set(part) for size in range(1, len(bundle)) for part in combinations(bundle, size))
    expected = max(
        sum(
            by_class(part)[kind] * by_class(bundle - part)[kind] / n
            for kind, n in by_class(set()).items()
        )
        for part in parts
    )
    assert hui.explain(data, bundle).lift == pytest.approx(by_class(bundle).total() / expected)


def test_large_baskets_make_no_lift():
    assert 0.7 < hui.explain(uneven_shop(random.Random(1), 20_000), ["i1", "i2"]).lift < 1.3


def test_hardly_any_placebo_pays():
    data = uneven_shop(random.Random(2))
    losers = [f"i{item}" for item in range(150)]
    database = hui.read(
        [{item: -1 if item in losers else row[item] for item in row} for row in data]
    )
    verdicts = Counter(hui.explain(database, item).items[0].verdict for item in losers)
    assert verdicts["pays"] <= 4


@pytest.mark.parametrize(
    ("loss", "verdict"), [(20, "pays"), (180, "cannot tell"), (900, "does not pay")]
)
def test_a_planted_leader(loss, verdict):
    chance = random.Random(3)
    data = uneven_shop(chance)
    for row in chance.sample(data, 200):
        row |= {"coal": -loss, "steak": 225}
    explanation = hui.explain(data, "coal")
    (coal,) = explanation.items
    assert coal.verdict == verdict and f"Verdict: {verdict}." in str(explanation)
    assert coal.low < 200 * (225 - 33) < coal.high  # 33 is what a line earns by chance
