"""The formats with one line for each itemset."""

import json
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, BinaryIO

from hui_framework.kit import LineFormat, as_spreadsheet_text, printable, separator_for


def spmf(labels: Sequence[str]) -> LineFormat:
    # Names that hold spaces are set apart by tabs, as in the input format.
    separator = "\t" if " " in "".join(labels) else " "
    return LineFormat(
        printable,
        separator,
        "",
        f"{separator}#UTIL: ",
        approximate=" #APPROXIMATE",
        before_measure=lambda name: f"{separator}#{name.upper()}: ",
        around_codes=(f"{separator}#CODES: ", "", ""),
    )


def jsonl(_: Sequence[str]) -> LineFormat:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return LineFormat(
        lambda label: encode(label) if label.isprintable() else json.dumps(label),
        ", ",
        '{"items": [',
        '], "utility": ',
        ', "support": ',
        tail="}\n",
        approximate=', "approximate": true',
        before_measure=lambda name: f", {encode(name)}: ",
        around_codes=(', "codes": [', "]", ""),
    )


def csv(labels: Sequence[str]) -> LineFormat:
    return LineFormat(
        lambda label: as_spreadsheet_text(printable(label)).replace('"', '""'),
        separator_for(labels),
        head='"',
        before_utility='",',
        before_support=",",
        before_length=",",
        approximate=",true",
        header="items,utility,support,length\n",
        approximate_header="items,utility,support,length,approximate\n",
        before_measure=lambda _: ",",
        measure_heading=lambda name: f",{name}",
        around_codes=(',"', '"', ",codes"),
    )


def write_jsonl(table: Any, file: BinaryIO) -> None:
    def spelt(value: Any) -> str:
        return f"{value:f}" if isinstance(value, Decimal) else json.dumps(value)

    for row in table.to_pylist():
        pairs = (f"{json.dumps(name)}: {spelt(value)}" for name, value in row.items())
        file.write(f"{{{', '.join(pairs)}}}\n".encode())


def write_spmf(table: Any, file: BinaryIO) -> None:
    """The first column, and then each other one after its name."""
    rows = [_as_lists(row.values()) for row in table.to_pylist()]
    separator = spmf([str(one) for row in rows for cell in row for one in cell]).separator
    marks = [f"#{'UTIL' if name == 'utility' else name.upper()}: " for name in table.column_names]
    for row in rows:
        cells = (separator.join(printable(str(one)) for one in cell) for cell in row)
        line = separator.join(
            map(str.__add__, ["", *map(printable, marks[1:])], cells, strict=True)
        )
        file.write(f"{line}\n".encode())


def _as_lists(cells: Iterable[Any]) -> list[list[Any]]:
    return [cell if isinstance(cell, list) else [cell] * (cell is not None) for cell in cells]
