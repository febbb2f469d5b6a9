"""The `hui` command."""

import gc
import os
import signal
import sys
from typing import NoReturn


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

    streams.secure()
    gc.freeze()
    gc.enable()
    watchdog.start(Budget())
    status = main()
    try:
        sys.stdout.flush()
    except (OSError, HuiError):  # main has reported it, and the exit's own flush would again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if status and "pyarrow" in sys.modules:
        # After a read that was cut short, Arrow's threads run on, and abort if Python winds down.
        os._exit(status)
    sys.exit(status)
