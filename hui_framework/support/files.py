"""Write files so that they appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
lazy import tempfile

_MOST_LINKS = 40
_unfinished: set[Path] = set()


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, then rename. An earlier file survives any failure."""
    descriptor = descriptor_behind(path)
    if descriptor is not None or (path.exists() and not path.is_file()):
        # A stream is never replaced. Opening /dev/stdout anew would empty a file behind it.
        with path.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as file:
            yield file
        return
    path = path.resolve()
    with _temporary(_hidden_beside(path)) as partial:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
        partial.replace(path)


def descriptor_behind(path: Path) -> int | None:
    """The number of the open file that a name such as /dev/stdout or /dev/fd/3 stands for."""
    for _ in range(_MOST_LINKS):
        place = os.path.realpath(path.parent)
        if path.name.isdecimal() and place in ("/dev/fd", f"/proc/{os.getpid()}/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """A new folder to fill. Whatever is put beside it goes at the end."""
    with _temporary(_hidden_beside(path.resolve())) as partial:
        (folder := partial / "whole").mkdir(parents=True)
        yield folder
        folder.rename(path)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder, which is removed even if the process has to be ended by force."""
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
