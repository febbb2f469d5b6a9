import json
import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
import yaml

import hui_framework as hui
from support import ALGORITHMS, HUI, INPUTS

CASES = yaml.safe_load((INPUTS / "cases.yaml").read_text("utf-8"))
MESSAGES = {
    "empty_cell.csv --transaction Order --item Product --utility Profit --min-utility 1": [
        "line 3",
        "Profit",
        "--skip-bad-rows",
    ],
    "one_big_basket.txt --min-utility 10": [
        "10,000,000",
        "70 items",
        "--top",
        "--closed",
        "--max-length",
    ],
    "uneven.txt --min-utility 1": ["line 2", "3 items", "2 utilities"],
    "no_utilities.txt --min-utility 1": ["no utilities", "items:total:utilities"],
    "over_64_bits.txt --min-utility 1": ["limit on totals"],
    "net_total.txt --min-utility 5 -a fhm": ["negative", "-8", "net-remaining-utility", "fhn"],
    "net_total.txt --min-utility 0": ["above zero"],
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['file']} {case['options']}")
def test_awkward_inputs(cli, case):
    run = cli("mine", INPUTS / case["file"], *case["options"].split(), "-o", "out.jsonl")
    assert run.status == case.get("exit", 0)
    if run.status:
        assert all(part in run.err for part in MESSAGES[f"{case['file']} {case['options']}"])
        assert run.err.count("\n") == 1
        assert not list(Path().iterdir())
        return
    lines = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    found = {"+".join(line["items"]): line["utility"] for line in lines}
    assert found == case["itemsets"] if "itemsets" in case else len(found) == case["count"]


@pytest.fixture
def shop(cli):
    Path("shop.txt").write_text("1 2 10:0:10 20 -1\n2 10:0:5.5 4\n")
    return "shop.txt"


def test_formats(cli, shop):
    assert cli("mine", shop, "--min-utility", "29").out == "1 2 #UTIL: 30.0\n1 2 10 #UTIL: 29.0\n"
    assert cli("mine", shop, "--min-utility", "30", "--format", "jsonl").out == (
        '{"items": ["1", "2"], "utility": 30.0, "support": 1}\n'
    )
    assert cli("mine", shop, "--min-utility", "30", "--format", "table").out.split() == (
        ["utility", "support", "items", "30.0", "1", "1,", "2"]
    )


def test_every_size_of_number_is_written_rightly(tmp_path):
    values = [10**power + step for power in range(19) for step in (-1, 0, 1) if power or step >= 0]
    hui.mine([{value: value} for value in values], min_utility=1, output=tmp_path / "out.txt")
    expected = [f"{value} #UTIL: {value}" for value in sorted(values, reverse=True)]
    assert (tmp_path / "out.txt").read_text().splitlines() == expected


def test_names_stay_text(cli):
    name = '[red]"a\\b"\x1b[2J'
    Path("odd.txt").write_text(f"@ITEM=1={name}\n1:5:5\n")
    outputs = [
        cli("mine", "odd.txt", "--min-utility", 1, "--format", kind).out
        for kind in ("jsonl", "spmf", "table")
    ]
    assert json.loads(outputs[0])["items"] == [name]
    assert all("\x1b" not in text and "[red]" in text for text in outputs)


@pytest.mark.parametrize(
    ("level", "count"), [("100%", 0), ("75%", 1), ("28.51", 2), ("28.5", 3), ("1e40", 0)]
)
def test_thresholds_are_exact_and_inclusive(cli, shop, level, count):
    assert cli("mine", shop, "--min-utility", level).out.count("\n") == count


@pytest.mark.parametrize("algorithm", ["fold", "d2hup", "two-phase", "up-growth"])
def test_stream_writes_the_same_itemsets(cli, algorithm):
    cli("generate", "--transactions", 300, "--items", 30, "--length", 9, "-o", "data.txt")
    command = "mine", "data.txt", "--min-utility", 800, "-a", algorithm
    ranked, streamed = cli(*command).out.splitlines(), cli(*command, "--stream").out.splitlines()
    assert len(ranked) > 20_000
    assert sorted(ranked) == sorted(streamed)


def test_stats(cli, shop):
    cli("mine", shop, "--min-utility", 29, "-a", "fhn", "--stats", "stats.json")
    stats = json.loads(Path("stats.json").read_text())
    assert (stats["itemsets"], stats["min_utility"]) == (2, 29)
    assert stats["nodes"] > 0 < stats["peak_memory_bytes"]
    assert list(stats["pruned"]) == ["twu", "remaining-utility", "eucp"]
    assert list(stats["seconds"]) == ["read", "compile", "mine", "write"]


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--min-utility -3", 2, "above zero"),
        ("--min-utility 1,000", 2, "takes a number"),
        ("--min-utility 1 -a fnh", 2, "Did you mean 'fhn'?"),
        ("--min-utility 1 -a d2hup", 2, "'closure'"),
        ("--min-utility 1 -a two-phase", 2, "huiniv-mine"),
        ("--min-utility 1 --threads 0", 2, "--threads"),
        ("--min-utility 1 --format jsnl", 2, "Did you mean 'jsonl'?"),
        ("--min-utility 1 -o out.xyz", 2, "extension"),
        ("--min-utility 1 -o gone/out.txt", 2, "no folder"),
        ("--min-utility 1 -o shop.txt", 2, "would overwrite"),
        ("--min-utility 1 --stats shop.txt", 2, "would overwrite"),
        ("--min-utility 1 --stats old.txt", 2, "would overwrite"),
        ("--min-utility 1 gone.txt", 2, "Cannot read gone.txt"),
        ("out.txt 30", 2, "--min-utility 30, and a file to write as -o"),
        ("-a TKO", 2, "Give --top K"),
        ("-a EFIM-Closed", 2, "Give --closed"),
        ("--min-utility 1 --max-results 6", 3, "more than 6"),
        ("--min-utility 1 --max-results 6 --stream", 3, "more than 6"),
    ],
)
def test_a_failed_run_leaves_every_file_as_it_was(cli, shop, options, status, message):
    Path("old.txt").write_text("precious")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    run = cli("mine", shop, "-o", "old.txt", *options.split())
    assert (run.status, run.out) == (status, "")
    assert message in run.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_exactly_the_cap_is_allowed(cli, shop):
    assert cli("mine", shop, "--min-utility", 1, "--max-results", 7).out.count("\n") == 7


def test_a_level_wise_search_stops_at_its_cap_on_candidates(cli):
    options = "--min-utility 690 -a two-phase --set search.max_candidates=100000"
    run = cli("mine", INPUTS / "one_big_basket.txt", *options.split())
    assert (run.status, "100,000 candidates" in run.err) == (3, True)


def test_time_limit(cli):
    options = "--min-utility 10 --stream --time-limit 0.2 -o"
    run = cli("mine", INPUTS / "one_big_basket.txt", *options.split(), os.devnull)
    assert (run.status, "time limit" in run.err) == (3, True)


def test_listings(cli):
    assert all(name in cli("algorithms").out for name in ALGORITHMS)
    assert "join_abort=false" in cli("plugins").out
    Path("copy.yaml").write_text(cli("algorithms", "fhm").out)
    assert hui.load_algorithm("copy.yaml").as_document() == hui.load_algorithm("fhm").as_document()


def test_generate_is_seeded_and_has_the_shape_asked_for(cli):
    options = ["--transactions", "2000", "--items", "200", "--density", "0.1", "--losses", "0.25"]
    first, again, other = (cli("generate", *options, "--seed", seed).out for seed in (1, 1, 2))
    assert first == again != other
    Path("data.txt").write_text(first)
    data = hui.read("data.txt")
    assert (len(data), data.item_count) == (2000, 200)
    assert len(data.items) / len(data) == pytest.approx(20, rel=0.03)
    assert len(set(data.items[data.utilities < 0])) == 50


def test_python_result(shop):
    result = hui.mine(shop, min_utility=Decimal("28.5"))
    assert len(result) == 3
    assert result[-1] == (("2", "10"), Decimal("28.5"), 2)
    assert {name: column.tolist() for name, column in result.to_pandas().items()} == {
        "items": [("1", "2"), ("1", "2", "10"), ("2", "10")],
        "utility": [30.0, 29.0, 28.5],
        "support": [1, 1, 2],
        "length": [2, 3, 2],
    }


def test_standard_input_and_a_closed_pipe():
    command = [*HUI, "mine", "-", "--min-utility", "10", "--stream"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.stdin.write((INPUTS / "one_big_basket.txt").read_bytes())
        process.stdin.close()
        assert b"#UTIL" in process.stdout.readline()
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()
        assert process.wait() == 0


def test_a_warm_run_does_not_import_numba():
    command = [sys.executable, "-X", "importtime", *HUI[1:]]
    mine = ["mine", INPUTS / "few.txt", "--min-utility", "1"]
    subprocess.run([*HUI, *mine], check=True, capture_output=True)
    for arguments in (["--help"], mine):
        run = subprocess.run([*command, *arguments], check=True, capture_output=True, text=True)
        assert " numba" not in run.stderr
        assert " pyarrow" not in run.stderr
        assert "Compiling" not in run.stderr
