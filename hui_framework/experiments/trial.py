"""One measured run, in a process of its own."""

import json
import os
import pickle
import re
import shutil
import signal
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hui_framework.compose.algorithm import Algorithm
from hui_framework.compose.shipping import pack
from hui_framework.experiments.digest import Digest
from hui_framework.experiments.processes import Finished, Limits, Poll, run_process
from hui_framework.jit import Array
from hui_framework.support.files import scratch_folder

OK = "ok"
_WINDOWS_FAULTS = 0xC0000000  # the first of its exit codes for a crash
_COMPILER_MEMORY = 10**9  # bytes, past the memory limit, for a process that compiles
_GRACE = 30  # seconds, past the time limit, for a process to start and compile


@dataclass
class Measurement:
    status: str = OK  # or timeout, out of memory, limit, refused, crashed
    reason: str = ""
    itemsets: int | None = None
    digest: str = ""
    score: float = 0  # of a top K: the sum of the values that rank it
    seconds: dict[str, float] = field(default_factory=dict)  # by phase
    process_seconds: float | None = None
    peak_memory_bytes: int | None = None
    base_memory_bytes: int | None = None  # Python and its libraries, before any data
    search_memory_bytes: int | None = None  # what mining adds to the data and the code
    counters: dict[str, int] = field(default_factory=dict)
    phases: dict[str, float] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    pruned: dict[str, int] = field(default_factory=dict)
    kernels_compiled: int = 0
    worker: str = ""  # where it ran, on a cluster

    def work_seconds(self, end_to_end: bool) -> float:
        """Start-up and compiling are never part of it."""
        phases = ("read", "mine", "write") if end_to_end else ("mine",)
        return sum(self.seconds.get(phase, 0) for phase in phases)


@dataclass(frozen=True)
class Trial:
    data: Path
    query: dict[str, Any]  # keywords of `hui.mine`
    threads: int
    limits: Limits = field(default_factory=Limits)
    writes: bool = False  # stream to a file, as a program outside hui must
    keep: Path | None = None  # where to leave that file
    columns: Mapping[str, Array] = field(default_factory=dict, repr=False)  # that the file lacks


def measure_hui(algorithm: Algorithm, trial: Trial, on_poll: Poll = lambda: None) -> Measurement:
    """A run that had to compile is repeated, as the compiler's memory would count as its own."""
    first = _measure_hui_once(algorithm, trial, on_poll)
    if not first.kernels_compiled:
        return first
    again = _measure_hui_once(algorithm, trial, on_poll)
    if again.status == OK and first.status == OK:
        again.seconds["compile"] = first.seconds["compile"]
    return again


def _measure_hui_once(algorithm: Algorithm, trial: Trial, on_poll: Poll) -> Measurement:
    with scratch_folder() as folder:
        order, answer = Path(folder, "order.pickle"), Path(folder, "answer.json")
        output = trial.keep or Path(folder, "itemsets.txt")
        order.write_bytes(
            pickle.dumps(
                {
                    "data": trial.data,
                    "columns": trial.columns,
                    "algorithm": pack(algorithm),
                    "threads": trial.threads,
                    "time_limit": trial.limits.seconds,
                    "output": output if trial.writes else None,
                    **trial.query,
                }
            )
        )
        seconds = trial.limits.seconds and trial.limits.seconds + _GRACE
        command: list[str | Path] = [
            sys.executable,
            "-P",
            "-m",
            "hui_framework.experiments.child",
            order,
            answer,
            str(os.getpid()),
        ]
        compiling = answer.with_suffix(".compiling")  # the child makes it
        limits = Limits(seconds, trial.limits.memory_bytes)
        finished = run_process(
            command, limits, on_poll, lambda: _COMPILER_MEMORY * compiling.exists()
        )
        if finished.exceeded or not answer.exists():
            return _failed(finished, trial.limits)
        measurement = Measurement(
            **json.loads(answer.read_text()), process_seconds=finished.seconds
        )
        if measurement.status == OK and trial.writes:
            measurement.digest = str(Digest.of_file(output))
        is_over = (measurement.peak_memory_bytes or 0) > (trial.limits.memory_bytes or 2**63)
        if is_over and not measurement.kernels_compiled:
            return Measurement("out of memory", _over(trial.limits, "out of memory"))
        return measurement


def measure_spmf(jar: Path, name: str, trial: Trial, on_poll: Poll = lambda: None) -> Measurement:
    """SPMF's own clock covers its reading, mining and writing, and not the JVM's start."""
    with scratch_folder() as folder:
        output = trial.keep or Path(folder, "itemsets.txt")
        java = shutil.which("java") or "java"
        command: list[str | Path] = [
            java,
            "-jar",
            jar,
            "run",
            name,
            trial.data,
            output,
            *map(str, trial.query.values()),
        ]
        finished = run_process(command, trial.limits, on_poll)
        clock = re.search(r"(?im)(?:total|^) time[ ~:]*([\d.]+) ?ms", finished.output)
        # It exits with 0 after an exception.
        if finished.exceeded or not clock or not output.exists():
            return _failed(finished, trial.limits)
        digest = Digest.of_file(output)
    return Measurement(
        itemsets=digest.count,
        digest=str(digest),
        seconds={"mine": max(float(clock[1]), 1) / 1000},
        process_seconds=finished.seconds,
        peak_memory_bytes=finished.peak_memory_bytes,
    )


def _failed(finished: Finished, limits: Limits) -> Measurement:
    if finished.exceeded:
        return Measurement(
            finished.exceeded,
            _over(limits, finished.exceeded),
            peak_memory_bytes=finished.peak_memory_bytes,
        )
    if "OutOfMemoryError" in finished.output or finished.exit_code == -9:
        return Measurement("out of memory", "the machine or the JVM had no more memory")
    if finished.exit_code >= _WINDOWS_FAULTS:
        return Measurement("crashed", f"ended by Windows with the code {finished.exit_code:#X}")
    if finished.exit_code < 0:
        return Measurement("crashed", f"killed by {signal.Signals(-finished.exit_code).name}")
    lines = [line.strip() for line in finished.output.splitlines() if line.strip()]
    telling = [line for line in lines if "Exception" in line or "Error" in line]
    return Measurement("crashed", (telling or lines or [f"exit status {finished.exit_code}"])[-1])


def _over(limits: Limits, exceeded: str) -> str:
    if exceeded == "timeout":
        return f"over the time limit of {limits.seconds:g} s"
    return f"over the memory limit of {(limits.memory_bytes or 0) / 10**6:,.0f} MB"
