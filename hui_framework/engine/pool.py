"""Run tasks on threads, and split a running one whenever a thread has nothing to do."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, Protocol, TypeVar

from hui_framework.engine.workers import Workspace

T = TypeVar("T")

_TICK = 0.05  # seconds between the calling thread's turns
_ASK_AGAIN = 0.001  # seconds that an idle thread waits before it asks for work again


class Walker(Protocol[T]):
    """One thread's side of a search. A task is plain data, so it could go to another process."""

    def begin(self, task: T) -> None: ...

    def advance(self) -> bool:
        """Work until `should_pause`. Returns whether the task is finished."""

    def split(self) -> T | None:
        """Give away some of the work that is left, if there is enough."""


class Pool(Generic[T]):
    def __init__(
        self,
        workspaces: Sequence[Workspace],
        make_walker: Callable[[Workspace], Walker[T]],
        on_pause: Callable[[Workspace], None],
    ) -> None:
        self._workspaces, self._make_walker, self._on_pause = workspaces, make_walker, on_pause
        self._tasks: deque[T] = deque()
        self._changed = threading.Condition()
        self._ended = threading.Event()
        self._idle = 0
        self.failure: tuple[Workspace, BaseException] | None = None

    def run(self, tasks: Iterable[T], on_tick: Callable[[], None]) -> None:
        """The calling thread only waits, so it can show progress and take Ctrl-C."""
        self._tasks.extend(tasks)
        threads = [threading.Thread(target=self._work, args=(space,)) for space in self._workspaces]
        try:
            for thread in threads:
                thread.start()
            while not self._ended.wait(_TICK):
                on_tick()
                self._interrupt_all()  # so that no find waits long in a half-full batch
        finally:
            self._end()
            for thread in threads:
                if thread.ident:
                    thread.join()

    def _work(self, workspace: Workspace) -> None:
        try:
            walker = self._make_walker(workspace)
            while (task := self._take()) is not None:
                walker.begin(task)
                finished = False
                while not finished:
                    workspace.interrupt[0] = 0
                    if self._ended.is_set():
                        return
                    self._share(walker)
                    finished = walker.advance()
                    if not finished:
                        self._share(walker)
                    self._on_pause(workspace)
        except BaseException as error:
            self.failure = self.failure or (workspace, error)
            self._end()

    def _take(self) -> T | None:
        with self._changed:
            self._idle += 1
            while not self._tasks and not self._ended.is_set():
                if self._idle == len(self._workspaces):
                    self._end()
                else:
                    self._interrupt_all()
                    self._changed.wait(_ASK_AGAIN)
            self._idle -= 1
            return None if self._ended.is_set() else self._tasks.popleft()

    def _share(self, walker: Walker[T]) -> None:
        if self._idle > len(self._tasks) and (task := walker.split()) is not None:
            with self._changed:
                self._tasks.append(task)
                self._changed.notify()

    def _end(self) -> None:
        with self._changed:
            self._ended.set()
            self._interrupt_all()
            self._changed.notify_all()

    def _interrupt_all(self) -> None:
        for workspace in self._workspaces:
            workspace.interrupt[0] = 1
