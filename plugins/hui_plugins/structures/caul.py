"""d2HUP's chains of accurate utility lists (d2HUP, section V)."""

from __future__ import annotations

import numpy as np

from hui_framework import Frame, structure
from hui_framework.engine.candidates import offer_companions
from hui_framework.engine.frames import borrow, keep
from hui_framework.engine.rows import find_cell, holders_of
from hui_framework.jit import Int32s, Lane, Lanes, Record
from hui_plugins.structures.scanning import mark_candidates, tally_row, unmark_candidates


class Caul(Record):
    """Each transaction's list is stored once; a node only threads chains through those lists."""

    # By row: where the prefix's last item lies in the stored lists, and where that list ends.
    cells: Int32s
    ends: Int32s
    prefixes: Lanes
    # By position, a chain of links: a row, and the item's cell in it.
    first_link: Int32s
    link_rows: Int32s
    link_cells: Int32s

    def load(self, frame: Frame) -> None:
        """The root's chains are the holders of its rows."""

    def project(self, parent: Caul, frame: Frame) -> None:
        stored = frame.worker.root.rows
        if frame.depth == 1:
            rows = holders_of(stored, frame.position)
            cells = keep(frame, len(rows), np.int32)
        else:
            start, end = parent.first_link[frame.position], parent.first_link[frame.position + 1]
            rows, cells = parent.link_rows[start:end], parent.link_cells[start:end]
        ends, prefixes = keep(frame, len(rows), np.int32), keep(frame, len(rows), Lane)
        for index in range(len(rows)):
            row = rows[index]
            if frame.depth == 1:
                cells[index] = find_cell(stored, row, frame.position)
                ends[index], prefixes[index] = stored.starts[row + 1], 0
            else:
                ends[index], prefixes[index] = parent.ends[row], parent.prefixes[row]
            prefixes[index] += stored.utilities[cells[index]]
        self.cells, self.ends, self.prefixes = cells, ends, prefixes
        offer_companions(frame)

    def measure(self, parent: Caul, frame: Frame) -> None:
        """Fill the summary table: s, u, uB_item and uB_fpe."""
        stored = frame.worker.root.rows
        mark_candidates(frame)
        for row in range(len(self.cells)):
            rest = slice(self.cells[row] + 1, self.ends[row])
            tally_row(frame, stored.positions[rest], stored.utilities[rest], self.prefixes[row])
        unmark_candidates(frame)

    def arrange(self, parent: Caul, frame: Frame) -> None:
        marks, root = frame.worker.marks, frame.worker.root
        first_link = self.first_link = keep(frame, len(frame.live) + 1, np.int32)
        next_link = borrow(frame, len(frame.live) + 1, np.int32)
        size = 0
        for position in range(len(frame.live)):
            marks[root.position[frame.items[position]]] = position + 1
            first_link[position] = next_link[position + 1] = size
            size += frame.measures.support[frame.live[position]]
        first_link[len(frame.live)] = next_link[0] = size  # a spare link takes the other items
        link_rows = self.link_rows = keep(frame, size + 1, np.int32)
        link_cells = self.link_cells = keep(frame, size + 1, np.int32)
        positions = root.rows.positions
        for row in range(len(self.cells)):
            for cell in range(self.cells[row] + 1, self.ends[row]):
                mark = marks[positions[cell]]
                link = next_link[mark]
                link_rows[link], link_cells[link] = row, cell
                next_link[mark] = link + (mark != 0)
        unmark_candidates(frame)


CAUL = structure(
    measured=[
        "utility",
        "support",
        "positive_utility",
        "remaining",
        "subtree_utility",
        "local_utility",
    ],
    provides=["remeasure"],
    signs="any",
    narrow=True,
    checked=False,
)(Caul)
