"""--products: give each line the columns of its item's row in another table."""

from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hui_framework.errors import InputError, count_of, some_of
from hui_framework.io.formats import Sheet, TableOptions
from hui_framework.jit import Array
from hui_framework.sales.columns import comparable
from hui_framework.sales.identifiers import WHOLE_FLOAT, TextColumn, shared_codes
from hui_framework.sales.roles import columns_named, listed
from hui_framework.sales.views.subsets import Subset
from hui_framework.sales.vocabulary import is_a, plain, recognised
from hui_framework.support.notices import notice


def joined(sales: Sheet, products: Sheet, options: TableOptions) -> Sheet:
    """Where both tables have a column of one name, that of the products is `FILE.name`."""
    key, their_key = _keys(sales, products, options)
    theirs = [at for at, name in enumerate(products.names) if at != their_key and name.strip()]
    stem, own_count = PurePath(products.source).name.split(".")[0], len(sales.names)
    stem = "products" if " " in stem else stem
    names = [
        f"{stem}.{name}" if columns_named(sales.names, name) else name
        for name in (products.names[at].strip() for at in theirs)
    ]
    codes, first_rows = _listed_once(products, their_key, theirs)
    subset, found = Subset(sales, options.skip_bad_rows), list[Any]()

    def load(indexes: list[int], are_numbers: list[bool]) -> list[Any]:
        wanted = list(zip(indexes, are_numbers, strict=True))
        own = list(dict.fromkeys([(key, False), *(one for one in wanted if one[0] < own_count)]))
        columns = sales.load([at for at, _ in own], [flag for _, flag in own])
        lines = TextColumn.of(columns[0])
        places = pc.index_in(lines.respelt(WHOLE_FLOAT, r"\1").cells, codes)
        rows = pa.array(first_rows).take(places).fill_null(-1).to_numpy()
        is_missing = ((rows < 0) & ~lines.is_empty)[lines.rows]
        if is_missing.any():
            lacking = lines.cells.take(lines.rows[is_missing]).unique().to_pylist()
            cause = f"{products.source} lacks {_described(lacking, codes.to_pylist())}"
            subset.refuse_or_skip(is_missing, key, cause)
            notice(f"{cause}. That leaves out {count_of(int(is_missing.sum()), 'row')}.")
        columns[0] = pa.DictionaryArray.from_arrays(lines.rows, lines.cells)
        loaded = dict(zip(own, subset.kept(columns, ~is_missing), strict=True))
        by_line, by_code = loaded[key, False].indices, pa.array(rows, mask=rows < 0)
        found[:] = by_line, rows
        for index, is_number in (one for one in wanted if one[0] >= own_count):
            cells = comparable(products.load([theirs[index - own_count]], [is_number])[0])
            cells = pa.chunked_array([cells] if isinstance(cells, pa.Array) else cells).take(
                by_code
            )
            loaded[index, is_number] = pa.DictionaryArray.from_arrays(
                by_line, cells.combine_chunks()
            )
        return [loaded[one] for one in wanted]

    def locate_cell(column: int, row: int) -> str:
        there = found[1][found[0][row].as_py()]
        is_theirs = column >= own_count and there >= 0
        return f"{products.source}, {products.locate(int(there))}" if is_theirs else ""

    return subset.sheet(
        names=[*sales.names, *names],
        load=load,
        locate_cell=locate_cell,
        own_count=sales.own_count or own_count,
        suggested={"item": key, **sales.suggested},
        is_converted=False,
    )


def _described(lacking: list[str], known: list[str]) -> str:
    text = f"the code{'s' * (len(lacking) > 1)} {some_of(lacking)}"
    bare = {code.lstrip("0"): code for code in known}
    for twin in filter(None, (bare.get(code.lstrip("0")) for code in lacking)):
        return f"{text}. It has {twin!r}, so one table has lost leading zeros: read codes as text"
    return text


def _keys(sales: Sheet, products: Sheet, options: TableOptions) -> tuple[int, int]:
    """The column of codes in each table. A wrong guess shows at once, as codes are then missing."""
    shared = [
        (ours, theirs)
        for ours, name in enumerate(sales.names)
        for theirs in columns_named(products.names, name)
        if name.strip()
    ]
    named = [at for name in options.columns("item") for at in columns_named(sales.names, name)]
    suggested = [at for role, at in sales.suggested.items() if role == "item"]
    own = (
        named
        or suggested
        or recognised("item code", sales.names)
        or recognised("item", sales.names)
    )
    their = recognised("item code", products.names) or recognised("item", products.names) or [0]
    for pairs in (
        [pair for pair in shared if is_a("item code", sales.names[pair[0]])],
        [pair for pair in shared if pair[0] in own],
        [(ours, theirs) for ours in own for theirs in their],
        [pair for pair in shared if plain(sales.names[pair[0]]) != "id"],
    ):
        if len(pairs := [pair for pair in pairs if pair[0] in named] or pairs) == 1:
            return pairs[0]
    raise InputError(
        f"It is not plain which columns join {sales.source} to {products.source}. Give the item's "
        f"code one name in both, such as sku. {listed(sales.names)} {listed(products.names)}"
    )


def _listed_once(products: Sheet, key: int, others: list[int]) -> tuple[Any, Array]:
    """The distinct codes, and the first row of each."""
    indexes = [key, *others]
    columns = products.load(indexes, [False] * len(indexes))
    if not len(columns[0]):
        raise InputError(f"{products.source} has no rows below its header.")
    code_of, codes = shared_codes([TextColumn.of(columns[0]).respelt(WHOLE_FLOAT, r"\1")])
    first_rows = np.unique(code_of, return_index=True)[1]
    is_named = pc.not_equal(codes, "").to_numpy(zero_copy_only=False)
    for index, column in zip(others, columns[1:], strict=True) if len(codes) < len(code_of) else ():
        values = (
            code_of if pa.types.is_nested(column.type) else shared_codes([TextColumn.of(column)])[0]
        )
        for row in np.flatnonzero((values != values[first_rows[code_of]]) & is_named[code_of])[:1]:
            first = products.locate(int(first_rows[code_of[row]]))
            raise InputError(
                f"{products.source}, {products.locate(int(row))}: the code "
                f"{codes[code_of[row]].as_py()!r} is in {first} too, with another "
                f"{products.names[index].strip()}. Keep one of the two."
            )
    return codes.filter(is_named), first_rows[is_named]
