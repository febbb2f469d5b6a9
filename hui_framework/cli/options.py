"""Options that several commands share."""

from pathlib import Path

import click

from hui_framework.config import DEFAULT_ALGORITHM

FILE = click.Path(path_type=Path)

algorithm_option = click.option(
    "-a",
    "--algorithm",
    default=DEFAULT_ALGORITHM,
    show_default=True,
    metavar="NAME|FILE.yaml",
    help="See `hui algorithms`.",
)
plugin_option = click.option(
    "--plugin", "plugins", multiple=True, metavar="FILE.py", help="Load components from a file."
)
set_option = click.option(
    "--set",
    "set",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change the algorithm: structure=caul, pruning+=eucp, my-rule.slack=2.",
)
