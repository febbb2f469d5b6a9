import csv
import shutil
from pathlib import Path

import pytest

import hui_framework as hui
from hui_framework.experiments import contestants
from hui_framework.experiments.compare import studies
from hui_framework.experiments.design import design
from hui_framework.experiments.digest import hashes_of, hashes_of_lines
from hui_framework.io.spmf.writer import item_numbers
from hui_framework.support.documents import read_yaml
from support import INPUTS

DATA = "@ITEM=1=<b>tea</b>\n1 2 3:9:5 3 1.5\n1 2:6:2 4\n2 3:7:1 6\n"


@pytest.fixture
def compare(cli):
    Path("data.txt").write_text(DATA)

    def run(*options):
        return cli("compare", "data.txt", "--min-utility", 7, "--repeats", 1, *options)

    return run


def add_rule(name, body, options=""):
    Path(f"{name}.py").write_text(
        f"import hui_framework as hui\n@hui.pruning(scope='item'{options})\n"
        f"def {name}(node, limit: int = 2):\n    {body}\n"
    )
    Path(f"{name}.yaml").write_text(f"extends: fhn\nplugins: [{name}.py]\npruning+: [{name}]\n")


def results(folder="out"):
    with Path(folder, "results.csv").open(newline="") as file:
        return {row["algorithm"]: row for row in csv.DictReader(file)}


def test_an_unsound_plugin_is_the_headline(compare):
    add_rule("unsound", "return node.length > limit")
    run = compare("-a", "unsound.yaml", "-a", "fhn", "--out", "out")
    assert run.status == 1
    assert run.out.startswith("DISAGREEMENT: the itemsets differ for unsound.")
    assert "misses 1 itemset that fhn finds, such as {2, 3, <b>tea</b>}: 9.5" in run.out
    assert [row["status"] for row in results().values()] == ["disagrees", "ok"]
    page = Path("out/report.html").read_text()
    assert page.index("DISAGREEMENT") < page.index("<figure")
    assert "<b>tea" not in page
    assert "&lt;b&gt;tea" in page


def test_a_lossy_plugin_shows_its_recall(compare):
    add_rule("short", "return node.length > limit", ", lossy=True")
    run = compare("-a", "fhn", "-a", "short.yaml")
    assert (run.status, "5 (recall 83.3%)" in run.out) == (0, True)


def test_failures_are_labelled_and_the_rest_goes_on(cli):
    add_rule("raises", "raise ValueError('boom')", ", signs='any'")
    Path("dies.py").write_text(
        "import os, hui_framework as hui\n"
        "@hui.pruning(scope='item', signs='any', prepare=lambda data: os.abort())\n"
        "def dies(node, table): ...\n"
        "@hui.pruning(scope='item', signs='any', prepare=lambda data: b'x' * 3 * 10**9 and 1)\n"
        "def hungry(node, table): ...\n"
    )
    Path("data.txt").write_text((INPUTS / "one_big_basket.txt").read_text() + "\n1:0:-1\n")
    Path("study.yaml").write_text(
        "data: data.txt\nplugins: [dies.py]\nmin_utility: 690\nrepeats: 2\n"
        "time_limit: 1.5\nmemory_limit: 600MB\nalgorithms:\n"
        "- {name: slow, extends: fhn, bounds: []}\n"
        "- fhm\n- raises.yaml\n- {name: dies, extends: fhn, pruning: [dies]}\n"
        "- {name: hungry, extends: fhn, pruning: [hungry]}\n- fold\n"
    )
    run = cli("compare", "study.yaml", "--out", "out")
    assert run.status == 0
    rows = results()
    assert {name: row["status"] for name, row in rows.items()} == {
        "slow": "timeout",
        "fhm": "refused",
        "raises": "crashed",
        "dies": "crashed",
        "hungry": "out of memory",
        "fold": "ok",
    }
    assert "boom" in rows["raises"]["reason"]
    assert "SIGABRT" in rows["dies"]["reason"]
    assert (rows["fold"]["itemsets"], rows["fold"]["repeats"]) == ("71", "2")
    assert "fold runs at over " in run.out


def test_an_interrupted_experiment_resumes_and_reruns_only_what_changed(compare, monkeypatch):
    add_rule("idle", "return False")
    real, calls = contestants.measure_hui, []

    def counted(algorithm, *rest):
        if len(calls) == stop_at:
            raise KeyboardInterrupt
        calls.append(algorithm.name)
        return real(algorithm, *rest)

    def run(*options):
        calls.clear()
        return compare(
            "-a", "fhn", "-a", "idle.yaml", "--repeats", 2, "--out", "out", *options
        ).status

    monkeypatch.setattr(contestants, "measure_hui", counted)
    stop_at = 3
    assert (run(), calls) == (130, ["fhn", "idle", "fhn"])  # repeats are interleaved
    with Path("out/runs.jsonl").open("a") as journal:
        journal.write('{"key": "cut off by a ki')
    stop_at = None
    assert (run(), calls) == (0, ["idle"])
    assert (run(), calls) == (0, [])
    add_rule("idle", "return node.length > 99")
    assert (run(), calls) == (0, ["idle", "idle"])
    Path("idle.yaml").write_text(Path("idle.yaml").read_text() + "structure: caul\n")
    assert (run("--repeats", 1), calls) == (0, ["idle"])
    Path("data.txt").write_text(DATA + "1:1:1\n")
    assert (run("--repeats", 1), calls) == (0, ["fhn", "idle"])


def test_ablation_counts_what_each_rule_saves(cli):
    cli("generate", "--transactions", 500, "--items", 60, "-o", "data.txt")
    comparison = hui.compare("data.txt", ["fhm"], min_utility="3%", ablate=True, repeats=1)
    by_name = {row["algorithm"]: row for row in comparison.records()}
    whole, without = by_name["fhm"], by_name["fhm without eucp"]
    assert len(by_name) == 4
    assert comparison.agrees
    assert f"{without['joins'] - whole['joins']:,} (" in comparison.ablation_table().rows[2][6]
    assert without["joins"] > whole["joins"]
    assert whole["pruned_eucp"] > 0


def test_grids_fractions_and_every_output_file(cli):
    add_rule("slack", "return node.local_utility + limit < node.threshold")
    Path("=1+1 $a_&b$.txt").write_text(DATA * 2)
    Path("study.yaml").write_text(
        "title: <script>x</script>\ndata: ['=1+1 $a_&b$.txt']\nmin_utility: [50%]\nrepeats: 1\n"
        "fractions: [0.5, 1]\nalgorithms: [{extends: slack.yaml, grid: {slack.limit: [0, 9]}}]\n"
    )
    assert cli("compare", "study.yaml", "--out", "out").status == 0
    rows = results()
    assert list(rows) == ["slack slack.limit=0", "slack slack.limit=9"]
    assert {(row["data"], row["min_utility"]) for row in rows.values()} == {
        ("'=1+1 $a_&b$", "22.5")
    }
    assert r"=1+1 \$a\_\&b\$ (50\%)" in Path("out/table.tex").read_text()
    page = Path("out/report.html").read_text()
    assert "<script" not in page
    assert "http" not in page
    assert sorted(path.name for path in Path("out/figures").glob("*scaling*")) == [
        "3-1-1-a_-b-scaling.pdf",
        "3-1-1-a_-b-scaling.svg",
    ]


def test_from_a_notebook():
    cell = {"hui": hui, "__name__": "__main__"}
    exec(
        "@hui.pruning(scope='item')\ndef idea(node): return node.local_utility < node.threshold",
        cell,
    )
    algorithms = ["fhm", {"name": "mine", "extends": "fhm", "pruning+": [cell["idea"]]}]
    comparison = hui.compare([{"a b": 5, "c": 1.5}, {"d": 1}], algorithms, min_utility=2, repeats=1)
    assert comparison.to_pandas()["itemsets"].tolist() == [2, 2]
    assert "<table>" in comparison._repr_html_()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("repeets: 2", "Did you mean 'repeats'?"),
        ("algorithms: [fhn, fnh]", "algorithm 2: No algorithm is named 'fnh'"),
        ("algorithms: [fhn, fhn]", "comes twice"),
        ("algorithms: [{extends: fhn, grid: {order.dynamic: [false, true]}}]", "dynamic-order"),
        ("algorithms: [spmf:FHM]", "--spmf-jar"),
        ("data: [data.txt, gone.txt]", "data set 2: Cannot read gone.txt"),
        ("data: [{generate: {itms: 5}}]", "Did you mean 'items'?"),
        ("min_utility: [5, 0]", "above zero"),
        ("min_utility: []", "thresholds"),
        ("fractions: [2]", "fractions"),
        ("memory_limit: 5", "with its unit"),
    ],
)
def test_an_experiment_is_validated_before_its_first_run(cli, compare, text, message):
    lines = {
        "data": "data: data.txt",
        "algorithms": "algorithms: [fhn]",
        "min_utility": "min_utility: 5",
    }
    Path("study.yaml").write_text("\n".join((lines | {text.split(":")[0]: text}).values()))
    run = cli("compare", "study.yaml", "--out", "out")
    assert (run.status, message in run.err, Path("out").exists()) == (2, True, False), run.err


@pytest.mark.parametrize("name", studies())
def test_the_studies_are_valid(name, data_folder, tmp_path):
    path = studies()[name]
    assert len(design(read_yaml(path), path.parent, data_folder, tmp_path).contestants) >= 2


def test_the_digest_of_text_equals_that_of_columns():
    result = hui.mine([{7: 5, 30: 3}], min_utility=1)
    hashes = hashes_of(result.columns, item_numbers(result.labels))
    assert list(hashes_of_lines(b"30 7  #SUP: 1 #UTIL: 8\r\n7 #UTIL: 5\n\n30 #UTIL: 3\n")) == list(
        hashes
    )
    assert not set(hashes_of_lines(b"7 #UTIL: 3\n30 #UTIL: 5\n37 #UTIL: 8\n")) & set(hashes)


def test_spmf_takes_part_through_its_jar(cli, compare, monkeypatch):
    """A stand-in for java: it checks the command, and answers as SPMF does but for one itemset."""
    Path("spmf.jar").touch()
    Path("java").write_text(
        '#!/bin/sh\n[ "$3 $4 $7" = "run FHM 100" ] && ! grep -q @ "$5" || exit 9\n'
        'printf "2 3 #UTIL: 140\\n" > "$6"\necho " Total time ~ 250 ms"\n'
    )
    Path("java").chmod(0o755)
    monkeypatch.setattr(shutil, "which", lambda name: str(Path(name).resolve()))
    options = "data.txt -a spmf:FHM -a fhm --min-utility 10 --repeats 1 --spmf-jar spmf.jar"
    run = cli("compare", *options.split(), "--out", "out")
    assert "spmf:FHM on data at 10 misses" in run.out
    assert results()["spmf:FHM"]["seconds"] == "0.25"


def test_a_plugin_or_a_file_that_was_meant_is_pointed_out(compare):
    add_rule("idle", "return False")
    assert "No algorithm here uses" in compare("-a", "fhn", "--plugin", "idle.py").err
    assert "For the file, give idle.yaml" in compare("-a", "idle").err
