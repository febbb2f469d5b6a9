"""The client's side of Dask: connect, submit and wait, and name what went wrong."""

from __future__ import annotations

import logging
import pickle
import queue
import threading
import time
import uuid
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from importlib import metadata
from typing import Any, TypeAlias

import distributed

from hui_framework.algorithm import Algorithm
from hui_framework.cluster.remote import checked_call, hurry, own_versions, require_versions
from hui_framework.errors import HuiError, InputError, LimitError
from hui_framework.notices import notice
from hui_framework.registry import BUILT_IN, installed_packages

Future: TypeAlias = Any

CONNECT_SECONDS = 3
WORKERLESS_SECONDS = 60  # time for a worker to start, or to be restarted
_MEMORY_ADVICE = "Raise --min-utility, or give each worker more memory or fewer threads."
_TICK = 0.05  # seconds
_CENSUS = 0.5  # seconds between questions about the workers


@dataclass(frozen=True)
class Machine:
    """One worker process."""

    address: str
    name: str
    threads: int
    memory_bytes: int  # 0: no limit


@contextmanager
def connect(
    scheduler: str | None, client: Any, algorithms: Iterable[Algorithm], on_tick: Callable[[], None]
) -> Iterator[Cluster]:
    """A client that the caller brought stays open, with none of our work left on it."""
    if client is not None and (scheduler or not isinstance(client, distributed.Client)):
        raise InputError("Give either client=, a dask.distributed.Client, or scheduler=ADDRESS.")
    with nullcontext(client) if client else _own_client(str(scheduler)) as connected:
        cluster = Cluster(connected, on_tick)
        try:
            cluster.require_same_software(algorithms)
            yield cluster
        finally:
            cluster.abandon()


@contextmanager
def _own_client(address: str) -> Iterator[Any]:
    """It logs nothing: our errors say what Dask would log as tracebacks."""
    client, dask_log = _client_for(address), logging.getLogger("distributed.client")
    with ExitStack() as undo:
        dask_log.addFilter(is_shown := lambda _: False)
        undo.callback(dask_log.removeFilter, is_shown)
        undo.callback(client.close, timeout=CONNECT_SECONDS)
        yield client


def _client_for(address: str) -> Any:
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        cause = f"no answer in {CONNECT_SECONDS} s" if isinstance(error, OSError) else error
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {cause}. Start one with `dask "
            "scheduler`, and give the address that it prints, such as tcp://HOST:8786."
        ) from None


class Cluster:
    """Calls are pure, and Dask repeats those that a lost worker held. Each result is taken once."""

    def __init__(self, client: Any, on_tick: Callable[[], None]) -> None:
        self.client, self.on_tick = client, on_tick
        self._address = client.scheduler.address if client.scheduler else "its address"
        self._futures: weakref.WeakSet[Future] = weakref.WeakSet()
        self._versions = dict(own_versions())
        self.last_known: list[Machine] = []
        self._counted, self._last_seen = -_CENSUS, time.monotonic()
        self._finished: queue.SimpleQueue[Future] = queue.SimpleQueue()

    def require_same_software(self, algorithms: Iterable[Algorithm]) -> None:
        for algorithm in algorithms:
            packages = installed_packages(choice.component for choice in algorithm.choices())
            self._versions |= {name: metadata.version(name) for name in packages - {BUILT_IN}}
        with self._errors_named():
            # First with a function that any Python has, as a worker may lack ours.
            found = self.client.run(metadata.version, BUILT_IN, on_error="return")
            if lacking := [worker for worker in found if isinstance(found[worker], ImportError)]:
                raise InputError(f"The worker {lacking[0]} has no hui. Install {BUILT_IN} there.")
            answers = self.client.run(require_versions, self._versions, on_error="return")
        for answer in answers.values():
            if isinstance(answer, ImportError | AttributeError):
                raise InputError("A worker has another version of hui. Install the same on all.")
            if isinstance(answer, HuiError):
                raise answer

    def machines(self) -> list[Machine]:
        """The workers, a moment ago. There may be none for a while."""
        if (now := time.monotonic()) - self._counted > _CENSUS:
            with self._errors_named():
                workers = self.client.sync(self.client.scheduler.identity, n_workers=-1)["workers"]
            if not workers and (self.last_known or self._counted < 0):
                notice(f"The cluster has no worker. Waiting up to {WORKERLESS_SECONDS} s for one.")
            # Dask pauses a worker that is nearly full, and would wait for it for ever.
            any_works = any(about["status"] != "paused" for about in workers.values())
            self._counted, self._last_seen = now, now if any_works else self._last_seen
            self.last_known = [
                Machine(address, str(about["name"]), about["nthreads"], about["memory_limit"] or 0)
                for address, about in workers.items()
            ]
        if now - self._last_seen > WORKERLESS_SECONDS:
            raise LimitError(
                f"Every worker has run out of memory. {_MEMORY_ADVICE}"
                if self.last_known
                else f"The cluster has no worker. Start one: dask worker {self._address}"
            )
        return self.last_known

    def awaited_machines(self) -> list[Machine]:
        while not (machines := self.machines()):
            self.on_tick()
            time.sleep(_TICK)
        return machines

    def slots(self) -> int:
        """How many calls can run at once."""
        return max(1, sum(machine.threads for machine in self.machines()))

    def submit(self, function: Callable[..., Any], *arguments: Any, **placement: Any) -> Future:
        """Futures among the arguments, or in a list there, arrive as their results."""
        key = f"hui_{function.__name__.strip('_')}-{uuid.uuid4().hex}"
        with self._errors_named(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = self.client.submit(
                checked_call, self._versions, function, *arguments, key=key, **placement
            )
        self._futures.add(future)
        return future

    def share(self, value: object) -> Future:
        """Not scattered: the scheduler keeps a copy, so the value outlives any worker."""
        return self.submit(pickle.loads, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))

    def watch(self, future: Future) -> Future:
        """Have `next_finished` return it."""
        future.add_done_callback(self._finished.put)
        return future

    def hurry(self, futures: list[Future]) -> None:
        """In the background, as a worker that has just died would keep this waiting."""

        def ask() -> None:
            with suppress(Exception):  # the calls end by themselves, only later
                self.client.run(hurry, [future.key for future in futures], on_error="ignore")

        threading.Thread(target=ask, daemon=True).start()

    def next_finished(self) -> Future | None:
        """A watched call that has ended; or None, after a tick."""
        self.on_tick()
        self.machines()
        try:
            return self._finished.get(timeout=_TICK)
        except queue.Empty:
            return None

    def result(self, future: Future) -> Any:
        patience = 5.0  # seconds: it may be large, or lost again and being recomputed
        while True:
            while not future.done():
                self.on_tick()
                self.machines()
                time.sleep(_TICK / 5)
            with self._errors_named():
                try:
                    return future.result(patience)
                except TimeoutError:
                    patience *= 2
                    self.machines()

    def abandon(self) -> None:
        """Not `cancel`, which fails in the scheduler on a call whose future has been dropped."""
        for future in list(self._futures):
            future.release()

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        lost = LimitError(f"The scheduler at {self._address} went away, or dropped this run.")
        if self.client.status != "running":
            raise lost
        try:
            yield
        except (CancelledError, distributed.comm.CommClosedError):
            raise lost from None
        except distributed.KilledWorker:
            raise LimitError(
                "Several workers died on one job, most likely out of memory. Their logs have the "
                f"cause. {_MEMORY_ADVICE}"
            ) from None
        except OSError as error:
            if self.client.status != "running":
                raise lost from None
            raise LimitError(f"The cluster failed: {error}") from None
