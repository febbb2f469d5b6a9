"""Run tasks on threads, and split a running one whenever a thread has nothing to do."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from hui_framework.engine.workers import Workspace

_TICK = 0.05  # seconds between the calling thread's turns
_ASK_AGAIN = 0.001  # seconds that an idle thread waits before it asks for work again


class Walker[T](Protocol):
    """One thread's side of a search."""

    def begin(self, task: T) -> None: ...

    def advance(self) -> bool:
        """Work until `should_pause`. Returns whether the task is finished."""

    def split(self) -> T | None:
        """Give away some of the work that is left, if there is enough."""


class PortableWalker[T](Walker[T], Protocol):
    """Its tasks are plain data, which any process with the same root can take up."""

    def rest(self) -> list[T]:
        """All the work that is left, in the order that it would have been done."""


class Pool[T]:
    def __init__(
        self,
        workspaces: Sequence[Workspace],
        make_walker: Callable[[Workspace], Walker[T]],
        on_pause: Callable[[Workspace], None],
    ) -> None:
        self._workspaces, self._make_walker, self._on_pause = workspaces, make_walker, on_pause
        self.tasks: deque[T] = deque()  # not yet begun
        self.unfinished: list[Walker[T]] = []  # after an early `end`
        self._changed = threading.Condition()
        self._ended = threading.Event()
        self._idle = 0
        self.failure: tuple[Workspace, BaseException] | None = None

    def run(self, tasks: Iterable[T], on_tick: Callable[[], None]) -> None:
        """The calling thread only waits, so it can show progress and take Ctrl-C."""
        self.tasks.extend(tasks)
        threads = [threading.Thread(target=self._work, args=(space,)) for space in self._workspaces]
        try:
            for thread in threads:
                thread.start()
            while not self._ended.wait(_TICK):
                on_tick()
                self.nudge()
        finally:
            self.end()
            for thread in threads:
                if thread.ident:
                    thread.join()

    def run_here(self, tasks: Iterable[T]) -> None:
        """For one workspace, and work that is over before a thread would have started."""
        self.tasks.extend(tasks)
        self._work(self._workspaces[0])

    def nudge(self) -> bool:
        """See that no find waits long in a half-full batch. Returns whether the work has ended."""
        self._interrupt_all()
        return self._ended.is_set()

    def _work(self, workspace: Workspace) -> None:
        try:
            walker = self._make_walker(workspace)
            while (task := self._take()) is not None:
                walker.begin(task)
                finished = False
                while not finished:
                    workspace.interrupt[0] = 0
                    if self._ended.is_set():  # one step all the same, so that no task is stuck
                        workspace.interrupt[0] = 1
                    self._share(walker)
                    finished = walker.advance()
                    if not finished:
                        self._share(walker)
                    self._on_pause(workspace)
                    if self._ended.is_set() and not finished:
                        self.unfinished.append(walker)
                        return
        except BaseException as error:
            self.failure = self.failure or (workspace, error)
            self.end()

    def _take(self) -> T | None:
        with self._changed:
            self._idle += 1
            while not self.tasks and not self._ended.is_set():
                if self._idle == len(self._workspaces):
                    self.end()
                else:
                    self._interrupt_all()
                    self._changed.wait(_ASK_AGAIN)
            self._idle -= 1
            return None if self._ended.is_set() else self.tasks.popleft()

    def _share(self, walker: Walker[T]) -> None:
        if self._idle > len(self.tasks) and (task := walker.split()) is not None:
            with self._changed:
                self.tasks.append(task)
                self._changed.notify()

    def end(self) -> None:
        """Each thread stops at its next pause."""
        with self._changed:
            self._ended.set()
            self._interrupt_all()
            self._changed.notify_all()

    def _interrupt_all(self) -> None:
        for workspace in self._workspaces:
            workspace.interrupt[0] = 1
