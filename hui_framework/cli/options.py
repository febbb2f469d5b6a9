"""Options that several commands share."""

from pathlib import Path

import click

FILE = click.Path(path_type=Path)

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
