"""The file formats. Each one's library is imported only when it is used."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from hui_framework.kit import Format, TableReader
from hui_plugins.formats import lines


def _later(module: str, function: str) -> Callable[..., Any]:
    return lambda *arguments: getattr(import_module(f"{__name__}.{module}"), function)(*arguments)


READERS = (
    TableReader("csv", (".csv", ".tsv", ".tab"), _later("delimited", "open_sheet")),
    TableReader("parquet", (".parquet", ".pq"), _later("parquet", "open_sheet")),
    TableReader(
        "excel", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), _later("excel", "open_sheet")
    ),
)
FORMATS = (
    Format("spmf", (".txt", ".spmf"), lines.spmf, lines.write_spmf),
    Format("jsonl", (".jsonl", ".ndjson"), lines.jsonl, lines.write_jsonl),
    Format("csv", (".csv",), lines.csv, _later("delimited", "write")),
    Format("parquet", (".parquet", ".pq"), write=_later("parquet", "write")),
    Format("xlsx", (".xlsx",), write=_later("workbook", "write")),
    Format("html", (".html", ".htm"), write=_later("page", "write")),
)
