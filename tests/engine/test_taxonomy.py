"""Itemsets across levels, and groups of required items, against brute force."""

import random
from itertools import combinations
from pathlib import Path

import pytest

import hui_framework as hui
from hui_framework.testing.cases import random_case
from hui_framework.testing.oracle import brute_force
from support import WITH_LOSSES, random_query, utilities


def ancestors(parents, item):
    return [parents[item], *ancestors(parents, parents[item])] if item in parents else []


def stacked(row, parents):
    whole = {}
    for item, utility in row.items():
        for name in (item, *ancestors(parents, item)):
            whole[name] = whole.get(name, 0) + utility
    return whole


def expected(rows, parents, query):
    def is_allowed(items, support):
        return (
            not any(up in items for item in items for up in ancestors(parents, item))
            and query.get("min_length", 1) <= len(items) <= query.get("max_length", 99)
            and support >= query.get("min_support", 1)
            and items >= set(query.get("include", ()))
            and not items & set(query.get("exclude", ()))
            and ("include_any" not in query or items & set(query["include_any"]))
        )

    every = brute_force([stacked(row, parents) for row in rows], query.get("min_utility", 1))
    found = {items: value for items, value in every.items() if is_allowed(items, value[1])}
    hides = {
        "closed": lambda one, other: (
            other > one and found[other][1] == found[one][1] and found[other] >= found[one]
        ),
        "maximal": lambda one, other: other > one,
        "minimal": lambda one, other: other < one,
    }
    for shape in hides.keys() & query.keys():
        found = {
            one: found[one] for one in found if not any(hides[shape](one, two) for two in found)
        }
    listed = [(tuple(sorted(items)), *value) for items, value in found.items()]
    return sorted(listed, key=lambda one: (-one[1], len(one[0]), one[0]))[: query.get("top")]


@pytest.mark.parametrize("algorithm", WITH_LOSSES)
def test_levels_and_groups_with_any_query_equal_brute_force(algorithm):
    for seed in range(250 if algorithm == "fold" else 50):
        chance, case = random.Random(f"{algorithm} {seed}"), random_case(seed, seed % 2 == 0, 6, 8)
        items = sorted({item for row in case.transactions for item in row})
        parents = {item: chance.choice("XYZ") for item in items if chance.random() < 0.8} | {
            items[0]: "X"
        }
        parents |= {low: high for low, high in combinations("XYZ", 2) if chance.random() < 0.4}
        parents = parents if seed % 3 else {}
        query = random_query(chance, case)
        if seed % 7 == 0 and not query.keys() & {"closed", "maximal"}:
            query["minimal"] = True
        if len(
            free := [item for item in items if item not in query.get("exclude", ())]
        ) > 1 and seed % 5 < 2 + 3 * (not parents):
            query["include_any"] = chance.sample(free, 2)
        shown = {"show": "bond"} if seed % 4 == 0 else {}
        options = {"algorithm": algorithm, "taxonomy": parents or None, "advice": False}
        found = hui.mine(case.transactions, **options, **shown, **query)
        assert list(found) == expected(case.transactions, parents, query), (case, parents, query)


def test_a_line_counts_once_in_shares_and_measures():
    data = hui.read([{"a": 1, "b": 3}, {"c": 4}], taxonomy={"a": "X", "b": "X", "X": "Y"})
    found = hui.mine(data, min_utility="50%", show="occupancy")
    assert {one.items: one.measures["occupancy"] for one in found} == dict.fromkeys(
        [("X",), ("Y",), ("c",), ("a", "b")], 1
    )


def test_levels_come_from_columns():
    lines = {"order": [1, 1, 2], "item": [*"abc"], "utility": [1, 2, 4]}
    lines |= {"kind": ["X", "X", ""], "aisle": ["Y", "Y", "Y"]}
    found = utilities(hui.mine(lines, levels="kind,aisle", min_utility=3))
    assert found == {"Y": 7, "c": 4, "X": 3, "a+b": 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,X\na,Y", "'a' has two parents"),
        ("a,X\nX,Y\nY,X", "its own ancestor"),
        ("a,b", "'b' is both a category and an item"),
        ("p,X", "gives a category to no item"),
        ("a X", "a child and its parent"),
    ],
)
def test_a_bad_taxonomy_is_refused(tmp_path, text, message):
    (tmp_path / "tree.txt").write_text(text)
    with pytest.raises(hui.InputError, match=message):
        hui.read([{"a": 1, "b": 2}], taxonomy=tmp_path / "tree.txt")


def test_what_would_count_a_line_twice_is_refused(tmp_path):
    data = hui.read([{"a": 1}], taxonomy={"a": "X"})
    for refused in (
        hui.leaders,
        lambda one: hui.convert(one, tmp_path / "a.txt"),
        lambda one: hui.explain(one, "a"),
    ):
        with pytest.raises(hui.InputError, match="cannot use taxonomy"):
            refused(data)


def test_liquor_has_its_known_totals(data_folder):
    taxonomy = data_folder / "liquor_taxonomy.txt"
    found = hui.mine(data_folder / "liquor.txt", taxonomy=taxonomy, min_utility=5_000_000)
    sums = [sum(map(one, found)) for one in (lambda x: x[1], lambda x: len(x[0]), lambda x: x[2])]
    assert [len(found), *sums] == [469, 6_257_640_175, 1127, 187_739]


def test_a_damaged_taxonomy_is_refused_or_pointed_out(cli):
    Path("sales.txt").write_text("1 2 3:6:1 2 3\n")
    Path("tree.csv").write_text("1,10\n#N/A,10\n")
    options = "mine", "sales.txt", "--taxonomy", "tree.csv"
    assert "tree.csv, line 2: '#N/A' is a spreadsheet's error" in cli(*options).err
    Path("tree.csv").write_text("1,10\n02,10\n3,20\n")
    assert "gives no category to 1 item, such as '2'" in cli(*options).err
