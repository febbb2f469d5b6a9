"""The totals of expected.csv."""

import csv

import numpy as np
import pytest

import hui_framework as hui

CASES = {
    "fhm": ["chess 550000", "retail 21000"],
    "hui-miner": ["chess 550000"],
    "d2hup": ["chess 500000", "retail 21000", "bms 2260000"],
    "fhn": ["mushroom_negative 1700000", "retail_negative 12000"],
    "huiniv-mine": ["mushroom_negative 3300000", "retail_negative 160000"],
    "efim": ["chess 350000", "mushroom 100000", "retail_negative 12000"],
    "fold": [
        "chess 350000",
        "mushroom 100000",
        "bms 2000000",
        "foodmart 1000",
        "retail 21000",
        "ecommerce 2700000",
        "synthetic 1200000",
        "chess_negative 5200000",
        "mushroom_negative 640000",
        "retail_negative 12000",
    ],
}


@pytest.mark.parametrize(
    ("algorithm", "workload"), [(name, case) for name in CASES for case in CASES[name]]
)
def test_totals(algorithm, workload, data_folder):
    name, threshold = workload.split()
    with (data_folder / "expected.csv").open() as file:
        rows = {(row["file"], row["options"]): row for row in csv.DictReader(file)}
    expected = rows[f"{name}.txt", f"--min-utility {threshold}"]
    found = hui.mine(
        data_folder / f"{name}.txt", min_utility=threshold, algorithm=algorithm
    ).columns
    totals = len(found), found.utilities.sum(), np.diff(found.starts).sum(), found.supports.sum()
    assert list(totals) == [
        int(expected[key]) for key in ("itemsets", "utility_sum", "length_sum", "support_sum")
    ]
