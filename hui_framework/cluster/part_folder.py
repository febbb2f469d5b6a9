"""A result that workers write, as a folder of files. It appears whole or not at all."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from hui_framework.data.itemsets import Itemsets
from hui_framework.engine.sinks import require_within
from hui_framework.errors import InputError
from hui_framework.io.result_layout import ResultLayout
from hui_framework.runs.output import Output, write_errors_named
from hui_framework.support.files import whole_folder


@dataclass(frozen=True)
class Drafts:
    """Where jobs write. A job that ran twice leaves two drafts, and only one is accepted."""

    folder: Path
    layout: ResultLayout  # without the labels, which a worker has already

    def write(self, itemsets: Itemsets, labels: Sequence[str]) -> str:
        if not self.folder.is_dir():
            raise InputError(
                f"A worker cannot see {self.folder.parents[1]}. Write to a folder that all "
                "machines share, or leave out --stream."
            )
        path = self.folder / f"{uuid.uuid4().hex}.parquet"
        with Output(path).open(replace(self.layout, labels=labels)) as writer:
            writer.finish(itemsets, 1)
        return path.name


class PartFolder:
    def __init__(
        self, folder: Path, drafts: Drafts, labels: Sequence[str], cap: int | None
    ) -> None:
        self.drafts, self.count, self.files = drafts, 0, 0
        self._folder, self._labels, self._cap = folder, labels, cap

    def accept(self, draft: str, count: int) -> None:
        self.count += count
        require_within(self.count, self._cap)
        (self.drafts.folder / draft).rename(self._folder / f"part-{self.files:05}.parquet")
        self.files += 1

    def write(self, itemsets: Itemsets) -> None:
        self.accept(self.drafts.write(itemsets, self._labels), 0)

    def finish(self, itemsets: Itemsets, threads: int) -> None:
        """Add what only the client has. An empty result still gets a file, for its columns."""
        if len(itemsets) or not self.files:
            self.write(itemsets)


@contextmanager
def part_folder(path: Path, layout: ResultLayout, cap: int | None) -> Iterator[PartFolder]:
    with write_errors_named(path), whole_folder(path) as folder:
        drafts = Drafts(folder.with_name("drafts"), replace(layout, labels=()))
        drafts.folder.mkdir()
        yield PartFolder(folder, drafts, layout.labels, cap)
