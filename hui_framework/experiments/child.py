"""The process of one trial: `python -m hui_framework.experiments.child ORDER ANSWER PARENT`."""

import contextlib
import gc
import json
import os
import pickle
import sys
import threading
import time
from pathlib import Path
from typing import Any

import psutil


def _measure(options: dict[str, Any], compiling: Path) -> dict[str, Any]:
    from hui_framework.compose.registry import Registry
    from hui_framework.compose.shipping import unpack
    from hui_framework.data.values import as_floats
    from hui_framework.errors import (
        HuiError,
        InputError,
        LimitError,
        MemoryLimitError,
        TimeLimitError,
    )
    from hui_framework.experiments.digest import AsSpmfWrites, Digest, hashes_of
    from hui_framework.io.spmf.writer import item_numbers
    from hui_framework.jit.kernels import compiler
    from hui_framework.jit.machine_code import toolchain_digest
    from hui_framework.runs.reading import read
    from hui_framework.runs.stats import Stopwatch, peak_memory_bytes, restart_peak_memory
    from hui_framework.support.arguments import as_list
    from hui_framework.verbs.mine import mine

    compiler.on_compile = compiling.touch
    toolchain_digest()  # LLVM and the plugins belong to start-up, and to the base memory
    Registry.installed()
    base, stopwatch, digest = peak_memory_bytes(), Stopwatch(), Digest()
    scores = list[float]()

    def take(itemsets: Any) -> None:
        digest.add(hashes_of(itemsets, numbers))
        if options.get("top"):  # a measure that ranks is the first
            is_ranked = as_list(options.get("rank")) not in ([], ["utility"])
            values = as_floats(itemsets.values[:, 0]) if is_ranked else itemsets.utilities
            scores.append(values.sum(dtype=float))

    gc.freeze()
    try:
        with stopwatch.phase("read"):
            database = read(options.pop("data"), threads=options["threads"])
        for name, values in options.pop("columns").items():
            database = database.with_column(name, values)
        options["algorithm"] = unpack(options["algorithm"])
        numbers = item_numbers(database.labels)
        warm_up = _load_code(database, options)
        peak_so_far, held = peak_memory_bytes(), restart_peak_memory()
        if options["output"] is None:
            options["output"] = take
        else:
            options["output"] = AsSpmfWrites(options["output"], numbers)
        stats = mine(database, stream=True, advice=False, **options).stats
    except MemoryError:
        return {"status": "out of memory", "reason": "the machine had no more memory"}
    except HuiError as error:
        statuses = {
            TimeLimitError: "timeout",
            MemoryLimitError: "out of memory",
            LimitError: "limit",
            InputError: "refused",
        }
        return {"status": statuses.get(type(error), "crashed"), "reason": error.message}
    return {
        "itemsets": stats["itemsets"],
        "digest": str(digest),
        "score": sum(scores),
        "seconds": {
            phase: value + stopwatch.seconds[phase] + warm_up * (phase == "compile")
            for phase, value in stats["seconds"].items()
        },
        "peak_memory_bytes": max(stats["peak_memory_bytes"], peak_so_far),
        "search_memory_bytes": max(stats["peak_memory_bytes"] - held, 0),
        "counters": stats["counters"],
        "phases": stats["phases"],
        "base_memory_bytes": base,
        "counts": {counter: stats[counter] for counter in ("nodes", "candidates", "joins")},
        "pruned": stats["pruned"],
        "kernels_compiled": compiler.compiled,
    }


def _load_code(database: Any, options: dict[str, Any]) -> float:
    """Mine one transaction, so that no code or library is loaded while memory is measured."""
    import numpy as np

    from hui_framework.data.selection import select
    from hui_framework.jit.kernels import compiler
    from hui_framework.verbs.mine import mine

    before = compiler.seconds
    asked: dict[str, Any] = options | {
        "min_utility": "100%",
        "top": None,
        "output": None,
        "time_limit": 1,
    }
    with contextlib.suppress(Exception):  # a real fault shows again in the run itself
        mine(
            select(database, np.diff(database.starts).argmin(keepdims=True)), advice=False, **asked
        )
    return compiler.seconds - before


def _end_with(parent: int) -> None:
    """An orphan would search on with no one to stop it, and slow the runs that are timed next."""
    # Not by getppid: on Windows the parent may be a launcher, and an orphan keeps its number.
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    os._exit(1)


if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    order, answer = map(Path, sys.argv[1:3])
    threading.Thread(target=_end_with, args=(int(sys.argv[3]),), daemon=True).start()
    measured = _measure(pickle.loads(order.read_bytes()), answer.with_suffix(".compiling"))
    answer.write_text(json.dumps(measured))
