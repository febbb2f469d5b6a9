"""Product tables, filters, dates, counts, wide tables and the exports of tills."""

import json
import shlex
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pytest
import yaml

import hui_framework as hui
from support import INPUTS, utilities

EXPORTS = INPUTS / "exports"
CASES = yaml.safe_load((EXPORTS / "cases.yaml").read_text())
PRODUCTS = "sku,name,price,unit cost,kind ; 1,oats,3,2,dry ; 2,jam,8,5,sweet ; 3,jam,6,2,sweet"
LINES = "order,sku,quantity ; a,1,2 ; a,2,1 ; b,3,1"
SHOPIFY = (
    "Name,Financial Status,Subtotal,Shipping,Discount Amount,Lineitem quantity,Lineitem name,"
    "Lineitem price,Lineitem discount"
)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["args"])
def test_exports(cli, monkeypatch, case):
    monkeypatch.chdir(EXPORTS)
    run = cli("mine", *shlex.split(case["args"]), "--format", "jsonl")
    found = {
        "+".join(sorted(line["items"])): line["utility"]
        for line in map(json.loads, run.out.splitlines())
    }
    expected = {
        "+".join(sorted(str(key).split("+"))): value for key, value in case["itemsets"].items()
    }
    assert (run.status, found) == (0, expected), run.err


@pytest.fixture
def table(cli):
    """Write a table whose rows are set apart by ` ; `."""

    def write(text, name="sales.csv"):
        Path(name).write_text(text.replace(" ; ", "\n") + "\n", "utf-8")
        return name

    return write


def singles(data, **options):
    return utilities(hui.mine(data, max_length=1, advice=False, **options))


@pytest.mark.parametrize(
    ("lines", "products", "message"),
    [
        (f"{LINES} ; b,9,1", PRODUCTS, "line 5, column sku: products.csv lacks the code '9'"),
        (
            LINES,
            f"{PRODUCTS} ; 2,jam,9,5,sweet",
            "line 5: the code '2' is in line 3 too, with another price",
        ),
        (
            LINES,
            PRODUCTS.replace(",8,", ",dear,"),
            "products.csv, line 3, column price: 'dear' is not",
        ),
        (LINES, "sku,profit ; 1,2 ; 2,3 ; 3,1", "it is not plain where the utility is"),
    ],
)
def test_a_bad_product_table_is_refused(table, lines, products, message):
    with pytest.raises(hui.InputError, match=message):
        hui.read(table(lines), products=table(products, "products.csv"))


def test_products_give_every_role(table):
    lines, products = (
        table(f"{LINES} ; b,9,1"),
        table(f"{PRODUCTS} ; 1,oats,3,2,dry", "products.csv"),
    )
    assert singles(lines, products=products, skip_bad_rows=True) == {"1": 2, "2": 3, "3": 4}
    options = {"products": pd.read_csv(products), "where": ["sku!=9", "kind=SW*"]}
    assert singles(pd.read_csv(lines), item="kind", **options) == {"sweet": 7}
    own_price = table("order,sku,quantity,price ; a,1,2,10")
    assert singles(own_price, products=products) == {"1": 16}
    assert singles(own_price, products=products, price="products.price", quantity="quantity") == {
        "1": 6
    }


def test_a_shared_name_means_all_and_every_output_keeps_the_codes(cli, table):
    options = [table(LINES), "--products", table(PRODUCTS, "products.csv"), "--label", "name"]
    assert cli("mine", *options, "--exclude", "jam").out == "oats\t#UTIL: 2\t#CODES: 1\n"
    lines = map(
        json.loads, cli("mine", *options, "--include", "jam", "--format", "jsonl").out.splitlines()
    )
    assert [line["codes"] for line in lines] == [["2", "1"], ["3"], ["2"]]
    for name, read in (("a.csv", pd.read_csv), ("a.parquet", pd.read_parquet)):
        cli("mine", *options, "--top", 1, "-o", name)
        assert str(read(name)["codes"][0]) in ("2, 1", "['2' '1']")
    assert "[2, 1]" in cli("mine", *options, "--format", "table").out
    found = hui.mine("sales.csv", products="products.csv", label="name", top=1)
    assert found[0].codes == found.to_pandas()["codes"][0] == ("2", "1")


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("n=7", "ac"),
        ("n!=7", "bde"),
        ("n>=8", "d"),
        ("n=007", "b"),
        ("n=", "e"),
        (["store=north", "store=S*"], "abcd"),
        (["store!=n?rth", "n<9"], "cd"),
        ("store=(x)", "e"),
        ("day<=2024-02-13", "ab"),
        (["day>2024-02-01", "day<2024-03-01"], "bc"),
        ("day=2024-03-01", "de"),
    ],
)
def test_where(table, where, expected):
    rows = "a,7,North,01/02/2024 ; 2,b,007,north,13/02/2024 23:59 ; 3,c,7.0,South,14/02/2024"
    rows += " ; 4,d,8,south,01/03/2024 ; 5,e,,(x),1/3/2024"
    assert (
        "".join(singles(table(f"order,item,n,store,day ; 1,{rows}"), where=where, count=True))
        == expected
    )


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("n<5", "line 3, column n: the cell cannot be compared"),
        ("n<few", "takes a number"),
        ("n", "takes a column"),
        ("m=1", "no column 'm'"),
        ("n=9", "no order lines"),
    ],
)
def test_a_bad_filter_is_refused(table, where, message):
    with pytest.raises(hui.InputError, match=message):
        hui.read(table("order,item,n ; 1,a,1 ; 2,b,many"), where=where, count=True)


def days(table, cells, **options):
    rows = " ; ".join(f'{order},a,1,"{cell}"' for order, cell in enumerate(cells))
    data = hui.read(table(f"order,item,utility,when ; {rows}"), date="when", **options)
    return [date(1970, 1, 1) + timedelta(day) for day in data.columns["date"].tolist()]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y-%m-%dT23:30:00-04:00", "%Y/%m/%d 9:05 PM", "%Y%m%d", "%d.%m.%Y"),
        *("%m/%d/%Y 10:00", "%m/%d/%y", "%d/%m/%y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"),
    ],
)
def test_the_usual_spellings_of_dates(table, spelling):
    truth = [date(2024, 2, 1), date(2024, 3, 25)]
    assert days(table, [day.strftime(spelling) for day in truth]) == truth


def test_dates_that_are_open_or_wrong_are_refused(table):
    for cells, message in (
        (["01/02/2024", "03/02/2024"], "could be 2024-01-02 or 2024-02-01"),
        (["24-01-15", "24-02-16"], "could be"),
        (["13/02/2024", "02/13/2024"], "in different places"),
        (["2024-02-01", "March 2024"], "line 3, column when: 'March 2024' is not a whole date"),
        (["2024-02-01", "2024-02-30"], "is not a whole date"),
    ):
        with pytest.raises(hui.InputError, match=message):
            days(table, cells)
    assert days(table, ["01/02/2024", "45000"], date_order="dmy") == [
        date(2024, 2, 1),
        date(2023, 3, 15),
    ]


def test_an_order_has_one_customer_or_none(table):
    rows = "order,item,utility,who ; 1,a,1,7 ; 1,b,1, ; 2,a,1,7.0 ; 3,a,1,NULL"
    first, second, third = hui.read(table(rows), customer="who").columns["customer"]
    assert first == second != third == -1
    with pytest.raises(hui.InputError, match="'1' has two values in the column of its customer"):
        hui.read(table(f"{rows} ; 1,c,1,8"), customer="who")


def test_count(cli, table):
    assert singles(table("order,item,qty,price ; 1,a,3,9 ; 2,a,1,9"), count=True) == {"a": 4}
    assert (
        singles([["a", "b"], ["a"]], count=True)
        == singles(table("a b:9:4.5 4.5 ; a", "b.txt"), count=True)
        == {"a": 2, "b": 1}
    )
    assert all(
        "--count" in cli("mine", EXPORTS / name).err for name in ("baskets.txt", "no_amounts.csv")
    )
    assert "leave out --utility" in cli("mine", "sales.csv", "--count", "--utility", "qty").err


def test_wide_frames_and_indexes(table):
    flags = pd.DataFrame({"tea": [True, False, True], "jam": [True, True, False]})
    for frame in (
        flags,
        flags.set_axis(["x", "y", "z"]),
        flags.astype("Sparse[bool]"),
        flags.astype(float),
    ):
        assert utilities(hui.mine(frame, wide=True)) == {"jam": 2, "tea": 2, "jam+tea": 2}
    flags.assign(Total=9).to_csv("wide.csv")
    assert singles("wide.csv", wide=True) == {"jam": 2, "tea": 2}
    with pytest.raises(hui.InputError, match="line 3, under jam, column utility: 'lots'"):
        hui.read(table("order,tea,jam ; 1,2,3 ; 2,1,lots"), wide=True)
    lines = pd.DataFrame({"order": [1, 1], "item": ["a", "b"], "utility": [2, 3]})
    assert hui.mine(lines.set_index(["order", "item"]), top=1)[0] == (("a", "b"), 5, 1)


def test_a_first_row_of_data_is_never_the_header(cli, table):
    numbered = "--transaction", 1, "--item", 2, "--utility", 3
    refused = cli("mine", table("1,2,3 ; 1,4,5"), *numbered)
    assert refused.status == 2 and "--no-header" in refused.err
    assert cli("mine", "sales.csv", *numbered, "--no-header", "--top", 1).out == "2 4 #UTIL: 8\n"
    assert (
        cli("mine", table("Sales ; 1;a;2,5 ; 2;a;1"), *numbered, "--no-header").out
        == "a #UTIL: 3.5\n"
    )


def test_shopifys_order_discounts_and_first_lines(table):
    rows = "#1,paid,27,5,3,1,a,10,0 ; #1,,,,,2,b,10,0"
    rows += " ; #2,refunded,7,5,5,1,c,7,0 ; #3,paid,9,0,1,1,d,10,1"
    export = table(f"{SHOPIFY} ; {rows}")
    assert singles(export) == {"a": 9, "b": 18, "c": 7, "d": 9}
    assert singles(export, where=["Financial Status=paid", "Lineitem name!=a"]) == {"b": 18, "d": 9}


@pytest.mark.parametrize(
    "options",
    [
        {"where": "date>=2024-02-10"},
        {"where": "utility>2"},
        {"where": "item=a"},
        {"wide": True, "transaction": "order"},
        {"products": {"item": ["a"], "aisle": ["b"]}, "levels": "aisle"},
    ],
)
def test_a_header_alone_is_refused_through_every_view(tmp_path, options):
    (tmp_path / "empty.csv").write_text("order,item,utility,date\n")
    with pytest.raises(hui.InputError, match=r"no rows|no item|no order lines"):
        hui.read(tmp_path / "empty.csv", **options)
