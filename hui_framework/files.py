"""Write files so that they appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

_unfinished: set[Path] = set()


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, then rename. An earlier file survives any failure."""
    if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    with _temporary(_hidden_beside(path)) as partial:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
        partial.replace(path)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """A new folder to fill. Whatever is put beside it goes at the end."""
    with _temporary(_hidden_beside(path.resolve())) as partial:
        (folder := partial / "whole").mkdir(parents=True)
        yield folder
        folder.rename(path)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    import tempfile

    with _temporary(Path(tempfile.mkdtemp(prefix="hui-"))) as folder:
        yield folder


def discard_unfinished() -> None:
    """For a process that must end without unwinding."""
    for path in list(_unfinished):
        _remove(path)


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}.partial")


@contextmanager
def _temporary(path: Path) -> Iterator[Path]:
    _unfinished.add(path)
    try:
        yield path
    finally:
        _remove(path)
        _unfinished.discard(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
