"""Measures in `hui check`, `hui trace`, `hui compare` and `hui new`."""

import pytest

import hui_framework as hui

BASKETS = [{"a": 5, "b": 2}, {"a": 4, "b": 1, "c": 9}, {"b": 3, "c": 1}, {"a": 1}]


@pytest.mark.parametrize(
    "name",
    [
        *("average-utility", "all-confidence", "bond", "occupancy"),
        *("max-period", "average-period", "on-shelf-share"),
    ],
)
def test_built_in_measures_keep_their_claims(name):
    for verdict in hui.check(name, cases=60):
        assert verdict.passed, verdict
        assert verdict.cases >= 60


@hui.measure(trend="falls")
def per_order(node):
    return node.utility, node.support


@hui.measure(utility_needed=lambda value, lengths: value * lengths)
def doubled(node):
    return 2 * node.utility


@hui.bound(of="average-utility", scope="subtree", signs="any")
def too_tight(node):
    return node.subtree_utility, node.length + 2


@hui.bound(of="average-utility", scope="subtree", signs="any")
def sound(node):
    return node.subtree_utility, node.length + 1


@pytest.mark.parametrize(
    ("plugin", "words"),
    [
        (per_order, "It says that it falls, but"),
        (doubled, "utility_needed asks for"),
        (too_tight, "'too-tight' fired at the node"),
    ],
)
def test_false_claims_fail_on_little_data(plugin, words):
    (verdict,) = hui.check(plugin, cases=300)
    assert words in str(verdict)
    assert len(verdict.counterexample.transactions) <= 3


def test_a_sound_bound_passes_and_fires():
    (verdict,) = hui.check(sound, cases=200)
    assert verdict.passed and verdict.fired["sound"], verdict


def test_the_scaffold_passes_its_check_and_mines(cli, tmp_path):
    assert cli("new", "measure", "steady").status == 0
    assert cli("check", "steady.yaml", "--cases", 60).out.count("PASSED") == 3
    (tmp_path / "a.txt").write_text("1 2:5:2 3\n2:4:4\n")
    out = cli("mine", "a.txt", "-a", "steady.yaml", "--rank", "steady", "--top", 1).out
    assert out.rstrip().endswith("#STEADY: 2.5")


def test_a_trace_shows_the_measure_and_its_cut():
    tree = str(hui.trace(BASKETS, at_least={"all-confidence": 0.6}, algorithm="fhn"))
    assert "all-confidence 0.333333" in tree
    assert "dropped by all-confidence" in tree
    assert "1 itemset" in str(hui.trace(BASKETS, top=1, rank="bond"))


def test_compare_takes_a_whole_query():
    query = {"at_least": {doubled: 1, "bond": 0.5}, "minimal": True, "exclude": "c"}
    comparison = hui.compare(BASKETS, ["fold", "fhn"], repeats=1, **query)
    assert comparison.agrees
    count = len(hui.mine(BASKETS, advice=False, **query))
    assert [pairing.last.itemsets for pairing in comparison.pairings] == [count] * 2 == [2, 2]
    with pytest.raises(hui.InputError, match="no measure is named 'bnod'"):
        hui.compare(BASKETS, ["fold"], at_least={"bnod": 0.5})


@hui.measure(prepare=lambda data: data.columns["weight"])
def weighted(node, weights):
    total = 0
    for row in node.transaction_rows:
        total += weights[row.transaction] * row.utility
    return total


@hui.bound(of="weighted", scope="subtree", signs="any", prepare=weighted.prepare)
def first_rows(node, weights):
    """It is sound on the first 64 transactions."""
    total = 0
    for row in node.transaction_rows:
        total += (
            weights[row.transaction] * max(row.utility + row.remaining, 0) * (row.transaction < 64)
        )
    return total


def late_bundle():
    rows = [{"a": 1, "c": 1}] * 64 + [{"a": 2, "b": 3}, {"c": 4}] * 9
    return hui.read(rows).with_column("weight", [1] * 64 + [5] * 18)


def test_a_bound_is_checked_on_larger_and_on_own_data():
    (small,) = hui.check(first_rows, plugins=[weighted], cases=5)
    (own,) = hui.check(first_rows, plugins=[weighted], cases=5, data=late_bundle())
    (larger,) = hui.check(first_rows, plugins=[weighted], cases=60)
    assert small.passed and "{a, b} has weighted" in own.failure and not larger.passed


def test_a_measure_brings_its_bounds_and_its_columns_and_the_better_top_is_right():
    query = {"rank": weighted, "at_least": {"weighted": 1}, "top": 3}
    without = {"name": "without", "extends": "fold", "bounds-": ["first-rows"]}
    comparison = hui.compare(late_bundle(), ["fold", without], **query, repeats=1)
    assert [record["status"] for record in comparison.records()] == ["disagrees", "ok"]


def test_a_bound_that_losses_rule_out_is_pointed_out(caplog):
    bound = hui.bound("for-gains", of="average-utility", scope="subtree")(sound.py_func)
    hui.mine([{"a": 1, "b": -1}], rank="average-utility", plugins=[bound])
    assert "leaves out the bound 'for-gains'" in caplog.text
