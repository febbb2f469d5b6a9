import os
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest

from hui_framework.cli.main import main
from support import ROOT

# A shell's background job ignores Ctrl-C, and so would the processes that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
os.environ["HUI_COMPILE_ALONE"] = "1"  # the tests keep every core busy
os.environ["HUI_CHECK_CASES"] = "300"


@pytest.fixture(scope="session")
def data_folder():
    folder = Path(os.environ.get("HUI_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / "expected.csv").exists():
        pytest.skip("the real data sets are absent; set HUI_DATA to their folder")
    return folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Run `hui` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        lines = [line for line in err.splitlines(True) if not line.startswith("Compiling")]
        return Outcome(status, out, "".join(lines))

    return run
