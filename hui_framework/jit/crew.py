"""Other processes that compile built-in kernels while this one compiles the rest.

They only save time. Whatever they have not begun, or fail at, is compiled here when it is needed.
"""

import atexit
import contextlib
import os
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from subprocess import DEVNULL, PIPE, Popen

lazy import cloudpickle

from hui_framework.jit.machine_code import MachineCode, save
from hui_framework.support.parallel import thread_count

_MOST_PROCESSES = 3
_PATIENCE = 3.0  # seconds that an idle process is kept
_SERVE = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from hui_framework.jit.crew import serve; serve()"
)

Job = Callable[[], MachineCode]


class Crew:
    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[str, Job, Future[MachineCode | None]]] = SimpleQueue()
        self._results: dict[str, Future[MachineCode | None]] = {}
        self._threads: list[threading.Thread] = []
        self._processes: set[Popen[bytes]] = set()
        atexit.register(self._dismiss)

    def offer(self, key: str, job: Job) -> None:
        if key in self._results:
            return
        self._results[key] = Future()
        self._jobs.put((key, job, self._results[key]))
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if len(self._threads) < min(thread_count(None) - 1, _MOST_PROCESSES):
            self._threads.append(threading.Thread(target=self._feed, daemon=True))
            self._threads[-1].start()

    def take(self, key: str) -> MachineCode | None:
        """Wait for the code if a process has begun it. Otherwise the caller must compile it."""
        result = self._results.pop(key, None)
        if result is None or result.cancel():
            return None
        with contextlib.suppress(Empty):
            while not result.done():
                self._do_next(lambda job: job(), 0)
        return result.result()

    def _do_next(self, do: Callable[[Job], MachineCode | None], patience: float) -> None:
        key, job, result = self._jobs.get(timeout=patience)
        if result.set_running_or_notify_cancel():
            code = None
            try:
                if (made := do(job)) and made.portable:
                    save(key, code := made)
            finally:
                result.set_result(code)

    def _feed(self) -> None:
        def ask(message: object) -> MachineCode | None:
            assert process.stdin and process.stdout
            process.stdin.write(cloudpickle.dumps(message))
            process.stdin.flush()
            answer: MachineCode | None = pickle.load(process.stdout)
            return answer

        command = [sys.executable, "-c", _SERVE]
        with (
            contextlib.suppress(Empty, OSError, EOFError, MemoryError, pickle.PickleError),
            Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as process,
        ):
            self._processes.add(process)
            ask(sys.path)
            while True:
                self._do_next(ask, _PATIENCE)

    def _dismiss(self) -> None:
        for process in self._processes:
            process.kill()


def serve() -> None:
    """Do the jobs that come on standard input, until it ends."""
    import gc

    gc.disable()
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    from hui_framework.jit.backend.compiler import start_runtime

    start_runtime()
    code = None
    while True:
        answers.write(pickle.dumps(code))
        answers.flush()
        try:
            code = pickle.load(sys.stdin.buffer)()
        except EOFError:
            os._exit(0)
