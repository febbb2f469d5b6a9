"""Signals, limits, full disks and damaged caches, in real processes."""

import _thread
import operator
import os
import resource
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import hui_framework as hui
from hui_framework.jit import machine_code
from hui_framework.jit.kernels import PythonEntry
from hui_framework.jit.layouts import TupleOf
from hui_framework.jit.primitives import RAISED, Entry
from hui_framework.runs import budget
from support import HUI, INPUTS, ROOT

FLOOD = ["mine", INPUTS / "one_big_basket.txt", "--min-utility", "10"]
STUCK = """
import pathlib
import numpy as np
import hui_framework as hui

def announce(data, hoard=False):
    pathlib.Path("stuck").touch()
    held = []
    while hoard:
        held.append(np.ones(10**6))
    return 1

@hui.pruning(scope="item", signs="any", prepare=announce)
def stuck(node, step):
    while node.length == 2 and step != 0:  # in machine code, where no signal is handled
        step = step * 3 % 7
    return False
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("stuck.py").write_text(STUCK)
    Path("out.txt").write_text("precious")
    os.mkfifo("pipe.txt")


def start(*arguments, limit=None, **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
    prepare = limit and (lambda: resource.setrlimit(limit[0], (limit[1], limit[1])))
    return subprocess.Popen([*HUI, *arguments], preexec_fn=prepare, **options)


def ending(process):
    """Its status, and all that it said after compiling."""
    try:
        lines = process.communicate(timeout=90)[1].splitlines()
    finally:
        process.kill()
    return process.returncode, "\n".join(line for line in lines if "Compiling" not in line)


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def partial_files():
    return list(Path().glob(".*.partial"))


def is_untouched():
    return Path("out.txt").read_text() == "precious" and not partial_files()


@pytest.fixture(params=["read", "compile", "prepare", "search", "one long call", "write"])
def stuck_in(request):
    """Starts a run, and returns it once it is in a phase that will not end."""
    phase, held = request.param, []
    plugin = ["--plugin", "stuck.py", "--set", "pruning+=stuck", "-o", "out.txt"]

    def begin(*more):
        if phase == "read":
            process = start("mine", "pipe.txt", "-o", "out.txt", *more)
            held.append(os.open("pipe.txt", os.O_WRONLY))
        elif phase == "compile":
            env = os.environ | {"HUI_CACHE_DIR": "empty"}
            process = start(*FLOOD, "--stream", "-o", os.devnull, *more, env=env)
            assert "Compiling" in process.stderr.readline()
        elif phase == "search":
            process = start(*FLOOD, "--stream", "-o", "out.txt", *more)
            wait_for(lambda: any(file.stat().st_size for file in partial_files()))
        elif phase == "write":
            process = start(*FLOOD, "--max-length", "3", "-o", "pipe.txt", *more)
            held.append(os.open("pipe.txt", os.O_RDONLY))
            os.read(held[0], 1)
        else:
            if phase == "prepare":
                Path("stuck.py").write_text(STUCK.replace("held = []", "input()"))
            process = start(*FLOOD, *plugin, *more, stdin=(pipe := os.pipe())[0])
            held.extend(pipe)
            wait_for(Path("stuck").exists)
            wait_for(lambda: phase == "prepare" or psutil.Process(process.pid).num_threads() > 2)
        return process

    yield begin
    for descriptor in held:
        os.close(descriptor)


def test_ctrl_c_in_every_phase(stuck_in):
    process = stuck_in()
    process.send_signal(signal.SIGINT)
    assert ending(process) == (130, "Interrupted.")
    assert is_untouched()


def test_a_failed_run_does_not_wind_down_under_arrows_threads():
    """They abort it only now and then, so a plugin stands in for them."""
    Path("stuck.py").write_text(STUCK + "import atexit, os\natexit.register(os.abort)\n")
    Path("sales.csv").write_text("order,item,utility\n1,a,1\n2,b\n")
    status, said = ending(start("mine", "sales.csv", "--plugin", "stuck.py"))
    assert (status, "line 3: 2 cells" in said) == (2, True)


def test_ctrl_c_just_as_machine_code_calls_python():
    entry, words = PythonEntry(lambda: 7, TupleOf(tuple, ())), np.zeros(1, np.int64)
    enter = partial(Entry(entry.address), words.ctypes.data)
    # No bytecode runs between the two, so the signal is pending as the entry begins.
    assert list(map(operator.call, [_thread.interrupt_main, enter])) == [None, RAISED]
    assert list(map(type, entry.errors)) == [KeyboardInterrupt]
    assert (enter(), words[0]) == (0, 7)


@pytest.mark.parametrize("stuck_in", ["read", "one long call", "write"], indirect=True)
def test_the_time_limit_in_every_phase(stuck_in):
    process = stuck_in("--time-limit", "1")
    assert ending(process) == (3, "Error: Stopped at the time limit of 1 seconds.")
    assert is_untouched()


@pytest.mark.parametrize("stuck_in", ["search"], indirect=True)
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_kill_leaves_the_earlier_output(stuck_in, number):
    process = stuck_in()
    process.send_signal(number)
    assert ending(process)[0] == {signal.SIGTERM: 143, signal.SIGKILL: -9}[number]
    assert Path("out.txt").read_text() == "precious"
    assert number == signal.SIGKILL or not partial_files()


@pytest.mark.parametrize(
    ("number", "end"), [(signal.SIGINT, (130, "Interrupted.")), (signal.SIGKILL, (-9, ""))]
)
def test_a_comparison_takes_its_run_with_it(number, end):
    options = ["-a", "fold", "--plugin", "stuck.py", "--set", "pruning+=stuck"]
    process = start("compare", *FLOOD[1:], *options, env=os.environ | {"TMPDIR": str(Path.cwd())})
    wait_for(Path("stuck").exists)
    (child,) = psutil.Process(process.pid).children()
    process.send_signal(number)
    assert ending(process) == end
    wait_for(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize(
    ("options", "limit", "message"),
    [
        (["--memory-limit", "400MB"], None, "memory limit of 400 MB"),
        ([], (resource.RLIMIT_AS, 1500 * 10**6), "Out of memory"),
    ],
)
def test_running_out_of_memory(options, limit, message):
    hoard = ["--plugin", "stuck.py", "--set", "pruning+={name: stuck, hoard: true}"]
    status, said = ending(start(*FLOOD, *hoard, "-o", "out.txt", *options, limit=limit))
    assert (status, message in said, said.count("\n")) == (3, True, 0)
    assert is_untouched()


@pytest.mark.parametrize(("available", "container"), [(10**6, 2**63), (10**12, 10**7)])
def test_a_full_machine_or_container_stops_the_run(monkeypatch, available, container):
    machine = SimpleNamespace(total=10**8, available=available)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: machine)
    monkeypatch.setattr(psutil, "swap_memory", lambda: SimpleNamespace(free=0))
    monkeypatch.setattr(budget, "_container_bytes", lambda: container)
    with pytest.raises(hui.LimitError, match="Out of memory"):
        hui.mine(FLOOD[1], min_utility=10, stream=True, output=lambda _: None)


@pytest.mark.parametrize("name", ["out.txt", "out.parquet", "out.xlsx"])
def test_a_full_disk(name):
    command = [*FLOOD, "--max-length", "3", "-o"]
    assert ending(start(*command, f"warm-{name}"))[0] == 0
    Path(name).write_text("precious")
    status, said = ending(start(*command, name, limit=(resource.RLIMIT_FSIZE, 2000)))
    assert (status, said) == (3, f"Error: Cannot write {name}: File too large.")
    assert Path(name).read_text() == "precious" and not partial_files()


@pytest.mark.parametrize("command", [FLOOD[:2], [*FLOOD[:2], "--format", "table"], ["plugins"]])
def test_standard_output_is_full_or_closed(command):
    with Path("/dev/full").open("w") as full:
        status, said = ending(start(*command, stdout=full))
    assert (status, "No space left" in said, "Traceback" in said) == (3, True, False)
    reading, writing = os.pipe()
    os.close(reading)
    status, said = ending(start(*command, stdout=writing))
    os.close(writing)
    assert (status, "Error" in said) == (0, False)


@pytest.mark.slow
def test_a_cache_filled_by_several_processes_at_once():
    env = os.environ | {"HUI_CACHE_DIR": "cache"}
    command = "convert", INPUTS / "few.txt", "-o"
    together = [start(*command, f"{number}.txt", env=env) for number in range(3)]
    assert [ending(process) for process in together] == [(0, "")] * 3
    assert start(*command, "3.txt", env=env).communicate()[1] == ""  # nothing to compile
    assert len({Path(f"{number}.txt").read_text() for number in range(4)}) == 1


def test_the_cache_keeps_to_its_limit_and_to_its_own_files(monkeypatch, tmp_path):
    monkeypatch.setenv("HUI_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(machine_code, "CACHE_LIMIT", 3500)
    (left := Path(f".{'a' * 50}.12345678.partial")).write_bytes(bytes(1000))
    os.utime(left, (0, 0))
    for number in range(1, 7):
        machine_code.save(f"{number}", machine_code.MachineCode("entry", [], bytes(1000)))
        os.utime(f"{number}.kernel", (number, number))
    assert [bool(machine_code.fetch(f"{n}")) for n in range(1, 7)] == [False] * 3 + [True] * 3
    assert is_untouched()


@pytest.mark.slow
def test_fuzzing_with_every_index_checked():
    done = subprocess.run([sys.executable, ROOT / "tests" / "fuzz.py"], capture_output=True)
    assert (done.returncode, done.stdout.count(b"passed")) == (0, 4), done.stderr.decode()
