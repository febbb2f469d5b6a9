"""Things that a user should be told. Logging shows warnings on standard error by default."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("hui")
notice = log.warning


@contextmanager
def overheard() -> Iterator[list[str]]:
    """Hold back this thread's notices, so that another process can give them."""
    texts, thread = list[str](), threading.get_ident()

    def is_shown(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            texts.append(record.getMessage())
        return record.thread != thread

    log.addFilter(is_shown)
    try:
        yield texts
    finally:
        log.removeFilter(is_shown)
