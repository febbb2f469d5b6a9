"""Keep each result as it arrives, so that an interrupted experiment can resume."""

import contextlib
import hashlib
import json
from pathlib import Path
from typing import Any

from hui_framework.errors import InputError

FORMAT = 1


class Journal:
    """One JSON line for each result. A key digests everything that the result depends on."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._entries: dict[str, Any] = {}
        for line in path.read_bytes().splitlines() if path and path.exists() else ():
            with contextlib.suppress(ValueError, KeyError, TypeError):  # a line cut off by a kill
                entry = json.loads(line)
                self._entries[entry["key"]] = entry["value"]

    @staticmethod
    def key(*parts: object) -> str:
        return hashlib.sha256(repr((FORMAT, parts)).encode()).hexdigest()

    def get(self, key: str) -> Any:
        return self._entries.get(key)

    def put(self, key: str, value: Any, about: str) -> None:
        self._entries[key] = value
        if self._path:
            line = json.dumps({"format": FORMAT, "about": about, "key": key, "value": value})
            try:
                with self._path.open("a+b") as file:
                    is_cut_off = file.tell() and (file.seek(-1, 2), file.read(1))[1] != b"\n"
                    file.write(b"\n" * bool(is_cut_off) + line.encode() + b"\n")
            except OSError as error:
                raise InputError(f"Cannot write {self._path}: {error.strerror}.") from None
