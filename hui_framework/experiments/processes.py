"""Run a command within limits of time and memory."""

import contextlib
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

Poll = Callable[[], None]  # it may raise, to end the process

_POLL = 0.05  # seconds


@dataclass(frozen=True)
class Limits:
    seconds: float | None = None
    memory_bytes: int | None = None


@dataclass(frozen=True)
class Finished:
    exit_code: int
    output: str
    seconds: float
    peak_memory_bytes: int  # as seen from outside, every 50 ms
    exceeded: str  # "", "timeout" or "out of memory"


def run_process(
    command: Sequence[str | Path],
    limits: Limits,
    on_poll: Poll = lambda: None,
    extra_memory: Callable[[], int] = int,
) -> Finished:
    """Resident memory is watched: a cap on address space would stop a JVM before it starts."""
    with tempfile.TemporaryFile() as log:
        started, ended, peak, exceeded = time.perf_counter(), list[float](), 0, ""
        process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

        def wait() -> None:
            process.communicate()
            ended.append(time.perf_counter())

        waiter = threading.Thread(target=wait)
        waiter.start()
        try:
            while not exceeded and waiter.is_alive():
                waiter.join(_POLL)
                on_poll()
                with contextlib.suppress(psutil.Error):
                    peak = max(peak, sum(one.memory_info().rss for one in _family(process)))
                if limits.memory_bytes and peak > limits.memory_bytes + extra_memory():
                    exceeded = "out of memory"
                elif (
                    limits.seconds and not ended and time.perf_counter() - started > limits.seconds
                ):
                    exceeded = "timeout"
        finally:
            for one in _family(process):
                with contextlib.suppress(psutil.Error):
                    one.kill()
            waiter.join()
        log.seek(max(0, log.seek(0, 2) - 2**16))
        output = log.read().decode(errors="replace")
    return Finished(process.returncode, output, ended[0] - started, peak, exceeded)


def _family(process: psutil.Process) -> list[psutil.Process]:
    """On Windows, a virtual environment's python, and often java, only starts the real program."""
    with contextlib.suppress(psutil.Error):
        if psutil.WINDOWS:  # listing them takes a pass over all processes, so not elsewhere
            return [*process.children(recursive=True), process]
    return [process]
