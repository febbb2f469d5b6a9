"""All that a structure, shortcut, search, reader or writer needs beyond the top level.

The built-in plugins import only this module, `hui_framework` and `hui_framework.jit`.
docs/kit.md describes each name.
"""

from hui_framework.compose.components import Rule, Search, Structure, Threshold
from hui_framework.compose.fields import FIELDS
from hui_framework.compose.registry import presets_folder
from hui_framework.data.bitmaps import (
    Bitmaps,
    RowBits,
    bitmaps_of,
    build_bitmaps,
    copy_holders,
    keep_holders,
    place_of,
    rarest_of,
)
from hui_framework.data.chance import LONGEST_JUDGED, Chance, chance_of, expected_support, room_for
from hui_framework.data.containment import contained_rows, containing_rows
from hui_framework.data.itemsets import Itemsets
from hui_framework.data.limits import require_sane_unpacking
from hui_framework.data.query import Query
from hui_framework.data.selection import select
from hui_framework.engine import steps
from hui_framework.engine.answering import Choosing
from hui_framework.engine.candidates import (
    count_dropped,
    drop_candidate,
    let_joins_abort,
    offer_companions,
    offer_distinct,
)
from hui_framework.engine.estimates import Guessing
from hui_framework.engine.found import (
    count_required,
    report_itemset,
    report_with_all,
    set_item,
    should_pause,
)
from hui_framework.engine.frames import (
    LOCAL_UTILITY,
    POSITIVE_UTILITY,
    REMAINING,
    ROWS,
    SUBTREE_UTILITY,
    SUPPORT,
    TWU,
    UTILITY,
    Branch,
    QueryRecord,
    Root,
    SparseRows,
    Worker,
    give_back,
    last_of_top,
    note_borrowed,
)
from hui_framework.engine.holders import list_rows, prefix_transactions
from hui_framework.engine.marks import clear_marks, current_marks, mark, mark_all
from hui_framework.engine.memory import Buffer, append, free_buffer
from hui_framework.engine.node import RowList, add_cell, begin_rows, end_row, frame_rows, set_row
from hui_framework.engine.pool import PortableWalker, Walker
from hui_framework.engine.rows import (
    find_between,
    find_cell,
    holders_of,
    rows_ahead,
    sink_into_heap,
    sort_distinct,
)
from hui_framework.engine.run import Run
from hui_framework.engine.tallies import reason
from hui_framework.engine.watching import Watching
from hui_framework.engine.workers import Workspace
from hui_framework.errors import count_of, is_out_of_memory, suggest
from hui_framework.io.captions import Caption, caption_of, shown_cells
from hui_framework.io.formats import (
    FORMULA_GUARD,
    Format,
    Layout,
    Sheet,
    TableOptions,
    TableReader,
    as_spreadsheet_text,
)
from hui_framework.io.result_layout import rounded
from hui_framework.io.sources import Source, padded
from hui_framework.io.text import LineFormat
from hui_framework.jit.primitives import bit_length, count_ones, lowest_one
from hui_framework.sales.headers import CONVERTED_NAMES, HEADER_ROWS, header_row, require_names
from hui_framework.sales.python_cells import mixed_column
from hui_framework.support.arguments import UNLIMITED
from hui_framework.support.files import scratch_folder
from hui_framework.support.notices import notice
from hui_framework.support.shown_text import printable, separator_for

__all__ = [
    "CONVERTED_NAMES",
    "FIELDS",
    "FORMULA_GUARD",
    "HEADER_ROWS",
    "LOCAL_UTILITY",
    "LONGEST_JUDGED",
    "POSITIVE_UTILITY",
    "REMAINING",
    "ROWS",
    "SUBTREE_UTILITY",
    "SUPPORT",
    "TWU",
    "UNLIMITED",
    "UTILITY",
    "Bitmaps",
    "Branch",
    "Buffer",
    "Caption",
    "Chance",
    "Choosing",
    "Format",
    "Guessing",
    "Itemsets",
    "Layout",
    "LineFormat",
    "PortableWalker",
    "Query",
    "QueryRecord",
    "Root",
    "RowBits",
    "RowList",
    "Rule",
    "Run",
    "Search",
    "Sheet",
    "Source",
    "SparseRows",
    "Structure",
    "TableOptions",
    "TableReader",
    "Threshold",
    "Walker",
    "Watching",
    "Worker",
    "Workspace",
    "add_cell",
    "append",
    "as_spreadsheet_text",
    "begin_rows",
    "bit_length",
    "bitmaps_of",
    "build_bitmaps",
    "caption_of",
    "chance_of",
    "clear_marks",
    "contained_rows",
    "containing_rows",
    "copy_holders",
    "count_dropped",
    "count_of",
    "count_ones",
    "count_required",
    "current_marks",
    "drop_candidate",
    "end_row",
    "expected_support",
    "find_between",
    "find_cell",
    "frame_rows",
    "free_buffer",
    "give_back",
    "header_row",
    "holders_of",
    "is_out_of_memory",
    "keep_holders",
    "last_of_top",
    "let_joins_abort",
    "list_rows",
    "lowest_one",
    "mark",
    "mark_all",
    "mixed_column",
    "note_borrowed",
    "notice",
    "offer_companions",
    "offer_distinct",
    "padded",
    "place_of",
    "prefix_transactions",
    "presets_folder",
    "printable",
    "rarest_of",
    "reason",
    "report_itemset",
    "report_with_all",
    "require_names",
    "require_sane_unpacking",
    "room_for",
    "rounded",
    "rows_ahead",
    "scratch_folder",
    "select",
    "separator_for",
    "set_item",
    "set_row",
    "should_pause",
    "shown_cells",
    "sink_into_heap",
    "sort_distinct",
    "steps",
    "suggest",
]
