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
}


def expected_rows(folder):
    with (folder / "expected.csv").open() as file:
        return [row for row in csv.DictReader(file) if row["file"].endswith(".txt")]


def check(row, folder, algorithm):
    words = row["options"].replace("--closed", "--closed 1").removesuffix(" --stream").split()
    query = {
        key[2:].replace("-", "_"): int(value)
        for key, value in zip(words[::2], words[1::2], strict=True)
    }
    parts = []

    def add(found):
        parts.append(
            [len(found), found.utilities.sum(), np.diff(found.starts).sum(), found.supports.sum()]
        )

    hui.mine(
        folder / row["file"],
        algorithm=algorithm,
        stream="--stream" in row["options"],
        output=add,
        **query,
    )
    for key, total in zip(
        ("itemsets", "utility_sum", "length_sum", "support_sum"), np.sum(parts, axis=0), strict=True
    ):
        assert row[key] in ("", str(total)), (row, key)


def test_the_default_algorithm_on_every_row(data_folder):
    for row in expected_rows(data_folder):
        check(row, data_folder, "fold")


@pytest.mark.parametrize(
    ("algorithm", "workload"), [(name, case) for name in CASES for case in CASES[name]]
)
def test_the_papers_algorithms(algorithm, workload, data_folder):
    name, threshold = workload.split()
    rows = {(row["file"], row["options"]): row for row in expected_rows(data_folder)}
    check(rows[f"{name}.txt", f"--min-utility {threshold}"], data_folder, algorithm)
