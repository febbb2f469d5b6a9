"""Give a rule the rows of a candidate. The lists are turned into rows once for the whole frame."""

import numpy as np

from hui_framework import Frame, keep
from hui_framework.kit import RowList, add_cell, begin_rows, end_row, set_row
from hui_plugins.structures.lists.table import Lists


def list_rows(table: Lists, frame: Frame, out: RowList) -> None:
    if len(table.row_starts) == 0:
        _transpose(table, frame)
    if 0 <= out.position < out.first:
        _point_at_later_cells(table, frame, out)
        return
    starts, is_whole, entry = table.row_starts, out.position < 0, table.lists[max(out.position, 0)]
    count = len(table.gains) if is_whole else len(entry.rows)
    begin_rows(frame, out, count, len(table.cell_items))
    for index in range(count):
        row, own = (index, 0) if is_whole else (entry.rows[index], entry.own[index])
        for cell in range(starts[row], starts[row + 1]):
            add_cell(frame, out, table.cell_positions[cell], table.cell_utilities[cell])
        out.rows[out.row_count].transaction = table.transactions[row]
        weight = table.weights[row] if len(table.weights) else 1
        end_row(out, table.gains[row] + table.losses[row] + own, weight)


def _point_at_later_cells(table: Lists, frame: Frame, out: RowList) -> None:
    rows, own = table.lists[out.position].rows, table.lists[out.position].own
    begin_rows(frame, out, len(rows), 0)
    cell_of, ends = table.cell_of[table.first_entry[out.position] :], table.row_starts[1:]
    items, utilities, gains_after = table.cell_items, table.cell_utilities, table.gains_after
    gains, losses, weights, listed = table.gains, table.losses, table.weights, out.rows
    transactions = table.transactions
    for index in range(len(rows)):
        row, cell = rows[index], cell_of[index]
        utility, later = gains[row] + losses[row] + own[index], slice(cell + 1, ends[row])
        set_row(listed[index], utility, items[later], utilities[later], gains_after[cell])
        listed[index].weight = weights[row] if len(weights) else 1
        listed[index].transaction = transactions[row]
    out.row_count = len(rows)


def _transpose(table: Lists, frame: Frame) -> None:
    count, lists = len(table.gains), table.lists
    starts = table.row_starts = keep(frame, count + 1, np.int32)
    first_entry = table.first_entry = keep(frame, len(lists), np.int32)
    starts[:], size = 0, 0
    for position in range(len(lists)):
        first_entry[position], size = size, size + len(lists[position].rows)
        for row in lists[position].rows:
            starts[row] += 1
    end = 0
    for row in range(count + 1):  # each start begins at its row's end, and moves down as it fills
        end = starts[row] = end + starts[row]
    positions = table.cell_positions = keep(frame, size, np.int32)
    items = table.cell_items = keep(frame, size, np.int32)
    utilities = table.cell_utilities = keep(frame, size, np.int64)
    gains_after = table.gains_after = keep(frame, size, np.int64)
    table.cell_of, later = keep(frame, size, np.int32), keep(frame, count, np.int64)
    later[:] = 0
    for position in range(len(lists) - 1, -1, -1):
        rows, own, item = lists[position].rows, lists[position].own, frame.items[position]
        cell_of = table.cell_of[first_entry[position] :]
        for index in range(len(rows)):
            row, utility = rows[index], own[index]
            cell = cell_of[index] = starts[row] = starts[row] - 1
            positions[cell], items[cell], utilities[cell] = position, item, utility
            gains_after[cell], later[row] = later[row], later[row] + max(utility, 0)
