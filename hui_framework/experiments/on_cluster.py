"""Spread an experiment's runs over the workers, one run to a worker at a time."""

import platform
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hui_framework.cluster.connection import Cluster, Future, Machine
from hui_framework.cluster.remote import stop_if_abandoned
from hui_framework.cluster.shipping import pack, unpack
from hui_framework.experiments.contestants import Contestant
from hui_framework.experiments.running import Turn
from hui_framework.experiments.trial import Measurement, Trial
from hui_framework.files import scratch_folder


def measure_on(cluster: Cluster, turns: Iterator[Turn]) -> Iterator[tuple[Turn, Measurement]]:
    running: dict[str, tuple[Turn, Future]] = {}  # by a worker's address
    lost: deque[Turn] = deque()
    while True:
        machines = {machine.address: machine for machine in cluster.awaited_machines()}
        for address in running.keys() - machines.keys():
            lost.append(running.pop(address)[0])
        for address in machines.keys() - running.keys():
            if turn := lost.popleft() if lost else next(turns, None):
                running[address] = turn, _start(cluster, turn, machines[address])
        if not running:
            return
        cluster.next_finished()
        for address, (turn, future) in list(running.items()):
            if future.done():
                del running[address]
                yield turn, cluster.result(future)


def _start(cluster: Cluster, turn: Turn, machine: Machine) -> Future:
    contestant, trial = turn.cell.contestant, turn.trial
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
        contestant = (
            Contestant(name, jar=jar) if is_jar else Contestant(name, unpack(code).algorithm)
        )
        measurement = contestant.measure(trial, stop_if_abandoned)
    return replace(measurement, worker=f"{worker} on {platform.node()}")
