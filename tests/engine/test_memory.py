"""Rules that remember, count and time; structures that prepare; searches that name itemsets."""

import random
import runpy
from itertools import combinations

import numpy as np
import pytest

import hui_framework as hui
from hui_framework import kit
from hui_framework.compose.registry import Registry
from hui_framework.data.synthetic import Shape, generate
from hui_framework.testing.cases import random_case
from hui_framework.testing.oracle import brute_force, brute_force_query
from hui_plugins.structures.tid_sets import Tids, measure_tids, project_tids
from support import ROOT, answer, random_query

DATA = generate(Shape(600, 30, 9, seed=3))
CALLS, WRONG, BUSY = hui.counter("calls"), hui.counter("wrong"), hui.timer("busy")
HOPELESS = kit.reason("hopeless")


def note_the_lineage(node):
    node.notes[0] = node.item + (node.parent_notes[0] if node.length > 1 else 0)
    node.notes[1] = node.utility


@hui.pruning(
    scope="item",
    signs="any",
    state=lambda data: np.zeros(2, np.int64),
    note=note_the_lineage,
    note_size=2,
)
def remembering(node, own):
    hui.start_timer(node, BUSY)
    own[0] += 1
    seen = own[0]
    hui.count(node, CALLS)
    if node.length > 1:
        earlier = node.items[:-1].sum()
        hui.count(node, WRONG, node.parent_notes[0] != earlier)
        hui.count(node, WRONG, node.sibling_notes[0] != earlier - node.items[-2] + node.item)
        hui.count(node, WRONG, node.parent_notes[1] != node.parent_utility)
    hui.count(node, WRONG, (node.parent_support < 1) + (own[0] != seen))
    hui.stop_timer(node, BUSY)
    return node.parent_subtree_utility < node.threshold and node.length < 0


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("base", ["efim", "fhn", "two-phase", "up-growth"])
def test_notes_and_parents_survive_any_search_and_stolen_work(base, threads):
    algorithm = {"extends": base, "pruning": [remembering]}
    found = hui.mine(DATA, min_utility="1.5%", algorithm=algorithm, threads=threads)
    assert list(found) == list(hui.mine(DATA, min_utility="1.5%"))
    assert found.stats["counters"]["wrong"] == 0 < found.stats["phases"]["busy"]
    assert found.stats["counters"]["calls"] == found.stats["candidates"]


def test_state_lasts_for_a_run_and_no_longer():
    @hui.pruning(scope="itemset", state=lambda data: np.zeros(1, np.int64), lossy=True)
    def first_few(node, seen, most: int = 3):
        seen[0] += 1
        return seen[0] > most

    algorithm = hui.load_algorithm({"extends": "efim", "pruning": [first_few]})
    for _ in range(2):
        assert len(hui.mine(DATA, min_utility="1%", algorithm=algorithm, threads=1)) == 3


def test_a_structure_prepares_and_drops_under_a_reason():
    def item_twu(data):
        gains = np.repeat(data.transaction_gains(), np.diff(data.starts))
        return {"twu_of": np.bincount(data.items, gains).astype(np.int64)}

    @hui.structure(measured=kit.FIELDS, prepare=item_twu)
    class Screened(Tids):
        twu_of: hui.Int64s

        def load(self, frame):
            pass

        def project(self, parent, frame):
            project_tids(self, parent, frame)

        def measure(self, parent, frame):
            measure_tids(self, frame)
            for slot in frame.live:
                if self.twu_of[frame.offered[slot]] < frame.threshold:
                    kit.drop_candidate(frame, slot, HOPELESS)

    rows = [{"a": 1, "b": 9, "c": 1}, {"b": 9, "d": 9}, {"b": 5, "d": 1}]
    algorithm = {"extends": "efim", "structure": Screened, "bounds": [], "order": "lexical"}
    found = hui.mine(rows, min_utility=12, algorithm=algorithm)
    assert answer(found) == brute_force(rows, 12) and found.stats["pruned"]["hopeless"] > 0


@pytest.mark.parametrize("structure", ["utility-list", "compact-utility-list"])
def test_the_rows_of_utility_lists_add_up(structure):
    @hui.pruning(scope="subtree", signs="any")
    def adding(node):
        utility = support = gains = 0
        for row in node.rows:
            utility, support = utility + row.utility, support + row.weight
            gains += row.remaining - np.maximum(row.utilities, 0).sum()
        hui.count(node, WRONG, (utility != node.utility) + (support != node.support) + abs(gains))
        for index, row in enumerate(node.transaction_rows):
            hui.count(node, WRONG, row.transaction != node.transactions[index])
        return False

    algorithm = {"extends": "fhn", "structure": structure, "pruning": [adding]}
    data = generate(Shape(200, 12, 6, losses=0.2))
    assert hui.mine(data, min_utility="2%", algorithm=algorithm).stats["counters"] == {"wrong": 0}


@pytest.mark.parametrize("guess", ["riu", "cud", "liu", "rich-baskets", None])
def test_any_guess_gives_the_same_top(guess):
    wild = hui.threshold("wild")(lambda guessing: 10.0**30)
    algorithm = {"extends": "fold", "thresholds": [guess or wild]}
    for seed in range(25):
        case = random_case(seed, True)
        query = random_query(random.Random(seed), case) | {"top": 1 + seed % 6}
        found = hui.mine(case.transactions, algorithm=algorithm, advice=False, **query)
        assert list(found) == brute_force_query(case.transactions, **query)


def test_cud_and_liu_are_the_papers_values():
    rows = [dict(zip("abcd", values, strict=True)) for values in ([1, 2, 3, 9], [2, 2, 4, 8])]
    rows += [{"b": 1, "c": 1, "d": 1}, {"c": 1, "d": 1}, {"d": 1}]  # so a < b < c < d by TWU
    utility = {"".join(sorted(items)): value[0] for items, value in brute_force(rows).items()}
    sets = {
        "cud": map("".join, combinations("abcd", 2)),
        "liu": ["ab", "bc", "cd", "abc", "bcd", "abcd"],
    }
    for name, itemsets in sets.items():
        third = sorted(utility[items] for items in [*"abcd", *itemsets])[-3]
        assert hui.mine(rows, top=3, set={"thresholds": [name]}).stats["first_threshold"] == third


def test_every_helper_of_a_query_can_be_taken_out_and_nothing_else():
    rules = Registry.installed().query_rules
    helpers = [rule.name for rule in rules if rule.is_optional]
    for seed in range(150):
        chance, case = random.Random(seed), random_case(seed, True)
        query, gone = random_query(chance, case), chance.sample(helpers, chance.randint(1, 9))
        found = hui.mine(case.transactions, set={"pruning-": gone}, advice=False, **query)
        assert list(found) == brute_force_query(case.transactions, **query), gone
        assert not found.stats["pruned"].keys() & set(gone)
    with pytest.raises(hui.InputError, match="'not-closed' cannot be taken out"):
        hui.load_algorithm(settings={"pruning-": ["not-closed"]})


def test_a_search_may_name_its_itemsets():
    @hui.search()
    def all_subsets(run):
        items = run.root.items.tolist()
        subsets = [one for size in range(len(items) + 1) for one in combinations(items, size)]
        assert np.array_equal(run.evaluate(subsets), run.report(subsets))
        run.report(subsets)

    for seed in range(40):
        case = random_case(seed, True)
        query = random_query(random.Random(seed), case)
        algorithm = {"extends": "efim", "search": all_subsets}
        if query.keys() & {"closed", "maximal"}:
            continue
        found = hui.mine(case.transactions, algorithm=algorithm, advice=False, **query)
        assert list(found) == brute_force_query(case.transactions, **query)
    with pytest.raises(hui.InputError, match="cannot do closed=True"):
        hui.mine(DATA, algorithm=algorithm, closed=True)


def test_the_genetic_example_is_right_but_approximate():
    genetic = runpy.run_path(ROOT / "examples" / "genetic" / "genetic.py")["genetic"]
    search = {"name": genetic, "generations": 5}
    found = hui.mine(DATA, min_utility="1%", algorithm={"extends": "efim", "search": search})
    assert found.approximate and set() < set(found) < set(hui.mine(DATA, min_utility="1%"))


def test_tighter_estimates_leave_fewer_candidates():
    runs = [
        hui.mine(DATA, min_utility="4%", algorithm=name).stats
        for name in ("two-phase", "ihup", "up-growth", "up-growth-plus")
    ]
    by_twu, ihup, plain, plus = (run["counters"]["phase 1 candidates"] for run in runs)
    assert by_twu == ihup > plain > plus >= runs[0]["itemsets"] > 0
    assert all(run["phases"].keys() == {"phase 1", "phase 2"} for run in runs)


def test_hup_miners_rules_save_joins_under_their_own_names():
    rows = [dict.fromkeys("abc", 3)] * 4 + [dict.fromkeys("abd", 3)] * 4 + [{"c": 9, "d": 9}] * 8
    found = hui.mine(rows, min_utility=40, algorithm="hup-miner", set={"pu-prune.partitions": 4})
    assert answer(found) == brute_force(rows, 40) and found.stats["pruned"]["pu-prune"] > 0
    assert hui.mine(DATA, min_utility="2%", algorithm="hup-miner").stats["pruned"]["la-prune"] > 0
