import deep_mistakes
import pytest

import hui_framework as hui
from hui_framework.data.synthetic import Shape, generate

# The most transactions and lines that each counterexample may keep, and the options it must need.
LIMITS = {
    "eight_later_items": (1, 10, set()),
    "sixteen_rows": (17, 51, set()),
    "weight_of_twelve": (13, 52, set()),
    "one_word_of_items": (2, 64, set()),
    "greedy_under_top": (3, 6, {"top"}),
    "one_short_of_the_length": (1, 4, {"max_length"}),
    "twenty_deep": (1, 75, set()),
}


def with_rule(rule):
    key = "bounds+" if rule.kind == "bound" else "pruning+"
    return {"extends": "efim", key: [rule]}


@pytest.mark.parametrize("name", LIMITS)
def test_a_deep_mistake_is_caught_and_shrunk(name):
    (verdict,) = hui.check(with_rule(getattr(deep_mistakes, name)), cases=400)
    rows, lines, options = LIMITS[name]
    case = verdict.counterexample
    assert "loses an itemset" in str(verdict) and case.query.keys() == options
    assert len(case.transactions) <= rows and sum(map(len, case.transactions)) <= lines


def test_the_authors_own_data_shows_what_random_data_cannot():
    @hui.pruning(scope="subtree")
    def thousand_rows(node):
        return node.support > 1000

    data = generate(Shape(3000, 6, 4))
    assert hui.check(with_rule(thousand_rows), cases=6)[0].untested
    (verdict,) = hui.check(with_rule(thousand_rows), cases=6, data=data)
    assert not verdict.passed and len(verdict.counterexample.transactions) < 1500


def test_a_sound_algorithm_passes_on_own_data(cli):
    cli("generate", "--transactions", 300, "--items", 30, "-o", "own.txt")
    done = cli("check", "fhm", "--cases", 12, "--data", "own.txt")
    assert done.status == 0 and "on 5 queries of your data" in done.out


def test_yaml_is_judged_as_it_is_composed():
    @hui.pruning(scope="subtree", signs="any")
    def in_number_order(node):
        """Right only if the items come in the order of their numbers."""
        is_out_of_order = node.length > 1 and node.items[-1] < node.items[-2]
        return is_out_of_order or node.subtree_utility < node.threshold

    document = {"extends": "efim", "order": "lexical", "bounds": [], "pruning": [in_number_order]}
    assert [verdict.passed for verdict in hui.check(document, cases=60)] == [True]
    assert not hui.check(document | {"order": "twu-ascending"}, cases=60)[0].passed


def test_tightness_is_set_beside_the_built_in_bounds():
    @hui.bound(scope="subtree")
    def twice(node):
        return 2 * node.subtree_utility

    ratios = hui.check(with_rule(twice), cases=6)[0].tightness["twice"]
    assert 1 <= ratios["subtree-utility"] <= ratios["remaining-utility"]
    assert ratios["twice"] == pytest.approx(2 * ratios["subtree-utility"])


def test_a_guess_is_told_how_close_it_comes():
    (verdict,) = hui.check("cud", cases=60)
    assert verdict.passed and 0 < max(verdict.guesses) <= 1 and "median guess" in str(verdict)
