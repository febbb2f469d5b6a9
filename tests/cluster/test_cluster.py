"""Two worker processes on loopback must give what one machine gives."""

import csv
import json
import logging
import os
import random
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import dask
import distributed
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hui_framework as hui
from hui_framework.cluster import census, connection, dispatch, partitioned, pieces, remote
from hui_framework.cluster.groups import GroupQuery, GroupRun
from hui_framework.compose.asking import parse_query
from hui_framework.data.selection import holding
from hui_framework.data.synthetic import Shape, generate
from hui_framework.engine.answering import Answering
from hui_framework.engine.program import Program
from hui_framework.experiments import on_cluster
from hui_framework.io.arrow import lines_table
from hui_framework.io.result_layout import ResultLayout
from hui_framework.testing.cases import random_case
from hui_framework.testing.oracle import brute_force_query
from support import HUI, INPUTS, random_query

QUERIES = {
    "threshold": {"min_utility": 42_000},
    "top": {"top": 3000},
    "closed": {"min_utility": 42_000, "closed": True},
    "maximal": {"min_utility": 60_000, "maximal": True},
    "constraints": {"top": 500, "min_length": 4, "min_support": 3, "include": "2", "exclude": "3"},
}


def start_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"allowed_failures": 10, "dashboard": False},
    )


@pytest.fixture(scope="module")
def two_workers():
    with (
        # Or a worker that is down 15 s after an earlier kill is taken for lost, and never returns.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        start_cluster(2) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def client(two_workers, monkeypatch):
    """Jobs end at their first batch, so that even a short search is split many times."""
    monkeypatch.setattr(dispatch, "_LONGEST_JOB", 0)
    two_workers.wait_for_workers(2, timeout=60)
    two_workers.run(
        exec,
        "from hui_framework.cluster import jobs; jobs._SET_UPS = jobs._SET_UPS_HURRIED = 0",
        {},
    )
    return two_workers


@pytest.fixture(scope="module")
def dense():
    return generate(Shape(1500, 40, 20, losses=0.1, returns=0.02))


def as_bytes(result, folder):
    result.write(folder / "result.jsonl")
    return (folder / "result.jsonl").read_bytes()


def kill_a_worker(client, address=None):
    os.kill(min(client.run(os.getpid, workers=address and [address]).values()), signal.SIGKILL)


def write_parts(table, folder, count, shuffled=True):
    """Shuffled, so that the lines of one order lie in several files."""
    rows = np.random.default_rng(1).permutation(len(table)) if shuffled else np.arange(len(table))
    folder.mkdir()
    for index, some in enumerate(np.array_split(rows, count)):
        pq.write_table(table.take(some), folder / f"{index}.parquet", row_group_size=1000)
    return folder


@pytest.fixture
def piece_lines(monkeypatch):
    return lambda lines: monkeypatch.setattr(partitioned, "lines_in_piece", lambda *_: lines)


@pytest.mark.parametrize("name", QUERIES)
def test_the_same_bytes(client, dense, tmp_path, name):
    query = QUERIES[name] | {"algorithm": "efim"}
    here, there = hui.mine(dense, **query), hui.mine(dense, client=client, **query)
    assert len(here) >= 500
    assert as_bytes(there, tmp_path) == as_bytes(here, tmp_path)
    assert there.stats["jobs"] > 1 and there.stats["workers"] == 2
    if "top" not in query:  # a rebuilt frame may merge other rows, which moves a bound a little
        assert there.stats["nodes"] == pytest.approx(here.stats["nodes"], rel=0.02)


@pytest.mark.parametrize("name", ["threshold", "top", "closed"])
@pytest.mark.slow
def test_a_worker_is_killed(client, dense, tmp_path, name):
    query, killed = QUERIES[name] | {"algorithm": "efim"}, []

    def progress(now):
        if now.nodes and not killed:
            killed.append(kill_a_worker(client))

    there = hui.mine(dense, client=client, progress=progress, **query)
    assert killed
    assert as_bytes(there, tmp_path) == as_bytes(hui.mine(dense, **query), tmp_path)


def test_nothing_is_searched_or_counted_twice(client):
    data = generate(Shape(1500, 40, 20))
    here, there = (
        hui.mine(data, min_utility="3%", algorithm="fhm", client=where).stats
        for where in (None, client)
    )
    assert there["jobs"] > 2
    assert all(there[key] == here[key] for key in ("itemsets", "nodes", "joins", "pruned"))


def test_a_job_hands_work_to_a_worker_that_has_none(client, monkeypatch):
    """This search never ends, and one job would keep it for an hour."""
    start = dispatch.ClusterRun._start

    def unhurried(run, shard, job, threshold, slots):
        run.details["worker_seconds"] = 10**6
        start(run, shard, job, threshold, 1)

    def progress(now):
        if now.nodes:  # they are counted only when a job comes back
            raise KeyboardInterrupt

    monkeypatch.setattr(dispatch, "_LONGEST_JOB", 3600)
    monkeypatch.setattr(dispatch.ClusterRun, "_start", unhurried)
    with pytest.raises(KeyboardInterrupt):
        endless = {"extends": "efim", "bounds": []}
        data = INPUTS / "one_big_basket.txt"
        hui.mine(
            data,
            min_utility=10**6,
            algorithm=endless,
            client=client,
            progress=progress,
            time_limit=60,
        )


def test_top_k_shares_its_threshold(client, dense, monkeypatch):
    started, start = [], dispatch.ClusterRun._start

    def spy(run, *arguments):
        start(run, *arguments)
        started.append(list(run._running.values())[-1][1])

    monkeypatch.setattr(dispatch.ClusterRun, "_start", spy)
    result = hui.mine(dense, client=client, top=3000, algorithm="efim")
    assert started[0].threshold < started[-1].risen[0] <= result[-1].utility


def test_a_level_wise_search_runs_on_one_worker(client, dense, caplog):
    query = {"min_utility": "25%", "algorithm": "huiniv-mine", "max_length": 4}
    assert list(hui.mine(dense, client=client, **query)) == list(hui.mine(dense, **query))
    assert "One worker" in caplog.text


def test_loose_plugins_reach_the_workers(client, cli):
    cli("generate", "--transactions", 300, "--items", 30, "-o", "data.txt")
    cli("new", "structure", "own")
    Path("own.py").write_text("from __future__ import annotations\n" + Path("own.py").read_text())
    Path("beside.py").write_text("def is_odd(item):\n    return item % 2 == 1\n")
    Path("odd.py").write_text(
        "import beside\nimport hui_framework as hui\n\n"
        "@hui.pruning(scope='item', lossy=True)\n"
        "def odd(node):\n    return beside.is_odd(node.item)\n"
    )
    command = "mine data.txt --min-utility 3000 -a own.yaml --plugin odd.py --set pruning+=odd"
    here, there = (
        cli(*command.split(), *more) for more in ([], ["--scheduler", client.scheduler.address])
    )
    assert there == here
    assert here.out.count("#APPROXIMATE") > 5


def test_a_plugins_error_and_an_unseeded_order_are_named(client, dense):
    @hui.pruning(scope="item", signs="any")
    def divides(node):
        return 1 // (node.length - 3) > 5

    @hui.order(prepare=lambda data: np.random.default_rng().random(data.item_count))
    def unseeded(node, keys):
        return keys[node.item]

    for change, message in (({"pruning+": [divides]}, "Zero|zero"), ({"order": unseeded}, "seed")):
        with pytest.raises(hui.PluginError, match=message):
            algorithm = {"extends": "efim", **change}
            hui.mine(dense, client=client, algorithm=algorithm, **QUERIES["threshold"])


def test_another_version_is_refused(client, dense, monkeypatch):
    other = remote.own_versions() | {"hui": "0.0.1"}
    monkeypatch.setattr(connection, "own_versions", lambda: other)
    with pytest.raises(hui.InputError, match=r"has hui .* but this machine has 0\.0\.1"):
        hui.mine(dense, client=client)
    monkeypatch.setattr(connection.Cluster, "require_same_software", lambda *_: None)
    with pytest.raises(hui.InputError, match=r"0\.0\.1"):  # as if the worker had joined later
        hui.mine(dense, client=client)


def test_an_unreachable_scheduler(cli, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{held.getsockname()[1]}", "nonsense://x"):
            run = cli("mine", INPUTS / "few.txt", "--scheduler", address)
            assert (run.status, run.err.count("\n")) == (2, 1)
            assert f"Cannot reach a Dask scheduler at {address}" in run.err


def test_no_workers_and_a_scheduler_that_goes_away(dense, monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("distributed.client"), "handlers", [caplog.handler])
    with start_cluster(0) as cluster:
        address = cluster.scheduler_address
        with monkeypatch.context() as patch, pytest.raises(hui.LimitError, match="no worker"):
            patch.setattr(census, "PATIENCE", 0.2)
            hui.mine(dense, scheduler=address)
        with pytest.raises(hui.LimitError, match="went away"):
            hui.mine(dense, scheduler=address, progress=lambda _: cluster.close())
    assert "distributed.client" not in caplog.text


def is_idle(client):
    deadline = time.monotonic() + 20
    while any(client.run(lambda dask_worker: len(dask_worker.state.tasks)).values()):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def test_limits_leave_the_workers_free(client):
    endless = {"data": INPUTS / "one_big_basket.txt", "client": client, "min_utility": 690}
    with pytest.raises(hui.LimitError, match="time limit"):
        hui.mine(
            **endless, algorithm="two-phase", time_limit=0.5, set=["search.max_candidates=1e9"]
        )
    assert is_idle(client)
    with pytest.raises(hui.LimitError, match="more than 1,000 itemsets"):
        hui.mine(**endless | {"min_utility": 10}, max_results=1000)
    assert is_idle(client)


def test_ctrl_c(client):
    options = ["--min-utility", "10", "--stream", "--scheduler", client.scheduler.address]
    command = [*HUI, "mine", INPUTS / "one_big_basket.txt", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"#UTIL" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].splitlines()[-1:] == [b"Interrupted."]
        assert process.returncode == 130
    assert is_idle(client)


def test_a_worker_runs_out_of_memory(client, dense):
    @hui.pruning(scope="item", signs="any", prepare=lambda data: np.ones(2**46))
    def greedy(node, table):
        return False

    with pytest.raises(MemoryError):
        hui.mine(dense, client=client, algorithm={"extends": "fold", "pruning+": [greedy]})


def test_nothing_else_imports_dask():
    code = (
        "import sys, hui_framework as hui, hui_framework.cli.main\n"
        "hui.mine([{1: 1}])\n"
        "hui.compare([{1: 1}], ['fold'], top=1, repeats=1)\n"
        "assert 'distributed' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("algorithm", ["fold", "fhn", "huiniv-mine", "d2hup"])
def test_groups_of_items_equal_brute_force(algorithm):
    """The pieces of a partitioned run, put together in this process."""
    program = Program(hui.load_algorithm(algorithm))
    for seed in range(150):
        chance = random.Random(seed)
        case = random_case(seed, algorithm != "d2hup" and seed % 3 > 0, most_items=8)
        query = {"min_utility": 1} | random_query(chance, case) | {"top": None}
        data = hui.read(case.transactions)
        asked, count, found = parse_query(program.algorithm, **query)(data), data.item_count, []
        rank = np.array(chance.sample(range(count), count), np.int32)
        ranking, step = pieces.Ranking(data.labels, rank, asked.is_condensed), chance.randint(1, 3)
        for anchors in (range(first, first + step) for first in range(0, count, step)):
            own = GroupQuery(**vars(asked), group=ranking.group(anchors))
            piece = holding(pieces.project(data, ranking, anchors), own.include)
            runs = partial(GroupRun, program, piece, own, 1)
            found += hui.Result(Answering(runs, own).answer(), ResultLayout(data.labels, 0), {})
        if asked.maximal:
            found = [one for one in found if not any(set(one[0]) < set(b[0]) for b in found)]
        assert sorted(found) == sorted(brute_force_query(case.transactions, **query)), seed


@pytest.fixture(scope="module")
def sparse(tmp_path_factory):
    data = generate(Shape(3000, 60, 7, losses=0.2, returns=0.05))
    return write_parts(lines_table(data), tmp_path_factory.mktemp("sparse") / "lines", 3)


@pytest.mark.parametrize(
    "query",
    [
        {"min_utility": "0.3%"},
        {"top": 300, "min_length": 2},
        {"min_utility": "0.3%", "closed": True, "algorithm": "fhn"},
        {"min_utility": "0.3%", "maximal": True, "top": 200},
        {"top": 50, "include": "2", "exclude": "3", "min_support": "0.1%"},
        {"top": 20, "algorithm": "huiniv-mine"},
        {"at_least": {"average-utility": 300}, "min_length": 2},
        {"top": 30, "rank": "average-utility", "min_length": 3},
        {"min_utility": "0.1%", "minimal": True, "min_length": 2},
    ],
    ids=str,
)
def test_partitioned_data(client, sparse, piece_lines, tmp_path, query):
    piece_lines(6000)
    here, there = hui.mine(sparse, **query), hui.mine(sparse, client=client, **query)
    assert len(here) >= 20
    assert as_bytes(there, tmp_path) == as_bytes(here, tmp_path)
    assert there.stats["transactions"] == 3000


def test_a_measure_of_all_the_data_is_refused_on_parts(client, sparse):
    with pytest.raises(hui.InputError, match=r"'bond'.* needs all the data in one place"):
        hui.mine(sparse, client=client, show="bond")


@pytest.mark.parametrize(
    "query",
    [
        {"min_utility": "3%", "at_least": {"bond": 0.1}, "show": ["max-period", "occupancy"]},
        {"top": 40, "rank": "all-confidence", "min_length": 3, "include": "2"},
        {"min_utility": "5%", "generators": True},
        {"skyline": True},
    ],
    ids=str,
)
def test_measures_and_shapes(client, dense, tmp_path, query):
    here, there = hui.mine(dense, **query), hui.mine(dense, client=client, **query)
    assert len(here) > 1
    assert as_bytes(there, tmp_path) == as_bytes(here, tmp_path)


@pytest.mark.slow
def test_no_call_holds_the_whole_and_a_lost_worker_loses_nothing(
    client, sparse, piece_lines, monkeypatch
):
    piece_lines(1500)  # more pieces and groups than one round of a shuffle takes
    sizes, submit = [], connection.Cluster.submit

    def spy(cluster, function, *arguments, **options):
        future = submit(cluster, function, *arguments, **options)
        if function.__name__ in ("renumber", "merge", "join"):
            sizes.append(client.submit(lambda piece: len(piece.items), future))
            if len(sizes) == 60:
                kill_a_worker(client)
        return future

    monkeypatch.setattr(connection.Cluster, "submit", spy)
    there = hui.mine(sparse, client=client, min_utility="0.5%")
    assert list(there) == list(hui.mine(sparse, min_utility="0.5%"))
    assert len(sizes) > 60
    assert max(client.gather(sizes)) < len(hui.read(sparse).items) / 5


def test_partitions_as_people_write_them(client, piece_lines, tmp_path, caplog):
    piece_lines(40)
    chance = random.Random(2)
    table = pa.table(
        {
            "Order": [f"o{chance.randrange(40)}" for _ in range(300)],
            "SKU": (codes := [f"{chance.randrange(9):03}" for _ in range(300)]),
            "Name": [chance.choice([f"n{code}"] * 3 + ["odd", None]) for code in codes],
            "Qty": [chance.choice([1, 2, -1, 3, 3, 3, 3, None]) for _ in range(300)],
            "Price": [chance.randrange(1, 900) / chance.choice([1, 100, 3]) for _ in range(300)],
        }
    )
    pq.write_to_dataset(table, tmp_path / "hive", partition_cols=["SKU"])
    pq.write_table(table[:0], tmp_path / "hive" / "empty.parquet")
    (tmp_path / "hive" / "_SUCCESS").touch()
    options = {"label": "Name", "skip_bad_rows": True, "top": 100, "exclude": "004"}
    for more in ({}, {"profits": dict.fromkeys(codes, 1.5)}):
        whole = list(hui.mine(table, **options, **more))
        assert list(hui.mine(tmp_path / "hive", **options, **more)) == whole
        caplog.clear()
        assert list(hui.mine(tmp_path / "hive", client=client, **options, **more)) == whole
        assert f"skipped {table['Qty'].null_count} bad rows" in caplog.text
        assert ("rounded" in caplog.text) == (not more)
    with pytest.raises(hui.InputError, match=r"SKU=000.*row \d+, column Qty: the cell is empty"):
        hui.mine(tmp_path / "hive", client=client)
    with pytest.raises(hui.InputError, match="negative utilities"):
        hui.mine(tmp_path / "hive", client=client, algorithm="fhm", skip_bad_rows=True)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"date": ["tue"] * 20}, r"transaction=\['date', 'order'\]"),
        ({"amount": ["€2"] * 20}, "two currencies"),
        ({"item": ["a"] * 20}, "the files overlap"),
    ],
)
def test_parts_that_cannot_be_added_up(client, tmp_path, second, message):
    first = {"order": range(20), "date": ["mon"] * 20, "item": ["a"] * 20, "amount": ["$2"] * 20}
    pq.write_table(pa.table(first), tmp_path / "1.parquet")
    pq.write_table(pa.table(first | {"item": ["b"] * 20} | second), tmp_path / "2.parquet")
    for where in (None, client):
        with pytest.raises(hui.InputError, match=message):
            hui.mine(tmp_path, client=where)


def test_an_item_too_large_for_a_worker_is_refused(client, sparse, piece_lines, monkeypatch):
    piece_lines(7000)
    monkeypatch.setattr("hui_framework.cluster.shards._LEAST_BYTES_FOR_CELL", 10**9)
    with pytest.raises(hui.LimitError, match="must fit one worker"):
        hui.mine(sparse, client=client, min_utility=1000, closed=True)


@pytest.mark.parametrize("query", [{"min_utility": "0.3%"}, {"top": 9}, {"min_utility": "99%"}])
def test_workers_write_a_folder(client, sparse, piece_lines, tmp_path, query):
    piece_lines(6000)
    options = {"client": client, "stream": True, "output": tmp_path / "out.parquet"}
    stats, here = hui.mine(sparse, **options, **query).stats, hui.mine(sparse, **query).to_arrow()
    written = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert sorted(written, key=str) == sorted(here.to_pylist(), key=str)
    assert stats["itemsets"] == len(written)
    with pytest.raises(hui.InputError, match="Cannot write"):
        hui.mine(sparse, **options, **query)
    with pytest.raises(hui.LimitError):
        more = {"output": tmp_path / "capped.parquet", "max_results": 50}
        hui.mine(sparse, **options | more, min_utility="0.3%")
    assert is_idle(client)
    assert [path.name for path in tmp_path.iterdir()] == ["out.parquet"]


@pytest.fixture
def compared(client, cli):
    """Runs a comparison on the cluster, and returns its rows."""
    cli("generate", "--transactions", 200, "--items", 30, "-o", "data.txt")

    def run(options):
        where = "--min-utility", "2%", "--out", "out", "--scheduler", client.scheduler.address
        outcome = cli("compare", "data.txt", *options.split(), *where)
        with Path("out/results.csv").open() as file:
            return outcome.status, list(csv.DictReader(file))

    return run


@pytest.mark.parametrize("moment", ["at the start", "when its result is ready"])
@pytest.mark.slow
def test_a_comparison_repeats_the_run_of_a_killed_worker(
    client, cli, compared, monkeypatch, moment
):
    cli("new", "pruning", "own")
    started, start = [], on_cluster._start

    def spy(cluster, turn, machine):
        assert all(future.done() for where, future in started if where == machine.address)
        started.append((machine.address, future := start(cluster, turn, machine)))
        if len(started) == 2:
            if moment != "at the start":
                future.exception()  # waits, and leaves the result where it is
            kill_a_worker(client, machine.address)
        return future

    monkeypatch.setattr(on_cluster, "_start", spy)
    status, rows = compared("-a fhn -a own.yaml --repeats 2")
    runs = [json.loads(line)["value"] for line in Path("out/runs.jsonl").read_text().splitlines()]
    assert (status, [run["status"] for run in runs], len(started)) == (0, ["ok"] * 4, 5)
    assert [socket.gethostname() in row["workers"] for row in rows] == [True] * 2


@pytest.mark.slow
def test_a_run_that_kills_every_worker_is_given_up(client, compared, monkeypatch):
    start = on_cluster._start

    def spy(cluster, turn, machine):
        future = start(cluster, turn, machine)
        if turn.pairing.contestant.name == "efim":
            kill_a_worker(client, machine.address)
        return future

    monkeypatch.setattr(on_cluster, "_start", spy)
    _, (sound, deadly) = compared("-a fhn -a efim --repeats 1")
    assert (sound["status"], deadly["status"]) == ("ok", "crashed")
    assert deadly["reason"].startswith("3 workers died")


@pytest.fixture
def filling_worker(client):
    """Its memory fills as the first call arrives, so Dask pauses it with that call waiting."""

    def fill_at_next_call(dask_worker):
        handlers, handle = dask_worker.stream_handlers, dask_worker.stream_handlers["compute-task"]

        def arrive(**call):
            handlers["compute-task"] = handle
            dask_worker.memory_manager.memory_pause_fraction = 1e-9
            dask_worker.status = distributed.Status.paused
            handle(**call)

        handlers["compute-task"] = arrive

    def empty(dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = 0.8

    address = min(client.nthreads())
    client.run(fill_at_next_call, workers=[address])
    yield address
    client.run(empty)


@pytest.mark.slow
def test_a_comparison_goes_round_a_full_worker(client, compared, filling_worker):
    status, (row,) = compared("-a fhn --repeats 3")
    assert (status, row["repeats"], ";" in row["workers"]) == (0, "3", False)
    assert client.scheduler_info()["workers"][filling_worker]["status"] == "paused"
    assert is_idle(client)


def test_a_search_ends_only_if_it_waits_for_a_full_worker(
    client, dense, filling_worker, monkeypatch
):
    monkeypatch.setattr(census, "PATIENCE", 0)
    with monkeypatch.context() as patch, pytest.raises(hui.LimitError, match="run out of memory"):
        patch.setattr(client, "submit", partial(client.submit, workers=[filling_worker]))
        hui.mine(dense, client=client, top=5)
    assert list(hui.mine(dense, client=client, top=5)) == list(hui.mine(dense, top=5))
