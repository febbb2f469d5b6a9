"""Things that a user should be told. Logging shows warnings on standard error by default."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hui_framework.errors import in_keywords

log = logging.getLogger("hui")


def notice(message: str) -> None:
    """Tell the user something that is no error. In Python it goes to the logger "hui"."""
    log.warning(in_keywords(message), extra={"with_options": message})


def message_of(record: logging.LogRecord) -> str:
    """As the command line shows it."""
    return getattr(record, "with_options", record.getMessage())


@contextmanager
def overheard() -> Iterator[list[str]]:
    """Hold back this thread's notices, so that another process can give them."""
    texts, thread = list[str](), threading.get_ident()

    def is_shown(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            texts.append(message_of(record))
        return record.thread != thread

    log.addFilter(is_shown)
    try:
        yield texts
    finally:
        log.removeFilter(is_shown)
