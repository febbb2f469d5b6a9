"""Sets of transaction ids: the least that a two-phase search needs."""

from __future__ import annotations

import numpy as np

from hui_framework import Frame, structure
from hui_framework.engine.candidates import offer_later
from hui_framework.engine.frames import MEASURES, ROWS, SUPPORT, TWU, keep
from hui_framework.engine.rows import find_cell, holders_of
from hui_framework.jit import Int32s, Record
from hui_plugins.structures.scanning import mark_candidates, tally_row, unmark_candidates


class TidSets(Record):
    """A node holds only the ids of its transactions, and reads the database for every measure."""

    tids: Int32s
    cells: Int32s  # where the prefix's last item lies in each of them

    def load(self, frame: Frame) -> None:
        """The root's sets are the holders of its rows."""

    def project(self, parent: TidSets, frame: Frame) -> None:
        root = frame.worker.root
        position = root.position[frame.offered[frame.position]]
        among = holders_of(root.rows, position) if frame.depth == 1 else parent.tids
        tids, cells = keep(frame, len(among), np.int32), keep(frame, len(among), np.int32)
        size = 0
        for tid in among:
            tids[size], cells[size] = tid, find_cell(root.rows, tid, position)
            size += cells[size] >= 0
        self.tids, self.cells = tids[:size], cells[:size]
        offer_later(frame)

    def measure(self, parent: TidSets, frame: Frame) -> None:
        if frame.wanted == 0:
            return
        root, marks = frame.worker.root, frame.worker.marks
        rows, twu, support = root.rows, frame.measures.twu, frame.measures.support
        needs_utilities = frame.wanted & ~(TWU | SUPPORT | ROWS) != 0
        mark_candidates(frame)
        for index in range(len(self.tids)):
            tid = self.tids[index]
            rest = slice(self.cells[index] + 1, rows.starts[tid + 1])
            if frame.wanted & TWU or not needs_utilities:
                gain = root.gain[tid]
                for position in rows.positions[rest]:
                    if marks[position]:
                        twu[marks[position] - 1] += gain
                        support[marks[position] - 1] += not needs_utilities
            if needs_utilities:
                prefix = 0
                for item in frame.worker.path[: frame.depth]:
                    prefix += rows.utilities[find_cell(rows, tid, root.position[item])]
                tally_row(frame, rows.positions[rest], rows.utilities[rest], prefix)
        unmark_candidates(frame)


TID_SETS = structure(
    measured=MEASURES, provides=["remeasure"], signs="any", narrow=True, checked=False
)(TidSets)
