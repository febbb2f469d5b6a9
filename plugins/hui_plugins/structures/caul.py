"""d2HUP's chains of accurate utility lists (d2HUP, sections V and VI)."""

import numpy as np

from hui_framework import Frame, borrow, keep, structure
from hui_framework.jit import Int32s, Int64s, Lane, Lanes, Record, simd
from hui_framework.jit.primitives import count_ones, prefetch
from hui_framework.jit.simd import WIDTH
from hui_framework.kit import (
    FIELDS,
    POSITIVE_UTILITY,
    REMAINING,
    clear_marks,
    find_between,
    mark,
    offer_companions,
    rows_ahead,
)
from hui_plugins.structures.lanes import absent, gains_of, local_terms, where_held
from hui_plugins.structures.scanning import begin_tally, root_position, tally_row


class Caul(Record):
    """Each transaction's list is stored once; a node only threads chains through those lists.

    The first node on a branch whose candidates fit one vector makes the paper's materialised copy
    of its lists, and the nodes below it thread their chains through that.
    """

    # By row: the part of a stored list that follows the prefix, or the start of a copied list.
    starts: Int32s
    ends: Int32s
    prefixes: Lanes
    first_link: Int32s  # by position: where its chain starts
    links: Int32s  # rows
    copy: Lanes  # empty until it is made
    lane_by_slot: Int32s
    lane_by_position: Int32s
    holds: Int32s  # by row: a bit for each lane that is not absent

    def load(self, frame: Frame) -> None:
        stored = frame.root.rows
        self.starts, self.ends = stored.starts, stored.starts[1:]
        self.first_link, self.links = stored.first_holder, stored.holders

    def project(self, parent: Caul, frame: Frame) -> None:
        """The pseudo-projection: follow the item's chain."""
        first_link = parent.first_link[frame.position :]
        chain = parent.links[first_link[0] : first_link[1]]
        starts = self.starts = keep(frame, len(chain), np.int32)
        prefixes = self.prefixes = keep(frame, len(chain), Lane)
        old_starts, old_prefixes, copy = parent.starts, parent.prefixes, parent.copy
        self.copy, self.lane_by_slot = copy, parent.lane_by_position
        if len(copy):
            own = copy[parent.lane_by_position[frame.position] :]
            for link in range(len(chain)):
                start = starts[link] = old_starts[chain[link]]
                prefixes[link] = old_prefixes[chain[link]] + own[start]
        else:
            ends = self.ends = keep(frame, len(chain), np.int32)
            stored, position = frame.root.rows, root_position(frame, frame.position)
            for link in range(len(chain)):
                row, soon, coming = rows_ahead(chain, link)
                prefetch(old_starts, coming)
                prefetch(stored.positions, old_starts[soon])
                prefetch(stored.utilities, old_starts[soon])
                cell = find_between(stored.positions, old_starts[row], parent.ends[row], position)
                starts[link], ends[link] = cell + 1, parent.ends[row]
                prefixes[link] = stored.utilities[cell] + (
                    old_prefixes[row] if frame.depth > 1 else 0
                )
        offer_companions(frame)

    def measure(self, parent: Caul, frame: Frame) -> None:
        """Fill the summary table: s, u, uB_item and uB_fpe."""
        if len(self.copy) == 0 and len(frame.live) <= WIDTH and len(self.starts) < 2**26:
            _materialise(self, frame)
        if len(self.copy):
            _summarise_copy(self, frame)
            return
        stored = frame.root.rows
        begin_tally(frame)
        for row in range(len(self.starts)):
            rest = slice(self.starts[row], self.ends[row])
            tally_row(frame, stored.positions[rest], stored.utilities[rest], self.prefixes[row])

    def arrange(self, parent: Caul, frame: Frame) -> None:
        first_link = self.first_link = keep(frame, len(frame.live) + 1, np.int32)
        first_link[0] = 0
        for position in range(len(frame.live)):
            support = frame.measures.support[frame.live[position]]
            first_link[position + 1] = first_link[position] + support
        self.links = keep(frame, first_link[len(frame.live)] + 1, np.int32)
        if len(self.copy):
            _thread_copy(self, frame)
        else:
            _thread_stored(self, frame)


def _materialise(caul: Caul, frame: Frame) -> None:
    live, marks, stored = frame.live, clear_marks(frame), frame.root.rows
    width = len(live) + 1  # lane 0 of a row takes the items that were dropped
    copy = keep(frame, width * len(caul.starts), Lane)
    copy[:] = absent()
    caul.lane_by_slot = borrow(frame, len(frame.offered), np.int32)
    for lane in range(len(live)):
        caul.lane_by_slot[live[lane]] = lane
        mark(frame, root_position(frame, live[lane]), lane + 1)
    positions, utilities = stored.positions, stored.utilities
    for row in range(len(caul.starts)):
        for cell in range(caul.starts[row], caul.ends[row]):
            copy[row * width + marks[positions[cell]]] = utilities[cell]
        caul.starts[row] = row * width + 1
    caul.copy = copy


def _summarise_copy(caul: Caul, frame: Frame) -> None:
    copy, starts, prefixes, measures = caul.copy, caul.starts, caul.prefixes, frame.measures
    holds = caul.holds = borrow(frame, len(starts), np.int32)
    live_bits, in_detail = 0, frame.wanted & (POSITIVE_UTILITY | REMAINING)
    for slot in frame.live:
        live_bits |= 1 << caul.lane_by_slot[slot]
    support = utility = subtree = local = positive = remaining = simd.splat(0, Lane)
    for row in range(len(starts)):
        own = simd.load(copy, starts[row])
        holds[row] = simd.bits_of(own != absent())
        gains, total = gains_of(own, live_bits), own + prefixes[row]
        later = simd.sums_after(gains)
        support += where_held(own, simd.splat(1, Lane))
        utility += where_held(own, total)
        subtree += where_held(own, simd.maximum(total + later, 0))
        local += local_terms(own, prefixes[row] + simd.first(gains + later))
        if in_detail:
            positive += where_held(own, simd.maximum(total, 0))
            remaining += where_held(own, later)
    _by_slot(caul, frame, support, measures.support)
    _by_slot(caul, frame, utility, measures.utility)
    _by_slot(caul, frame, subtree, measures.subtree_utility)
    _by_slot(caul, frame, local, measures.local_utility)
    _by_slot(caul, frame, positive, measures.positive_utility)
    _by_slot(caul, frame, remaining, measures.remaining)


def _by_slot(caul: Caul, frame: Frame, vector: simd.Vector, column: Int64s) -> None:
    lanes = borrow(frame, WIDTH, Lane)
    simd.store(lanes, 0, vector)
    for slot in frame.live:
        column[slot] = lanes[caul.lane_by_slot[slot]]


def _thread_copy(caul: Caul, frame: Frame) -> None:
    holds, links, size = caul.holds, caul.links, 0
    simd.store(holds, len(holds), 0)
    caul.lane_by_position = keep(frame, len(frame.live), np.int32)
    for position in range(len(frame.live)):
        lane = caul.lane_by_position[position] = caul.lane_by_slot[frame.live[position]]
        for row in range(0, len(holds), WIDTH):
            chosen = simd.load(holds, row) & (1 << lane) != 0
            simd.compress(links, size, simd.lane_numbers() + row, chosen)
            size += count_ones(simd.bits_of(chosen))


def _thread_stored(caul: Caul, frame: Frame) -> None:
    marks, positions, links = clear_marks(frame), frame.root.rows.positions, caul.links
    next_link = borrow(frame, len(frame.live) + 1, np.int32)
    next_link[0] = len(links) - 1  # the spare link takes the items that were dropped
    for position in range(len(frame.live)):
        mark(frame, root_position(frame, frame.live[position]), position + 1)
        next_link[position + 1] = caul.first_link[position]
    for row in range(len(caul.starts)):
        for position in positions[caul.starts[row] : caul.ends[row]]:
            chain = marks[position]
            links[next_link[chain]] = row
            next_link[chain] += chain != 0


CAUL = structure(
    measured=set(FIELDS) - {"twu"},
    provides=["remeasure", "every-candidate"],
    signs="any",
    narrow=True,
    checked=False,
)(Caul)
