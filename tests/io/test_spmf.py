import gzip
import random
from decimal import Decimal

import numpy as np
import pytest

import hui_framework as hui
from hui_framework.data.labels import number_items
from support import spmf_text


def rows_of(database):
    unit = Decimal(10) ** -database.places
    return [
        {
            database.labels[item]: value * unit
            for item, value in zip(items, values.tolist(), strict=True)
        }
        for items, values in database.transactions()
    ]


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="data.txt", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return rows_of(hui.read(tmp_path / name, **options))

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "1 2:8:5 3\n2:4:4\n",
        "1 2:8:5 3\r\n2:4:4",
        "1 2:8:5 3\r2:4:4\r",
        "\ufeff# title\n\n  1  2 : 8 : 5\t3 :17000\n% note\n@X\n2:4:4 \n\n",
        "1\t2:8:5\t3\n2:4:4\n",
        "1 2:999:+5 3.0\n2::4.\n",
        "1 2:8.0E0:0.5e1 300E-2\n2:-4:004\n",
        "1 2 1:8:7 3 -2\n2 2:4:2 2\n",
    ],
)
def test_spellings_of_one_file(read, text):
    assert read(text) == [{"1": 5, "2": 3}, {"2": 4}]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("007 7 0:3:1 2 0", [{"007": 1, "7": 2, "0": 0}]),
        ("1234567 123456789012345678901:3:1 2", [{"1234567": 1, "123456789012345678901": 2}]),
        ("café -1:0:123456789012 -.25", [{"café": 123456789012, "-1": Decimal("-0.25")}]),
        ("7 up\t2 go \t5:6:1\t2\t3\n7 up:4:4", [{"7 up": 1, "2 go": 2, "5": 3}, {"7 up": 4}]),
        (
            "@ITEM=1=a=b\n@item = 2 = x\n@ITEM=3=x\n1 2 3:3:1 2 3",
            [{"a=b": 1, "x (2)": 2, "x (3)": 3}],
        ),
        ("1:0:0.500000000000000000000000", [{"1": Decimal("0.5")}]),
        (":0:\n1:1:1", [{}, {"1": 1}]),
    ],
)
def test_items_and_numbers_are_kept_exactly(read, text, rows):
    assert read(text) == rows


def test_a_number_inside_a_name_is_no_item(tmp_path):
    (tmp_path / "a.txt").write_text("7 up\tcola:3:1\t2\n")
    assert hui.read(tmp_path / "a.txt").labels == ["7 up", "cola"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1:1:1\n\n1 2:5:5\n", "line 3: 2 items but 1 utility"),
        ("1:1:1\r\ntea jam:5:5\r\n", "line 2: 2 items but 1 utility"),
        ("1 2:5\n", "line 1: '1 2:5' has no utilities"),
        ("1 2:5:\n", "line 1: 2 items but 0 utilities"),
        ("a:b c:5:2 3\n", "the total 'b c' is no number"),
        ("1:5:1,200\n", "'1,200' is not a number"),
        ("1:5:nan\n", "'nan' is not a number"),
        ("1:5:1e\n", "'1e' is not a number"),
        ("1:5:-\n", "'-' is not a number"),
        ("1:5:1.2.3\n", "'1.2.3' is not a number"),
        ("1:5:99999999999999999999\n", "limit on totals"),
        ("1:5:1e400\n", "limit on totals"),
        ("1:5:1e-30\n", "decimal places"),
        ("1 2:5:9000000000000000000 -9000000000000000000\n", "limit on totals"),
        ("1 2:5:1000000000000 0.000000001\n", "units of 9 decimal places"),
        ("# nothing\n", "holds no transactions"),
        ("", "holds no transactions"),
        ("1:1:1".encode("utf-16"), "UTF-16"),
        ("café:1:1".encode("latin-1"), "not UTF-8"),
        ("@ITEM=1=a\n@ITEM=1=b\n1:1:1", "both 'a' and 'b'"),
    ],
)
def test_bad_files(read, text, message):
    with pytest.raises(hui.InputError, match=r"data\.txt") as error:
        read(text)
    assert message in str(error.value)


@pytest.fixture(scope="module")
def many_rows():
    chance = random.Random(1)
    names = [*map(str, range(300)), *(f"w{number}" for number in range(3000))]
    return [
        {
            name: chance.randint(-999, 10 ** chance.randint(1, 10))
            for name in chance.sample(names, 9)
        }
        for _ in range(8000)
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("threads", [1, 3])
def test_many_blocks(read, many_rows, ending, threads):
    text = "5 5:3:1 2\n" + spmf_text(many_rows) + "5:0.5:0.5\n"
    expected = [{"5": 3}, *many_rows, {"5": Decimal("0.5")}]
    assert read(text.replace("\n", ending), threads=threads) == expected
    with pytest.raises(hui.InputError, match="line 8003:"):
        read((text + "oops\n" + text + "again\n").replace("\n", ending), threads=threads)


def test_compressed_and_several_files(read, tmp_path):
    assert read(gzip.compress(b"1 2:3:1 2\n"), "a.txt.gz") == [{"1": 1, "2": 2}]
    (tmp_path / "b.txt").write_text("2:4:4")
    assert rows_of(hui.read([tmp_path / "b.txt", tmp_path / "a.txt.gz"])) == [
        {"2": 4},
        {"1": 1, "2": 2},
    ]
    with pytest.raises(hui.InputError, match="Cannot read"):
        read(gzip.compress(b"1 2:3:1 2\n" * 999)[:-20], "cut.txt.gz")


def test_python_numbers_are_taken_at_their_decimal_value():
    row = {
        "a": 41.913599999999995,
        "b": 0.1 + 0.2,
        "c": np.float32(0.1),
        4: Decimal("1.50"),
        "e": 7,
    }
    expected = {"a": "41.9136", "b": "0.3", "c": "0.1", "4": "1.5", "e": "7"}
    assert rows_of(hui.read([row])) == [{item: Decimal(text) for item, text in expected.items()}]


def test_a_third_is_rounded_and_the_run_says_so(caplog):
    (row,) = rows_of(hui.read([{"a": 1 / 3, "b": 1000}]))
    assert row["b"] == 1000
    assert abs(row["a"] - Decimal(1) / 3) < Decimal("1e-14")
    assert "rounded to 15 places" in caplog.text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([{"a": 1}, {"b": "5"}], "Transaction 2, item 'b'"),
        ([{"a": float("nan")}], "Transaction 1, item 'a'"),
        ([{"a": 2**70}], "limit on totals"),
        ([["a", "b"]], "Transaction 1 is a list"),
        ({"a": 1}, "Cannot read a dict"),
        ([], "no transactions"),
    ],
)
def test_bad_python_data(data, message):
    with pytest.raises(hui.InputError, match=message):
        hui.read(data)


def test_a_long_line_of_tabbed_words_is_no_table(read):
    names = [f"item number {number}" for number in range(2000)]
    (row,) = read("\t".join(names) + ":0:" + "\t".join("1" * len(names)))
    assert list(row) == names


def test_labels_are_ordered_as_the_manual_says():
    ordered = ["0", "00", "007", "7", "10", "9" * 30, "", "-1", "7a", "Z", "a", "\u0663"]
    for labels in (ordered, [*ordered[3:5], *ordered[6:]]):
        assert number_items([*labels[::-1], "7", "a"])[0] == labels
        assert number_items(labels[::-1])[1].tolist() == list(range(len(labels)))[::-1]
    assert hui.read([{1: 1}, {1.0: 1}, {True: 1}, {"1": 1}]).labels == ["1", "1.0", "True"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("#tag\tpen:3:1\t2\npen\t#tag:7:3\t4\n", [{"#tag": 1, "pen": 2}, {"pen": 3, "#tag": 4}]),
        ("@home kit\tpen:3:1\t2\n", [{"@home kit": 1, "pen": 2}]),
        ("% off\tpen:1:-1\t2\npen\t% off:1:2\t-1\n", [{"% off": -1, "pen": 2}] * 2),
        ("#tea\tpen:3:1\t2\ntea\tpen:7:3\t4\n", [{"tea": 3, "pen": 4}]),
        ("#9 2:8:5 3\n# 1:5:5\n#time:10:30\n@ITEM=1=a:2:3\n1:4:4\n", [{"a:2:3": 4}]),
        ("@places = 1\n1:5:5\n@PLACES=1\n1:5:5\n", [{"1": Decimal("0.5")}] * 2),
        ("1:0:5\n1:0:7", [{"1": 5}, {"1": 7}]),
    ],
)
def test_comments_and_items_that_look_like_them(read, text, rows):
    assert read(text) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb:3:1\t2\n#tag\tb:3:1\t2\n", "line 2: this could be a comment"),
        ("@PLACES=2\n@PLACES=3\n1:5:5\n", "line 2: the unit changes"),
        ("1:5:5\n@PLACES=2\n1:5:5\n", "line 2: the unit changes"),
        ("@PLACES=2\n1:5:5\n@CONVERTED_FROM_TEXT\n1:5:5\n", "line 3: the unit changes"),
        ("@PLACES=two\n1:5:5\n", "line 1: @PLACES takes a number"),
        ("1 2:5:5 -3\r\n1 2:12.75:2 10.7", "line 2: it has no end"),
        ("1 2:3000:1000 2", "line 1: it has no end"),
        ("1 2:30:10 20\n" * 20_000 + "1 2:30:10 2", "line 20001: it has no end"),
    ],
    ids=lambda value: value[:30],
)
def test_text_that_could_mean_two_things(read, text, message):
    with pytest.raises(hui.InputError, match=message):
        read(text)


def test_numbers_that_stand_for_names_are_not_mixed_with_others(cli):
    hui.convert([{"tea": 5}], "a.txt")
    hui.convert([{1: 3}], "b.txt")
    assert "stand for names" in cli("mine", "a.txt", "b.txt").err
