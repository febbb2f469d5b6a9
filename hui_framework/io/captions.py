"""What a table says about itself, and how its cells read. It travels in the Arrow schema."""

import json
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from decimal import Decimal
from pathlib import PurePath
from typing import Any

from hui_framework.data.database import EPOCH, Catalog, Database
from hui_framework.io.result_layout import rounded
from hui_framework.support.shown_text import separator_for


@dataclass(frozen=True)
class Caption:
    """What a report needs beyond a table's cells.

    Attributes:
        title: What the rows are.
        reading: A plain sentence on how to read them.
        notes: Further sentences, such as why there are no rows.
        settings: The source, period, filters and options, by their names in words.
        chart: The column to draw as bars. Then, if given, those of its interval and of a mark.
        shares: The columns to show as percentages.
        shaded: The columns that are to be compared along each row.
        estimates: The columns of money that are no exact sums, so two places are enough to show.
    """

    title: str = ""
    reading: str = ""
    notes: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    chart: list[str] = field(default_factory=list)
    shares: list[str] = field(default_factory=list)
    shaded: list[str] = field(default_factory=list)
    estimates: list[str] = field(default_factory=list)

    def on(self, table: Any) -> Any:
        return table.replace_schema_metadata({"hui": json.dumps(asdict(self))})


def caption_of(table: Any) -> Caption:
    """That of an Arrow table from hui. Order lines have an empty one."""
    return Caption(**json.loads((table.schema.metadata or {}).get(b"hui", "{}")))


def shown_cells(table: Any) -> list[list[str]]:
    """Column by column, the cells as a person should read them."""
    caption = caption_of(table)
    ways = dict.fromkeys(caption.shares, "{:.0%}".format) | dict.fromkeys(caption.estimates, _rough)

    def shown(name: str, cells: list[Any]) -> list[str]:
        if cells and isinstance(cells[0], list):
            return list(map(separator_for([one for cell in cells for one in cell]).join, cells))
        spelt = ways.get(name, rounded)
        return [
            cell if isinstance(cell, str) else "" if cell is None else spelt(cell) for cell in cells
        ]

    return [shown(name, table[name].to_pylist()) for name in table.column_names]


def _rough(amount: Any) -> str:
    return (
        f"{amount:,.2f}" if isinstance(amount, Decimal) and abs(amount) >= 0.1 else rounded(amount)
    )


def settings_of(data: Catalog, asked: dict[str, Any]) -> dict[str, str]:
    """A report is sent on, so it names the files without their folders."""
    names = (PurePath(name).name or name for name in data.source.split(", "))
    settings = {"Source": ", ".join(names), "Orders": f"{len(data):,}"}
    if isinstance(data, Database) and "date" in data.columns:
        days = data.columns["date"]
        first, last = (EPOCH + timedelta(int(day)) for day in (days.min(), days.max()))
        settings["Period"] = f"{first} to {last}"
    settings |= {"Amounts": "the utilities in the data", "Filters": "none", **data.about}
    for key, value in asked.items():
        if isinstance(value, dict):
            value = [f"{getattr(name, 'name', name)}={limit}" for name, limit in value.items()]
        parts = value if isinstance(value, list | tuple | set) else [value]
        shown = [
            "yes" if one is True else str(getattr(one, "name", one))
            for one in parts
            if one is not None and one is not False
        ]
        if shown:
            settings[key.replace("_", " ").capitalize()] = ", ".join(shown)
    return settings
