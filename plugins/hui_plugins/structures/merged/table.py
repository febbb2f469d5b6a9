"""The record that both merged structures keep for a frame."""

from hui_framework.jit import Int32s, Lanes, Record
from hui_framework.jit.primitives import bit_length
from hui_framework.kit import SparseRows


class Table(Record):
    """A row stands for all the transactions that hold the prefix and the same candidates."""

    row_count: int
    prefixes: Lanes  # by row: the prefix's utility. Empty at the root, where it is 0
    weights: Lanes  # by row: how many transactions
    width: int  # lanes in a dense row; 0 when the rows are sparse
    lanes: Lanes  # row after row: the utility at each position, or `absent()`
    held: Int32s  # for each vector of lanes, row after row: which of them are in use
    sparse: SparseRows

    # While the frame is built: the parent's rows that hold the item just added.
    picked_prefixes: Lanes
    picked_weights: Lanes
    picked_reach: Lanes  # the prefix's utility plus the gains of the live candidates
    picked_lanes: Lanes  # where they are dense; else empty
    picked_starts: Int32s  # by row: its lane for the first later candidate
    cell_rows: Int32s  # where they are sparse: their later cells, copied out
    cell_slots: Int32s
    cell_utilities: Lanes
    cell_numbers: Int32s  # room for those of the cells that are kept
    cell_row_count: int  # rows that still have cells
    listed: int  # how many candidates were live when those cells were last filtered


def bucket_bits(row_count: int) -> int:
    """The size of the table that finds equal rows, as a power of two."""
    return max(bit_length(row_count) + 1, 4)


def bucket_of(key: int, bits: int) -> int:
    return (key * 0x2545F4914F6CDD1D >> 32 & 0xFFFFFFFF) >> (32 - bits)
