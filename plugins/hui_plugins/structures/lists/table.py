"""The records that both kinds of utility list keep for a frame."""

from hui_framework.jit import Int32s, Int64s, Lanes, Record, Records


class Entry(Record):
    """A candidate's list. Each tuple (tid, iputil, inutil, rutil) is held in two halves.

    The prefix's half is stored once for all candidates, by row; `rows` takes the place of tid.
    """

    rows: Int32s
    own: Lanes  # the last item's utility
    remaining: Lanes  # the positive utilities of the later items


class Lists(Record):
    gains: Lanes  # by row: the prefix's positive utilities
    losses: Lanes
    weights: Int32s  # by row: how many transactions. Empty if no rows are merged
    transactions: Int32s  # by row, if a rule reads rows. Empty at the root
    row_of: Int32s  # by the parent's row: this frame's, or -1
    reach_before: Int64s  # by row: the sum of iputil + rutil of the prefix, over earlier rows
    joined: Records[Entry]  # by slot
    lists: Records[Entry]  # by position

    # The lists turned into rows, once a rule asks for those.
    row_starts: Int32s  # empty until then
    cell_positions: Int32s
    cell_items: Int32s
    cell_utilities: Int64s
    gains_after: Int64s  # by cell: of the later cells in its row
    first_entry: Int32s  # by position, into `cell_of`
    cell_of: Int32s  # for each entry of each list
