"""Time what a Python user would otherwise pick. Needs `pip install pami rusket`."""

import sys
from pathlib import Path

from common import heading, parse_options, row
from hui_framework.experiments.processes import Limits, run_process
from workloads import FASTEST, in_turns, trial_for

# Each prints its count and its seconds, imports left out. PAMI is GPL: it runs in its own process.
SCRIPT = """
import sys, time
path, least = sys.argv[1], int(sys.argv[2])
{imports}
started = time.perf_counter()
{mining}
print(len(found), time.perf_counter() - started)
"""
PEERS = {
    "PAMI's EFIM": SCRIPT.format(
        imports="from PAMI.highUtilityPattern.basic.EFIM import EFIM",
        mining="miner = EFIM(path, least, ' '); miner.mine(); found = miner.getPatterns()",
    ),
    "rusket's HUPM": SCRIPT.format(
        imports="import pandas, rusket",
        mining="rows = [line.split(':') for line in open(path)]\n"
        "items = [list(map(int, row[0].split())) for row in rows]\n"
        "utilities = [list(map(float, row[2].split())) for row in rows]\n"
        "found = rusket.HUPM(items, utilities, min_utility=least).mine()",
    ),
}

if __name__ == "__main__":
    options = parse_options(__doc__, [name for name, _, _ in FASTEST if "negative" not in name])
    heading("Other Python packages", "Workload", "fold, s", *PEERS)
    for name, least, _ in FASTEST:
        if name in options.only:
            trial = trial_for(options, name, min_utility=least)
            (ours,) = in_turns(options, ("fold", trial))
            seconds, cells = ours.work_seconds(True), []
            for script in PEERS.values():
                command: list[str | Path] = [sys.executable, "-c", script, trial.data, str(least)]
                run = run_process(command, Limits(options.cap, 8 * 10**9))
                if run.exceeded or run.exit_code:
                    bound = f"at least {(run.seconds - 1) / seconds:,.0f}x"
                    cells.append(f"{run.exceeded}: {bound}" if run.exceeded else "failed")
                    continue
                count, theirs = run.output.split()[-2:]
                wrong = "" if int(count) == ours.itemsets else f", finds {int(count):,} itemsets"
                cells.append(f"{float(theirs):.1f} s: {float(theirs) / seconds:,.0f}x{wrong}")
            row(f"{name} {least}", f"{seconds:.3f}", *cells)
