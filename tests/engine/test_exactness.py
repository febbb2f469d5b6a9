"""Every valid combination of the built-ins equals brute force."""

import os
import platform
import random
import subprocess
import sys
from itertools import combinations, product

import pytest

import hui_framework as hui
from hui_framework.compose.registry import HOOKS, Registry
from hui_framework.data.synthetic import Shape, generate
from hui_framework.io.spmf.writer import write_spmf
from hui_framework.jit.machine_code import has_feature
from hui_framework.testing.cases import random_case
from hui_framework.testing.oracle import brute_force
from support import ALGORITHMS, WITH_LOSSES, answer, utilities

PARAMETERS = {
    "join_abort": [False, True],
    "density": [0, 0.5, 2],
    "reverse": [False, True],
    "rounds": [0, 1, 2],
    "min_items": [0, 1, 3],
    "items": [0, 3, 16, 99],
    "min_length": [0, 1, 3],
    "max_candidates": [1000],
    "partitions": [1, 3, 50],
    "node_minimums": [False, True],
    "baskets": [0, 9],
}


def built_in(kind):
    registry = Registry.installed()
    return [
        name
        for name, component in registry.components.items()
        if component.kind == kind and registry.packages[component] == "hui-framework"
        if not getattr(component, "of", None)
    ]


def is_valid(document):
    try:
        hui.load_algorithm(document)
    except hui.InputError:
        return False
    return True


def check(document, seed, **options):
    algorithm = hui.load_algorithm(document)
    case = random_case(seed, losses=not algorithm.unfit_for_losses() and seed % 4 > 0, most_items=9)
    found = hui.mine(
        case.transactions, min_utility=case.min_utility, algorithm=algorithm, **options
    )
    assert answer(found) == brute_force(case.transactions, case.min_utility), (document, seed)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_presets(algorithm):
    for seed in range(100):
        check(algorithm, seed)


@pytest.mark.parametrize(
    ("search", "structure"), [*product(built_in("search"), built_in("structure"))]
)
def test_combinations(search, structure):
    """Each order and each pair of rules, and random sets of rules, on one search and structure."""
    chance = random.Random(search + structure)
    base = {"search": search, "structure": structure, "order": "lexical"}
    orders = [
        {"name": name, "negatives_last": last, "dynamic": dynamic}
        for name, last, dynamic in product(built_in("order"), (False, True), (False, True))
    ]
    orders = [order for order in orders if is_valid(base | {"order": order})]
    rules = [("bounds", name) for name in built_in("bound")]
    rules += [("pruning", name) for name in built_in("pruning")]
    rules = [(key, name) for key, name in rules if is_valid(base | {key: [name]})]
    rule_sets = [{one, other} for one, other in product(rules, rules) if one <= other]
    rule_sets += [set(chance.sample(rules, chance.randint(0, len(rules)))) for _ in range(60)]
    if search != "depth-first":  # there, each pair has met on this structure
        rule_sets = chance.sample(rule_sets, 40)
    for index, chosen in enumerate(rule_sets):
        document = base | {"order": orders[index % len(orders)], "bounds": [], "pruning": []}
        for key, name in sorted(chosen):
            document[key].append(name)
        check(document, chance.randrange(10**6), threads=1 + index % 2)


def test_every_parameter_has_values_to_try():
    components = Registry.installed().components
    names = (name for kind in HOOKS for name in built_in(kind))
    parameters = {key for name in names for key in components[name].parameters}
    assert parameters == {*PARAMETERS, "negatives_last", "dynamic", "after"}


@pytest.mark.parametrize(
    ("search", "structure"), [*product(built_in("search"), built_in("structure"))]
)
def test_parameters(search, structure):
    """Each value of each parameter, beside a random bound, alone and with random rules."""
    chance, components = random.Random(structure + search), Registry.installed().components

    def entry(name, fixed):
        own = [key for key in components[name].parameters if key in PARAMETERS]
        return {"name": name} | {key: fixed.get(key, chance.choice(PARAMETERS[key])) for key in own}

    base = {"search": search, "structure": structure, "order": "lexical"}
    fitting = [name for name in built_in("pruning") if is_valid(base | {"pruning": [name]})]
    for key, values in PARAMETERS.items():
        for value, alone in product(values, (True, False)):
            bound = chance.choice(built_in("bound"))
            owners = [name for name in fitting if key in components[name].parameters]
            others = [] if alone else chance.sample(fitting, 2)
            document = {
                **{part: entry(name, {key: value}) for part, name in base.items()},
                "bounds": [bound],
                "pruning": [entry(name, {key: value}) for name in sorted({*owners, *others})],
            }
            check(document, chance.randrange(10**6))


def test_an_aborted_join_proves_nothing_of_supersets():
    algorithm = {"extends": "hui-miner", "search": "level-wise", "bounds": ["twu"]}
    algorithm["structure"] = {"join_abort": True}
    basket = {"a": 9, "b": 1, "c": 1}
    assert utilities(hui.mine([basket], min_utility=11, algorithm=algorithm)) == {"a+b+c": 11}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("scale", [2**31 // 40, 2**31, 2**48])
def test_sums_near_and_past_32_bits(algorithm, scale):
    for seed in range(12):
        case = random_case(seed, losses=algorithm in WITH_LOSSES)
        data = [{item: value * scale for item, value in row.items()} for row in case.transactions]
        found = hui.mine(data, min_utility=case.min_utility * scale, algorithm=algorithm)
        assert answer(found) == brute_force(data, case.min_utility * scale)


def wide_case(seed, losses):
    """Many items in short baskets, so that rows are sparse and span several vectors."""
    chance = random.Random(seed)
    items = [str(item) for item in range(chance.choice((20, 40, 90, 200)))]
    low = -6 if losses else 0
    rows = [chance.sample(items, chance.randint(1, 5)) for _ in range(120)]
    rows += chance.choices(rows, k=60)
    return [{item: chance.randint(low, 12) for item in [*row, "x", "y"]} for row in rows]


@pytest.mark.parametrize(
    "algorithm",
    [
        *ALGORITHMS,
        {"extends": "fold", "order": {"name": "support-ascending"}},
        {"extends": "fold", "order": "twu-descending", "structure": {"density": 0}},
        {"extends": "fold", "order": "twu-descending", "structure": {"density": 2}},
        {"extends": "d2hup", "order": "twu-descending"},
        {"extends": "fhn", "order": "twu-descending", "structure": {"join_abort": True}},
    ],
    ids=str,
)
def test_many_items(algorithm):
    for seed in range(8):
        data = wide_case(seed, not hui.load_algorithm(algorithm).unfit_for_losses())
        found = hui.mine(data, min_utility=20 + 6 * seed, algorithm=algorithm)
        assert answer(found) == brute_force(data, 20 + 6 * seed)


@pytest.mark.parametrize(
    ("shape", "threshold"),
    [
        (Shape(3000, 60, 12, losses=0.2, returns=0.05), "0.8%"),
        (Shape(12, 700, 90, losses=0.4, returns=0.05, skew=0.2, bundles=0), None),
        (Shape(30_000, 5000, 6, losses=0.3, seed=3), "0.02%"),
    ],
    ids=["dense", "long", "sparse"],
)
def test_algorithms_and_threads_give_the_same_bytes(shape, threshold, tmp_path):
    database, texts = generate(shape), set()
    threshold = threshold or max(row[row > 0].sum() for _, row in database.transactions()) - 40
    for algorithm in ["fold", "efim"] if shape.length > 50 else WITH_LOSSES:
        for threads in (1, 2, 5):
            path = tmp_path / "out.jsonl"
            hui.mine(
                database, min_utility=threshold, algorithm=algorithm, threads=threads, output=path
            )
            texts.add(path.read_bytes())
    assert len(texts) == 1
    assert texts.pop().count(b"\n") > 100


@pytest.mark.parametrize("algorithm", ["fold", "efim", "fhn", "d2hup"])
def test_one_basket_of_600_items(algorithm):
    basket = {str(item): 10 + item for item in range(600)}
    whole = sum(basket.values())
    result = hui.mine([basket], min_utility=whole - 11, algorithm=algorithm)
    assert [(len(s.items), s.utility) for s in result] == [
        (600, whole),
        (599, whole - 10),
        (599, whole - 11),
    ]


@pytest.mark.slow
def test_eucs_fits_100_000_items():
    database = generate(Shape(60_000, 100_000, 8, skew=0.1))
    fhm, fold = (hui.mine(database, min_utility=3000, algorithm=name) for name in ("fhm", "fold"))
    assert database.item_count > 90_000
    assert fhm.stats["pruned"]["eucp"] > 0
    assert answer(fhm) == answer(fold) != {}


def test_results_are_ranked_by_utility_then_length_then_items():
    data = [{str(item): 1 + item % 2 for item in range(3, 19)}]
    found = list(hui.mine(data, min_utility=1, threads=3))
    assert len(found) == 2**16 - 1
    assert found == sorted(found, key=lambda s: (-s.utility, len(s.items), list(map(int, s.items))))
    assert all(list(s.items) == sorted(s.items, key=int) for s in found)


def test_a_threshold_past_32_bits_when_each_item_stays_below():
    data = [{f"{row}{item}": 2**27 for item in "abcde"} for row in range(40)]
    unbounded = {"extends": "fold", "bounds": []}
    assert len(hui.mine(data, min_utility=2**32 + 5, algorithm=unbounded)) == 0
    assert len(hui.mine(data, min_utility=5 * 2**27, algorithm=unbounded)) == 40


def best_utility(rows):
    """For each set of rows, take every shared item that gains over them."""
    best = 0
    for size in range(1, len(rows) + 1):
        for chosen in combinations(rows, size):
            shared = set.intersection(*map(set, chosen))
            best = max(best, sum(max(0, sum(row[item] for row in chosen)) for item in shared))
    return best


def test_row_sets_prunes_only_what_is_low():
    fired = 0
    for chance in map(random.Random, range(20)):
        values = [-40, -11, *range(9, 40)]
        rows = [
            {item: chance.choice(values) for item in chance.sample(range(150), 70)}
            for _ in range(6)
        ]
        threshold = best_utility(rows) - 25
        fold, efim = (hui.mine(rows, min_utility=threshold, algorithm=a) for a in ("fold", "efim"))
        assert answer(fold) == answer(efim) != {}
        fired += fold.stats["pruned"]["row-sets"]
    assert fired > 20


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="these are x86 processors")
def test_a_processor_without_wide_vectors(tmp_path):
    """The portable forms of the vector operations, which this machine would never pick."""
    database = generate(Shape(500, 70, 14, losses=0.2))
    with (tmp_path / "data.txt").open("wb") as file:
        write_spmf(database, file)
    hui.mine(database, min_utility="1%", output=tmp_path / "expected.txt")
    command = [sys.executable, "-m", "hui_framework", "mine", "data.txt", "--min-utility", "1%"]
    for features in ("", "+avx2") if has_feature("avx2") else ("",):
        cpu = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": features}
        run = subprocess.run(command, cwd=tmp_path, env=os.environ | cpu, capture_output=True)
        assert run.stdout == (tmp_path / "expected.txt").read_bytes() != b""
