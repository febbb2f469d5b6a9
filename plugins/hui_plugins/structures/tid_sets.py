"""Sets of transaction ids: the least that a two-phase search needs."""

import numpy as np

from hui_framework import Frame, borrow, keep, offer_later, structure
from hui_framework.jit import Int32s, Record
from hui_framework.kit import FIELDS, ROWS, SUPPORT, TWU, current_marks, find_cell, holders_of
from hui_plugins.structures.scanning import begin_tally, root_position, tally_row


class Tids(Record):
    tids: Int32s
    starts: Int32s  # in each of them, the cell that follows the prefix


class TidSets(Tids):
    """A node holds only the ids of its transactions, and reads the database for every measure."""

    def load(self, frame: Frame) -> None:
        """The root's sets are the holders of its rows."""

    def project(self, parent: Tids, frame: Frame) -> None:
        project_tids(self, parent, frame)

    def measure(self, parent: Tids, frame: Frame) -> None:
        measure_tids(self, frame)


def project_tids(table: Tids, parent: Tids, frame: Frame) -> None:
    rows, position = frame.root.rows, root_position(frame, frame.position)
    among = holders_of(rows, position) if frame.depth == 1 else parent.tids
    tids, starts = keep(frame, len(among), np.int32), borrow(frame, len(among), np.int32)
    size = 0
    for tid in among:
        cell = find_cell(rows, tid, position)
        tids[size], starts[size] = tid, cell + 1
        size += cell >= 0
    table.tids, table.starts = tids[:size], starts
    offer_later(frame)


def measure_tids(table: Tids, frame: Frame) -> None:
    if frame.wanted == 0:
        return
    root, marks = frame.root, current_marks(frame)
    rows, twu, support = root.rows, frame.measures.twu, frame.measures.support
    needs_utilities = frame.wanted & ~(TWU | SUPPORT | ROWS) != 0  # phase 1 does not
    begin_tally(frame)
    for index in range(len(table.tids)):
        tid = table.tids[index]
        rest = slice(table.starts[index], rows.starts[tid + 1])
        if frame.wanted & TWU or not needs_utilities:
            gain = root.gain[tid]
            for position in rows.positions[rest]:
                if marks[position]:
                    twu[marks[position] - 1] += gain
                    support[marks[position] - 1] += not needs_utilities
        if needs_utilities:
            prefix = 0
            for item in frame.prefix:
                prefix += rows.utilities[find_cell(rows, tid, root.position[item])]
            tally_row(frame, rows.positions[rest], rows.utilities[rest], prefix)


TID_SETS = structure(
    measured=FIELDS,
    provides=["remeasure", "every-candidate"],
    signs="any",
    narrow=True,
    checked=False,
)(TidSets)
