"""Sales tables in, and every format out."""

import csv
import gzip
import json
import random
import subprocess
import sys
import zipfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pandas
import polars
import pyarrow as pa
import pyarrow.parquet
import pytest
import python_calamine
import xlsxwriter
import xlwt

import hui_framework as hui
from hui_framework.testing.oracle import brute_force
from support import answer, utilities

HEADER = ["Order", "Product", "Qty", "Price", "Unit cost"]


def random_lines(seed):
    chance = random.Random(seed)
    names = ["007", "7", "Café crème", 'a "b", c', "=1+1", "crêpe à l'œuf"]
    return [
        [
            f"A{chance.randint(1, 6)}",
            chance.choice(names),
            chance.randint(-2, 9),
            Decimal(chance.randint(0, 250_000)) / 100,
            Decimal(chance.randint(0, 9999)) / 10,
        ]
        for _ in range(25)
    ]


def delimited(lines, delimiter=",", spell=str, above=""):
    with Path("scratch").open("w", newline="", encoding="utf-8") as file:
        file.write(above)
        rows = ([*line[:3], *map(spell, line[3:])] for line in lines)
        csv.writer(file, delimiter=delimiter).writerows([HEADER, *rows])
    return Path("scratch").read_bytes().decode()


def european(value):
    return f"{value:,.2f} €".translate(str.maketrans(",.", ".,"))


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def every_form(lines):
    floats = [[*line[:3], *map(float, line[3:])] for line in lines]
    columns = dict(zip(HEADER, map(list, zip(*floats, strict=True)), strict=True))
    yield saved("plain.csv", delimited(lines))
    yield saved("packed.CSV.gz", gzip.compress(delimited(lines).encode()))
    yield saved("unicode.txt", delimited(lines, "\t").encode("utf-16"))
    yield saved("shop.tsv", delimited(lines, "\t", lambda value: f" ${value:,.2f} "))
    yield saved(
        "windows.csv",
        delimited(lines, ";", european, "Ventes, mars\r\n;;;;\r\n\r\n").encode("cp1252"),
    )
    yield [saved("one.csv", delimited(lines[:9])), saved("two.csv", delimited(lines[9:], "|"))]
    pyarrow.parquet.write_table(pa.table(columns), "sales.parquet")
    yield "sales.parquet"
    with xlsxwriter.Workbook("sales.xlsx", {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(
            [["Sales"], [], HEADER, *floats, [], [*floats[0][:2], 0, "$1.50", 0]]
        ):
            sheet.write_row(row, 1, cells)
    yield "sales.xlsx"
    old = xlwt.Workbook()
    sheet = old.add_sheet("Sales")
    for row, cells in enumerate([HEADER, *floats]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    old.save("sales.xls")
    yield "sales.xls"
    yield from (pandas.DataFrame(columns), polars.DataFrame(columns), pa.table(columns))
    yield pandas.DataFrame(lines, columns=HEADER).astype({"Product": "category"})
    for name in ("converted.txt", "converted.csv", "converted.parquet", "converted.xlsx"):
        hui.convert("plain.csv", name)
        yield name


@pytest.mark.parametrize("seed", range(8))
def test_one_table_gives_one_result_in_every_form(cli, seed):
    lines, baskets, texts = random_lines(seed), {}, set()
    for order, item, quantity, price, cost in lines:
        basket = baskets.setdefault(order, {})
        basket[item] = basket.get(item, 0) + quantity * (price - cost)
    for form in every_form(lines):
        result = hui.mine(form, min_utility=100, output="out.jsonl")
        assert answer(result) == brute_force(baskets.values(), 100), form
        texts.add(Path("out.jsonl").read_bytes())
    assert len(texts) == 1


@pytest.fixture
def values(cli):
    def read(*cells, **options):
        rows = "".join(f"{number};i{number};{cell}\n" for number, cell in enumerate(cells))
        data = hui.read(saved("a.csv", f"order;item;profit\n{rows}"), **options)
        return [Decimal(value).scaleb(-data.places) for value in data.utilities.tolist()]

    return read


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234", "2.5"], "1234 2.5"),
        (["1,234", "2,5"], "1.234 2.5"),
        (["1.234.567", "1.234"], "1234567 1234"),
        (["0,125", "1,234"], "0.125 1.234"),
        (["1 234,5", "1\u202f234"], "1234.5 1234"),
        (["1'234.5", "1,23,456.5"], "1234.5 123456.5"),
        (["($5.00)", "-$5", "$-5", "5-", "\u22125", "+5", "- 5"], "-5 -5 -5 -5 -5 5 -5"),
        (["EUR 5", "5 EUR", "1E3", ".5"], "5 5 1000 0.5"),
        (["41.913599999999995", "0.30000000000000004", "9000.1"], "41.9136 0.3 9000.1"),
        (["900719925474099301"], "900719925474099301"),
        (["12345678901234.56"], "12345678901234.56"),
    ],
)
def test_spellings_of_numbers(values, cells, expected):
    assert values(*cells) == list(map(Decimal, expected.split()))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["5", "1,234"], "line 3, column profit: '1,234' could hold a decimal mark"),
        (["1.234"], "decimal='.' or decimal=','"),
        (
            ["1.5", "2.5", "1,5"],
            "line 4, column profit: '1,5' is not a number with the decimal mark '.'",
        ),
        (["1", "n/a"], "line 3, column profit: 'n/a' is not a number"),
        (["1", "5%"], "'5%' is not a number"),
        (["1", "(-5)"], "'(-5)' is not a number"),
        (["1", "1 2"], "'1 2' is not a number"),
        (["1", "1$2"], "'1$2' is not a number"),
        (["1\n\n;;\n", "x"], "line 6, column profit"),
        (["1", "2;3"], "line 3: 4 cells, but the header has 3"),
        (["1", '"2', "3"], "line 3, column profit: '\"2' is not a number"),
        (["$1", "2 €"], "mixes the currencies"),
        (["9e18", "9e18"], "limit on totals"),
        (["1e400"], "limit on totals"),
        (["1000000000000", "0.000000001"], "limit on totals"),
        ([], "no rows below its header"),
    ],
)
def test_bad_cells(values, cells, message):
    with pytest.raises(hui.InputError) as error:
        values(*cells)
    assert message in str(error.value)


def test_options_that_settle_things(values, caplog):
    assert values("1,234", decimal=".") == [1234]
    assert values("1,234", decimal=",") == [Decimal("1.234")]
    assert values("1", "", "x", "2;2", "5", skip_bad_rows=True) == [1, 5]
    assert "skipped 3 bad rows" in caplog.text


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        (
            "Order,Item,Profit",
            "--utility Proft",
            "Did you mean 'profit'? The columns are: Order, Item, Profit.",
        ),
        ("Order,Item,Profit,Sales", "", "could be 'Profit' or 'Sales'"),
        ("Order,Item,Profit,Qty,Price", "", "not plain where the utility is"),
        ("Order,Item,Qty,Price,Cost", "", "not plain where the utility is"),
        ("When,Item,Profit", "", "Name it with --transaction"),
        ("Order,Item,Profit", "--utility Profit --price Profit", "one way"),
        ("Order,Item,Profit", "-o a.csv", "would overwrite"),
        ("Order,Item,Profit", "-o a.xlsx --stream", "cannot be streamed"),
    ],
)
def test_bad_columns(cli, header, options, message):
    saved("a.csv", f"{header}\n{','.join('1' * len(header.split(',')))}\n")
    run = cli("mine", "a.csv", *options.split())
    assert (run.status, message in run.err) == (2, True), run.err


def test_a_table_of_unit_profits(cli):
    saved("a.csv", "tid,item,quantity\n1,a,2\n1,b,1\n2,a,3\n")
    saved("profits.csv", "Item;Unit profit\na;1,5\nb;-1\nc;9\n")
    expected = {"a": Decimal("7.5"), "a+b": 2}
    assert utilities(hui.mine("a.csv", profits="profits.csv")) == expected
    assert utilities(hui.mine("a.csv", profits={"a": 1.5, "b": -1})) == expected
    assert (
        "would overwrite"
        in cli("mine", "a.csv", "--profits", "profits.csv", "-o", "profits.csv").err
    )
    with pytest.raises(hui.InputError, match="lacks 1 item: 'b'"):
        hui.read("a.csv", profits={"a": 1})
    with pytest.raises(hui.InputError, match="one 'profit'"):
        hui.read("a.csv", profits=saved("p.csv", "item,price,cost\na,2,1\nb,2,1\n"))
    with pytest.raises(hui.InputError, match="two different profits"):
        hui.read("a.csv", profits=saved("p.csv", "item,profit\na,1\nb,1\na,2\n"))


def test_labels(cli):
    rows = "1,A,tea,5\n2,A,tea,1\n3,A,damaged,-1\n1,B,mug,2\n2,C,mug,3\n3,D,,4\n"
    data = hui.read(saved("a.csv", f"order,sku,name,profit\n{rows}"), label="name")
    assert data.labels == ["D", "mug (B)", "mug (C)", "tea"]
    assert utilities(hui.mine(data, include=["A", "mug (B)"])) == {"mug (B)+tea": 7}


def test_sheets(cli):
    with xlsxwriter.Workbook("a.xlsx") as book:
        for name, profit, corner in (("May", 5, 0), ("June", "x", 0), ("July", "x", 3)):
            sheet = book.add_worksheet(name)
            sheet.write_row(corner, corner, ["order", "item", "profit"])
            sheet.write_row(corner + 1, corner, [1, 7, profit])
    assert "several sheets: May, June" in cli("mine", "a.xlsx").err
    assert cli("mine", "a.xlsx", "--sheet", "may").out == "7 #UTIL: 5\n"
    assert "(sheet June), row 2, column profit" in cli("mine", "a.xlsx", "--sheet", 2).err
    assert "(sheet July), row 5, column profit" in cli("mine", "a.xlsx", "--sheet", 3).err
    for name in ("bad.xlsx", "bad.parquet"):
        assert cli("mine", saved(name, "order,item\n")).status == 2


def test_frames(caplog):
    frame = pandas.DataFrame(
        {"order": [1.0, 1.0], "item": [7, "x"], "qty": [3, 1], "price": [1 / 3, 2.5]}
    )
    assert utilities(hui.mine(frame, top=1)) == {"7+x": Decimal("3.5")}
    assert len(hui.read(frame.to_dict("records"), item="item")) == 1
    frame.loc[1, "price"] = None
    with pytest.raises(hui.InputError, match=r"row 1 .*column price: the cell is empty"):
        hui.read(frame)


def test_a_table_on_standard_input():
    command = [sys.executable, "-m", "hui_framework", "mine", "-", "--format", "csv"]
    text = "Date,Order,Item,Profit\n2024-01-01 10:30:00,1,tea,5\n"
    run = subprocess.run(command, input=text, capture_output=True, text=True)
    assert run.stdout == 'items,utility,support,length\n"tea",5,1,1\n'


def test_one_schema_and_names_stay_text(cli):
    names = ["<script>alert(1)</script>", '=cmd|"x",y']
    result = hui.mine([{names[0]: 1.5, names[1]: 2}, {names[1]: 1}], top=2)
    expected = [
        {"items": names, "utility": Decimal("3.5"), "support": 1, "length": 2},
        {"items": names[1:], "utility": Decimal("3.0"), "support": 2, "length": 1},
    ]
    for extension in ("csv", "parquet", "xlsx", "html"):
        result.write(f"out.{extension}")
    assert result.to_arrow().to_pylist() == result.to_polars().to_dicts() == expected
    assert pyarrow.parquet.read_table("out.parquet").to_pylist() == expected
    with Path("out.csv").open(newline="") as file:
        assert list(csv.reader(file))[::2] == [list(expected[0]), [f"'{names[1]}", "3.0", "2", "1"]]
    cells = (
        python_calamine.CalamineWorkbook.from_path("out.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert cells == [list(expected[0]), [", ".join(names), 3.5, 1, 2], [names[1], 3, 2, 1]]
    assert b"<f>" not in zipfile.ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml")
    for page in (Path("out.html").read_text("utf-8"), result._repr_html_()):
        assert "<script>alert" not in page
        assert "&lt;script&gt;alert" in page


@pytest.mark.parametrize("extension", ["csv", "parquet", "xlsx", "html"])
def test_an_empty_result_is_a_valid_file(cli, extension):
    hui.mine([{"a": 1}], min_utility=5, output=f"out.{extension}")
    assert Path(f"out.{extension}").stat().st_size > 0


def test_the_spmf_file_holds_only_whole_numbers(cli):
    hui.convert([{"green tea": 1.5, "jam": -0.25}], "a.txt")
    assert Path("a.txt").read_text().splitlines() == [
        "@CONVERTED_FROM_TEXT",
        "@ITEM=1=green tea",
        "@ITEM=2=jam",
        "@PLACES=2",
        "1 2:150:150 -25",
    ]


def test_online_retail(cli, data_folder):
    with (data_folder / "expected.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].endswith(".csv.gz")]
    assert len(rows) == 3
    for row in rows:
        out = cli(
            "mine", data_folder / row["file"], *row["options"].split(), "--format", "jsonl"
        ).out
        found = [json.loads(line, parse_float=Decimal) for line in out.splitlines()]
        totals = {
            "itemsets": len(found),
            "utility_sum": sum(line["utility"] for line in found),
            "length_sum": sum(len(line["items"]) for line in found),
            "support_sum": sum(line["support"] for line in found),
        }
        assert all(Decimal(row[key] or total) == total for key, total in totals.items()), totals


def test_names_that_look_alike_are_one_item(cli):
    rows = "1,café crème,1\n2,café\xa0crème,2\n3,cafe\u0301 crème,4\n"
    assert utilities(hui.mine(saved("a.csv", f"order,item,profit\n{rows}"))) == {"café crème": 7}


def test_a_name_that_looks_like_excels_own_markup(cli):
    name = "<r></r></is><f>1+1</f><is><r></r>"
    hui.mine([{name: 1}], output="out.xlsx")
    assert b"<f>" not in zipfile.ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml")
    assert hui.read("out.xlsx", sheet=1, transaction="support", item="items").labels == [name]


def test_orders_that_mostly_lie_together():
    """Long enough to be encoded by runs, with an order that comes back and a stretch of gaps."""
    orders = [None if 900 < row < 950 else f"o{row // 7 % 1500}" for row in range(12_000)]
    columns = {"order": orders, "item": [row % 5 for row in range(12_000)], "utility": [1] * 12_000}
    baskets = {}
    for order, item in zip(orders, columns["item"], strict=True):
        baskets.setdefault(order, Counter())[item] += 1
    del baskets[None]
    found = hui.mine(columns, min_utility=1, skip_bad_rows=True)
    assert list(found) == list(hui.mine(list(baskets.values()), min_utility=1))


def test_lookalike_items_stay_apart_and_are_pointed_out(caplog):
    lines = {"order": [1, 2, 3, 4], "item": ["tea", "Tea", "jam", "jam."], "utility": [1] * 4}
    assert hui.read(lines, item="item").labels == ["Tea", "jam", "jam.", "tea"]
    assert "'Tea' and 'tea' are counted as different items, as are 1 more" in caplog.text


SALES = "Order,Product,Profit\n1,a,5\n1,b,3\n{}2,a,2\n2,c,1\n{}"


@pytest.mark.parametrize(
    ("middle", "end", "line"),
    [
        ("1,Subtotal,8\n", "2,Sub-total:,3\nTotal,Total,11\n", 4),
        ("1,TOTAL,8\n", "2,TOTAL,3\n", 4),
        ("", "all,Total,11\n", 6),
        ("", "Grand Total,all,11\n", 6),
    ],
)
def test_totals_are_not_sales(cli, middle, end, line):
    Path("clean.csv").write_text(SALES.format("", ""))
    Path("totals.csv").write_text(SALES.format(middle, end))
    run = cli("mine", "totals.csv")
    assert (run.status, f"line {line}: this is a total" in run.err) == (2, True)
    assert cli("mine", "totals.csv", "--skip-bad-rows").out == cli("mine", "clean.csv").out


def test_a_product_named_total_is_a_sale(cli):
    Path("cereal.csv").write_text(SALES.format("1,Total,3\n", "2,Total,3\n3,Total 2,3\n"))
    assert cli("mine", "cereal.csv", "--top", 1).out == "Total\ta\t#UTIL: 13\n"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,5.01235E+12,4", "column Product: '5.01235E+12' is a long code"),
        ('"2,027E+11",a,4', "column Order: '2,027E+11' is a long code"),
        (",c,4", "line 4, column Order: the cell is empty. If only an order's first line"),
        ("1,c,-", "'-' is not a number"),
    ],
)
def test_what_spreadsheets_lose(cli, row, message):
    Path("saved.csv").write_text(SALES.format(row + "\n", ""))
    run = cli("mine", "saved.csv")
    assert (run.status, message in run.err) == (2, True)


@pytest.mark.parametrize("zero", [" $-   ", "$ -", "-   $"])
def test_the_accounting_format_of_zero(cli, zero):
    Path("saved.csv").write_text(f"Order,Product,Profit\n1,a, $5.00 \n1,b,{zero}\n")
    assert cli("mine", "saved.csv", "--min-length", 2).out == "a b #UTIL: 5\n"


def test_a_table_keeps_names_with_commas_apart(cli):
    Path("saved.csv").write_text('Order,Product,Profit\n1,"tea, large",5\n1,mug,1\n')
    assert "mug | tea, large" in cli("mine", "saved.csv", "--format", "table").out


def test_a_csv_name_on_pamis_format(cli):
    Path("pami.csv").write_text("green tea\tmug:7:5\t2\nmug:1:1\n")
    assert cli("mine", "pami.csv", "--top", 1).out == "green tea\tmug\t#UTIL: 7\n"
    Path("timed.csv").write_text("Saved at 12:30:45\n" + SALES.format("", ""))
    assert cli("mine", "timed.csv", "--top", 1).out == "a b #UTIL: 8\n"
