"""End the process on time, even while its main thread is inside one long call.

Python handles a signal only between calls, and a budget is checked only where a run pauses. So a
thread of its own waits a moment for the orderly end, and then forces one.
"""

import contextlib
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from types import FrameType
from typing import NoReturn

lazy import psutil

from hui_framework.errors import LimitError
from hui_framework.support.files import discard_unfinished

_GRACE = 0.4  # seconds
_POLL = 0.05
_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")

_budgets: list[Callable[[], None]] = []
_is_watching = threading.Event()
_last_word = threading.Lock()  # whoever takes it says why the process ends


class Signalled(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.exit_status = 128 + number


@contextlib.contextmanager
def enforcing(budget: Callable[[], None]) -> Iterator[None]:
    _budgets.append(budget)
    try:
        yield
    finally:
        _budgets.remove(budget)


def start(machine: Callable[[], None]) -> None:
    """`machine` is the budget of every command."""
    _budgets.append(machine)
    _is_watching.set()
    ours, theirs = socket.socketpair()
    theirs.setblocking(False)
    signal.set_wakeup_fd(theirs.detach())
    for number in (getattr(signal, name) for name in _SIGNALS if hasattr(signal, name)):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _raise)
    ours.settimeout(_POLL)
    threading.Thread(target=_watch, args=(ours,), daemon=True).start()


def claim_last_word() -> None:
    """Before a final message. If the end is being forced already, this waits for it."""
    if _is_watching.is_set():
        _last_word.acquire()


def _raise(number: int, _: FrameType | None) -> None:
    if not _last_word.locked():
        raise Signalled(number)


def _watch(signals: socket.socket) -> None:
    while True:
        with contextlib.suppress(TimeoutError):
            number = signals.recv(1)[0]
            if signal.getsignal(number) is _raise:  # a debugger takes Ctrl-C for itself
                time.sleep(_GRACE)
                _force("Interrupted.", Signalled(number).exit_status)
        try:
            for budget in list(_budgets):
                budget()
        except LimitError as error:
            _force(f"Error: {error.message}", error.exit_status)
        except MemoryError, ImportError, OSError:
            continue  # no memory is left to ask with; the main thread will find that too


def _force(message: str, status: int) -> NoReturn:
    is_first = _last_word.acquire(blocking=False)
    try:
        discard_unfinished()
        if is_first:
            clear_bar = "\r\x1b[2K\x1b[?25h" * os.isatty(2)
            os.write(2, f"{clear_bar}{message}\n".encode())
        for child in psutil.Process().children():
            child.kill()
    finally:
        os._exit(status)
