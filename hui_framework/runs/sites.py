"""The steps of mining that depend on where it happens. `cluster/site.py` has the other site."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from hui_framework.data.database import Catalog, Database
from hui_framework.data.itemsets import Itemsets
from hui_framework.data.query import Query
from hui_framework.engine.answering import AnyRun, local_runs
from hui_framework.engine.program import Program
from hui_framework.errors import InputError
from hui_framework.io.result_layout import ResultLayout
from hui_framework.runs.output import Output
from hui_framework.runs.reading import Data, read


class AnyWriter(Protocol):
    def write(self, itemsets: Itemsets) -> None: ...
    def finish(self, itemsets: Itemsets, threads: int) -> None: ...


@dataclass
class ThisMachine:
    program: Program
    threads: int
    cap: int | None

    def require_streamable(self, output: Output) -> None:
        if not output.format.lines:
            raise InputError(
                f"{output.format.name} cannot be streamed. Write .csv, .jsonl or .txt."
            )

    def read(self, data: Data, table: Mapping[str, Any]) -> Catalog:
        return read(data, threads=self.threads, **table)

    def open(
        self, output: Output, layout: ResultLayout, stream: bool
    ) -> AbstractContextManager[AnyWriter]:
        return output.open(layout)

    def runs(self, data: Catalog, query: Query) -> Callable[[], AnyRun]:
        assert isinstance(data, Database)
        return local_runs(self.program, data, query, self.threads)

    @property
    def written_elsewhere(self) -> int:
        """Itemsets that went to the output without passing through this process."""
        return 0

    def stats(self) -> dict[str, Any]:
        return {"threads": 1 if self.program.debug else self.threads}
