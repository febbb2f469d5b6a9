"""A digest of a set of itemsets that does not depend on their order, from columns or from text."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hui_framework.data.itemsets import Itemsets
from hui_framework.io.result_layout import ResultLayout
from hui_framework.io.spmf.lines import HASH, MINUS, NEWLINE, ZERO
from hui_framework.jit import Array, Bytes, Int32s, Int64s, kernel
from hui_framework.runs.output import Output, Writer


def _mix(word: int) -> int:
    word = (word ^ (word >> 31 & 0x1FFFFFFFF)) * 0x2545F4914F6CDD1D + 0x1B873593
    word = (word ^ (word >> 29 & 0x7FFFFFFFF)) * 0x3C79AC492BA7B653
    return word ^ (word >> 32 & 0xFFFFFFFF)


@kernel
def _of_columns(
    starts: Int64s, items: Int32s, utilities: Int64s, numbers: Int64s, out: Int64s
) -> None:
    for index in range(len(utilities)):
        mixed = 0
        for item in items[starts[index] : starts[index + 1]]:
            mixed += _mix(numbers[item])
        out[index] = _mix(_mix(mixed) + utilities[index])


@kernel
def _of_lines(text: Bytes, out: Int64s) -> int:
    """Lines of `1 2 #UTIL: 30`. The last number is the utility; a `#SUP:` is passed over."""
    count = mixed = number = last = 0
    in_number = past_items = negative = False
    for byte in text:
        if ZERO <= byte <= ZERO + 9:
            number, in_number = 10 * number + byte - ZERO, True
            continue
        if in_number:
            last = -number if negative else number
            mixed += 0 if past_items else _mix(last)
        number, in_number, negative = 0, False, byte == MINUS
        if byte == NEWLINE and past_items:
            out[count] = _mix(_mix(mixed) + last)
            count += 1
        if byte == NEWLINE:
            mixed = 0
        past_items = byte != NEWLINE and (past_items or byte == HASH)
    return count


def hashes_of(itemsets: Itemsets, numbers: Array) -> Array:
    """One for each itemset with its utility. `numbers` gives each item's number in SPMF's files."""
    hashes = np.empty(len(itemsets), np.int64)
    _of_columns(itemsets.starts, itemsets.items, itemsets.utilities, numbers, hashes)
    return hashes


def hashes_of_lines(text: bytes) -> Array:
    hashes = np.empty(text.count(b"\n"), np.int64)
    return hashes[: _of_lines(np.frombuffer(text, np.uint8), hashes)]


def read_blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while text := file.read(2**22) + file.readline():
            yield text + b"\n"


class AsSpmfWrites(Output):
    """A file of item numbers and scaled utilities, whatever the labels, for `Digest.of_file`."""

    def __init__(self, path: Path, numbers: Array) -> None:
        super().__init__(path, "spmf")
        self._labels = list(map(str, numbers.tolist()))

    @contextmanager
    def open(self, layout: ResultLayout) -> Iterator[Writer]:
        with super().open(ResultLayout(self._labels, 0)) as writer:
            yield writer


class Digest:
    def __init__(self) -> None:
        self.count = self._sum = 0
        self._lock = threading.Lock()

    def add(self, hashes: Array) -> None:
        with self._lock:
            self.count += len(hashes)
            self._sum += int(hashes.sum())

    @staticmethod
    def of_file(path: Path) -> Digest:
        digest = Digest()
        for block in read_blocks(path):
            digest.add(hashes_of_lines(block))
        return digest

    def __str__(self) -> str:
        return f"{self._sum % 2**64:016x}"
