"""What a release wrote must open, whole. The files here came from that release's own commands."""

import json
from dataclasses import asdict
from decimal import Decimal

import pytest

import hui_framework as hui
from hui_framework.experiments.journal import Journal
from hui_framework.experiments.trial import Measurement
from support import INPUTS

STORED = INPUTS / "stored-0.2.0"
ORDERS = [
    {"green tea": "2.50", "=mug": "-1.25"},
    {"green tea": "5", "007": "0", "jam, Käse": "3.75"},
    {"7": "1"},
]


@pytest.mark.parametrize("extension", ["txt", "csv", "parquet", "xlsx"])
def test_converted_files(extension):
    data = hui.read(STORED / f"sales.{extension}")
    read = [
        {
            data.labels[item]: Decimal(int(utility)).scaleb(-data.places)
            for item, utility in zip(*transaction, strict=True)
        }
        for transaction in data.transactions()
    ]
    assert read == [{item: Decimal(text) for item, text in order.items()} for order in ORDERS]


def test_saved_runs():
    journal = Journal(STORED / "runs.jsonl")
    entries = list(map(json.loads, (STORED / "runs.jsonl").read_text().splitlines()))
    assert len(entries) == 2
    for entry in entries:
        opened = asdict(Measurement(**journal.get(entry["key"])))
        assert entry["value"].items() <= opened.items()


def test_a_new_comparison_keeps_the_saved_runs_and_agrees_with_them(tmp_path):
    saved = (STORED / "runs.jsonl").read_bytes()
    (tmp_path / "runs.jsonl").write_bytes(saved)
    hui.compare(STORED / "sales.txt", ["fold"], min_utility=1, repeats=1, out=tmp_path)
    now = (tmp_path / "runs.jsonl").read_bytes()
    assert now.startswith(saved) and now != saved
    assert len({json.loads(line)["value"]["digest"] for line in now.splitlines()}) == 1
