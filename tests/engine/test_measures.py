"""Measures, shapes, ranking and constraints, against definitions that share no code with them."""

import csv
import json
import random
import shlex
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import hui_framework as hui
from hui_framework.testing.cases import random_case
from hui_framework.testing.oracle import brute_force

PERIODS = 3
BASKETS = [{"a": 5, "b": 2}, {"a": 4, "b": 1, "c": 9}, {"b": 3, "c": -1}, {"a": 1}]


def measured(rows):
    gains = [sum(max(value, 0) for value in row.values()) for row in rows]
    for items, (utility, support) in brute_force(rows, 1).items():
        holders = [at for at, row in enumerate(rows) if items <= row.keys()]
        marks = [0, *(at + 1 for at in holders), len(rows)]
        periods = {at % PERIODS for at in holders}
        shares = [sum(rows[at][item] for item in items) / gains[at] for at in holders if gains[at]]
        yield (
            items,
            {
                "utility": utility,
                "support": support,
                "length": len(items),
                "average-utility": Fraction(utility, len(items)),
                "all-confidence": Fraction(
                    support, max(sum(item in row for row in rows) for item in items)
                ),
                "bond": Fraction(support, sum(not items.isdisjoint(row) for row in rows)),
                "occupancy": sum(shares) / support,
                "max-period": int(np.diff(marks).max()),
                "average-period": Fraction(len(rows), support + 1),
                "on-shelf-share": Fraction(
                    utility, sum(gain for at, gain in enumerate(gains) if at % PERIODS in periods)
                ),
            },
        )


def expected(rows, query):
    allowed = {
        items: values
        for items, values in measured(rows)
        if values["utility"] >= query["min_utility"]
        and values["support"] >= query.get("min_support", 1)
        and query.get("min_length", 1) <= len(items) <= query.get("max_length", 99)
        and items.issuperset(query.get("include", ()))
        and items.isdisjoint(query.get("exclude", ()))
        and all(values[name] >= least for name, least in query["at_least"].items())
        and all(values[name] <= most for name, most in query["at_most"].items())
    }
    supports = {items: support for items, (_, support) in brute_force(rows).items()}

    def is_hidden(items, own):
        point = own["utility"], own["support"]
        points = {other: (one["utility"], one["support"]) for other, one in allowed.items()}
        if query.get("closed"):
            return any(
                o > items and s == point[1] and u >= point[0] for o, (u, s) in points.items()
            )
        if query.get("skyline"):
            return any(u >= point[0] and s >= point[1] for u, s in set(points.values()) - {point})
        if query.get("generators"):
            return any(other < items and supports[other] == point[1] for other in supports)
        if query.get("maximal"):
            return any(other > items for other in allowed)
        return query.get("minimal") and any(other < items for other in allowed)

    kept = [(sorted(items), own) for items, own in allowed.items() if not is_hidden(items, own)]
    rank = query.get("rank", "utility")
    kept.sort(key=lambda one: (-one[1][rank], -one[1]["utility"], len(one[0]), one[0]))
    return kept[: query.get("top")]


def random_query(chance, case):
    table = [values for _, values in measured(case.transactions)]
    labels = sorted({item for row in case.transactions for item in row})
    query = {"min_utility": chance.choice((1, 1, case.min_utility)), "at_least": {}, "at_most": {}}
    if not table:
        return query
    names = list(table[0])
    for name in chance.sample(names, chance.choice((0, 1, 1, 2))):
        side, value = chance.choice(("at_least", "at_least", "at_most")), chance.choice(table)[name]
        # A double has no exact tie.
        query[side][name] = min(round(value, 3) - 0.0000123, 1) if name == "occupancy" else value
    options = {
        "rank": chance.choice([name for name in names if name != "occupancy"]),
        "top": chance.randint(1, 6),
        "show": chance.choice(names),
        chance.choice(("closed", "maximal", "minimal", "generators", "skyline")): True,
    }
    query |= {key: value for key, value in options.items() if chance.random() < 0.5}
    constraints = {
        "min_support": chance.randint(1, 3),
        "min_length": 2,
        "max_length": chance.randint(2, 4),
        "include": labels[:1],
        "exclude": labels[1:][-1:],
    }
    return query | {key: value for key, value in constraints.items() if chance.random() < 0.15}


def with_periods(rows):
    return hui.read(rows).with_column("period", np.arange(len(rows)) % PERIODS)


@pytest.mark.parametrize(
    ("algorithm", "count"),
    [("fold", 900), ("fhn", 200), ("huiniv-mine", 200), ("d2hup", 150), ("efim", 150)],
)
def test_mixed_queries_equal_brute_force(algorithm, count):
    loaded = hui.load_algorithm(algorithm)
    for seed in range(count):
        chance = random.Random(f"{algorithm} {seed}")
        losses = not loaded.unfit_for_losses() and seed % 2
        rows = 150 if seed % 25 == 0 else 12  # past one word of bits
        case = random_case(chance.getrandbits(32), losses, most_rows=rows)
        query = random_query(chance, case)
        result = hui.mine(
            with_periods(case.transactions),
            algorithm=loaded,
            threads=1 + (seed % 3 == 0),
            advice=False,
            **query,
        )
        truth = expected(case.transactions, query)
        assert [tuple(one) for one in result] == [
            (tuple(items), values["utility"], values["support"]) for items, values in truth
        ], (seed, query)
        for one, (_, values) in zip(result, truth, strict=True):
            for name, value in one.measures.items():
                assert float(value) == pytest.approx(float(values[name])), (seed, name)


def test_reference_answers(data_folder, cli):
    with (data_folder / "expected-measures.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if "--taxonomy" not in row["options"]]
    for row in rows:
        options = shlex.split(row["options"])
        out = cli("mine", data_folder / row["file"], *options, "--format", "jsonl").out
        found = [json.loads(line) for line in out.splitlines()]
        assert {
            "itemsets": len(found),
            "utility_sum": sum(one["utility"] for one in found),
            "length_sum": sum(len(one["items"]) for one in found),
            "support_sum": sum(one["support"] for one in found),
        }.items() <= {key: int(row[key]) for key in row if key.endswith(("_sum", "sets"))}.items()
    assert len(rows) >= 13


@pytest.mark.parametrize(
    ("extension", "stream"),
    [
        *((name, False) for name in ("txt", "csv", "jsonl", "parquet", "xlsx", "html")),
        *((name, True) for name in ("txt", "csv", "jsonl")),
    ],
)
def test_every_format_has_the_measure(tmp_path, extension, stream):
    path = tmp_path / f"out.{extension}"
    query = {"at_least": {"bond": 0.5}, "include": "a", "min_length": 2, "output": path}
    hui.mine(BASKETS, advice=False, stream=stream, **query)
    readers = {
        "csv": pd.read_csv,
        "jsonl": lambda path: pd.read_json(path, lines=True),
        "parquet": pd.read_parquet,
        "xlsx": lambda path: pd.read_excel(path, engine="calamine"),
    }
    if extension in readers:
        assert readers[extension](path)["bond"].tolist() == [0.5]
    elif extension == "txt":
        assert path.read_text().rstrip().endswith("#BOND: 0.5")
    else:
        assert "bond" in path.read_text() and "0.5" in path.read_text()


def test_money_is_in_the_datas_units_and_ratios_are_exact():
    baskets = [{"a": 0.1, "b": 0.5}] * 3 + [{"a": 0.2}] * 7
    result = hui.mine(baskets, at_least={"bond": 0.3, "average-utility": 0.9}, min_length=2)
    assert [one.measures for one in result] == [{"bond": 0.3, "average-utility": 0.9}]
    assert result.to_pandas()["bond"].tolist() == [0.3]
    assert not hui.mine(baskets, at_least={"bond": "0.300000000000000001"}, min_length=2)


def test_a_period_comes_from_a_table_or_a_fourth_field(tmp_path):
    (tmp_path / "a.csv").write_text("order,item,profit,week\n1,a,2,w1\n2,b,6,w1\n3,c,5,w2\n")
    table = hui.read(tmp_path / "a.csv", period="week")
    hui.convert(table, tmp_path / "a.txt")
    for data in (table, tmp_path / "a.txt"):
        result = hui.mine(data, rank="on-shelf-share", advice=False)
        assert [one.measures["on-shelf-share"] for one in result] == [1, 0.75, 0.25]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"show": "bnod"}, "Did you mean 'bond'"),
        ({"at_least": {"bond": 30}}, "lies from 0 to 1"),
        ({"at_least": {"bond": "nan"}}, "takes a number"),
        ({"at_least": "bond"}, "a measure and a value"),
        ({"at_least": {"on-shelf-share": 0.1}}, "needs a period"),
        ({"minimal": True, "skyline": True}, "not both"),
        ({"rank": "max-period"}, "Nothing limits this search"),
    ],
)
def test_bad_queries(query, message):
    with pytest.raises(hui.InputError, match=message):
        hui.mine([dict.fromkeys(map(str, range(40)), 1)], **query)
