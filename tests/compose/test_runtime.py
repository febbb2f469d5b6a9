"""The runtime runs each rule at the right moment, and never from stale or unchecked code."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import hui_framework as hui
from hui_framework.data import containment
from hui_framework.data.synthetic import Shape, generate
from hui_framework.support.documents import parse_yaml
from support import HUI, utilities

DATA = [{"a": 5, "b": 3, "c": 1}, {"a": 2, "b": 4}, {"c": 1}]


def in_a_loop(node):
    for same in (node,):
        return same.local_utility
    return 0


def in_a_list(node):
    return max([same.local_utility for same in (node, node)])


def by_a_condition(node):
    other = node
    return (node if node.length > 1 else other).local_utility


def by_name(node):
    return getattr(node, "local_" + "utility")


def _local(rows):
    return rows.local_utility


def by_a_helper(node):
    return _local(node)


@pytest.mark.parametrize("bound", [in_a_loop, in_a_list, by_a_condition, by_name, by_a_helper])
def test_any_way_to_read_a_field(bound):
    algorithm = {"extends": "efim", "bounds": [hui.bound(scope="item", signs="any")(bound)]}
    found = hui.mine(DATA, min_utility=9, algorithm=algorithm, debug=bound is by_name)
    assert utilities(found) == {"a+b": 14, "a+b+c": 9}


def run(*arguments, **env):
    command = [*HUI, "mine", "data.txt", "--min-utility", "5", *arguments]
    return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)


@pytest.fixture
def rule(cli):
    Path("data.txt").write_text("a b:8:5 3\n")

    def write(body, above=""):
        # A constant of its own, so that no earlier run has left this rule in the cache.
        Path("rule.py").write_text(
            f"import numba\nimport hui_framework as hui\n{above}\n@hui.pruning(scope='item')\n"
            f"def rule(node):\n    return node.length < {time.time_ns()} and {body}\n"
        )
        return "--plugin", "rule.py", "--set", "pruning+=rule"

    return write


def test_code_that_cannot_be_digested_is_not_cached(rule):
    options = rule("limit(node.item) < 0", "@numba.vectorize\ndef limit(x):\n    return x + 1")
    assert run(*options).stdout == "a b #UTIL: 8\na #UTIL: 5\n"
    Path("rule.py").write_text(Path("rule.py").read_text().replace("x + 1", "x - 9"))
    for _ in range(2):
        done = run(*options)
        assert (done.stdout, done.returncode, "Compiling" in done.stderr) == ("", 0, True)


def test_numbas_settings_do_not_reach_our_code(rule):
    options = rule("node.items[10**5] < -(2**40)")
    for env in ({"NUMBA_BOUNDSCHECK": "0"}, {}):
        assert "IndexError" in run(*options, **env).stderr
    options = rule("max([item for item in node.items]) + node.items.sum() < 0")
    assert run(*options, NUMBA_DISABLE_JIT="1").stdout == "a b #UTIL: 8\na #UTIL: 5\n"


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("@hui.hookimpl\ndef hui_bound(): ...", 2, "Did you mean 'hui_bounds'?"),
        ("@hui.hookimpl\ndef bounds(): ...", 2, "no hook is named 'bounds'"),
        ("def hui_bounds(): ...", 2, "needs the decorator"),
        ("@hui.hookimpl\ndef hui_bounds(extra): ...", 1, "extra"),
        ("@hui.hookimpl\ndef hui_bounds(): return 1 / 0", 1, "ZeroDivisionError"),
    ],
)
def test_a_faulty_hook(cli, text, status, message):
    Path("rule.py").write_text(f"import hui_framework as hui\n{text}\n")
    done = cli("plugins", "--plugin", "rule.py")
    assert (done.status, message in done.err, "rule.py" in done.err) == (status, True, True)


def test_a_traces_record_can_be_shown():
    assert "2 itemsets from fold" in repr(hui.trace(DATA, min_utility=9).trace)


def test_the_last_filter_of_maximal_can_be_stopped(monkeypatch):
    monkeypatch.setattr(containment, "_WORDS_IN_STEP", 1)

    def stop(progress):
        if "maximal" in progress.phase:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        query = {"min_utility": 1, "maximal": True, "at_least": {"bond": 0.001}}
        hui.mine(generate(Shape(200, 20, 5)), **query, threads=1, progress=stop)


FORK = """
import os, threading, time
import hui_framework as hui
from hui_framework.jit.kernels import compiler

def hold():
    with compiler.lock:
        held.set()
        time.sleep(0.3)

held = threading.Event()
threading.Thread(target=hold).start()
held.wait()
if (child := os.fork()) == 0:
    os._exit(len(hui.mine([{"a": 1, "b": 2}])))
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_a_fork_while_another_thread_compiles():
    assert subprocess.run([sys.executable, "-c", FORK], capture_output=True).stdout == b"3\n"


def test_yaml_means_what_it_says(cli):
    text = "[0500, No, on, 1:30, 2024-01-01, 1e3, 1_000, true, null, 0.5%, -.5]"
    assert parse_yaml(text, "") == [
        500,
        "No",
        "on",
        "1:30",
        "2024-01-01",
        1e3,
        1000,
        True,
        None,
        "0.5%",
        -0.5,
    ]
    assert (
        hui.load_algorithm("fold", settings=["order.dynamic=no"]).order.values["dynamic"] is False
    )
    Path("a.csv").write_text("order,item,qty,price,No\n1,a,1,900,400\n1,b,x,1,1\n")
    entry = "{file: a.csv, quantity: qty, price: price, cost: No, skip_bad_rows: %s}"
    study = f"data: [{entry}]\nalgorithms: [fold]\nmin_utility: [0500, 0501]\nrepeats: 1\n"
    Path("study.yaml").write_text(study % "yes")
    assert [row["itemsets"] for row in hui.compare("study.yaml").records()] == [1, 0]
    Path("study.yaml").write_text(study % "no")
    assert "'x' is not a number" in cli("compare", "study.yaml").err
