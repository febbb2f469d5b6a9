"""Top-K, constraints, closed and maximal."""

import random
from itertools import combinations
from pathlib import Path

import pytest

import hui_framework as hui
from hui_framework.data.synthetic import Shape, generate
from hui_framework.testing.cases import random_case
from hui_framework.testing.oracle import brute_force_query
from support import ALGORITHMS, INPUTS, WITH_LOSSES, random_query, utilities


@hui.bound(scope="item", signs="any")
def by_rows(node):
    total = 0
    for row in node.rows:
        total += max(0, row.utility + row.remaining)
    return total


@pytest.mark.parametrize(
    "algorithm",
    [
        *ALGORITHMS,
        {"extends": "fold", "bounds+": [by_rows]},
        {"extends": "huiniv-mine", "structure": "folded-rows", "bounds+": [by_rows]},
        {"extends": "fold", "pruning": [{"name": "subset-sum", "min_items": 1}]},
    ],
    ids=[*ALGORITHMS, "own rule", "own rule, level-wise", "subset-sum"],
)
def test_random_mixes_equal_brute_force(algorithm):
    algorithm = hui.load_algorithm(algorithm)
    for seed in range(600 if algorithm.name == "fold" else 90):
        chance = random.Random(f"{algorithm.name} {seed}")
        losses = not algorithm.unfit_for_losses() and seed % 3 > 0
        case = random_case(chance.randrange(10**9), losses, most_items=8)
        query = random_query(chance, case)
        found = hui.mine(case.transactions, algorithm=algorithm, advice=False, **query)
        assert list(found) == brute_force_query(case.transactions, **query), (case, query)


@pytest.mark.parametrize("algorithm", WITH_LOSSES)
def test_many_transactions_and_rare_items(algorithm):
    """Enough of both for sparse rows, several words of bits, and split work."""
    chance = random.Random(5)
    names = [f"i{number:03}" for number in range(150)]
    weights = [1 / (rank + 1) ** 1.3 for rank in range(150)]
    rows = [
        dict.fromkeys(chance.choices(names, weights, k=chance.randint(1, 6))) for _ in range(700)
    ]
    rows = [{item: chance.randint(-3, 9) for item in row} for row in rows]
    for query in (
        {"min_utility": 14, "closed": True},
        {"min_utility": 14, "maximal": True},
        {"min_utility": 14, "maximal": True, "min_support": 2, "exclude": ["i001"]},
        {"top": 150, "closed": True, "include": ["i002"]},
        {"top": 300, "max_length": 2},
        {"top": 300, "min_length": 3, "max_length": 4},
    ):
        found = hui.mine(rows, algorithm=algorithm, threads=3, **query)
        assert list(found) == brute_force_query(rows, **query), query


def test_top_k_is_the_head_of_the_full_result_for_any_thread_count():
    database = generate(Shape(4000, 60, 14, losses=0.2, returns=0.02))
    everything = list(hui.mine(database, min_utility="0.3%"))
    for top, threads in ((1, 2), (777, 1), (777, 4), (20_000, 3)):
        assert list(hui.mine(database, top=top, threads=threads)) == everything[:top]
    assert list(hui.mine(database)) == everything[:20]


BASKET = {f"i{number:03}": 1 + number * 37 % 101 for number in range(400)}


@pytest.mark.parametrize("algorithm", ["fold", "efim", "fhn", "d2hup"])
@pytest.mark.parametrize(
    ("query", "count", "best"),
    [
        ({"top": 50}, 50, sum(BASKET.values())),
        ({"top": 50, "max_length": 3}, 50, 303),
        ({"top": 50, "include": ["i007"], "exclude": ["i000"]}, 50, sum(BASKET.values()) - 1),
        ({"min_utility": 1, "closed": True}, 1, sum(BASKET.values())),
        ({"min_utility": 1, "maximal": True}, 1, sum(BASKET.values())),
        ({"min_utility": 1, "min_length": 399}, 401, sum(BASKET.values())),
    ],
    ids=str,
)
def test_one_huge_basket_drowns_nothing(algorithm, query, count, best):
    result = hui.mine([BASKET], algorithm=algorithm, time_limit=60, **query)
    assert (len(result), result[0].utility) == (count, best)


def test_two_huge_baskets_under_min_support():
    result = hui.mine([BASKET, BASKET, {"x": 10**6}], top=30, min_support=2, time_limit=60)
    whole = 2 * sum(BASKET.values())
    assert [itemset.utility for itemset in result[:6]] == [whole, *[whole - 2] * 4, whole - 4]


def test_countless_ties_go_to_the_shortest():
    result = hui.mine([{"x": 9, **dict.fromkeys(range(60), 0)}], top=4, time_limit=60)
    assert utilities(result) == {"x": 9, "0+x": 9, "1+x": 9, "2+x": 9}


def test_a_guess_that_is_too_high_costs_only_another_pass():
    data = [{"a": 50, "b": 50}, {"a": -49, "b": -48}, {"c": 1}]
    result = hui.mine(data, top=3)
    assert (utilities(result), result.stats["passes"] > 1) == ({"a+b": 3, "b": 2, "a": 1}, True)


def test_constraints_prune_and_are_counted():
    database = generate(Shape(1000, 70, 22))
    plain = hui.mine(database, min_utility="1.2%").stats
    for rule, option in {
        "min-support": {"min_support": "10%"},
        "length-aware-utility": {"max_length": 3},
        "include": {"include": "7"},
        "exclude": {"exclude": [7, 8]},
    }.items():
        stats = hui.mine(database, min_utility="1.2%", **option).stats
        assert stats["pruned"][rule] > 0 or rule == "include"  # that one also narrows the data
        assert stats["nodes"] < plain["nodes"]


@pytest.fixture
def shop(cli):
    Path("shop.txt").write_text("green tea\thoney:10:6\t4.5\nhoney\tjam:3:3\t-1\n")
    return lambda *options: cli("mine", "shop.txt", *options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--min-length", 3, "--max-length", 2], "is above --max-length"),
        (["--include", "jam", "--exclude", "jam"], "both --include and --exclude"),
        (["--include", "jam", "--include", "honey", "--max-length", 1], "names 2 items"),
        (["--closed", "--maximal"], "not both"),
        (["--include", "Hony"], "no item 'Hony'. Did you mean 'honey'"),
        (["--exclude", "tea"], "'green tea'"),
        (["--top", 0], "above zero"),
        (["--min-support", 0.5], "such as 2%"),
    ],
)
def test_bad_queries(shop, options, message):
    run = shop(*options)
    assert (run.status, message in run.err) == (2, True), run.err


def test_advice(cli, shop):
    assert "The best utility is 10.5" in shop("--min-utility", 11).err
    assert "within the constraints is 7.5" in shop("--min-utility", 11, "--max-length", 1).err
    assert "No itemset within the constraints" in shop("--min-support", 3).err
    assert shop().err == ""
    for options in (["--top", 30], ["--min-utility", 690, "--stream"]):
        assert "--min-support 2" in cli("mine", INPUTS / "one_big_basket.txt", *options).err


def test_stream_and_cap_with_top_and_maximal(shop):
    assert shop("--top", 2, "--stream").out == shop("--top", 2).out != ""
    assert shop("--maximal", "--stream", "--max-results", 2).out.count("\n") == 2
    assert shop("--maximal", "--max-results", 1).status == shop("--max-results", 3).status == 3


def test_describe(cli):
    Path("data.txt").write_text("a b c d:0:5 0 -1 2\na c e:0:-2 -1 3\n")
    described = hui.describe("data.txt")
    assert (described.gains, described.losses, described.zeros) == (10, 4, 1)
    assert (described.items_with_only_losses, described.items_with_both_signs) == (1, 1)
    assert described.longest == [("1", 4, 7), ("2", 3, 3)]
    assert described.thresholds == {10: 2, 15: 1}
    assert "--min-utility 2 gives about 10 itemsets" in cli("describe", "data.txt").out
    assert hui.describe("data.txt", time_limit=1e-9).out_of_time


def test_compare_takes_k():
    comparison = hui.compare([{"a": 5, "b": 2}, {"b": 1}], ["fhn", "fold"], top=[2], repeats=1)
    assert (comparison.agrees, [row["itemsets"] for row in comparison.records()]) == (True, [2, 2])


@pytest.mark.parametrize("algorithm", ["fold", "efim"])
def test_including_a_heavy_loss_in_a_huge_basket(algorithm):
    result = hui.mine(
        [BASKET | {"z": -5000}], top=5, include="z", algorithm=algorithm, time_limit=60
    )
    assert result[0].utility == sum(BASKET.values()) - 5000


@pytest.mark.parametrize("top", [3, 700, 30_000])
def test_a_large_top_is_the_head_of_the_full_result(top):
    for data in (generate(Shape(200, 22, 11)), [dict.fromkeys(range(16), 1)]):  # the second ties
        assert list(hui.mine(data, top=top)) == hui.mine(data, min_utility=1)[:top]


@pytest.mark.parametrize("rank", ["average-utility", "all-confidence"])
def test_a_large_top_by_a_measure_is_the_head_of_the_full_result(rank):
    for data in (generate(Shape(200, 22, 11)), [dict.fromkeys(range(16), 1)]):
        full = hui.mine(data, min_utility=1, rank=rank)
        assert list(hui.mine(data, top=5000, rank=rank)) == full[:5000] != list(full)


def test_the_best_closed_itemsets_of_huge_baskets_with_losses():
    """Each set of a basket's losses makes a closed itemset, so a low first guess never ends."""
    data = generate(Shape(2, 600, 350, losses=0.2, returns=0.05, seed=3830879))
    best = hui.mine(data, top=30, closed=True, time_limit=60, advice=False)
    assert len(best) == 30 and best[0] == hui.mine(data, top=1, advice=False)[0]


def test_ties_under_a_length_limit_are_not_all_listed():
    result = hui.mine([dict.fromkeys(range(40), 1)], max_length=12, top=5, time_limit=60)
    assert [one.items for one in result] == [(*map(str, range(11)), str(n)) for n in range(11, 16)]


@pytest.mark.parametrize("algorithm", ["fold", "fhn"])
def test_pruning_by_tie_order_keeps_the_first_ties(algorithm):
    for seed in range(12):
        chance = random.Random(seed)
        items, values = range(20), chance.choice([(1,), (0, 1, 1, 1, 1, 1, 1), (1,) * 9 + (2, -1)])
        rows = [{item: chance.choice(values) for item in chance.sample(items, 18)} for _ in "ab"]
        query = {"max_length": chance.randint(5, 8), "algorithm": algorithm, "advice": False}
        top = chance.choice((1, 30, 900))
        assert (
            list(hui.mine(rows, top=top, **query)) == hui.mine(rows, min_utility=1, **query)[:top]
        )


def test_the_best_maximal_itemsets_need_no_list_of_them_all():
    rows = [BASKET, {"i000": 5, "x": 10**6}, {"y": 10**5}]
    result = hui.mine(rows, maximal=True, max_length=5, top=3, time_limit=60)
    assert [itemset.utility for itemset in result] == [10**6 + 5, 10**5, 504]


def test_maximal_with_returns_equals_brute_force():
    for seed in range(300):
        chance = random.Random(seed)
        rows = [
            {
                item: chance.randint(-2, 6)
                for item in chance.sample("abcdefgh", chance.randint(1, 7))
            }
            for _ in range(chance.randint(2, 6))
        ]
        rows += [{item: -own for item, own in row.items()} for row in chance.sample(rows, 2)]
        rows += chance.sample(rows, 2)
        query = chance.choice([{}, {"max_length": 4}, {"max_length": 3, "min_support": 2}])
        query |= chance.choice([{"top": 3}, {"min_utility": 1}, {"min_utility": 4, "top": 9}])
        found = hui.mine(rows, maximal=True, advice=False, **query)
        assert list(found) == brute_force_query(rows, maximal=True, **query), (rows, query)


def test_closed_itemsets_of_long_rows():
    chance = random.Random(1)
    rows = [{item: chance.randint(1, 9) for item in chance.sample(range(90), 75)} for _ in range(9)]
    shared = (
        frozenset.intersection(*map(frozenset, some))
        for count in range(1, 10)
        for some in combinations(rows, count)
    )
    found = hui.mine(rows, min_utility=1, closed=True)
    assert {frozenset(map(int, itemset.items)) for itemset in found} == set(shared)


def test_ruling_out_rare_itemsets_loses_none():
    at_once = hui.load_algorithm("fold", settings={"few-rows.after": 0})
    saved = 0
    for seed in range(12):
        chance = random.Random(seed)
        values = chance.choice([(1,), (1, 1, 1, 2), (1, 1, 2, -1, 0)])
        rows = [
            {
                item: chance.choice(values)
                for item in chance.sample(range(40), chance.randint(3, 24))
            }
            for _ in range(60)
        ]
        rows.append(dict.fromkeys(range(100, 164), 0))  # the rule waits for a long basket
        query = {"min_utility": chance.randint(36, 66), "threads": 1, "advice": False}
        with_rule, without = hui.mine(rows, algorithm=at_once, **query), hui.mine(rows, **query)
        assert list(with_rule) == list(without)
        saved += without.stats["nodes"] - with_rule.stats["nodes"]
    assert saved > 0
