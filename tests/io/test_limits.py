"""Each stated limit: what is just within it works, and what is past it is refused."""

import bz2
import gzip
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

import hui_framework as hui
from hui_framework.data import limits
from hui_framework.io.spmf import reader as spmf
from hui_framework.support.documents import DEEPEST, parse_yaml

HEADER = "order,item,utility\n"


@pytest.fixture(params=["spmf", "csv", "dicts"])
def read(request, tmp_path):
    def as_data(rows):
        if request.param == "dicts":
            return [dict.fromkeys(row, 1) for row in rows]
        lines = [f"{' '.join(row)}:0:{' 1' * len(row)}\n" for row in rows]
        if request.param == "csv":
            lines = [HEADER, *(f"{n},{item},1\n" for n, row in enumerate(rows) for item in row)]
        (path := tmp_path / f"data.{request.param}").write_text("".join(lines))
        return path

    return lambda *rows: hui.read(as_data(rows))


@pytest.mark.parametrize(
    ("name", "within", "past", "message"),
    [
        ("MOST_ITEMS", ["abc", "ab"], ["abc", "d"], "3 distinct items"),
        ("LONGEST_BASKET", ["abc", "de"], ["a", "abcd"], "has 4 items, over the limit of 3"),
        ("MOST_CELLS", ["ab", "a"], ["ab", "ab"], "3 item occurrences"),
    ],
)
def test_sizes_of_data(read, monkeypatch, name, within, past, message):
    monkeypatch.setattr(limits, name, 3)
    assert len(read(*within)) == 2
    with pytest.raises(hui.InputError, match=message):
        read(*past)


def test_a_basket_of_many_items_takes_linear_memory():
    basket = {f"{item:06}": 1 + (item != 5) * 9 for item in range(100_000)}
    best, second = hui.mine([basket], top=2, advice=False)
    assert (best.items, best.utility) == (tuple(basket), 999_991)
    assert second.items == tuple(item for item in basket if item != "000005")


def test_a_basket_of_many_tied_items_takes_linear_memory():
    basket = {f"{item:06}": 1 if item < 1000 else 10 for item in range(30_000)}
    result = hui.mine([basket], min_utility=290_999, advice=False)
    assert [itemset.utility for itemset in result] == [291_000] + [290_999] * 1000
    assert result.stats["nodes"] < 10


def test_long_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(spmf, "LONGEST_LINE", 10**6)
    (tmp_path / "long.txt").write_text("1:1:1\n" + "1 " * 3 * 10**6)
    (tmp_path / "long.csv").write_text(f"{HEADER}1,a,1\n2,{'b' * 20_000_000},1\n")
    for name in ("long.txt", "long.csv"):
        with pytest.raises(hui.InputError, match="longer than the limit"):
            hui.read(tmp_path / name)


@pytest.mark.parametrize("name", ["a.txt.gz", "a.csv.gz", "a.txt.bz2"])
def test_a_file_that_unpacks_to_too_much(tmp_path, monkeypatch, name):
    text = HEADER + "1,a,1\n" * 300_000 if "csv" in name else "1:1:1\n" * 300_000
    (tmp_path / name).write_bytes((bz2 if "bz2" in name else gzip).compress(text.encode()))
    assert hui.read(tmp_path / name).gains == 300_000
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 10**6)
    with pytest.raises(hui.InputError, match="unpacks to more than 200 times"):
        hui.read(tmp_path / name)


def test_workbooks_that_would_fill_the_memory(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(path := tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["order", "item", "utility"])
        sheet.write("XFD1048576", 1)
    with pytest.raises(hui.InputError, match="reaches to cell XFD1048576"):
        hui.read(path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/filler.xml", bytes(10**7))
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 10**6)
    with pytest.raises(hui.InputError, match="unpacks"):
        hui.read(path)


def test_yaml(cli):
    assert parse_yaml("[" * DEEPEST + "]" * DEEPEST, "text")
    assert parse_yaml("a: &x [1, 2]\nb: *x", "text") == {"a": [1, 2], "b": [1, 2]}
    laughs = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(12))
    chain = "".join(f"k{n + 1}: &k{n + 1} [*k{n}]\n" for n in range(40))
    for text, message in {
        "[" * 5000: "nested 30 deep",
        "k0: &k0 x\n" + laughs: "100,000 values",
        "k0: &k0 x\n" + chain: "nested 30 deep",
        "a: &a [*a]": "nested 30 deep",
        "#" * (2**20 + 1): "larger than the limit",
    }.items():
        Path("bad.yaml").write_text(text)
        run = cli("algorithms", "bad.yaml")
        assert (run.status, message in run.err) == (2, True)
