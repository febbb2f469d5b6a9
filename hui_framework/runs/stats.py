"""Measure a run's time and memory."""

import ctypes
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

lazy import psutil

from hui_framework.jit.kernels import compiler


class Stopwatch:
    """Seconds by phase. Compiling and loading code counts as `compile`, whenever it happens."""

    def __init__(self) -> None:
        self.seconds = dict.fromkeys(("read", "compile", "mine", "write"), 0.0)

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        started, compiling = time.perf_counter(), compiler.seconds
        yield
        compiling = compiler.seconds - compiling
        self.seconds["compile"] += compiling
        self.seconds[name] += max(0.0, time.perf_counter() - started - compiling)


def peak_memory_bytes() -> int:
    """The most that this process has had resident."""
    if sys.platform == "linux":  # getrusage would include the peak of the parent, from before exec
        return 1024 * int(Path("/proc/self/status").read_bytes().split(b"VmHWM:")[1].split()[0])
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def restart_peak_memory() -> int:
    """What is resident now. On Linux the peak starts again from there; elsewhere it cannot."""
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)  # memory that is free but held would hide later use
        Path("/proc/self/clear_refs").write_text("5")
    return int(psutil.Process().memory_info().rss)
