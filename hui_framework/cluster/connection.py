"""The client's side of Dask: connect, submit and wait, and name what went wrong."""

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
from importlib import metadata
from typing import Any

import distributed

from hui_framework.cluster.census import MEMORY_ADVICE, Census, Machine
from hui_framework.cluster.remote import checked_call, hurry, own_versions, require_versions
from hui_framework.compose.algorithm import Algorithm
from hui_framework.compose.registry import BUILT_IN, installed_packages
from hui_framework.errors import HuiError, InputError, LimitError

type Future = Any

CONNECT_SECONDS = 3
NOT_YET = object()  # in place of a result
_TICK = 0.05  # seconds
_FETCH_SECONDS = 5.0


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
        self._run_id = uuid.uuid4().hex  # in every key, as others may use the cluster too
        self.census = Census(self._address, self._describe_workers, self._has_our_calls)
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

    def awaited_machines(self) -> list[Machine]:
        """All the workers, once one of them can take a call."""
        while all(machine.stalled_since for machine in self.census.take().values()):
            self.on_tick()
            time.sleep(_TICK)
        return list(self.census.last_known.values())

    def slots(self) -> int:
        """How many calls can run at once."""
        return max(1, sum(machine.threads for machine in self.census.take().values()))

    def submit(self, function: Callable[..., Any], *arguments: Any, **placement: Any) -> Future:
        """Futures among the arguments, or in a list there, arrive as their results."""
        key = f"hui_{function.__name__.strip('_')}-{self._run_id}-{uuid.uuid4().hex}"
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
        self.census.take()
        try:
            return self._finished.get(timeout=_TICK)
        except queue.Empty:
            return None

    def result(self, future: Future) -> Any:
        """Not for a call tied to one worker: its result, once lost, would never come."""
        patience = _FETCH_SECONDS  # it may be large
        while True:
            while not future.done():
                self.on_tick()
                self.census.take()
                time.sleep(_TICK / 5)
            if (value := self.fetch(future, patience)) is not NOT_YET:
                return value
            patience *= 2
            self.census.take()

    def fetch(self, future: Future, seconds: float = _FETCH_SECONDS) -> Any:
        """A finished call's result lies on its worker, and may yet be lost with it."""
        with self._errors_named():
            try:
                return future.result(seconds)
            except TimeoutError:
                return NOT_YET

    def abandon(self) -> None:
        """Not `cancel`, which fails in the scheduler on a call whose future has been dropped."""
        for future in list(self._futures):
            future.release()

    def _describe_workers(self) -> Any:
        with self._errors_named():
            return self.client.sync(self.client.scheduler.identity, n_workers=-1)["workers"]

    def _has_our_calls(self, worker: str) -> bool:
        with self._errors_named():
            keys = self.client.processing().get(worker, ())
        return any(self._run_id in str(key) for key in keys)

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        lost = LimitError(f"The scheduler at {self._address} went away, or dropped this run.")
        if self.client.status != "running":
            raise lost
        try:
            yield
        except CancelledError, distributed.comm.CommClosedError:
            raise lost from None
        except distributed.KilledWorker:
            raise LimitError(
                "Several workers died on one job, most likely out of memory. Their logs have the "
                f"cause. {MEMORY_ADVICE}"
            ) from None
        except OSError as error:
            if self.client.status != "running":
                raise lost from None
            raise LimitError(f"The cluster failed: {error}") from None
