"""Load YAML safely: plain data only, no repeated keys, and errors that give the line."""

import re
from pathlib import Path
from typing import Any

import yaml

from hui_framework.errors import InputError

LARGEST_FILE = 2**20  # bytes


class _Loader(yaml.SafeLoader):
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


# PyYAML follows YAML 1.1, where 1e6 is text.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), list("-+0123456789")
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
    except RecursionError:
        raise InputError(f"{source}: the YAML is nested too deeply.") from None


def read_yaml(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            text = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(text) > LARGEST_FILE:
        raise InputError(f"{path} is larger than the limit for YAML, {LARGEST_FILE:,} bytes.")
    return parse_yaml(text, str(path))
