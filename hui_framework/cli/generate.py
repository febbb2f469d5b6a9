"""`hui generate`."""

from pathlib import Path
from typing import Any

import click

from hui_framework.cli.options import FILE
from hui_framework.data import synthetic
from hui_framework.data.synthetic import Shape
from hui_framework.errors import InputError
from hui_framework.io.spmf.writer import write_spmf
from hui_framework.runs.output import require_writable, writing


@click.command(context_settings={"show_default": True})
@click.option("-o", "--output", type=FILE, help="The file to write.  [default: standard output]")
@click.option("--transactions", default=Shape.transactions, help="How many baskets.")
@click.option("--items", default=Shape.items, help="How many distinct items.")
@click.option("--length", type=float, help=f"The mean basket length.  [default: {Shape.length}]")
@click.option("--density", type=float, help="Or the share of all items that a basket holds.")
@click.option("--losses", default=Shape.losses, help="The share of items that sell at a loss.")
@click.option("--returns", default=Shape.returns, help="The share of lines whose sign is flipped.")
@click.option("--skew", default=Shape.skew, help="The Zipf exponent of popularity; 0 is uniform.")
@click.option("--bundles", default=Shape.bundles, help="The share of lines from planted bundles.")
@click.option("--seed", default=Shape.seed)
def generate(
    output: Path | None, length: float | None, density: float | None, **shape: Any
) -> None:
    """Write seeded synthetic data in the SPMF utility format."""
    if density is not None:
        if length is not None or not 0 < density <= 1:
            raise InputError("--density takes a share above 0 and up to 1, in place of --length.")
        length = max(1, density * shape["items"])
    if output:
        require_writable(output)
    length = min(Shape.length, shape["items"]) if length is None else length
    database = synthetic.generate(Shape(length=length, **shape))
    with writing(output) as file:
        write_spmf(database, file)
