"""Time hui on Dask workers that it starts on loopback. Prints the tables of docs/scaling.md."""

import heapq
import logging
import pickle
import tempfile
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

import distributed
import numpy as np
import pyarrow as pa
import pyarrow.parquet

import hui_framework as hui
from common import heading, parse_options, row
from hui_framework.cluster import jobs
from hui_framework.cluster.dispatch import ClusterRun
from hui_framework.cluster.shards import Whole
from hui_framework.compose import shipping
from hui_framework.compose.asking import parse_query
from hui_framework.data.synthetic import Shape, generate
from hui_framework.engine.sinks import Sink
from hui_framework.runs.stats import peak_memory_bytes

LONG_SEARCH = Shape(100_000, 200, 50, losses=0.1, skew=0.2, bundles=0.2, seed=7), "0.3%"
LARGE_DATA, LARGE_FILES, LARGE_LEVEL = Shape(1_000_000, 20_000, 10, losses=0.1), 10, "0.005%"
WORKER_MEMORY = 600 * 10**6


@contextmanager
def workers(count: int, memory: int = 0) -> Iterator[Any]:
    local = distributed.LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        memory_limit=memory,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
    )
    with local, distributed.Client(local) as client:
        yield client


def timed(data: Any, **options: Any) -> tuple[float, hui.Result]:
    started = time.perf_counter()
    result = hui.mine(data, advice=False, **options)
    return time.perf_counter() - started, result


def require_same(first: hui.Result, second: hui.Result) -> None:
    if not first.to_arrow().equals(second.to_arrow()):
        raise SystemExit("The cluster's result differs.")


def speed(_: Namespace) -> None:
    heading("A long search", "Where", "Seconds", "Against one worker", "Jobs")
    data, level = generate(LONG_SEARCH[0]), LONG_SEARCH[1]
    hui.mine(data, min_utility="30%", advice=False)  # compiles
    (seconds, here), rows = timed(data, min_utility=level, threads=2), []
    for count in (1, 2):
        with workers(count) as client:
            client.run(hui.mine, [{"a": 1, "b": 1}])  # imports
            there, result = timed(data, min_utility=level, client=client)
        require_same(here, result)
        rows.append((f"{count} worker{'s' * (count > 1)}", there, result.stats["jobs"]))
    for where, own, count in (*rows, ("2 threads, no cluster", seconds, "")):
        row(where, f"{own:.1f}", f"{rows[0][1] / own:.2f}x", count)


def short(options: Namespace) -> None:
    heading("Short searches", "Workload", "2 threads, s", "2 workers, s")
    with workers(2) as client:
        for name, level in (("chess", 350_000), ("retail", 21_000)):
            data = hui.read(options.data / f"{name}.txt")
            runs = (
                min(timed(data, min_utility=level, **where)[0] for _ in range(3))
                for where in ({}, {"client": client})
            )
            row(f"{name} {level}", *(f"{seconds:.2f}" for seconds in runs))


def write_large(folder: Path) -> None:
    """One shop's orders. Every other line of each lies in the next file."""
    data, carried = (
        generate(replace(LARGE_DATA, transactions=LARGE_DATA.transactions * LARGE_FILES)),
        [],
    )
    labels = np.array(data.labels, np.int32)
    for index, rows in enumerate(np.array_split(np.arange(len(data)), LARGE_FILES)):
        starts = data.starts[rows[0] : rows[-1] + 2]
        cells = slice(starts[0], starts[-1])
        table = pa.table(
            {
                "order": np.repeat(rows, np.diff(starts)),
                "item": labels[data.items[cells]],
                "utility": data.utilities[cells],
            }
        )
        own, later = (table.take(np.arange(first, len(table), 2)) for first in (0, 1))
        pyarrow.parquet.write_table(pa.concat_tables([*carried, own]), folder / f"{index}.parquet")
        carried = [later]
    pyarrow.parquet.write_table(carried[0], folder / "last.parquet")


def large(_: Namespace) -> None:
    columns = "Query", "Itemsets", "Seconds", "Worker's peak MB", "Restarts", "One machine, s"
    with tempfile.TemporaryDirectory() as folder:
        write_large(Path(folder))
        table = {"transaction": "order", "item": "item", "utility": "utility"}
        reading, data = -time.perf_counter(), hui.read(folder, **table)
        reading += time.perf_counter()
        size = data.starts.nbytes + data.items.nbytes + data.utilities.nbytes
        heading(
            f"{len(data.items):,} lines, {size / 1e6:,.0f} MB in memory, on two workers of "
            f"{WORKER_MEMORY / 1e6:,.0f} MB",
            *columns,
        )
        for query in ({"min_utility": LARGE_LEVEL},):
            alone, here = timed(data, **query)
            with workers(2, WORKER_MEMORY) as client:
                before = set(client.nthreads())
                seconds, there = timed(folder, client=client, **query, **table)
                peaks = client.run(peak_memory_bytes)
            require_same(here, there)
            label = " ".join(f"{key.replace('_', '-')} {value}" for key, value in query.items())
            peak, restarts = max(peaks.values()) / 1e6, len(peaks.keys() - before)
            row(
                label,
                len(there),
                f"{seconds:.0f}",
                f"{peak:.0f}",
                restarts,
                f"{reading + alone:.0f}",
            )


class Imagined:
    """Stands in for a cluster. It really runs each job, and lets them overlap on its own clock.

    A job that has run cannot be hurried afterwards, so the real thing should end a little sooner.
    """

    def __init__(self, count: int, latency: float, client_cost: float) -> None:
        self.count, self.latency, self.client_cost, self.now = count, latency, client_cost, 0.0
        self.ending: list[tuple[float, int]] = []
        self.outcomes: dict[int, jobs.Outcome] = {}
        self.durations: list[float] = []

    def slots(self) -> int:
        return self.count

    def share(self, value: Any) -> Any:
        return value

    def submit(self, function: Any, *arguments: Any) -> int:
        number = len(self.durations)
        outcome = self.outcomes[number] = function(*arguments)
        self.now += self.client_cost
        self.durations.append(outcome.seconds)
        heapq.heappush(self.ending, (self.now + self.latency + outcome.seconds, number))
        return number

    def watch(self, number: int) -> int:
        return number

    def hurry(self, numbers: list[int]) -> None:
        pass

    def next_finished(self) -> int:
        ended, number = heapq.heappop(self.ending)
        self.now = max(self.now, ended)
        return number

    def result(self, number: int) -> jobs.Outcome:
        return self.outcomes.pop(number)


def round_trip_costs() -> tuple[float, float]:
    """The wait for one call that does nothing, and what each costs in a stream of them."""
    with workers(1) as client:
        payload, times = pickle.dumps(np.zeros(1000)), []
        for _ in range(100):
            started = time.perf_counter()
            client.submit(len, payload, pure=False).result()
            times.append(time.perf_counter() - started)
        started = time.perf_counter()
        for future in [client.submit(len, payload, pure=False) for _ in range(1000)]:
            future.result()
        return float(np.median(times)), (time.perf_counter() - started) / 1000


def projection(_: Namespace) -> None:
    latency, client_cost = round_trip_costs()
    heading(
        f"Projection, with {latency * 1000:.0f} ms for a round trip and "
        f"{client_cost * 1000:.1f} ms of the client's time for each job",
        *("Workers", "Jobs", "Median job, s", "Longest, s", "Projected seconds", "Speed-up"),
    )
    data, algorithm, seconds = generate(LONG_SEARCH[0]), hui.load_algorithm(), Counter()
    query = parse_query(algorithm, min_utility=LONG_SEARCH[1])(data)
    for count in (1, 8, 32, 256):
        cluster = Imagined(count, latency, client_cost)
        template = jobs.Job(shipping.pack(algorithm), query, 0)
        run = ClusterRun(cluster, algorithm, Whole(cluster, data, query, 1), template, None)
        with mock.patch.multiple(jobs, stop_if_abandoned=bool, is_hurried=bool):
            run.execute(query.threshold, Sink(None).deliver, lambda: None)
        seconds[count], durations = cluster.now, cluster.durations
        sizes = f"{np.median(durations):.3f}", f"{max(durations):.2f}"
        row(count, len(durations), *sizes, f"{cluster.now:.1f}", f"{seconds[1] / cluster.now:.1f}x")


SECTIONS = {section.__name__: section for section in (speed, short, large, projection)}

if __name__ == "__main__":
    chosen = parse_options(__doc__, list(SECTIONS))
    for section in chosen.only:
        SECTIONS[section](chosen)
