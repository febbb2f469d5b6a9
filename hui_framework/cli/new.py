"""`hui new`."""

import keyword
import re
from pathlib import Path
from string import Template

import click

from hui_framework.compose.registry import Registry
from hui_framework.errors import InputError
from hui_framework.runs.output import writing

_TEMPLATES = Path(__file__).with_name("templates")


@click.command()
@click.argument("kind", type=click.Choice(["pruning", "bound", "order", "structure", "measure"]))
@click.argument("name")
def new(kind: str, name: str) -> None:
    """Write a working plugin, NAME.py, and an algorithm that uses it, NAME.yaml."""
    name = name.removesuffix(".py")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", name):
        raise InputError(
            f"{name!r} cannot name a plugin. Use a letter, then letters, digits, - or _."
        )
    registry = Registry.installed()
    if taken := registry.components.get(name) or registry.measures.get(name):
        raise InputError(f"The name is taken by {taken}. Choose another.")
    paths = [Path(f"{name}.py"), Path(f"{name}.yaml")]
    for path in paths:
        if path.exists():
            raise InputError(f"{path} exists already. Choose another name, or move it away.")
    function = name.lower().replace("-", "_")
    names = {
        "name": name,
        "function": function + "_" * (keyword.iskeyword(function) or function in ("hui", "max")),
        "record": "".join(map(str.capitalize, re.split("[-_]", name))) + "Table",
    }
    for path in paths:
        template = Template((_TEMPLATES / f"{kind}{path.suffix}.txt").read_text("utf-8"))
        with writing(path) as file:
            file.write(template.substitute(names).encode())
    print(
        f"Wrote {paths[0]} and {paths[1]}. Next:\n"
        f"  hui check {paths[0]}\n"
        f"  hui mine DATA --min-utility 1% -a {paths[1]}" + f" --rank {name}" * (kind == "measure")
    )
