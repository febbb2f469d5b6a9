"""Data frames, workbooks and Parquet folders, whose cells have types."""

import random
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet
import pytest
import python_calamine
import xlsxwriter

import hui_framework as hui
from support import utilities


def frame(**columns):
    size = len(next(iter(columns.values())))
    plain = {"order": [1] * size, "item": list("abcdefgh")[:size], "utility": [1] * size}
    return pandas.DataFrame(
        {name: pandas.Series(cells, dtype=object) for name, cells in (plain | columns).items()}
    )


def values(data, **options):
    database = hui.read(data, **options)
    return [Decimal(value).scaleb(-database.places) for value in database.utilities.tolist()]


def parquet(path, **columns):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pa.table(columns), path)
    return path


def workbook(*rows):
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if isinstance(cell, tuple):
                    sheet.write_formula(row, column + 1, cell[0], None, cell[1])
                else:
                    sheet.write(row, column + 1, cell)
    return "a.xlsx"


def test_numbers_among_text():
    cells = [1.125, "2,50", Decimal("1.250"), np.float32(0.1), 1000]
    assert values(frame(utility=cells)) == list(
        map(Decimal, ["1.125", "2.5", "1.25", "0.1", "1000"])
    )
    with pytest.raises(hui.InputError, match="'True' is not a number"):
        hui.read(frame(utility=[1.5, True, 2.5]))


def test_one_identifier_in_several_types(cli):
    assert len(hui.read(frame(order=[536365, 536365.0, "536365", Decimal("536365.00"), "C1"]))) == 2
    files = [
        parquet("a.parquet", order=[536365], item=[7], amount=[1]),
        parquet("b.parquet", order=[536365.0], item=[7.0], amount=[2]),
        parquet("c.parquet", order=[Decimal("536365.00")], item=[Decimal("7.0")], amount=[4]),
        "d.csv",
    ]
    Path("d.csv").write_text("order,item,amount\n536365.0,7.0,8\n")
    assert list(hui.mine(files)) == [(("7",), 15, 1)]
    Path("d.csv").write_text("order,item,amount\n9,007,8\n")
    with pytest.raises(hui.InputError, match=r"'007' in d\.csv may be the number 7"):
        hui.read(files)


def test_identifiers_too_long_for_floats(cli):
    sources = [
        pandas.DataFrame({"order": [2.0**53, 2.0**53 + 1], "item": ["a", "b"], "utility": [1, 2]}),
        pa.table({"order": pa.array([2.0**24], pa.float32()), "item": ["a"], "utility": [1]}),
        frame(order=["x", 2.0**60]),
        workbook(["order", "item", "utility"], [1234567890123450.0, "a", 1]),
    ]
    for source in sources:
        with pytest.raises(hui.InputError, match="long code that was rounded"):
            hui.read(source)
    assert len(hui.read(frame(order=[2**60, 2**60 + 1, 1.0]))) == 3


def test_decimals_are_exact():
    exact = [Decimal("41.913599999999995"), Decimal("0.300000000000000004")]
    assert values(frame(utility=exact[:1])) == exact[:1]
    assert values(pa.table({"order": [1], "item": ["a"], "utility": exact[1:]})) == exact[1:]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("spelling", [None, "%r", "%.15g"])
def test_money_keeps_its_few_places(seed, spelling):
    chance = random.Random(seed)
    sales = [chance.randint(1, 10 ** chance.randint(4, 8)) for _ in range(300)]
    profits = [chance.randint(-sold, sold) // chance.choice((1, 10**3, 10**9)) for sold in sales]
    floats = [sold / 1e4 - (sold - gain) * 1e-4 for sold, gain in zip(sales, profits, strict=True)]
    cells = [spelling % value for value in floats] if spelling else floats
    lines = {"order": range(300), "item": ["a"] * 300, "utility": cells}
    assert values(lines, item="item") == [Decimal(gain) / 10**4 for gain in profits]


def test_small_numbers_beside_large_ones_are_no_dust():
    for cells in ([1e9, 1e-6], [123456789.00001, 2.5], [1e-12, 3e-13], [5000.0, 0.000000001]):
        assert values(frame(utility=cells)) == [Decimal(str(cell)) for cell in cells]


def test_a_long_fraction_is_a_number_in_a_workbook(cli):
    hui.mine([{"a": 100 / 3}], output="a.xlsx")
    book = python_calamine.CalamineWorkbook.from_path("a.xlsx")
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1][1] == pytest.approx(
        100 / 3
    )


def test_python_forms_of_a_table():
    lines = pandas.DataFrame({"order": [1, 1, 2], "item": [7, 8, 7], "amount": [5, 3, 1]})
    forms = [
        lines.to_dict("records"),
        polars.from_pandas(lines).lazy(),
        pa.table(lines).to_reader(),
        lines.convert_dtypes(),
    ]
    for form in forms:
        assert utilities(hui.mine(form)) == {"7+8": 8, "7": 6, "8": 3}
    unnamed = pandas.DataFrame([[1, "x", "a", 2, 5]])
    assert values(unnamed, cost=0, transaction=1, item=2, quantity=3, price=4) == [8]
    with pytest.raises(hui.InputError, match=r"row 1 .*the cell is empty"):
        hui.read(frame(item=["a", pandas.NA, 3]))
    with pytest.raises(hui.InputError, match="differ in length"):
        hui.read({"order": [1, 2], "item": ["a"], "utility": [1, 2]}, item="item")


def test_flags_and_gaps_in_baskets():
    assert utilities(hui.mine([{"a": True, "b": False, "c": np.False_}])) == {"a": 1}
    for basket in ({"a": pandas.NA}, {"a": None}, {None: 1}, {float("nan"): 1}):
        with pytest.raises(hui.InputError, match="Transaction 1"):
            hui.read([basket])


@pytest.mark.parametrize("column", range(3))
def test_a_workbooks_errors_are_bad_cells(cli, column):
    cells = [2, "b", 3]
    cells[column] = ("=NA()", "#N/A")
    rows = [["order", "item", "amount"], [1, "a", 5], cells, [("=1/0", "#DIV/0!")] * 3]
    with pytest.raises(hui.InputError, match=r"row 3, .*'#N/A' is a spreadsheet's error.* 2 rows"):
        hui.read(workbook(*rows))


def test_formulas_that_were_never_calculated(cli):
    header = ["order", "item", "amount"]
    with pytest.raises(hui.InputError, match="cell D3: its formula has never been calculated"):
        hui.read(workbook(header, [1, "a", 5], [1, "b", "=2*3"]), skip_bad_rows=True)
    with zipfile.ZipFile("a.xlsx") as old, zipfile.ZipFile("b.xlsx", "w") as new:
        for name in old.namelist():  # as openpyxl writes a formula
            new.writestr(
                name, old.read(name).replace(b"</f><v>0</v>", b"</f><v />").replace(b"fullC", b"x")
            )
    with pytest.raises(hui.InputError, match="cell D3"):
        hui.read("b.xlsx", skip_bad_rows=True)
    assert values(workbook(header, [1, "a", ("=2*3", 6)], [1, "b", ("=0*3", 0)])) == [6, 0]


def test_every_part_of_a_folder_is_read_once(cli):
    for number, name in enumerate(["a.parquet", "b.parquet.gzip", "x=1/000000_0", "c.parquet.gz"]):
        parquet(f"sales/{name}", order=[number], item=["a"], amount=[2**number])
    Path("sales/_SUCCESS").touch()
    Path("sales/README.md").write_text("Sales")
    Path("sales/again").symlink_to(".")
    assert utilities(hui.mine(["sales", "sales/a.parquet"])) == {"a": 15}
    assert utilities(hui.mine("sales/b.parquet.gzip")) == {"a": 2}
    Path("sales/late.csv").write_text("order,item,amount\n9,a,1\n")
    assert "late.csv" in cli("mine", "sales").err


@pytest.mark.parametrize("log", ["_delta_log/0.json", ".hoodie/x", "metadata/v1.metadata.json"])
def test_a_table_with_old_versions_is_refused(cli, log):
    parquet("sales/day=1/a.parquet", order=[1], item=["a"], amount=[1])
    Path("sales", log).parent.mkdir()
    Path("sales", log).touch()
    for folder in ("sales", "sales/day=1"):
        run = cli("mine", folder)
        assert (run.status, "old versions" in run.err) == (2, True)


def test_the_items_column_works_in_pandas(cli):
    found = hui.mine([{"a": 2, "b": 1}]).to_pandas()
    assert len(found.merge(found, on="items")) == 3
    assert found.explode("items")["items"].tolist() == ["a", "b", "a", "b"]
    assert found["items"].str.join("+").tolist() == ["a+b", "a", "b"]
    found.to_parquet("a.parquet")
    assert list(map(tuple, pandas.read_parquet("a.parquet")["items"])) == found["items"].tolist()
