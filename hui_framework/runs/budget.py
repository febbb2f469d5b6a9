"""The time and the memory that a run may take."""

import re
from functools import cache
from pathlib import Path
from typing import Any

lazy import psutil

from hui_framework.errors import InputError, MemoryLimitError, TimeLimitError
from hui_framework.jit.kernels import compiler
from hui_framework.support.arguments import size_in_bytes

_QUIET_START = 0.25  # seconds in which a run cannot fill a machine, and need not load psutil
_MOST_RESERVE = 500 * 10**6  # bytes
MEMORY_ADVICE = "Raise --min-utility, write the itemsets with --stream, or use a cluster."


class Budget:
    """Call it to raise once either has run out. Compiling does not count as time."""

    def __init__(self, seconds: float | None = None, memory: object = None) -> None:
        if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
            raise InputError(f"--time-limit must be a number above zero, not {seconds!r}.")
        self._seconds, self._bytes = seconds, size_in_bytes(memory, "--memory-limit")
        self._started = compiler.clock()

    def __call__(self, *_: Any) -> None:
        elapsed = compiler.clock() - self._started
        if self._seconds and elapsed > self._seconds and not compiler.is_busy:
            raise TimeLimitError(f"Stopped at the time limit of {self._seconds:g} seconds.")
        if self._bytes or elapsed > _QUIET_START:
            self._check_memory()

    def _check_memory(self) -> None:
        """The system's own remedy is to kill the process, which leaves no message."""
        used, machine = psutil.Process().memory_info().rss, psutil.virtual_memory()
        if self._bytes and used > self._bytes:
            limit = f"{self._bytes / 10**6:,.0f} MB"
            raise MemoryLimitError(f"Stopped at the memory limit of {limit}. {MEMORY_ADVICE}")
        whole = min(machine.total, _container_bytes())
        reserve = min(whole // 20, _MOST_RESERVE)
        is_full = machine.available < reserve and psutil.swap_memory().free < reserve
        if used > 2 * reserve and (is_full or used > _container_bytes() - reserve):
            raise MemoryLimitError(f"Out of memory at {used / 10**6:,.0f} MB. {MEMORY_ADVICE}")


@cache
def _container_bytes() -> int:
    """The limit of this process's control group, where Linux has one."""
    own = Path("/proc/self/cgroup")
    groups = re.findall(r"(?m)^\d+:(?:memory)?:/(.*)$", own.read_text()) if own.exists() else []
    files = [
        Path("/sys/fs/cgroup", folder, group, name)
        for folder, name in (("", "memory.max"), ("memory", "memory.limit_in_bytes"))
        for inner in groups
        for group in (Path(inner), *Path(inner).parents)
    ]
    limits = (file.read_text().strip() for file in files if file.exists())
    return min((int(limit) for limit in limits if limit.isdigit()), default=2**63)
