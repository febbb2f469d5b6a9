"""The worked examples of FHN and d2HUP, with the values that brute force gives."""

from itertools import combinations

import pytest

import hui_framework as hui
from hui_framework.testing.oracle import brute_force
from hui_plugins.pruning.eucp import build_eucs
from support import ALGORITHMS, WITH_LOSSES


def priced(quantities, profits):
    return [{item: count * profits[item] for item, count in row.items()} for row in quantities]


FHN = priced(
    [
        {"a": 1, "c": 1, "d": 1},
        {"a": 2, "c": 6, "e": 2, "g": 5},
        {"a": 1, "b": 2, "c": 1, "d": 6, "e": 1, "f": 5},
        {"b": 4, "c": 3, "d": 3, "e": 1},
        {"b": 2, "c": 2, "e": 1, "g": 2},
    ],
    {"a": -5, "b": 2, "c": 1, "d": 2, "e": 3, "f": 1, "g": 1},
)
D2HUP = priced(
    [
        {"a": 1, "c": 1, "e": 1},
        {"a": 6, "b": 2, "c": 2, "f": 5},
        {"a": 1, "b": 1, "c": 1, "d": 2, "e": 6, "g": 5},
        {"a": 3, "b": 1, "d": 4, "e": 3},
        {"a": 2, "b": 1, "d": 2, "f": 2},
    ],
    {"a": 1, "b": 3, "c": 5, "d": 2, "e": 2, "f": 1, "g": 1},
)


def table(text):
    words = text.split()
    return dict(zip(words[::2], map(int, words[1::2]), strict=True))


FHN_ITEMSETS = table(
    "abcdef 20 bdf 21 bdef 24 bcdef 25 bcdf 22 def 20 cdef 21 ceg 24 d 20 bd 30 bde 36 bcde 40 "
    "bcd 34 de 24 cde 28 cd 25 be 25 bce 31 bc 22 ce 27"
)
D2HUP_ITEMSETS = table("abc 31 abd 31 ade 34 abde 40 bde 36 de 30 abcdeg 30")


def spelt(result):
    return {"".join(itemset.items): itemset.utility for itemset in result}


def test_the_oracle_agrees_with_the_papers():
    for data, threshold, expected in ((FHN, 20, FHN_ITEMSETS), (D2HUP, 30, D2HUP_ITEMSETS)):
        found = brute_force(data, threshold)
        assert {"".join(sorted(items)): found[items][0] for items in found} == expected


@pytest.mark.parametrize("algorithm", WITH_LOSSES)
def test_fhn_example_4(algorithm):
    assert spelt(hui.mine(FHN, min_utility=20, algorithm=algorithm)) == FHN_ITEMSETS


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_d2hup_running_example(algorithm):
    assert spelt(hui.mine(D2HUP, min_utility=30, algorithm=algorithm)) == D2HUP_ITEMSETS


def watch(data, threshold, algorithm, spy, **settings):
    """Mine with a rule that only looks, as plain Python."""
    return hui.mine(
        data,
        min_utility=threshold,
        algorithm=algorithm,
        set={"pruning+": spy, **settings},
        debug=True,
    )


def test_fhn_figure_2_twu_and_order():
    seen = {}

    @hui.pruning(scope="item", signs="any", where_measured=True)
    def twu_spy(node):
        seen["abcdefg"[node.item]] = node.twu

    watch(FHN, 20, "fhn", twu_spy)
    assert seen == table("a 45 b 56 c 76 d 48 e 73 f 25 g 28")


def test_fhn_takes_items_by_twu_with_the_negative_one_last():
    taken = []

    @hui.pruning(scope="subtree", signs="any")
    def spy(node):
        if node.length == 1:
            taken.append("abcdefg"[node.item])

    watch(FHN, 1, "fhn", spy)
    assert "".join(taken) == "fgdbec"  # then a, which nothing follows


def test_fhn_keeps_gains_and_losses_apart():
    seen = {}

    @hui.pruning(scope="item", signs="any")
    def spy(node):
        name = "".join("abcdefg"[item] for item in node.items)
        seen[name] = node.positive_utility, node.utility - node.positive_utility, node.remaining

    watch(FHN, 1, "fhn", spy)
    assert seen["da"] == (14, -10, 0)
    assert seen["fd"] == (17, 0, 8)  # b, e and c remain; a's loss does not count


def test_fhn_figure_2_eucs():
    eucs = build_eucs(hui.read(FHN), threshold=1)
    found = dict.fromkeys(map("".join, combinations("abcdefg", 2)), 0)
    for item, name in enumerate("abcdefg"):
        for pair in range(eucs.first[item], eucs.first[item + 1]):
            key = "".join(sorted(name + "abcdefg"[eucs.partners[pair]]))
            assert found[key] == (eucs.twu[pair] if key[1] == name else 0)  # it is held both ways
            found[key] = eucs.twu[pair]
    assert found == table(
        "ab 25 ac 45 ad 28 ae 42 af 25 ag 17 bc 56 bd 45 be 56 bf 25 bg 11 cd 48 ce 73 cf 25 "
        "cg 28 de 45 df 25 dg 0 ef 25 eg 28 fg 0"
    )


def test_d2hup_visits_the_eight_nodes_of_algorithm_1():
    visited = set()

    @hui.pruning(scope="item")
    def spy(node):
        visited.add("".join(sorted("abcdefg"[item] for item in node.items[:-1])))

    stats = watch(D2HUP, 30, "d2hup", spy).stats
    assert visited == {"", "c", "bc", "d", "e", "de", "f", "g"}
    assert stats["nodes"] == 8
    assert (stats["pruned"]["closure"], stats["pruned"]["singleton"]) == (2, 2)


@pytest.mark.parametrize("rule", ["closure", "singleton"])
def test_taking_a_look_ahead_rule_out_costs_nodes(rule):
    result = hui.mine(D2HUP, min_utility=30, algorithm="d2hup", set=[f"pruning-={rule}"])
    assert spelt(result) == D2HUP_ITEMSETS
    assert result.stats["nodes"] > 8
    assert rule not in result.stats["pruned"]


def test_huiniv_mine_counts_the_candidates_of_each_level():
    data = [*FHN, {"x": -1, "y": -2, "d": 30}]
    twu = {
        items: sum(sum(u for u in row.values() if u > 0) for row in data if items <= row.keys())
        for items in brute_force(data)
    }
    lengths = [len(items) for items in twu if twu[items] >= 20]
    stats = hui.mine(data, min_utility=20, algorithm="huiniv-mine").stats
    assert stats["candidates_by_level"] == [lengths.count(size) for size in range(1, 7)]
    assert stats["pruned"]["all-negative"] == 1  # {x, y}; single items need no second phase
