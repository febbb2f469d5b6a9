"""What can differ between systems and between versions of the libraries. platforms.py runs this."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas
import psutil
import pytest

import hui_framework as hui
from hui_framework.experiments.processes import Limits, run_process
from hui_framework.testing.cases import random_case
from hui_framework.testing.oracle import brute_force
from support import HUI, answer, utilities

starts_python = pytest.mark.skipif("HUI_EMULATED" in os.environ, reason="no process can be started")
TABLE = 'order,item,amount\n1,"Łódź",5\n1,tea,2.5\n'


@pytest.mark.parametrize("scale", [1, 2**33])
def test_the_default_algorithm(scale):
    for seed in range(40):
        case = random_case(seed, losses=True, most_items=9).scaled(scale)
        found = hui.mine(case.transactions, min_utility=case.min_utility, threads=2, advice=False)
        assert answer(found) == brute_force(case.transactions, case.min_utility)
    assert found.stats["peak_memory_bytes"] > 10**7


def test_a_rule_that_makes_arrays():
    @hui.bound(scope="subtree", signs="any")
    def by_rows(node):
        return sum([max(row.utility + row.utilities.clip(0).sum(), 0) for row in node.rows])

    data = [{"a": 5, "b": -1, "c": 2}, {"a": 1, "c": 1}]
    found = hui.mine(data, min_utility=6, algorithm={"extends": "fold", "bounds": [by_rows]})
    assert answer(found) == brute_force(data, 6)


@pytest.mark.parametrize("extension", ["txt", "csv", "parquet", "xlsx"])
def test_every_format_and_wildcards(cli, extension):
    if extension == "xlsx" and "WINEDLLOVERRIDES" in os.environ:
        pytest.importorskip("python_calamine", exc_type=ImportError)  # wine 8 cannot load its DLL
    Path("1.csv").write_text(TABLE, "utf-8")
    Path("2.csv").write_text("order,item,amount\n2,thé,1\n", "cp1252")
    assert cli("convert", "?.csv", "-o", f"all.{extension}").status == 0
    expected = {"tea+Łódź": 7.5, "Łódź": 5, "tea": 2.5, "thé": 1}
    assert utilities(hui.mine(f"all.{extension}")) == expected
    assert "would overwrite" in cli("convert", "*.csv", "-o", "1.csv").err


def test_a_data_frame():
    frame = pandas.DataFrame({"order": [1, 1], "item": ["a", 7], "amount": [1.5, 2]})
    assert hui.mine(frame).to_pandas()["items"].tolist() == [("7", "a"), ("7",), ("a",)]


def test_errors_name_keywords_in_python_and_options_on_the_command_line(cli):
    Path("a.csv").write_text("order,day,item,amount\n1,mon,a,1\n1,tue,b,2\n")
    with pytest.raises(hui.InputError, match=re.escape("transaction=['day', 'order']")):
        hui.mine("a.csv")
    with pytest.raises(hui.InputError, match=r"^min_length=3 is above max_length=2\.$"):
        hui.mine("a.csv", min_length=3, max_length=2)
    with pytest.raises(hui.InputError, match=r"^include: the data has no item '--top'"):
        hui.mine([{"a": 1}], include="--top")
    assert "--transaction 'day' --transaction 'order'" in cli("mine", "a.csv").err


@starts_python
def test_a_piped_table_is_utf8_in_any_locale():
    env, command = (
        os.environ | {"PYTHONIOENCODING": "cp1252"},
        [*HUI, "mine", "-", "--format", "table"],
    )
    done = subprocess.run(command, input=TABLE.encode(), env=env, capture_output=True)
    assert "tea, Łódź" in done.stdout.decode(), done.stderr


@starts_python
def test_a_comparison_and_its_report(cli):
    comparison = hui.compare([{"Łódź": 5, "b": 2}], ["fold"], top=[2], repeats=1, out="report")
    (record,) = comparison.records()
    assert (record["itemsets"], record["peak_memory_bytes"] > 10**7) == (2, True), record
    assert "<img" in Path("report/report.html").read_text("utf-8")


@starts_python
def test_a_process_over_its_memory_limit_is_ended(cli):
    hog = "import os, time; open('pid', 'w').write(str(os.getpid())); a = 'x' * 10**8"
    hog += "; time.sleep(99)"
    assert (
        run_process([sys.executable, "-c", hog], Limits(60, 8 * 10**7)).exceeded == "out of memory"
    )
    left = [
        process for process in psutil.process_iter() if process.pid == int(Path("pid").read_text())
    ]
    assert not psutil.wait_procs(left, timeout=5)[1]


@starts_python
def test_the_printed_command_runs_in_this_systems_shell(cli):
    rule = "@hui.pruning(scope='itemset')\ndef rule(node):\n    return node.length > 1\n"
    Path("rule.py").write_text(f"import hui_framework as hui\n{rule}")
    Path("rule.yaml").write_text("extends: fold\nplugins: [rule.py]\npruning: [rule]\n")
    command = (
        cli("check", "rule.yaml")
        .out.splitlines()[-1]
        .replace("| hui ", "| python -m hui_framework ")
    )
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, shell=True, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr
