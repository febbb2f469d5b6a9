"""Spread an experiment's runs over the workers, one run to a worker at a time."""

import platform
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hui_framework.cluster.census import Machine
from hui_framework.cluster.connection import NOT_YET, Cluster, Future
from hui_framework.cluster.remote import stop_if_abandoned
from hui_framework.compose.shipping import pack, unpack
from hui_framework.experiments.contestants import Contestant
from hui_framework.experiments.running import Turn
from hui_framework.experiments.trial import Measurement, Trial
from hui_framework.support.files import scratch_folder

_MOST_LOSSES = 3  # Dask does not count them for a call that is tied to one worker


def measure_on(cluster: Cluster, turns: Iterator[Turn]) -> Iterator[tuple[Turn, Measurement]]:
    running: dict[str, tuple[Turn, int, Future]] = {}  # by a worker's address
    lost: deque[tuple[Turn, int]] = deque()  # each with the workers that it has lost so far
    while True:
        able = {one.address: one for one in cluster.awaited_machines() if not one.stalled_since}
        for address in running.keys() - able.keys():
            turn, losses, future = running.pop(address)
            future.release()  # or it would run there after all, should that worker come back
            if losses + 1 < _MOST_LOSSES:
                lost.append((turn, losses + 1))
            else:
                reason = f"{_MOST_LOSSES} workers died or ran out of memory on it"
                yield turn, Measurement("crashed", reason)
        for address in able.keys() - running.keys():
            following, losses = lost.popleft() if lost else (next(turns, None), 0)
            if following:
                running[address] = following, losses, _start(cluster, following, able[address])
        if not running:
            return
        cluster.next_finished()
        for address, (turn, _, future) in list(running.items()):
            if future.done() and (measurement := cluster.fetch(future)) is not NOT_YET:
                del running[address]
                yield turn, measurement


def _start(cluster: Cluster, turn: Turn, machine: Machine) -> Future:
    contestant, trial = turn.pairing.contestant, turn.trial
    code = pack(contestant.algorithm) if contestant.algorithm else b""
    code = contestant.jar.read_bytes() if contestant.jar else code
    order = contestant.name, bool(contestant.jar), code, trial, trial.data.read_bytes()
    return cluster.watch(cluster.submit(_measure, *order, machine.name, workers=[machine.address]))


def _measure(
    name: str, is_jar: bool, code: bytes, trial: Trial, data: bytes, worker: str
) -> Measurement:
    with scratch_folder() as folder:
        trial = replace(trial, data=Path(folder, f"data{trial.data.suffix}"))
        trial.data.write_bytes(data)
        if is_jar:
            (jar := Path(folder, "peer.jar")).write_bytes(code)
        contestant = Contestant(name, jar=jar) if is_jar else Contestant(name, unpack(code))
        measurement = contestant.measure(trial, stop_if_abandoned)
    return replace(measurement, worker=f"{worker} on {platform.node()}")
