"""The workloads that several benchmarks share, and how hui is timed on them."""

from argparse import Namespace
from typing import Any

import hui_framework as hui
from common import middle
from hui_framework.experiments.trial import Measurement, Trial, measure_hui
from hui_framework.support.parallel import thread_count

# Data set, threshold, and those of SPMF's algorithms that can be its fastest there.
FASTEST = [
    ("chess", 350_000, ["EFIM"]),
    ("mushroom", 100_000, ["EFIM"]),
    ("bms", 2_000_000, ["EFIM"]),
    ("retail", 21_000, ["D2HUP"]),
    ("ecommerce", 2_700_000, ["D2HUP"]),
    ("synthetic", 1_200_000, ["D2HUP", "ULB-Miner"]),
    ("chess_negative", 5_200_000, ["FHN"]),
    ("mushroom_negative", 640_000, ["FHN"]),
    ("retail_negative", 12_000, ["FHN"]),
]


CORES = thread_count(None)


def trial_for(options: Namespace, name: str, **query: Any) -> Trial:
    return Trial(options.data / f"{name}.txt", query, CORES, writes=True)


def in_turns(options: Namespace, *entries: tuple[Any, Trial]) -> list[Measurement]:
    """Interleaved, so that a slow spell of the machine hits every entry alike."""
    loaded = [(hui.load_algorithm(source), trial) for source, trial in entries]
    rounds = [[measure_hui(*entry) for entry in loaded] for _ in range(options.repeats)]
    return [middle(list(runs)) for runs in zip(*rounds, strict=True)]
