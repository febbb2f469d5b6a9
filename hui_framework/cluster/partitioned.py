"""Read partitioned Parquet on the workers. The client learns only the items and their weights."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from hui_framework.cluster import loading, pieces
from hui_framework.cluster.connection import Cluster, Future
from hui_framework.cluster.loading import Numbering, Rows, Summary
from hui_framework.cluster.pieces import Weights
from hui_framework.cluster.shuffle import Shuffle
from hui_framework.data.database import Catalog
from hui_framework.data.limits import LARGEST_TOTAL, require_few_items, too_large
from hui_framework.errors import InputError
from hui_framework.io.formats import ANY_DATE, TableOptions, option_name
from hui_framework.io.paths import name_of, sources_of
from hui_framework.io.sources import PathLike
from hui_framework.runs.reading import open_sheet
from hui_framework.sales.item_names import LabelCounts, codes_by_item, name_items
from hui_framework.sales.joining import require_one_currency
from hui_framework.sales.profits import read_profits
from hui_framework.sales.roles import with_roles
from hui_framework.sales.tables import require_lines
from hui_framework.support.arguments import is_given
from hui_framework.support.notices import notice

BASE_BYTES = 300 * 10**6  # a worker's libraries
_USABLE = 0.7  # of a worker's limit, after what Dask holds and a margin
_BYTES_FOR_LINE = 100  # at the peak, in reading a piece or in searching one
_PIECE_LINES = range(200_000, 16_000_000)
_SUMMED_AT_ONCE = 8
_NEED_ONE_MACHINE = (
    "products",
    "where",
    "wide",
    "no_header",
    "taxonomy",
    "levels",
    "date",
    "customer",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Partitioned(Catalog):
    buckets: list[Future]  # pieces, each with whole transactions
    piece_lines: int
    weights: Weights
    a_loss: str

    def __len__(self) -> int:
        return self.weights.transactions

    def first_loss(self) -> str:
        return self.a_loss


def read_partitioned(cluster: Cluster, paths: list[PathLike], options: TableOptions) -> Partitioned:
    for key in (key for key in _NEED_ONE_MACHINE if is_given(getattr(options, key))):
        if getattr(options, key) is not ANY_DATE:
            raise InputError(
                f"{option_name(key)} does not work on partitioned data. Mine it on one machine, or "
                "write one file with `hui convert` first."
            )
    options = replace(options, date=None)
    source, files = name_of(paths), list(_files(cluster, paths, options))
    total = sum(file.row_count for file in files)
    piece_lines = lines_in_piece(cluster, total)
    shares = [
        replace(file, rows=file.rows[first : first + piece_lines])
        for file in files
        for first in range(0, file.row_count, piece_lines)
    ]
    loaded, census = _load(cluster, shares, options, source)
    require_lines(source, len(census.codes), census.skipped, options)
    labels, item_of, aliases = name_items(
        census.codes.to_pylist(), census.label_counts, census.is_converted
    )
    numbering = cluster.share(Numbering(census.codes, item_of, census.places))
    loaded = [cluster.submit(loading.renumber, piece, numbering) for piece in loaded]
    count = -(-total // piece_lines)
    by_transaction = Shuffle(
        lambda piece, some: cluster.submit(pieces.cut_by_transaction, piece, some, count),
        lambda some: cluster.submit(loading.merge, some, files[0].key, source),
        len,
    )
    buckets = list(by_transaction.run(loaded, range(count)))
    weights: Weights = sum_over(cluster, buckets, pieces.weigh)
    return Partitioned(
        labels=labels,
        places=census.places,
        gains=weights.gains,
        losses=weights.losses,
        source=source,
        aliases=aliases,
        codes=codes_by_item(aliases),
        buckets=buckets,
        piece_lines=piece_lines,
        weights=weights,
        a_loss=census.a_loss,
    )


def lines_in_piece(cluster: Cluster, total: int) -> int:
    """What the smallest worker's threads can hold at once; less, if that keeps all busy."""
    fitting = [
        (_USABLE * machine.memory_bytes - BASE_BYTES) / machine.threads / _BYTES_FOR_LINE
        for machine in cluster.awaited_machines()
        if machine.memory_bytes
    ]
    return int(max(_PIECE_LINES.start, min(*fitting, total / cluster.slots(), _PIECE_LINES.stop)))


def sum_over(cluster: Cluster, some: list[Future], function: Callable[..., Any], *more: Any) -> Any:
    values = [cluster.submit(function, piece, *more) for piece in some]
    while len(values) > 1:
        firsts = range(0, len(values), _SUMMED_AT_ONCE)
        values = [cluster.submit(pieces.add_up, values[at : at + _SUMMED_AT_ONCE]) for at in firsts]
    return cluster.result(values[0])


def _files(cluster: Cluster, paths: list[PathLike], options: TableOptions) -> Iterator[Rows]:
    sources = sources_of(Path(path).absolute() for path in paths)
    by_name = {source.name: source for source in sources}
    sheets = (open_sheet(source, options) for source in sources)
    for sheet, roles in with_roles((sheet for sheet in sheets if sheet.row_count), options):
        cluster.on_tick()
        assert sheet.row_count
        key = sheet.names[roles.columns["transaction"][0]].strip()
        yield Rows(by_name[sheet.source], sheet.row_count, range(sheet.row_count), roles, key)


class _Census:
    """The pieces' summaries, taken together."""

    def __init__(self) -> None:
        self.codes = pa.array([], pa.string())
        self.label_counts: LabelCounts = Counter()
        self.skipped = self.places = self.volume = 0
        self.a_loss, self.notices = "", list[str]()
        self.currencies, self.is_converted = dict[str, str](), True

    def add(self, summary: Summary) -> None:
        self.codes = pa.concat_arrays([self.codes, summary.codes]).unique()
        self.label_counts.update(summary.label_counts)
        self.skipped += summary.skipped
        self.currencies |= summary.currencies
        require_one_currency([self.currencies])
        self.is_converted &= summary.is_converted
        self.a_loss, self.notices = self.a_loss or summary.a_loss, self.notices or summary.notices
        places = max(self.places, summary.places)
        self.volume *= 10 ** (places - self.places)
        self.volume += summary.volume * 10 ** (places - summary.places)
        self.places = places


def _load(
    cluster: Cluster, shares: list[Rows], options: TableOptions, source: str
) -> tuple[list[Future], _Census]:
    """Twice, if floats were rounded to more places than the sum of all the pieces leaves."""
    profits, volume = cluster.share(read_profits(options, open_sheet)), 0.0
    options = replace(options, profits=None)
    for _ in range(2):
        loaded, summaries, census = [], [], _Census()
        for share in shares:
            loaded.append(cluster.submit(loading.load, share, options, profits, volume))
            summaries.append(cluster.submit(loading.summary_of, loaded[-1], priority=1))
        for summary in summaries:
            census.add(cluster.result(summary))
            require_few_items(len(census.codes), source)
        if census.volume <= LARGEST_TOTAL:
            for text in census.notices:
                notice(text)
            return loaded, census
        volume = census.volume / 10**census.places
    raise too_large(source, census.places)
