"""Columns whose cells are Python objects of several types, as Arrow arrays."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
lazy import pyarrow as pa

from hui_framework.support.arguments import is_missing

LARGEST_EXACT = 2**53  # past it, floats skip whole numbers


def mixed_column(cells: Sequence[Any], is_number: bool, largest_exact: int = LARGEST_EXACT) -> Any:
    """As text, in which each typed number is spelt so that it can be read only one way."""

    def spelt(cell: Any) -> str | None:
        if type(cell) is str:
            return cell
        if is_missing(cell):
            return None
        if not isinstance(cell, float | np.floating | Decimal):
            return str(cell)
        number = Decimal(str(cell))
        if not number.is_finite():
            return str(number)
        if is_number:  # with no decimal mark, as the text cells may use either
            sign, digits, exponent = number.as_tuple()
            return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
        if abs(number) >= largest_exact and not isinstance(cell, Decimal):
            return f"{number:.5E}"  # as a spreadsheet shows a code that it has rounded
        return str(int(number) if number == int(number) else cell)

    return pa.array(map(spelt, cells), pa.string())
