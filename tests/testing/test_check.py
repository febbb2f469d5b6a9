"""`hui check` and `hui trace`."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import hui_framework as hui
from engine.test_papers import D2HUP
from support import ROOT

EXAMPLES = ROOT / "examples" / "hui-paper-rules" / "src" / "hui_paper_rules.py"

# The decorator, the body, and something that the report must say.
MISTAKES = {
    "<= for <": (
        'pruning(scope="item")',
        "return node.local_utility <= node.threshold",
        "Prune on <, not <=",
    ),
    "a subtree bound as an item bound": (
        'bound(scope="item")',
        "return node.utility + node.remaining",
        'scope="subtree"',
    ),
    "wrong only with losses": (
        'bound(scope="subtree", signs="any")',
        "return node.utility + node.remaining",
        "needs a loss",
    ),
    "wrong only with zeros": (
        'pruning(scope="subtree")',
        "return node.remaining == 0",
        "needs a zero",
    ),
    "the prefix is forgotten": (
        'bound(scope="subtree")',
        "return node.remaining",
        "Its bound there was",
    ),
    "utility taken for monotone": (
        'pruning(scope="subtree")',
        "return node.utility < node.threshold",
        "utility 1 and threshold 2",
    ),
    "losses are subtracted from the rest": (
        'bound(scope="subtree", signs="any")',
        "return sum([max(0, row.utility + row.utilities.sum()) for row in node.rows])",
        "needs a loss",
    ),
    "the first row is skipped": (
        'bound(scope="subtree")',
        "return sum([row.utility + row.remaining for row in node.rows[1:]])",
        "Its bound there was",
    ),
    "only the best further item counts": (
        'bound(scope="subtree")',
        "return sum([row.utility + np.append(row.utilities, 0).max() for row in node.rows])",
        "Its bound there was",
    ),
    "off by one, deep down": (
        'bound(scope="subtree")',
        "return node.subtree_utility - (node.length > 2)",
        "Its bound there was",
    ),
    "falsely declared monotone": (
        'bound(scope="item", monotone=True)',
        "return node.local_utility",
        "level-wise",
    ),
}


def write_rule(decorator, body):
    Path("rule.py").write_text(
        f"import hui_framework as hui, numpy as np\n@hui.{decorator}\ndef rule(node):\n    {body}\n"
    )


@pytest.mark.parametrize("mistake", MISTAKES)
def test_planted_mistakes_are_caught(cli, mistake):
    decorator, body, message = MISTAKES[mistake]
    write_rule(decorator, body)
    run = cli("check", "rule.py")
    assert run.status == 1
    assert 1 <= len(re.findall(r"(?m)^ +T\d+ ", run.out)) <= 4, run.out
    assert "'rule' fired at the node {" in run.out
    assert message in run.out, run.out


def test_the_printed_command_reproduces_the_loss(cli):
    write_rule(*MISTAKES["wrong only with losses"][:2])
    report = cli("check", "rule.py").out
    lost = " ".join(re.search(r"Lost: \{(.*?)\}", report)[1].split(", ")) + " #UTIL"
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def lines(command):
        return subprocess.check_output(command, shell=True, env=env, text=True).splitlines()

    command = report.splitlines()[-1]
    assert not any(line.startswith(lost) for line in lines(command))
    assert any(line.startswith(lost) for line in lines(command.split(" --plugin")[0]))
    assert any("not extended: rule" in line for line in lines(command.replace(" mine ", " trace ")))


def test_a_rule_that_never_fires_is_untested(cli):
    write_rule('pruning(scope="item")', "return False")
    assert "never fired" in cli("check", "rule.py", "--cases", 50).out


def test_a_lossy_rule_shows_its_recall(cli):
    write_rule('pruning(scope="item", lossy=True)', "return node.length > 2")
    run = cli("check", "rule.py", "--cases", 50)
    assert (run.status, bool(re.search(r"LOSSY.* found \d\d\.\d%", run.out))) == (0, True)


def test_an_error_is_shrunk_too(cli):
    write_rule('pruning(scope="item")', "return node.length == 3 and node.items[3] < 0")
    run = cli("check", "rule.py")
    assert (run.status, "IndexError" in run.out, "T2" in run.out) == (1, True, False)


def test_a_structure_that_measures_wrongly(cli):
    cli("new", "structure", "own")
    Path("own.py").write_text(
        Path("own.py").read_text().replace("support[slot] += 1", "support[slot] = 1")
    )
    run = cli("check", "own.py")
    assert (run.status, "Wrong: {" in run.out) == (1, True)


@pytest.mark.parametrize("name", ["eucp", "closure", "caul", "lexical", "level-wise", "fhn"])
def test_built_ins_by_name(cli, name):
    run = cli("check", name, "--cases", 100)
    assert (run.status, run.out.split(":")[0]) == (0, "PASSED")


def test_an_unknown_name(cli):
    assert "Did you mean 'eucp'?" in cli("check", "eupc").err


def test_the_examples_pass_their_one_line_tests():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests"]
    env = os.environ | {"PYTHONPATH": str(EXAMPLES.parent)}
    assert "3 passed" in subprocess.check_output(
        command, cwd=EXAMPLES.parents[1], env=env, text=True
    )


@pytest.mark.parametrize(
    ("setting", "algorithm", "name", "threshold"),
    [
        ("bounds+=relevant-rest", "fhm", "retail", 21_000),
        ("pruning+=only-losses-follow", "huiniv-mine", "mushroom_negative", 3_300_000),
        ("bounds+=isolated-items", "two-phase", "retail", 400_000),
    ],
)
def test_the_examples_cut_nodes(data_folder, setting, algorithm, name, threshold):
    query = {"data": data_folder / f"{name}.txt", "min_utility": threshold, "algorithm": algorithm}
    plain, with_rule = hui.mine(**query), hui.mine(**query, plugins=EXAMPLES, set=[setting])
    assert list(with_rule) == list(plain)
    assert with_rule.stats["nodes"] < 0.9 * plain.stats["nodes"]


def test_trace_shows_the_papers_numbers():
    text = str(hui.trace(D2HUP, min_utility=30, algorithm="d2hup"))
    assert "{c}  utility 20, support 3, local-utility 65, subtree-utility 37" in text
    assert re.search(r"\{b\} .*subtree-utility 27  \[not extended: subtree-utility\]", text)
    assert re.search(r"\{e, d, c\} .*local-utility 25  \[dropped by local-utility\]", text)
    assert re.search(r"\{e, d\} .*\[HIGH; finished by closure\]", text)


@pytest.mark.parametrize("algorithm", ["fold", "fhn", "huiniv-mine"])
def test_trace_as_a_picture_keeps_names_as_text(cli, algorithm):
    Path("data.txt").write_text("<b>&x tea jam:9:5 3 1.5\ntea jam:2:1 1\n")
    assert (
        cli("trace", "data.txt", "--min-utility", 6, "-a", algorithm, "-o", "tree.svg").status == 0
    )
    assert "{<b>&x}" in "".join(ElementTree.parse("tree.svg").getroot().itertext())


def test_a_large_trace_is_refused():
    with pytest.raises(hui.LimitError, match="too many to trace"):
        hui.trace([dict.fromkeys(range(30), 1)], min_utility=1, algorithm="fhm")


def test_a_structure_whose_sums_wrap_at_32_bits(cli):
    cli("new", "structure", "own")
    text = Path("own.py").read_text().replace("Int64s", "Int32s").replace("np.int64", "np.int32")
    Path("own.py").write_text(text)
    assert cli("check", "own.py", "--cases", 400).status == 1


def test_a_script_that_checks_itself(cli):
    write_rule('pruning(scope="item")', "return False\nhui.check(__file__)")
    assert '__name__ == "__main__"' in cli("check", "rule.py").err
