"""The `hui` command."""

import gc
import os
import sys
from typing import NoReturn


def run() -> NoReturn:
    # A short process gains nothing from collecting while it imports, or from tidying up at exit.
    gc.disable()
    # numpy's BLAS is never used, and its idle threads would spin on the cores that mine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from hui_framework.cli.main import main

    gc.freeze()
    gc.enable()
    sys.exit(main())
