"""`hui.read`: choose a reader for whatever the user gave."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from typing import Any

from hui_framework.compose.registry import Registry
from hui_framework.data.database import Database
from hui_framework.data.mappings import read_mappings
from hui_framework.errors import InputError, suggest
from hui_framework.io.formats import Sheet, TableOptions, TableReader
from hui_framework.io.paths import name_of, sources_of
from hui_framework.io.sources import Source
from hui_framework.io.spmf.reader import read_spmf
from hui_framework.sales.vocabulary import recognised
from hui_framework.support.parallel import thread_count
lazy from hui_framework.data.taxonomy import with_taxonomy
lazy from hui_framework.sales.data_frames import data_frame_sheet
lazy from hui_framework.sales.edges import read_edges
lazy from hui_framework.sales.profits import read_profits
lazy from hui_framework.sales.tables import read_tables
lazy from hui_framework.sales.views.chain import as_order_lines

type Data = Any  # a Database, paths, a data frame, or dicts
_GUESSED_ROLES = ("transaction", "item", "utility", "quantity", "price")
TABLE_OPTIONS = tuple(field.name for field in fields(TableOptions))


def read(data: Data, *, threads: int | None = None, **table: Any) -> Database:
    """Read transactions into memory, so that several queries can share them.

    Args:
        data: Paths of SPMF files, sales tables or Parquet folders; a data frame; or dicts.
            Each dict is a transaction, `{item: utility}`, unless columns are named or its keys are
            plainly those of a table.
        threads: How many threads to use. By default it is one for each core.
        **table: For a sales table, the columns `transaction` and `item` (each a name or a list),
            `utility`, `quantity`, `price`, `cost`, `discount`, `discount_rate`, `label`, `period`,
            `date`, `customer` and `levels`; the tables `profits` and `products`; the filters
            `where`; and `wide`, `no_header`, `sheet`, `decimal`, `date_order`, `encoding` and
            `skip_bad_rows`. For any data, `count` and `taxonomy`. docs/tables.md describes each.
    """
    options = table_options(table)
    database = _read(data, options, thread_count(threads))
    if options.count and "Amounts" not in database.about:
        database = replace(database, about={"Amounts": "order lines"})
    if options.taxonomy is None:
        return database
    return with_taxonomy(database, *read_edges(options, open_sheet))


def _read(data: Data, options: TableOptions, threads: int) -> Database:
    if isinstance(data, Database):
        if not options.is_default or options.count:
            raise InputError("This data is read already. Give the columns to hui.read.")
        return data
    if _is_frame(data) or (isinstance(data, Mapping) and not options.is_default):
        return _read_frame(data, options, threads)
    if isinstance(data, Mapping) or not isinstance(data, Iterable | os.PathLike):
        raise InputError(
            f"Cannot read a {type(data).__name__}. Give a path, a data frame, or a list of "
            "{item: utility} dicts, one for each transaction."
        )
    members: list[Any] = [data] if isinstance(data, str | os.PathLike) else list(data)
    if not members or not all(isinstance(member, str | os.PathLike) for member in members):
        are_dicts = bool(members) and all(isinstance(member, Mapping) for member in members)
        if not are_dicts or (options.is_default and not _are_lines(members)):
            return read_mappings([*map(_counted, members)] if options.count else members, threads)
        keys = dict.fromkeys(key for line in members for key in line)
        columns = {key: [line.get(key) for line in members] for key in keys}
        return _read_frame(columns, options, threads)
    sources = sources_of(members)
    are_tables = {not options.is_default or _is_table(source) for source in sources}
    if len(are_tables) > 1:
        raise InputError(
            "Give either sales tables or SPMF files. `hui convert` turns one into the other."
        )
    if not are_tables.pop():
        return read_spmf(sources, threads, options.count)
    return _read_tables(open_sheets(sources, options), name_of(members), options, threads)


def _counted(basket: Any) -> Any:
    """A list of items, or a dict, with each item worth 1."""
    if isinstance(basket, Mapping):
        return {item: 1 for item, value in basket.items() if value is not False}
    return (
        Counter(basket) if isinstance(basket, Iterable) and not isinstance(basket, str) else basket
    )


def table_options(given: Mapping[str, Any]) -> TableOptions:
    for key in given:
        if key not in TABLE_OPTIONS:
            raise InputError(f"There is no option {key!r}. {suggest(key, TABLE_OPTIONS)}")
    return TableOptions(**given)


def _is_frame(data: Data) -> bool:
    """Asked of the type, as a lazy frame would compute its columns."""
    return any(hasattr(type(data), name) for name in ("columns", "__arrow_c_stream__"))


def _are_lines(dicts: list[Mapping[Any, Any]]) -> bool:
    """Whether each is a line of a table, as from `to_dict("records")`, and not a basket."""
    keys = dicts[0].keys()
    roles = sum(bool(recognised(role, keys)) for role in _GUESSED_ROLES)
    is_likely = roles > 1 or (roles == 1 and min(len(keys), len(dicts)) > 2)
    return is_likely and all(line.keys() == keys for line in dicts)


def _reader_for(extension: str) -> TableReader | None:
    readers = Registry.installed().readers.values()
    return next((reader for reader in readers if extension in reader.extensions), None)


def _is_table(source: Source) -> bool:
    """By its extension; or else if it starts with columns of words, and no line is SPMF's."""
    reader = _reader_for(source.extension)
    if reader and reader is not _reader_for(".csv"):
        return True
    head = source.head().replace(b"\0", b"")  # UTF-16 then reads as its ASCII
    lines = [
        line for line in head.splitlines()[:20] if not line.lstrip().startswith((b"#", b"%", b"@"))
    ]
    spmf_lines = [re.fullmatch(rb"[^,;|:]+:[-\d. ]*:[-\d.\s]+", line) for line in lines[:2]]
    if reader:  # PAMI names its files .csv
        return not (spmf_lines and all(spmf_lines))
    headers = (line for line in lines if b":" not in line and re.search(rb"[a-zA-Z]", line))
    return any(re.search(rb"[,;\t|]", line) for line in headers) and not any(spmf_lines)


def open_sheet(source: Source, options: TableOptions) -> Sheet:
    reader = _reader_for(source.extension) or _reader_for(".csv")
    assert reader
    return reader.open(source, options)


def open_sheets(sources: list[Source], options: TableOptions) -> Iterator[Sheet]:
    """One at a time. Programs that write partitions leave empty ones, which are passed over."""
    sheets = (open_sheet(source, options) for source in sources)
    return (sheet for sheet in sheets if sheet.row_count != 0)


def _read_frame(frame: Any, options: TableOptions, threads: int) -> Database:
    sheet = data_frame_sheet(frame)
    return _read_tables([sheet], sheet.source, options, threads)


def _read_tables(
    sheets: Iterable[Sheet], source: str, options: TableOptions, threads: int
) -> Database:
    products, layouts = _products(options), Registry.installed().layouts.values()
    sheets = (as_order_lines(sheet, options, products, layouts) for sheet in sheets)
    return read_tables(sheets, source, options, read_profits(options, open_sheet), threads)


def _products(options: TableOptions) -> Sheet | None:
    if isinstance(options.products, str | os.PathLike):
        own = TableOptions(item=options.item, label=options.label, encoding=options.encoding)
        return open_sheet(Source(options.products), own)
    if options.products is None:
        return None
    return replace(data_frame_sheet(options.products), source="the table of products")
