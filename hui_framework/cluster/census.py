"""Which workers a cluster has, and when to stop waiting for them."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hui_framework.errors import LimitError
from hui_framework.support.notices import notice

PATIENCE = 60  # seconds for a worker to start, to be restarted, or to free its memory
MEMORY_ADVICE = "Raise --min-utility, or give each worker more memory or fewer threads."
_INTERVAL = 0.5  # seconds between questions to the scheduler


@dataclass(frozen=True)
class Machine:
    """One worker process."""

    address: str
    name: str
    threads: int
    memory_bytes: int  # 0: no limit
    stalled_since: float | None  # Dask paused it as nearly full, and no running call will help


class Census:
    """Dask itself waits for ever: for a first worker, and for a call on one that it has paused."""

    def __init__(
        self,
        scheduler: str,
        describe_workers: Callable[[], dict[str, Any]],
        has_our_calls: Callable[[str], bool],
    ) -> None:
        self.last_known: dict[str, Machine] = {}  # by address
        self._scheduler, self._describe_workers = scheduler, describe_workers
        self._has_our_calls = has_our_calls
        self._counted = -math.inf
        self._empty_since: float | None = None

    def take(self) -> dict[str, Machine]:
        """The workers, a moment ago. There may be none for a while."""
        if (now := time.monotonic()) - self._counted > _INTERVAL:
            self._counted, workers = now, self._describe_workers()
            self.last_known = {at: self._machine(at, about, now) for at, about in workers.items()}
            self._require_workers(now)
            self._require_memory(now)
        return self.last_known

    def _machine(self, address: str, about: dict[str, Any], now: float) -> Machine:
        since = None
        if about["status"] == "paused" and not about["metrics"]["task_counts"].get("executing"):
            before = self.last_known.get(address)
            since = (before and before.stalled_since) or now
        memory = about["memory_limit"] or 0
        return Machine(address, str(about["name"]), about["nthreads"], memory, since)

    def _require_workers(self, now: float) -> None:
        if self.last_known:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = now
            notice(f"The cluster has no worker. Waiting up to {PATIENCE} s for one.")
        elif now - self._empty_since > PATIENCE:
            raise LimitError(f"The cluster has no worker. Start one: dask worker {self._scheduler}")

    def _require_memory(self, now: float) -> None:
        overdue = [
            address
            for address, machine in self.last_known.items()
            if machine.stalled_since and now - machine.stalled_since > PATIENCE
        ]
        for address in overdue:
            if len(overdue) == len(self.last_known) or self._has_our_calls(address):
                raise LimitError(f"The worker {address} has run out of memory. {MEMORY_ADVICE}")
