"""Spread calls to kernels over threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hui_framework.errors import InputError

MOST_THREADS = 1024
LEAST_SHARE = 20_000  # elements; less than this is not worth a thread


def thread_count(requested: int | None) -> int:
    """By default, all the cores that this process may use."""
    if requested is None:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not isinstance(requested, int | np.integer) or not 1 <= requested <= MOST_THREADS:
        raise InputError(f"--threads must be from 1 to {MOST_THREADS}, not {requested}.")
    return int(requested)


def in_order[A, B](function: Callable[[A], B], jobs: Iterable[A], threads: int) -> Iterator[B]:
    """Like `map`, with a few jobs running ahead, so that memory stays bounded."""
    if threads == 1:
        yield from map(function, jobs)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: list[Future[B]] = []
        for job in jobs:
            running.append(pool.submit(function, job))
            if len(running) > 2 * threads:
                yield running.pop(0).result()
        while running:
            yield running.pop(0).result()


def for_each[A, B](function: Callable[[A], B], jobs: Sequence[A], threads: int) -> list[B]:
    """The calling thread takes jobs too, which saves waking one."""
    if min(threads, len(jobs)) <= 1:
        return list(map(function, jobs))
    results: dict[int, B] = {}
    waiting = iter(range(len(jobs)))

    def work() -> None:
        try:
            for index in waiting:
                results[index] = function(jobs[index])
        finally:
            deque(waiting, maxlen=0)  # after an error, the others stop too

    with ThreadPoolExecutor(threads) as pool:
        helpers = [pool.submit(work) for _ in range(min(threads, len(jobs)) - 1)]
        work()
        for helper in helpers:
            helper.result()
    return [results[index] for index in range(len(jobs))]


def even_ranges(starts: NDArray[Any], most: int) -> list[tuple[int, int]]:
    """Split rows, given by their offsets, into ranges that hold about as many elements each."""
    parts = max(1, min(most, int(starts[-1]) // LEAST_SHARE))
    cuts = np.searchsorted(starts, np.arange(1, parts) * (int(starts[-1]) // parts))
    return list(pairwise([0, *cuts.tolist(), len(starts) - 1]))


class Spare(threading.local):
    """Each thread's reusable array. Fresh memory costs more to touch than to fill."""

    def __init__(self, element: type[np.generic]) -> None:
        self._array = np.empty(0, element)

    def take(self, count: int) -> NDArray[Any]:
        """Valid until this thread's next call."""
        if count > len(self._array):
            self._array = np.empty(count + count // 2, self._array.dtype)
        return self._array[:count]
