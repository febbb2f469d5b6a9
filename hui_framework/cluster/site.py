"""The steps of mining that differ on a cluster."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from hui_framework.cluster.connection import Cluster, connect
from hui_framework.cluster.dispatch import ClusterRun, Shards
from hui_framework.cluster.jobs import Job
from hui_framework.cluster.part_folder import PartFolder, part_folder
from hui_framework.cluster.partitioned import Partitioned, read_partitioned
from hui_framework.cluster.shards import ItemGroups, Whole
from hui_framework.compose.shipping import pack
from hui_framework.data.database import Catalog, Database
from hui_framework.data.query import Query
from hui_framework.engine.answering import AnyRun
from hui_framework.errors import InputError
from hui_framework.io.paths import is_partitioned
from hui_framework.io.result_layout import ResultLayout
from hui_framework.runs.output import Output
from hui_framework.runs.reading import Data, table_options
from hui_framework.runs.sites import AnyWriter, ThisMachine
from hui_framework.support.arguments import as_list
from hui_framework.support.notices import notice


@dataclass
class OnCluster(ThisMachine):
    cluster: Cluster
    parcel: bytes
    parts: PartFolder | None = None

    def require_streamable(self, output: Output) -> None:
        if not _is_for_workers(output):
            super().require_streamable(output)
        elif output.path and output.path.exists():
            raise InputError(
                f"Cannot write {output.path}: it exists, and workers make a new folder."
            )

    def read(self, data: Data, table: Mapping[str, Any]) -> Catalog:
        if is_partitioned(paths := as_list(data)):
            return read_partitioned(self.cluster, paths, table_options(table))
        return super().read(data, table)

    @contextmanager
    def open(self, output: Output, layout: ResultLayout, stream: bool) -> Iterator[AnyWriter]:
        if stream and output.path and _is_for_workers(output):
            with part_folder(output.path, layout, self.cap) as self.parts:
                yield self.parts
        else:
            with super().open(output, layout, stream) as writer:
                yield writer

    def runs(self, data: Catalog, query: Query) -> Callable[[], AnyRun]:
        algorithm = self.program.algorithm
        # Whether all that a job finds is in the result, and in no order.
        is_final = not (query.top or query.rank or query.is_filtered)
        drafts = self.parts.drafts if self.parts and is_final else None
        template = Job(self.parcel, query, 0, cap=self.cap if is_final else None, drafts=drafts)
        measures = [choice.component for choice in algorithm.measures_for(query)]
        if isinstance(data, Partitioned):
            for measure in (one for one in measures if not one.works_on_parts):
                raise InputError(
                    f"{str(measure).capitalize()} needs all the data in one place, and this is "
                    "partitioned. Mine it on one machine, or convert it to one file first."
                )
            shards: Shards = ItemGroups(self.cluster, data, query)
        else:
            assert isinstance(data, Database)
            template = replace(template, is_whole=bool(measures))
            shards = Whole(self.cluster, data, query, self.threads, template.is_whole)
            if "portable-tasks" not in algorithm.search.component.provides:
                notice(f"One worker does it all, as {algorithm.search.component} cannot share.")
        return lambda: ClusterRun(self.cluster, algorithm, shards, template, self.parts)

    @property
    def written_elsewhere(self) -> int:
        return self.parts.count if self.parts else 0

    def stats(self) -> dict[str, Any]:
        machines = self.cluster.census.last_known.values()
        return {"threads": sum(machine.threads for machine in machines), "workers": len(machines)}


def _is_for_workers(output: Output) -> bool:
    return output.format.name == "parquet" and output.path is not None


@contextmanager
def on_cluster(
    here: ThisMachine, scheduler: str | None, client: Any, on_tick: Callable[[], None]
) -> Iterator[OnCluster]:
    if here.program.debug:
        raise InputError("Plugins run as plain Python only on this machine. Leave the cluster out.")
    parcel = pack(here.program.algorithm)
    with connect(scheduler, client, [here.program.algorithm], on_tick) as cluster:
        yield OnCluster(here.program, here.threads, here.cap, cluster, parcel)
