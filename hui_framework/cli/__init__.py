"""The `hui` command."""

import gc
import os
import signal
import sys
from typing import NoReturn

_OBJECTS_BEFORE_COLLECTING = 100_000


def run() -> NoReturn:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # there is nothing to tidy up yet
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    # A short process gains nothing from collecting while it imports, or from tidying up at exit.
    gc.disable()
    # numpy's BLAS is never used, and its idle threads would spin on the cores that mine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from hui_framework.cli import streams, watchdog
    from hui_framework.cli.main import main
    from hui_framework.errors import HuiError
    from hui_framework.runs.budget import Budget
    from hui_framework.support.pandas_gate import close_gate

    close_gate()
    streams.secure()
    gc.freeze()
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    gc.enable()
    watchdog.start(Budget())
    status = main()
    try:
        sys.stdout.flush()
    except OSError, HuiError:  # main has reported it, and the exit's own flush would again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if status and "pyarrow" in sys.modules:
        # After a read that was cut short, Arrow's threads run on, and abort if Python winds down.
        os._exit(status)
    gc.freeze()
    if sys.argv[1:2] == ["mine"] and not _may_need_tidying():
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)


def _may_need_tidying() -> bool:
    """Whether any code has run that may leave work to Python's exit, which takes a while."""
    from hui_framework.support.pandas_gate import is_closed

    is_watched = sys.gettrace() or sys.getprofile()
    return bool(is_watched or not is_closed() or {"numba", "dask"} & sys.modules.keys())
