"""Writing, loading and debugging plugins."""

import importlib.metadata
import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import numpy as np
import pytest

import hui_framework as hui
from hui_framework.compose import registry
from hui_framework.data.synthetic import Shape, generate
from hui_framework.testing.cases import random_case
from hui_framework.testing.oracle import brute_force
from support import WITH_LOSSES, answer, utilities

DATA = [{"a": 5, "b": 3, "c": 1}, {"a": 2, "b": 4}, {"b": 1, "c": 6}]
HEADER = "import numpy as np\nimport hui_framework as hui\n"


def plugin(body, decorator='@hui.pruning(scope="item")', name="rule.py"):
    """The body starts on line 5."""
    lines = "".join(f"    {line}\n" for line in dedent(body).strip().splitlines())
    Path(name).write_text(f"{HEADER}{decorator}\ndef rule(node):\n{lines}")


@pytest.fixture
def mine(cli):
    Path("data.txt").write_text("a b c:9:5 3 1\na b:6:2 4\nb c:7:1 6\n")

    def run(*options, key="pruning"):
        rule = "--plugin", "rule.py", "--set", f"{key}+=rule"
        return cli("mine", "data.txt", "--min-utility", 7, *rule, *options)

    return run


@pytest.mark.parametrize("kind", ["pruning", "bound", "order", "structure"])
def test_new_writes_a_plugin_that_passes_its_check_and_mines(cli, kind):
    assert cli("new", kind, "my-idea").status == 0
    checked = cli("check", "my-idea.yaml", "--cases", 100)
    assert (checked.status, checked.out.count("PASSED")) == (0, 1)
    cli("generate", "--transactions", 200, "--items", 40, "--losses", 0.3, "-o", "data.txt")
    command = "mine", "data.txt", "--min-utility", "2%"
    assert cli(*command, "-a", "my-idea.yaml").out == cli(*command).out != ""
    assert "exists already" in cli("new", kind, "my-idea").err


def test_new_refuses_bad_and_taken_names(cli):
    assert [cli("new", "bound", name).status for name in ("../x", "eucp", "2x")] == [2, 2, 2]
    assert not list(Path().iterdir())


def test_a_yaml_file_finds_its_plugins_beside_itself(cli):
    Path("ideas").mkdir()
    plugin("return node.local_utility < node.threshold", name="ideas/rule.py")
    Path("ideas/a.yaml").write_text("extends: fhm\nplugins: [rule.py]\npruning+: [rule]\n")
    result = hui.mine(DATA, min_utility=9, algorithm="ideas/a.yaml", plugins="ideas/rule.py")
    assert list(result.stats["pruned"])[-2:] == ["eucp", "rule"]


class Table(NamedTuple):
    support: np.ndarray
    pairs: np.ndarray
    count: int


def count_pairs(data, threshold, label: str = "a"):
    pairs = np.zeros((data.item_count,) * 2, np.int32)
    for items, _ in data.transactions():
        pairs[np.ix_(items, items)] += 1
    return Table(pairs.diagonal(), pairs, data.labels.index(label))


@hui.pruning(scope="item", signs="any", prepare=count_pairs, lossy=True)
def rare_with(node, table, least: int, on: bool = True, share: float = 0.0):
    spare = np.zeros(1)  # a rule may make arrays
    return on and table.pairs[table.count, node.item] < least + share * table.support[0] + spare[0]


@pytest.mark.parametrize("debug", [False, True])
@pytest.mark.parametrize("algorithm", WITH_LOSSES)
def test_parameters_and_prepared_tables(algorithm, debug):
    def items(**values):
        document = {"extends": algorithm, "pruning+": [{"name": rare_with, **values}]}
        found = hui.mine(DATA, min_utility=1, algorithm=document, debug=debug)
        return "".join(sorted({item for itemset in found for item in itemset.items}))

    assert items(least=2) == items(least=0, share=1) == "ab"
    assert items(least=2, label="c") == "bc"
    assert items(least=2, on=False) == "abc"
    with pytest.raises(hui.InputError, match="needs a value for 'least'"):
        items()


@pytest.mark.parametrize(
    "structure", ["folded-rows", "merged-projection", "utility-list", "caul", "tid-sets"]
)
@pytest.mark.parametrize("scope", ["item", "subtree"])
def test_rows_mean_the_same_on_every_structure(structure, scope):
    seen = []

    @hui.pruning(scope=scope, signs="any")
    def spy(node):
        further = {}
        for row in node.rows:
            for item, utility in zip(row.items.tolist(), row.utilities.tolist(), strict=True):
                further[item] = further.get(item, 0) + utility
        totals = sum(row.utility for row in node.rows), sum(row.weight for row in node.rows)
        seen.append((node.items.tolist(), totals, further))

    for seed in range(12):
        data = random_case(seed, losses=True).transactions
        labels, document = hui.read(data).labels, {"structure": structure, "order": "lexical"}
        document |= {"search": "depth-first", "pruning": [spy]}
        seen.clear()
        hui.mine(data, min_utility=1, algorithm=document, debug=True)
        for items, totals, further in seen:
            names = frozenset(labels[item] for item in items)
            assert totals == brute_force(data)[names]
            after = items[-1] if scope == "subtree" else items[-2] if items[1:] else -1
            expected = {}
            for row in (row for row in data if names <= row.keys()):
                for item in map(labels.index, row.keys() - names):
                    if item > after:
                        expected[item] = expected.get(item, 0) + row[labels[item]]
            assert further == expected
    assert seen


def test_a_compiled_row_rule_on_large_data_and_threads():
    @hui.bound(scope="item", signs="any")
    def by_rows(node):
        return sum([max(0, row.utility + row.remaining) for row in node.rows])

    database = generate(Shape(1500, 80, 10, losses=0.2))
    expected = answer(hui.mine(database, min_utility="1%"))
    for algorithm in WITH_LOSSES:
        found = hui.mine(
            database, min_utility="1%", algorithm=algorithm, set={"bounds": by_rows}, threads=3
        )
        assert answer(found) == expected
        assert found.stats["pruned"]["by-rows"] > 0


def test_a_lossy_rule_marks_every_output(mine):
    plugin("return node.length > 1", '@hui.pruning(scope="item", lossy=True)')
    run = mine("--stats", "stats.json")
    assert run.out.splitlines() == [
        f"{line} #APPROXIMATE" for line in ("b #UTIL: 8", "a #UTIL: 7", "c #UTIL: 7")
    ]
    assert "approximate" in run.err
    assert json.loads(Path("stats.json").read_text())["approximate"] is True
    assert json.loads(mine("--format", "jsonl").out.splitlines()[0])["approximate"] is True
    assert "approximate" in mine("--format", "table").out


def test_shortcuts_hide_nothing_from_a_lossy_rule():
    short = hui.pruning("short", scope="item", lossy=True)(lambda node: node.length > 3)
    result = hui.mine([dict.fromkeys("abcdefgh", 1)], min_utility=1, set={"pruning+": short})
    assert len(result) == 8 + 28 + 56
    assert "approximate" in repr(result)


@pytest.mark.parametrize("debug", [[], ["--debug"]], ids=["compiled", "debug"])
@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        ("x = 1\nreturn node.utilty < x", 6, "no field 'utilty'. Did you mean 'utility'?"),
        ("for row in node.rows:\n    return row.wieght < 0", 6, "Did you mean 'weight'?"),
        ("return undefined(node)", 5, "'undefined' is not defined"),
        ("if node.length == 2:\n    raise ValueError('my own words')", 6, "my own words"),
        ("if node.length == 2:\n    raise ValueError(node.support)", 6, "ValueError: "),
        ("return node.items[5] < 0", 5, "IndexError"),
        ("return node.items[-5] < 0", 5, "IndexError"),
        ("for row in node.rows:\n    return row.utilities[9] < 0", 6, "IndexError"),
        ("return 1 // (node.length - 2) > 5", 5, "ZeroDivisionError"),
        ("node.items[0] = 1", 5, ""),
        ("return node.utility", 3, "must return True or False"),
    ],
)
def test_errors_give_the_authors_line(mine, body, line, message, debug):
    plugin(body)
    run = mine("-o", "out.txt", *debug)
    assert run.status == 1
    assert f"rule.py, line {line}" in run.err or f'rule.py", line {line}' in run.err
    assert message in run.err
    assert "hui_framework" not in run.err
    assert not Path("out.txt").exists()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return node.utility < 3", "must return a number"),
        ("if node.length > 1:\n    return 5", "must return a number on every path"),
        ("return len(open('x').read())", "line 5"),
        ("return len(hui.__name__ + 3)", "line 5"),
        ("return rule(node)", "recursion"),
        ("return sum(row.utility for row in node.rows)", "sum([...])"),
        ("node.items[0] = 1\nreturn 1", "read-only"),
    ],
)
def test_bounds_that_cannot_be_compiled(mine, body, message):
    plugin(body, '@hui.bound(scope="subtree")')
    run = mine(key="bounds")
    assert (run.status, "rule.py" in run.err, message in run.err) == (1, True, True), run.err
    assert run.err.count("\n") <= 2


@pytest.mark.parametrize(
    ("source", "status", "message"),
    [
        ("def broken(:", 1, "line 3"),
        ("1 / 0", 1, "ZeroDivisionError"),
        ("x = 1", 2, "defines no plugin"),
        ("@hui.pruning\ndef rule(node): ...", 2, "with parentheses"),
        ("@hui.pruning(scope='subtre')\ndef rule(node): ...", 2, "Did you mean 'subtree'?"),
        ("@hui.pruning(scope='item')\ndef rule(node, x=[]): ...", 2, "cannot be a YAML parameter"),
        ("@hui.pruning('eucp', scope='item')\ndef rule(node): ...", 2, "taken twice"),
        (
            "@hui.pruning(scope='item', prepare=lambda data: {})\ndef rule(node, t): ...",
            1,
            "a dict",
        ),
        (
            "@hui.pruning(scope='item', prepare=lambda data: 1 / 0)\ndef rule(node, t): ...",
            1,
            "line 3",
        ),
    ],
)
def test_bad_plugin_files(mine, source, status, message):
    Path("rule.py").write_text(HEADER + source)
    run = mine()
    assert (run.status, message in run.err) == (status, True), run.err


def test_two_components_of_one_name_in_one_file_clash(mine):
    twice = "@hui.pruning(scope='item')\ndef rule(node): ...\n"
    Path("rule.py").write_text(HEADER + twice + "first = rule\n" + twice)
    assert "taken twice" in mine().err


@pytest.mark.parametrize("debug", [[], ["--debug"]], ids=["compiled", "debug"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("parent.utilities[row] + own", "parent.utilities[row + 99] + own"),
        ("hui.offer_later(frame)", "hui.offer_later(frame); frame.live[0] = 10**6"),
        ("hui.keep(frame, count, np.int64)", "np.zeros(count, np.int64)"),
    ],
)
def test_a_faulty_structure_does_not_crash(cli, mine, old, new, debug):
    cli("new", "structure", "own")
    Path("own.py").write_text(Path("own.py").read_text().replace(old, new))
    run = cli("mine", "data.txt", "--min-utility", 1, "-a", "own.yaml", *debug)
    assert (run.status, "own.py" in run.err) == (1, True), run.err


def test_print_works_without_asking(mine):
    plugin("print('saw', node.items.tolist(), node.support)")
    run = mine("-o", "out.txt")
    assert "saw [0] 2" in run.out
    assert "plain Python" in run.err


def test_an_unused_plugin_is_pointed_out(cli, mine):
    plugin("return False")
    assert "pruning+=" in cli("mine", "data.txt", "--min-utility", 7, "--plugin", "rule.py").err


@pytest.mark.parametrize("fresh_process", [False, True])
def test_edits_never_run_old_code(cli, mine, fresh_process):
    """Each edit keeps the file's size and time, which is all that Python's own cache looks at."""
    files = {
        "rule.py": f"{HEADER}import helper\nlazy from helper import inner\nOWN = 0\n"
        "@hui.pruning(scope='item', lossy=True)\n"
        "def rule(node):\n    return node.item == 0 + OWN + helper.SHIFT + inner()\n",
        "helper.py": "lazy import numpy as np\nSHIFT = 0\nTABLE = np.array([0])\n"
        "def deep(extra=0):\n    return TABLE[0] + extra\n"
        "def inner():\n    return deep() + 0\n",
    }

    def dropped(name="", old="", new=""):
        for path, text in files.items():
            Path(path).write_text(text.replace(old, new) if path == name else text)
            os.utime(path, (10**9, 10**9))
        command = [
            "mine",
            "data.txt",
            "--min-utility",
            "1",
            "--plugin",
            "rule.py",
            "--set",
            "pruning+=rule",
        ]
        if fresh_process:
            out = subprocess.check_output(
                [sys.executable, "-m", "hui_framework", *command], text=True
            )
        else:
            out = cli(*command).out
        return {"a", "b", "c"} - set(out.split())

    assert dropped() == {"a"}
    assert dropped("rule.py", "== 0", "== 1") == {"b"}
    assert dropped("rule.py", "OWN = 0", "OWN = 2") == {"c"}
    assert dropped("helper.py", "SHIFT = 0", "SHIFT = 1") == {"b"}
    assert dropped("helper.py", "array([0])", "array([2])") == {"c"}
    assert dropped("helper.py", "extra=0", "extra=1") == {"b"}
    assert dropped("helper.py", "deep() + 0", "deep() + 2") == {"c"}
    assert dropped() == {"a"}


def test_a_constant_changed_in_a_notebook_cell():
    cell = {"hui": hui, "GONE": 0, "__name__": "__main__"}
    exec("@hui.pruning(scope='item', lossy=True)\ndef rule(node): return node.item == GONE", cell)
    for cell["GONE"], kept in ((0, "b+c"), (2, "a+b")):
        assert kept in utilities(hui.mine(DATA, min_utility=1, set={"pruning+": cell["rule"]}))


def test_new_values_and_combinations_compile_nothing(cli, mine):
    cli("new", "pruning", "slack")
    for algorithm in ("slack.yaml", "d2hup", "fold"):
        hui.mine(DATA, min_utility=5, algorithm=algorithm)
    for settings in (
        ["slack.slack=7"],
        ["structure=caul"],
        ["structure=folded-rows", "pruning-=eucp"],
    ):
        result = hui.mine(DATA, min_utility=5, algorithm="slack.yaml", set=settings)
        assert result.stats["kernels_compiled"] == 0


def test_a_damaged_or_unwritable_cache_changes_nothing(tmp_path):
    script = (
        "from hui_framework.jit import kernel\n@kernel\ndef triple(x: int) -> int: return 3 * x\n"
        "print(triple(14))"
    )

    def run(folder):
        env = os.environ | {"HUI_CACHE_DIR": str(folder)}
        return subprocess.check_output([sys.executable, "-c", script], env=env, text=True)

    assert run(tmp_path) == "42\n"
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes()[:-200] + bytes(200))
    assert run(tmp_path) == run(entry / "not a folder") == "42\n"


def test_a_broken_package_takes_nothing_else_down(cli, monkeypatch):
    real = importlib.metadata.entry_points(group="hui")
    broken = importlib.metadata.EntryPoint("shaky", "no_such_module", "hui")
    monkeypatch.setattr(importlib.metadata, "entry_points", lambda group: [broken, *real])
    registry._from_entry_points.cache_clear()
    try:
        assert len(hui.mine(DATA, min_utility=14)) == 1
        assert "shaky did not load" in cli("plugins").err
        assert "shaky did not load" in cli("algorithms", "its-algorithm").err
    finally:
        registry._from_entry_points.cache_clear()


def test_a_plugin_may_be_written_in_todays_python(cli):
    Path("limits.py").write_text("def least(data):\n    return 2\n")
    Path("rule.py").write_text(
        "from typing import TYPE_CHECKING\nlazy import hui_framework as hui\nlazy import limits\n"
        "if TYPE_CHECKING:\n    from hui_framework import Database, Node\n"
        "def table(data: Database):\n    return limits.least(data)\n"
        "@hui.pruning(scope='item', lossy=True, prepare=table)\n"
        "def rare(node: Node, least: int) -> bool:\n    return node.support < least\n"
    )
    Path("two.txt").write_text("1 2:5:2 3\n2:4:4\n")
    options = "two.txt", "--min-utility", 1, "--plugin", "rule.py", "--set", "pruning+=rare"
    assert cli("mine", *options).out == "2 #UTIL: 7 #APPROXIMATE\n"
    assert "1 (approximate)" in cli("compare", *options, "-a", "fold", "--repeats", 1).out
