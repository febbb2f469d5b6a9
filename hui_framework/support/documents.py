"""Load YAML safely, with errors that give the line, and check a document's keys."""

import os
import re
import reprlib
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from hui_framework.errors import InputError, suggest

LARGEST_FILE = 2**20  # bytes
MOST_VALUES, DEEPEST = 100_000, 30


class _Loader(yaml.SafeLoader):
    def __init__(self, text: str | bytes) -> None:
        super().__init__(text)
        self._depth = 0
        self._extents: dict[yaml.Node, tuple[int, int]] = {}  # values and depth, aliases spelt out

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        self._depth += 1
        mark = self.get_mark()
        node = super().compose_node(parent, index) if self._depth <= DEEPEST else None
        self._depth -= 1
        values, depth = self._extent(node) if node else (0, 0)
        if node is None or values > MOST_VALUES or depth > DEEPEST:
            problem = f"it is past the limits of {MOST_VALUES:,} values, nested {DEEPEST} deep"
            raise yaml.MarkedYAMLError(None, None, problem, mark)
        return node

    def _extent(self, node: yaml.Node) -> tuple[int, int]:
        if node not in self._extents:
            if node.end_mark is None:  # an alias inside what it names
                return 0, DEEPEST + 1
            inner = [] if isinstance(node, yaml.ScalarNode) else node.value
            members = chain(*inner) if isinstance(node, yaml.MappingNode) else inner
            values, depths = zip((0, 0), *map(self._extents.__getitem__, members), strict=True)
            self._extents[node] = 1 + sum(values), 1 + max(depths)
        return self._extents[node]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                # Merges can multiply a small file into gigabytes, and `extends` does their job.
                if key.value in seen or key.value == "<<":
                    problem = "is given twice" if key.value in seen else "is not supported"
                    raise yaml.MarkedYAMLError(
                        None, None, f"{key.value!r} {problem}", key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


# PyYAML follows YAML 1.1, where 0500 is 320, 1:30 is 90, No is false and 1e6 is text. This is 1.2.
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?\d[\d_]*|0x[\da-fA-F]+",
    "float": r"[-+]?(\.\d+|\d[\d_]*(\.\d*)?)([eE][-+]?\d+)?|[-+]?\.(inf|Inf|INF)",
}
_Loader.yaml_implicit_resolvers = {}
for _tag, _pattern in _SCALARS.items():
    _Loader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(f"(?a:{_pattern})$"), None
    )
_Loader.add_constructor(
    "tag:yaml.org,2002:int", lambda _, node: int(node.value, 16 if "x" in node.value else 10)
)


def parse_yaml(text: str | bytes, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{source}{line}: bad YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise InputError(f"{source} is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError as error:
        raise InputError(f"{source}: bad YAML: {error}.") from None


def read_yaml(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            text = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(text) > LARGEST_FILE:
        raise InputError(f"{path} is larger than the limit for YAML, {LARGEST_FILE:,} bytes.")
    return parse_yaml(text, str(path))


ANYTHING, TEXT, NUMBER, PATH = (object,), (str,), (int, float), (str, os.PathLike)
WHOLE_NUMBER, MAPPING = (int,), (Mapping,)
_KINDS: dict[tuple[type, ...], str] = {
    TEXT: "text",
    NUMBER: "a number",
    WHOLE_NUMBER: "a whole number",
    PATH: "a name or a path",
    MAPPING: "keys with values",
}


def validate(document: Any, keys: Mapping[str, tuple[type, ...]]) -> dict[str, Any]:
    """The document as a dict. Each key must be known, and its value empty or of that key's kind."""
    if not isinstance(document, Mapping):
        raise InputError(f"expected keys among: {', '.join(keys)}.")
    for key, value in document.items():
        if key not in keys:
            raise InputError(f"unknown key {key!r}. {suggest(key, keys)}")
        is_wrong = isinstance(value, bool) or not isinstance(value, (*keys[key], type(None)))
        if is_wrong and keys[key] != ANYTHING:
            raise InputError(f"'{key}' takes {_KINDS[keys[key]]}, not {reprlib.repr(value)}.")
    return dict(document)
