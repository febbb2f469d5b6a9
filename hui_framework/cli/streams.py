"""Make the standard streams safe to use, however the process was started."""

import io
import os
import select
import sys
from typing import Any

from hui_framework.runs.output import write_errors_named


class _PatientFile(io.FileIO):
    """Waits where a pipe that does not block is full, and names itself in errors."""

    def write(self, content: Any, /) -> int:
        with write_errors_named(None):
            while (written := super().write(content)) is None:
                select.select([], [self], [])
        return written


def secure() -> None:
    # The next file to be opened would take a closed stream's number, and get what was meant for it.
    for number, name, mode in ((0, "stdin", "r"), (1, "stdout", "r"), (2, "stderr", "w")):
        if getattr(sys, name) is None:
            os.dup2(os.open(os.devnull, os.O_RDONLY if mode == "r" else os.O_WRONLY), number)
            setattr(sys, name, os.fdopen(number, mode, closefd=False))
    if isinstance(sys.stderr, io.TextIOWrapper) and not sys.stderr.isatty():
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    if not sys.stdout.isatty():
        # With PYTHONUNBUFFERED, Python's own stream drops whatever a short write leaves over.
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(_PatientFile(1, "w", closefd=False)),
            encoding="utf-8",
            errors="backslashreplace",
            line_buffering=getattr(sys.stdout, "write_through", False),
        )
