"""A table gives the right result, or a message that names the cause. Never a wrong result."""

import csv
import gzip
import io
import json
import random
import shlex
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
import pytest
import yaml

import hui_framework as hui
from support import INPUTS, utilities

MISREAD = INPUTS / "misread"
CASES = yaml.safe_load((MISREAD / "cases.yaml").read_text("utf-8"))
# The cases that are refused, each with words of its message. All others must give their itemsets.
REFUSED = {
    "repeated_total.csv": "one value for each order",
    "discount.csv --top": "--discount-rate 'discount'",
    "receipts_restart.csv --top": "--transaction 'date' --transaction 'store' --transaction 'tra",
    "discount.csv --utility": "--utility is given twice",
    "missing_orders.csv": "line 3, column order: 'N/A' stands for no order",
    "error_item.csv": "line 2, column item: '#N/A' is a spreadsheet's error",
    "dollars.csv yen.csv": "two currencies",
    "quotes.tsv": "line 2: a quote opens a cell",
    "two_units.txt": "line 7: the unit changes",
    "cut_off.txt": "line 3: it has no end",
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["args"])
def test_misread_files(cli, monkeypatch, case):
    monkeypatch.chdir(MISREAD)
    run = cli("mine", *shlex.split(case["args"]), "--format", "jsonl")
    if words := [words for start, words in REFUSED.items() if case["args"].startswith(start)]:
        assert (run.status, words[0] in run.err, "or_refused" in case) == (2, True, True), run.err
    else:
        lines = map(json.loads, run.out.splitlines())
        assert {"+".join(line["items"]): line["utility"] for line in lines} == case["itemsets"]


@pytest.fixture
def mine(cli):
    """Mine tables whose rows are set apart by ` ; `."""

    def run(*tables, **options):
        names = [f"{number}.csv" for number in range(len(tables))]
        for name, table in zip(names, tables, strict=True):
            Path(name).write_text(table.replace(" ; ", "\n") + "\n", "utf-8")
        return utilities(hui.mine(names, advice=False, **{"top": 1} | options))

    return run


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (["order,item,amount ; 1,a,9 ; 1,b,9 ; 2,a,7 ; 2,c,7"], "one value for each order"),
        (["order,item,sales ; 1,a,9 ; 1,b,0 ; 2,b,7 ; 2,c,0"], "one value for each order"),
        (["order,item,sales ; 1,a, ; 1,b,9 ; 2,b, ; 2,c,7"], "one value for each order"),
        (["order,item,qty,price ; 1,a,1,9 ; 1,b,2,9 ; 2,a,1,7 ; 2,c,3,7"], "column price has one"),
        (["receipt,item,amount ; ,a,1 ; ,b,2"], "All 2 rows are bad"),
        (["order,item,amount ; 1,a,1 ; ,b,2 ; 2,a,3 ; ,c,4"], "fill the column down"),
        (["order,item,margin ; 1,a,0.35 ; 1,b,0.2"], "may be a share"),
        (["order,item,margin % ; 1,a,35 ; 1,b,20"], "not plain where the utility is"),
        (["order,item,amount,Discount Amount ; 1,a,9,0 ; 1,b,5,$1.00"], "line 3, column Discount"),
        (["order,item,qty,price,Disc % ; 1,a,1,9,10"], "there is a discount"),
        (["order,item,amount,currency ; 1,a,9,EUR ; 2,a,5,USD"], "two currencies"),
        (["order,item,qty,price,unit cost ; 1,a,1,$9,€5"], "two currencies"),
        (["order,item,Amount (€) ; 1,a,9", "order,item,Amount (£) ; 2,a,9"], "two currencies"),
        (["order,item,profit ; 1,a,9", "order,item,sales ; 2,a,9"], "the takings in 1.csv"),
        (["order,sku,profit ; 1,a,9", "order,item name,profit ; 2,a,9"], "the item name in 1.csv"),
        (["order,item,amount ; 1,a,9 ; 1,b,2"] * 2, "the files overlap"),
        (
            [
                "order,item,amount ; 1,a,9 ; 2,b,2 ; 3,c,1",
                "order,item,amount ; 2,b,2 ; 3,c,1 ; 4,a,1",
            ],
            "the files overlap",
        ),
        (
            ["order,date,item,amount ; 1,1/3/24,a,9", "order,Date,item,amount ; 1,2/3/24,b,2"],
            "--transaction 'date' --transaction 'order'",
        ),
        (["order,sales_outlet_id,item,amount ; 1,3,a,9 ; 2,3,a,1 ; 1,5,b,2"], "'sales_outlet_id'"),
        (["order,timestamp,item,amount ; 1,1709280000,a,9 ; 1,1709380000,b,2"], "'timestamp'"),
    ],
)
@pytest.mark.parametrize("skip", [False, True])
def test_a_guess_that_the_data_belies(mine, tables, message, skip):
    with pytest.raises(hui.InputError) as error:
        mine(*tables, skip_bad_rows=skip)
    assert message in error.value.message
    assert "--skip-bad-rows" not in error.value.message


@pytest.mark.parametrize(
    ("table", "best"),
    [
        ("order,item,amount ; 1,a,2 ; 1,b,2 ; 2,a,2 ; 2,b,2", 8),  # one price for all
        ("order,item,amount ; 1,a,5 ; 1,b,1 ; 2,a,4 ; 2,a,4 ; 3,c,1 ; 3,c,1", None),
        ("order,item,utility ; 1,a,4 ; 1,b,4 ; 2,c,3 ; 2,d,3", 8),
        ("order,item,amount,discount ; 1,a,5,0.00 ; 1,b,3,", 8),
        ("order,item,profit,discount ; 1,a,5,0.2 ; 1,b,3,0", 8),
        ("order,item,amount,discount code ; 1,a,5,SAVE10 ; 1,b,3,", 8),
        ("order,item,amount,currency ; 1,a,$5,USD ; 1,b,$3,", 8),
        ("order,item,amount,ship date ; 1,a,5,2024-03-01 ; 1,b,3,2024-03-09", 8),
        ("order,item,amount,date ; 1,a,5,3/1/24 9:05 AM ; 1,b,3,3/1/24 1:10 PM", 8),
        ("order,item,amount,date,store ; 1,a,5,2024-03-01,north ; 1,b,3,,", 8),
    ],
)
def test_a_guess_that_the_data_bears_out(mine, table, best):
    assert mine(table) == ({"a+b": best} if best else {"a": 13})


def test_named_columns_are_obeyed_and_what_they_leave_out_is_said(mine, caplog):
    table = "order,date,item,qty,price,cost,discount ; 1,mon,a,2,5,1,1 ; 1,tue,b,1,5,1,0"
    named = {"transaction": "order", "item": "item", "quantity": "qty", "price": "price"}
    assert mine(table, **named) == {"a+b": 15}
    assert "leaves out 'cost'" in caplog.text and "leaves out 'discount'" in caplog.text
    assert mine("order,item,total ; 1,a,9 ; 1,b,9", utility="total") == {"a+b": 18}


@pytest.mark.parametrize(
    ("header", "cells", "option", "expected"),
    [
        ("off", ("0.25", ""), "discount_rate", "16"),
        ("off", ("25%", "0"), "discount_rate", "16"),
        ("off %", ("25", "0.5"), "discount_rate", "15.975"),
        ("off %", ("0.25", "0"), "discount_rate", "16"),
        ("off", ("$2.50", ""), "discount", "18.5"),
        ("off", ("-$2.50", "$0.00"), "discount", "18.5"),
    ],
)
def test_discounts(mine, header, cells, option, expected):
    table = (
        f"order,item,qty,price,unit cost,{header} ; 1,a,2,10,1,{cells[0]} ; 1,b,1,5,2,{cells[1]}"
    )
    assert mine(table, **{option: header}) == {"a+b": Decimal(expected)}


def test_discounts_on_a_lines_own_amount(mine):
    table = "order,item,amount,off ; 1,a,50,0.1"
    assert mine(table, discount="off") == {"a": Decimal("49.9")}
    assert mine(table, discount_rate="off") == {"a": 45}
    with pytest.raises(hui.InputError, match="line 2, column off: '10' is no rate"):
        mine(table.replace("0.1", "10"), discount_rate="off")


@pytest.mark.parametrize("heading", ["price", "retail price", "cost", "sales"])
def test_only_a_profit_is_taken_for_a_profit(mine, heading):
    Path("p.csv").write_text(f"item,{heading}\na,3\n")
    with pytest.raises(hui.InputError, match="No other column"):
        mine("order,item,qty ; 1,a,2", profits="p.csv")


def test_keys_of_several_columns(mine):
    table = "x,y,item,size,amount ; 1,23,tea,L,1 ; 12,3,tea,,2 ; a / b,c,tea,L,4 ; a,b / c,jam,,8"
    found = mine(table, transaction=["x", "y"], item=["item", "size"], top=9)
    assert found == {"jam": 8, "tea / L": 5, "tea": 2}
    Path("p.csv").write_text("item,size,profit\ntea,L,10\ntea,,1\njam,,0\n")
    named = {"transaction": "x", "item": ["item", "size"], "quantity": "amount"}
    assert mine(table, profits="p.csv", **named) == {"tea / L": 50}
    with pytest.raises(hui.InputError, match=r"^label is given twice"):
        mine(table, label=["x", "y"])


@pytest.mark.parametrize("cell", ["NA", "n/a", "NULL", "NaN", "None", "\\N", "#REF!", "#DIV/0!"])
def test_what_stands_for_no_order(mine, cell):
    table = f"order,item,amount ; 1,NA,5 ; {cell},b,6 ; {cell},c,7"
    with pytest.raises(hui.InputError, match="line 3, column order"):
        mine(table)
    assert mine(table, skip_bad_rows=True) == {"NA": 5}


def test_totals_in_other_languages_and_in_parquet(mine):
    with pytest.raises(hui.InputError, match="line 4: this is a total"):
        mine("order,item,amount ; 1,a,5 ; 1,b,3 ; 1,Summe,8")
    lines = {"order": [1, 1, 1], "item": ["a", "b", "Total"], "amount": [5, 3, 8]}
    pyarrow.parquet.write_table(pa.table(lines), "a.parquet")
    with pytest.raises(hui.InputError, match="row 3: this is a total"):
        hui.read("a.parquet")


def test_one_file_by_several_names(cli):
    Path("a.txt").write_text("1:5:5\n")
    Path("link.txt").symlink_to("a.txt")
    Path("hard.txt").hardlink_to("a.txt")
    assert cli("mine", "a.txt", "link.txt", "hard.txt", "./a.txt").out == "1 #UTIL: 5\n"
    Path("a.csv").write_text("order,item,amount\n1,a,5\n")
    Path("a.csv.gz").write_bytes(gzip.compress(Path("a.csv").read_bytes()))
    assert "overlap" in cli("mine", "a.csv", "a.csv.gz").err


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ('12" pizza', '12" pizza'),
        ('"12"" pizza"', '12" pizza'),
        ('"12" pizza"', '12" pizza'),
        ('"pizza 12""', 'pizza 12"'),
        ('"Big" mug', '"Big" mug'),
        ('"Big mug', '"Big mug'),
        ('  "tea, large" ', "tea, large"),
        ('"tea, large\nmilk, sugar"', "tea, large\nmilk, sugar"),
        ('"', '"'),
    ],
)
def test_quotes(mine, cell, name):
    table = f'order,item,amount ; 1,{cell},5 ; 2,jam,3 ; 3,"jam",1 ; 4,2" nail,1'
    assert mine(table, top=9) == {name: 5, "jam": 4, '2" nail': 1}
    with pytest.raises(hui.InputError, match=f"line {6 + cell.count(chr(10))}, column amount"):
        mine(f"{table} ; 5,jam,x")


def test_a_quote_never_takes_rows_with_it(mine):
    table = 'order,item,amount,note ; 1,"tea,5,a ; 2,jam,3,b ; 3,pan,4,12" ; 4,mug,1,c'
    with pytest.raises(hui.InputError, match=r"line 2: .*quote"):
        mine(table, skip_bad_rows=True)
    assert mine('order,item,amount,note ; 1,tea,5,"as in ; 2,jam,9,b ; before"') == {"tea": 5}


@pytest.mark.parametrize("seed", range(30))
def test_whatever_a_csv_writer_writes_is_read_back(cli, seed):
    chance, text = random.Random(seed), io.StringIO()
    names = {"x" + "".join(chance.choices('ab",;\n\r ', k=5)) + "y" for _ in range(8)}
    style = {"delimiter": chance.choice(",;\t"), "quoting": chance.choice((0, 1))}
    rows = [[number, name[1:], name, number + 1] for number, name in enumerate(sorted(names))]
    csv.writer(text, **style).writerows([["order", "a\nnote", "item", "utility"], *rows])
    Path("a.csv").write_bytes(text.getvalue().encode())
    assert utilities(hui.mine("a.csv")) == {name: value for *_, name, value in rows}


def test_many_stray_quotes(mine):
    rows = "".join(f' ; {number},"pot,1' for number in range(5000))
    assert mine(f'order,item,amount{rows} ; 1,"a\nb",1') == {'"pot': 5000}


@pytest.mark.parametrize("extension", ["csv", "parquet", "xlsx"])
def test_converted_tables_open_whole(cli, extension):
    names = ["#N/A", "1", "1.0", "Total", "5.01235E+12", "a"]
    data = hui.read([dict.fromkeys(names, Decimal("1.234")), {"a": Decimal("1.000000000000001")}])
    hui.convert(data, f"a.{extension}")
    assert list(hui.mine(f"a.{extension}", top=99)) == list(hui.mine(data, top=99))


@pytest.mark.parametrize("seed", range(20))
def test_odd_quotes_among_regular_ones(mine, seed):
    """At every offset in the 64 bytes that are scanned at once."""
    chance = random.Random(seed)
    odd = {'"pot': '"pot', ' "a, b"': "a, b", '7" nail': '7" nail', '"x ""y"""': 'x "y"'}
    spellings = odd | {f'"{"k" * size}"': "k" * size for size in range(1, 90, 7)}
    cells = chance.choices(list(spellings), k=300)
    rows = "".join(f' ; "{number}",{cell},1' for number, cell in enumerate(cells))
    assert mine(f"order,item,utility{rows}", top=99) == Counter(map(spellings.get, cells))
