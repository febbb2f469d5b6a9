"""Bundles, offers and loss leaders: what is planted is found, and chance is not."""

import json
import math
import random
import zipfile
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hui_framework as hui
from hui_framework.data.chance import poisson_tail
from hui_framework.testing.cases import random_case
from hui_framework.testing.oracle import brute_force

PLANTED = {("cake", "candles"), ("dip", "nachos", "salsa")}


def shop(seed, orders=3000, planted=True):
    """Baskets of very uneven size. Items below 40 lose money, and bring nothing."""
    chance, lines = np.random.default_rng(seed), []
    weights = 1 / np.arange(8, 208)
    for order in range(orders):
        size = min(int(chance.lognormal(1.2, 0.9)) + 1, 60)
        items = [f"i{n:03}" for n in chance.choice(200, size, False, weights / weights.sum())]
        day, shop = pd.Timestamp("2024-01-01") + pd.Timedelta(days=order * 360 // orders), order % 3
        if planted:
            items += ["cake", "candles"] * (chance.random() < 0.04)
            items += ["dip", "nachos", "salsa"] * (chance.random() < 0.15 and day.month > 9)
            items += ["coal", "steak"] * (chance.random() < 0.1 and shop == 0)
        for item in items:
            profit = {"coal": -2, "steak": 40}.get(item, -0.5 if "i000" < item < "i040" else 6)
            lines.append((order, item, profit * chance.integers(1, 4), day, shop, order % 700))
    return pd.DataFrame(lines, columns=["order", "item", "profit", "date", "store", "who"])


@pytest.fixture(scope="module")
def sales():
    return shop(1)


def plain_lift(rows, items):
    def size_class(row):
        return int(math.log(len(row)) / math.log(1.3))

    def counts(part):
        return Counter(size_class(row) for row in rows if part <= row.keys())

    if len(items) == 1:
        return 1
    sizes, parts = (
        counts(set()),
        (set(one) for n in range(1, len(items)) for one in combinations(items, n)),
    )
    pairs = ((counts(part), counts(set(items) - part)) for part in parts)
    return counts(set(items)).total() / max(
        sum(a[c] * b[c] / sizes[c] for c in a) for a, b in pairs
    )


def test_lift_and_surplus_are_their_definitions():
    for seed in range(25):
        rows = random_case(seed, True, 6, 14).transactions
        found = hui.mine(rows, min_utility=1, show=["lift", "surplus"], advice=False)
        for one in found:
            lift = plain_lift(rows, one.items)
            assert [*one.measures.values()] == pytest.approx(
                [lift, one.utility * (1 - 1 / lift)], abs=1e-9
            )
        best = sorted((one.measures["surplus"] for one in found), reverse=True)[:3]
        assert [
            one.measures["surplus"] for one in hui.mine(rows, rank="surplus", top=3, advice=False)
        ] == best
    with pytest.raises(hui.InputError, match="Add max_length=16"):
        hui.mine([dict.fromkeys(range(20), 1)], top=1, show="lift")


def test_bundles_are_those_of_the_plain_method():
    chance = random.Random(4)
    errands = [chance.sample("abcdefghijkl", chance.randint(2, 3)) for _ in range(7)]
    rows = [
        {
            item: chance.randint(-2, 9)
            for item in (*chance.choice(errands), chance.choice("abcdefghijkl"))
        }
        for _ in range(900)
    ]
    passing, uses, expected = [], Counter(), []
    for items, (utility, support) in brute_force(rows, 1).items():
        lift, level = plain_lift(rows, items), 0.05 / math.comb(12, len(items))
        if lift >= 1.5 and poisson_tail(support, support / lift) <= level:
            passing.append((utility * (1 - 1 / lift), sorted(items)))
    for _, items in sorted(passing, reverse=True):
        if all(uses[item] < 2 for item in items):
            expected.append(items)
            uses.update(items)
    assert [row["items"] for row in hui.bundles(rows)] == expected and len(expected) > 3


def test_planted_bundles_are_found_with_their_seasons_and_places(sales):
    found = {tuple(row["items"]): row for row in hui.bundles(sales, per="quarter", customer="who")}
    assert found.keys() >= PLANTED and not any(item[1:].isdigit() for key in found for item in key)
    cake, party = (found[items] for items in sorted(PLANTED))
    assert (cake["pattern"], party["pattern"], party["2024-Q1"]) == ("steady", "seasonal", 0)
    own = sales[sales["item"].isin(["cake", "candles"])]
    assert (cake["utility"], cake["customers"]) == (own["profit"].sum(), own["who"].nunique())
    assert (
        cake["largest_order_share"]
        == own.groupby("order")["profit"].sum().max() / own["profit"].sum()
    )
    by_store = {tuple(row["items"]): row["pattern"] for row in hui.bundles(sales, per="store")}
    assert by_store["coal", "steak"] == "local"
    assert not len(hui.bundles(sales, customer="who", min_customers=200))


def test_a_holdout_is_never_used_to_choose(sales):
    found = {tuple(row["items"]): row for row in hui.bundles(sales, holdout="2024-09-01")}
    assert found.keys() == {("cake", "candles"), ("coal", "steak")}
    assert all(row["holdout_lift"] > 5 for row in found.values())
    with pytest.raises(
        hui.InputError, match="2024-01-01 to 2024-12-25, so the time from 2025-01-01 has too few"
    ):
        hui.bundles(sales, holdout="2025-01-01")
    with pytest.raises(hui.InputError, match="too few orders"):
        hui.bundles(sales[:20])


@pytest.mark.parametrize("seed", [2, 3])
def test_shuffled_baskets_give_next_to_nothing(seed):
    data = shop(seed)
    data["item"] = np.random.default_rng(seed).permutation(data["item"])
    data["profit"] = np.where(data["item"].between("i001", "i120"), -0.5, data["profit"].abs())
    found, verdicts = hui.bundles(data), hui.leaders(data).to_pandas()["verdict"]
    assert len(found) <= 1 and "No " in found.caption.notes[0] and len(hui.offers(data)) <= 2
    assert len(verdicts) == 120 and (verdicts == "pays").mean() <= 0.03


def test_a_planted_leader_pays_as_explain_says(sales):
    found = {row["item"]: row for row in hui.leaders(sales)}
    assert [item for item, row in found.items() if row["verdict"] == "pays"] == ["coal"]
    part = hui.explain(sales, "coal").items[0]
    assert [found["coal"][key] for key in ("loss", "uplift", "low", "high")] == [
        -part.overall,
        *part[5:8],
    ]


def test_offers_are_worth_their_excess(sales):
    found = hui.offers(sales, per_item=1).to_pandas().set_index("item")
    assert (found["offer"]["coal"], found["offer"]["cake"]) == ("steak", "candles")
    assert "steak" not in found.index  # coal loses money
    orders = sales.assign(
        steak=sales["profit"] * (sales["item"] == "steak"), coal=sales["item"] == "coal"
    )
    orders = orders.groupby("order").agg(
        size=("item", "size"), steak=("steak", "sum"), coal=("coal", "any")
    )
    usual = orders.groupby((np.log(orders["size"]) / math.log(1.3)).astype(int))["steak"].transform(
        "mean"
    )
    assert found["value"]["coal"] == pytest.approx(
        (orders["steak"] - usual)[orders["coal"]].mean(), abs=1e-3
    )
    assert (found["confidence"]["coal"], found["orders_without"]["coal"]) == (1, 0)


def test_later_finds_what_buyers_come_back_for():
    data = shop(5, planted=False)
    firsts = data.drop_duplicates("order")[:600:4]
    for item, days, first in (("printer", 0, 0), ("ink", 10, 10_000), ("drum", 45, 20_000)):
        more = firsts.assign(item=item, profit=9, order=firsts["order"] + first)
        data = pd.concat([data, more.assign(date=more["date"] + pd.Timedelta(days=days))])
    found = hui.offers(data, later="30d", customer="who")
    assert [(row["item"], row["offer"], row["confidence"]) for row in found] == [
        ("printer", "ink", 1)
    ]
    with pytest.raises(hui.InputError, match="Name its column with customer"):
        hui.offers(data, later="30d")


@pytest.mark.parametrize("command", ["bundles", "offers", "leaders"])
def test_every_format_holds_the_table_as_text(cli, sales, command):
    hostile = sales.assign(name=sales["item"].replace({"coal": "=1+1<script>x()</script>"}))
    hostile.to_csv("sales.csv", index=False)
    for format in ("csv", "jsonl", "parquet", "xlsx", "html", "txt"):
        run = cli(
            command,
            Path("sales.csv").resolve(),
            "--label",
            "name",
            "--where",
            "store<3",
            "-o",
            f"a.{format}",
        )
        assert run.status == 0, run.err
    rows = list(map(json.loads, Path("a.jsonl").read_text().splitlines()))
    table = getattr(hui, command)("sales.csv", label="name")
    assert (
        len(rows)
        == len(table)
        == len(pd.read_csv("a.csv"))
        == len(pd.read_parquet("a.parquet"))
        > 0
    )
    assert "coal" in str(rows) and "'=1+1" in Path("a.csv").read_text()
    page = Path("a.html").read_text()
    assert "<script>x" not in page + table._repr_html_() and str(Path.cwd()) not in page
    assert all(
        text in page
        for text in ("sales.csv", "2024-01-01 to 2024-12-25", "store&lt;3", "profit: profit")
    )
    settings = pd.read_excel("a.xlsx", "Settings", engine="calamine", header=None, index_col=0)[1]
    assert settings["Filters"] == "store<3" and b"<f>" not in zipfile.ZipFile("a.xlsx").read(
        "xl/worksheets/sheet1.xml"
    )
    assert "<script>x" in cli(command, "sales.csv", "--label", "name").out


def test_explain_writes_every_order_and_mine_points_to_bundles(cli, sales):
    postage = sales.drop_duplicates("order").assign(item="postage", profit=99)
    pd.concat([sales, postage]).to_csv("sales.csv", index=False)
    assert "'postage' is in 20 of the first 20 rows. `hui bundles`" in cli("mine", "sales.csv").err
    cli("explain", "sales.csv", "cake", "candles", "-o", "orders.csv")
    assert set(pd.read_csv("orders.csv")["order"]) == set(sales["order"][sales["item"] == "cake"])


def test_offers_point_out_a_charge_that_fills_the_best_rows():
    rows = [{f"web {n % 12}": 1, "postage": 5} for n in range(600)]
    rows += [{f"shop {n % 7}": 1, f"bag {n % 5}": 1} for n in range(3000)]
    assert "postage is the offer in 12 of the most valuable rows" in repr(hui.offers(rows))
    assert "is the offer in" not in repr(hui.offers(rows, exclude="postage"))


def test_a_department_is_judged_within_the_whole_orders(sales, caplog):
    chosen = ["cake", "candles", "coal", "i001"]
    party = sales.assign(aisle=np.where(sales["item"].isin(chosen), "x", "y"))
    cake = next(row for row in hui.bundles(sales) if row["items"] == ["cake", "candles"])
    assert list(hui.bundles(party, where="aisle=x")) == [cake]
    assert hui.explain(party, cake["items"], where="aisle=x").lift == pytest.approx(cake["lift"])
    one_store = [row for row in hui.leaders(sales[sales["store"] == 0]) if row["item"] in chosen]
    assert list(hui.leaders(party, where=["aisle=x", "store=0"])) == one_store
    assert list(hui.bundles(sales, where="store=1")) == list(
        hui.bundles(sales[sales["store"] == 1])
    )
    assert "read again" not in caplog.text
    hui.bundles(iter(party.to_dict("records")), where="aisle=x")
    assert "cannot be read again without its filters" in caplog.text


def test_a_bundle_does_not_hold_up_on_one_later_order(sales):
    is_late = (sales["item"].isin(["cake", "candles"])) & (sales["date"] >= "2024-09-01")
    found = hui.bundles(sales.drop(sales.index[is_late][2:]), holdout="2024-09-01")
    cake = next(row for row in found if row["items"] == ["cake", "candles"])
    assert cake["holdout_support"] == 1 and cake["holdout_lift"] > 1.5
    assert "1 of the 2 keep" in found.caption.notes[0]


def test_a_narrow_screen_cuts_no_number_and_no_name(sales):
    found = hui.bundles(sales.assign(name=sales["item"].str.upper()), per="month", label="name")
    assert set(found.as_text(60).split()) == set(found.as_text().split())


def test_a_category_does_not_pass_for_one_of_its_products(sales):
    found = hui.mine(
        sales.assign(kind=sales["item"].str[0]), item="kind", label="item", top=1, max_length=1
    )
    assert found[0].items == ("i (i000 and others)",)


def test_all_the_codes_that_a_product_table_lacks_are_named():
    lines = pd.DataFrame({"order": [1, 1, 2], "sku": ["007", "b", "c"], "amount": [1, 2, 3]})
    with pytest.raises(hui.InputError, match=r"codes '007', 'c'\. It has '7', so one table"):
        hui.read(lines, products=pd.DataFrame({"sku": ["7", "b"], "name": ["x", "y"]}))
