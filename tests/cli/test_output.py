"""Results arrive whole, and destroy nothing on their way."""

import os
import shlex
import subprocess
import time
from pathlib import Path

import pytest

from support import HUI

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these need a POSIX shell")
DATA, FOUND = "1:5:5\n", "1 #UTIL: 5\n"


@pytest.fixture
def shell(cli):
    Path("data.txt").write_text(DATA)

    def run(words):
        done = subprocess.run(
            f"{shlex.join(HUI)} {words}", shell=True, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.mark.parametrize("unbuffered", ["1", ""])
def test_a_pipe_that_takes_a_little_at_a_time(cli, unbuffered):
    Path("data.txt").write_text("".join(f"item-{number}:1:1\n" for number in range(20_000)))
    ours, theirs = os.pipe()
    os.set_blocking(theirs, False)
    command, env = (
        [*HUI, "mine", "data.txt", "--min-utility", "1"],
        {"PYTHONUNBUFFERED": unbuffered},
    )
    with subprocess.Popen(command, stdout=theirs, env=os.environ | env) as process:
        os.close(theirs)
        lines = 0
        while block := os.read(ours, 4096):
            lines += block.count(b"\n")
            time.sleep(0.001)
    assert (lines, process.returncode) == (20_000, 0)


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "link"])
def test_a_name_for_standard_output_adds_to_it(shell, name):
    Path("link").symlink_to("/dev/stdout")
    Path("log").write_text("earlier\n")
    assert shell(f"mine data.txt -o {name} >> log").returncode == 0
    assert Path("log").read_text() == "earlier\n" + FOUND
    assert shell(f"mine data.txt --stats {name} > log").returncode == 0
    assert Path("log").read_text().startswith(FOUND + "{")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("mine - -o data.txt < data.txt", "would overwrite"),
        ("convert - -o data.txt < data.txt", "would overwrite"),
        ("mine - --stats data.txt < data.txt", "would overwrite"),
        ("mine data.txt >> data.txt", "would overwrite"),
        ("mine data.txt --stats out > out", "would overwrite"),
        ("mine data.txt >&-", "Cannot write standard output"),
        ("describe data.txt >&-", "Cannot write standard output"),
        ("mine - <&-", "no transactions"),
    ],
)
def test_streams_that_cannot_serve(shell, words, message):
    done = shell(words)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert Path("data.txt").read_text() == DATA


def test_closed_streams_that_are_not_needed(shell):
    assert shell("mine data.txt -o out.txt >&- <&-").returncode == 0
    assert shell("mine data.txt data.txt 2>&-").stdout == Path("out.txt").read_text() == FOUND


def test_a_read_only_file_stays(cli):
    Path("data.txt").write_text(DATA)
    Path("kept.txt").write_text("kept")
    Path("kept.txt").chmod(0o444)
    assert "read-only" in cli("mine", "data.txt", "-o", "kept.txt").err
    assert Path("kept.txt").read_text() == "kept"


@pytest.mark.parametrize("name", ["loop", "x" * 300], ids=["loop", "long"])
@pytest.mark.parametrize(
    "words",
    [
        "mine data.txt -o {}",
        "mine data.txt --stats {}",
        "mine {}",
        "mine data.txt --plugin {}",
        "mine data.txt -a {}.yaml",
        "generate -o {}",
        "convert data.txt -o {}",
        "compare {} -a fold --top 1",
    ],
)
def test_names_that_lead_nowhere(cli, name, words):
    Path("data.txt").write_text(DATA)
    Path("loop").symlink_to("loop")
    Path("loop.yaml").symlink_to("loop.yaml")
    run = cli(*words.format(name).split())
    assert (run.status, name in run.err) == (2, True)
