"""Run the manual. A page's blocks run in order, in one empty folder.

A block whose first line is a comment with a file name is saved as that file. Other Python blocks
are run. In a console block each `$` line is run, and the lines after it must appear in its output,
where `...` stands for anything.
"""

import inspect
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import hui_framework as hui
from hui_framework import kit
from support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")])


def blocks(page):
    return re.findall(r"(?ms)^```(python|yaml|toml|console)\n(.*?)^```", page.read_text())


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_page(page, tmp_path):
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(tmp_path / "site"),
        # pip installs into the folder, with no network. It reads the second of these inverted.
        "PIP_TARGET": str(tmp_path / "site"),
        "PIP_NO_BUILD_ISOLATION": "0",
        "PIP_NO_DEPS": "1",
    }

    def run(command):
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=env, capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    assert run(f"python {ROOT / 'examples' / 'generate_shop.py'} build/shop.csv")[0] == 0
    for language, text in blocks(page):
        if name := re.match(r"# ([\w/.-]+\.\w+)\n", text):
            (tmp_path / name[1]).parent.mkdir(exist_ok=True)
            (tmp_path / name[1]).write_text(text)
        elif language == "python":
            (tmp_path / "block.py").write_text(text)
            status, output = run("python block.py")
            assert status == 0, output
        elif language == "console":
            for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text):
                status, output = run(command)
                assert status == (1 if "FAILED" in shown else 0), output
                for line in shown.splitlines():
                    pattern = ".*".join(map(re.escape, line.strip().split("...")))
                    assert re.search(pattern, output), f"{line!r} is not in:\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        titles = re.findall(r"(?m)^#+ (.*)", linked.read_text().lower())
        anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
        assert not anchor or anchor in anchors, (target, anchor)


def test_the_manual_shows_each_algorithms_own_yaml():
    shown = (ROOT / "docs" / "algorithms.md").read_text()
    for path in (ROOT / "configs").glob("*.yaml"):
        assert f"# configs/{path.name}\n{path.read_text().partition(chr(10))[2]}```" in shown


def test_the_kit_is_documented():
    words = set(re.findall(r"`(\w+)", (ROOT / "docs" / "kit.md").read_text("utf-8")))
    assert set(kit.__all__) <= words
    offered = (getattr(kit, name) for name in kit.__all__)
    assert all(value.__doc__ for value in offered if callable(value))


def test_public_functions_document_each_parameter():
    for function in filter(inspect.isfunction, (getattr(hui, name) for name in hui.__all__)):
        for name in inspect.signature(function).parameters:
            assert re.search(rf"`{name}`|\b{name}: ", function.__doc__), (function, name)


def test_the_manual_draws_the_linters_layers():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8").partition("## Layers")[2]
    drawn = re.findall(r"(?m)^\| (`.*?`) \|", page)
    assert [row.replace("`", "").replace(",", " |") for row in drawn] == contracts["contracts"][0][
        "layers"
    ][1:]
