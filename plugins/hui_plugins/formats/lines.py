"""The formats with one line for each itemset."""

import json
from collections.abc import Sequence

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
    )
