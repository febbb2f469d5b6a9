"""Fuzz the SPMF reader and the search with every index checked: fuzz.py [EXAMPLES [SEED]]

An index out of range raises KernelError, which fails the run like a wrong answer.
"""

import os
import re
import sys
import tempfile
from collections import Counter
from fractions import Fraction
from pathlib import Path

from hypothesis import HealthCheck, assume, given, seed, settings
from hypothesis import strategies as st

import hui_framework as hui
from hui_framework.data.synthetic import Shape, generate
from hui_framework.testing.cases import Case
from hui_framework.testing.oracle import brute_force_query
from support import WITH_LOSSES, random_query

FOLDER = tempfile.TemporaryDirectory()
COMPOSITIONS = [
    *WITH_LOSSES,
    {"extends": "efim", "structure": "caul", "pruning": ["irrelevant-items"]},
    {"extends": "fhn", "structure": {"join_abort": True}},
]

items = st.sampled_from(["0", "7", "007", "999999", "1000000", "123456789", "a", "é", "x" * 17])
numbers = st.integers(-(10**9), 10**9).map(str) | st.sampled_from(
    ["0", "-0", "+5", ".5", "5.", "-1.250", "1e3", "12E-2", "00000000012", "99999999"]
)
lines = st.lists(
    st.lists(st.tuples(items, numbers), min_size=1, max_size=20), min_size=1, max_size=6
)
scraps = st.binary(max_size=4) | st.sampled_from(
    [
        *(bytes([byte]) for byte in b":\n\r\t -+.e@#%\0"),
        b"9" * 19,
        b"1e99",
        b"@ITEM=7=",
        b"@PLACES=9",
    ]
)


def read(text):
    (path := Path(FOLDER.name, "data.txt")).write_bytes(text)
    return hui.read(path)


def as_text(rows, gap=" ", ending="\n"):
    fields = ([gap.join(column) for column in zip(*row, strict=True)] for row in rows)
    return ending.join(f"{names}:0:{values}" for names, values in fields).encode()


@given(lines, st.sampled_from([" ", "\t", "  "]), st.sampled_from(["\n", "\r\n", "\r", "\n#\n"]))
def sound_files_are_read_exactly(rows, gap, ending):
    data, expected = read(as_text(rows, gap, ending)), [Counter() for _ in rows]
    for sums, row in zip(expected, rows, strict=True):
        for item, number in row:
            sums[item] += Fraction(number) * 10**data.places
    found = [
        {data.labels[item]: utility for item, utility in zip(*row, strict=True)}
        for row in data.transactions()
    ]
    assert found == list(map(dict, expected))


@given(lines, st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), scraps), max_size=6))
def damaged_files_are_read_or_refused(rows, edits):
    text = bytearray(as_text(rows))
    for place, length, scrap in edits:
        text[(at := int(place * len(text))) : at + length % 11 * (length < 15)] = scrap
    try:
        data = read(text)
    except hui.InputError as error:
        assert re.search(r"data\.txt", str(error))
        return
    assert data.gains - data.losses == sum(data.utilities.tolist())
    hui.mine(data, top=5, output=Path(FOLDER.name, "out.jsonl"), advice=False)


utilities = st.integers(-4, 9) | st.sampled_from([2**31 - 2, -(2**31), 2**50])
baskets = st.lists(
    st.dictionaries(st.sampled_from("abcdefghi"), utilities, min_size=1), min_size=1, max_size=12
)


@given(
    baskets, st.integers(1, 40), st.sampled_from(COMPOSITIONS), st.randoms(use_true_random=False)
)
def small_searches_equal_brute_force(rows, level, algorithm, chance):
    query = random_query(chance, Case(rows, level))
    found = hui.mine(rows, algorithm=algorithm, advice=False, **query)
    assert list(found) == brute_force_query(rows, **query)


@given(
    st.sampled_from([1, 2, 5, 16, 17, 64, 65, 300]),
    st.sampled_from([15, 16, 17, 33, 64, 65, 129, 600]),
    st.floats(0, 1),
    st.integers(0, 2**30),
    st.sampled_from([{}, {"closed": True}, {"max_length": 3}, {"min_support": 2}]),
)
def wide_searches_agree(rows, width, density, number, query):
    """Shapes around the widths of a vector and a word, too large for brute force."""
    length = max(1, density * (width if rows < 6 else min(width, 14)))
    data = generate(Shape(rows, width, length, losses=0.2, returns=0.05, seed=number))
    assume(not query.get("closed") or rows <= 2 or data.longest < 40)  # exponential in the losses
    found = hui.mine(data, top=30, advice=False, **query)
    for algorithm in COMPOSITIONS[1:] if data.longest < 14 else []:
        assert list(hui.mine(data, top=30, algorithm=algorithm, advice=False, **query)) == list(
            found
        )
    for itemset in found[:3]:
        explained = hui.explain(data, itemset.items)
        assert (explained.utility, explained.support) == itemset[1:]


if __name__ == "__main__":
    os.environ["HUI_CHECK_BOUNDS"] = "1"
    examples, number = map(int, [*sys.argv[1:], *["150", "0"][len(sys.argv) - 1 :]])
    chosen = settings(
        max_examples=examples, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    for target in (
        sound_files_are_read_exactly,
        damaged_files_are_read_or_refused,
        small_searches_equal_brute_force,
        wide_searches_agree,
    ):
        seed(number)(chosen(target))()
        print(f"{target.__name__}: passed", flush=True)
