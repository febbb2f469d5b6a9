"""Time every feature through every interface, on tiny and large inputs and at ten times the size.

Prints the table of docs/performance.md. All the data is generated here.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
import timeit
from pathlib import Path
from typing import Any

from path_list import PATHS, Task

SCALES = {"tiny": 0.0002, "large": 1, "tenfold": 10}
LONGEST = 120  # seconds for all the calls of one path at one size
INTERRUPTED = [
    "mine many.csv -a fhn --closed -o out.txt",
    "mine data.xlsx -o out.html",
    "mine dense.txt --top 2000000 -o out.parquet",
]


def python_seconds(task: Task) -> float:
    """An estimate: the lines of Python that it runs, at the price of those in a simple loop."""
    lines = 0

    def count(*_: object) -> Any:
        nonlocal lines
        lines += 1
        return count

    threading.settrace(count)
    sys.settrace(count)
    task()
    sys.settrace(None)
    return lines * timeit.timeit("x.append(str(len(x)))", "x = []", number=10**5) / 10**5


def measure_here(label: str, scale: str) -> dict[str, float]:
    from hui_framework.runs.stats import peak_memory_bytes

    task = PATHS[label](SCALES[scale])
    seconds = [timeit.timeit(task, "import gc; gc.enable()", number=1)]
    peak = peak_memory_bytes()
    # The first call loads code and touches fresh memory, so only a long one stands alone.
    while scale != "tiny" and len(seconds) < 5 and sum(seconds) < (1 if seconds[1:] else 15):
        seconds.append(timeit.timeit(task, "import gc; gc.enable()", number=1))
    in_python = python_seconds(task) if scale == "large" else 0
    return {"seconds": min(seconds), "peak": peak, "python": in_python}


def measure(label: str, folder: Path, scale: str) -> dict[str, float]:
    started = time.perf_counter()
    call = [sys.executable, Path(__file__).resolve(), "--child", label, scale]
    done = subprocess.run(
        call,
        cwd=folder / scale,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        timeout=LONGEST,
        check=True,
    )
    return json.loads(done.stderr.splitlines()[-1]) | {"process": time.perf_counter() - started}


def report(folder: Path, pattern: str) -> None:
    # A timed process must not pay for these imports.
    from common import heading, row
    from path_inputs import make_inputs

    for scale, factor in SCALES.items():
        if not (folder / scale).exists():
            (folder / scale).mkdir(parents=True)
            os.chdir(folder / scale)
            make_inputs(factor)
    columns = "Tiny, s", "Large, s", "Tenfold, s", "Time", "Peak MB", "Memory", "Python"
    heading("Every path", "Path", *columns)
    for label in filter(re.compile(pattern).search, PATHS):
        try:
            _, tiny, large, tenfold = (measure(label, folder, size) for size in ("tiny", *SCALES))
        except subprocess.SubprocessError as failure:
            row(label, f"failed on {failure.cmd[-1]}", (failure.stderr or b"")[-300:])
            continue
        row(
            label,
            f"{tiny['process']:.2f}",
            *(f"{run['seconds']:.3f}" for run in (large, tenfold)),
            f"{tenfold['seconds'] / large['seconds']:.1f}x",
            f"{tenfold['peak'] / 1e6:,.0f}",
            f"{tenfold['peak'] / large['peak']:.1f}x",
            f"{min(large['python'] / large['seconds'], 1):.0%}",
        )

    if re.search(pattern, "Ctrl-C"):
        heading("Ctrl-C at 20 moments of a run on the tenfold input", "Command", "Longest wait, s")
        for line in INTERRUPTED:
            row(f"`hui {line}`", f"{longest_wait(line, folder / 'tenfold'):.2f}")


def longest_wait(line: str, folder: Path) -> float:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    call, waits = [sys.executable, "-m", "hui_framework", *line.split()], []
    quiet: dict[str, Any] = {
        "cwd": folder,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    whole = timeit.timeit(lambda: subprocess.run(call, check=True, **quiet), number=1)
    for moment in range(1, 21):
        with subprocess.Popen(call, **quiet) as process:
            time.sleep(whole * moment / 21)
            process.send_signal(signal.SIGINT)
            waits.append(timeit.timeit(process.wait, number=1))
        if process.returncode not in (0, 130, -signal.SIGINT):
            sys.exit(f"{line}: Ctrl-C ended it with status {process.returncode}")
    return max(waits)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="paths whose label matches")
    parser.add_argument("--inputs", type=Path, help="keep the generated files here, to reuse them")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(measure_here(*options.child)), file=sys.stderr)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            report((options.inputs or Path(scratch)).resolve(), options.only)
