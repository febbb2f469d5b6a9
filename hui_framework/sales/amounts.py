"""Exact numbers from a column: typed ones, or text as people write it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hui_framework.data.decimals import (
    LONGEST_MEANT,
    MOST_MEANT_PLACES,
    float_decimals,
    short_decimals,
)
from hui_framework.data.limits import LARGEST_TOTAL, MOST_PLACES, too_large
from hui_framework.errors import InputError
from hui_framework.io.spmf.lines import Block, parse_numbers
from hui_framework.jit import Array
from hui_framework.sales.columns import as_flags, encoded, end_to_end, matching

_CURRENCY = r"[A-Z]{0,2}\p{Sc}|\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|kr|zł)"
_CODES = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "ZŁ": "PLN"}
_SPACE = r"[\s\x{a0}\x{202f}]"
_ACCOUNTING_ZERO = rf"^(?:(?:{_CURRENCY}){_SPACE}*-|-{_SPACE}*(?:{_CURRENCY}))$"


def _pattern(point: str, group: str) -> str:
    marks = rf"[{group} '’\x{{a0}}\x{{202f}}]"  # noqa: RUF001
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{marks}\d{{3}})+|[1-9]\d?(?:{marks}\d\d)+{marks}\d{{3}}"
    return rf"^-?(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d{{1,3}})?$"


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


@dataclass(frozen=True)
class Amounts:
    """`digits / 10**places`. If that cannot hold what stood for binary floats, just `floats`."""

    digits: Array | None
    places: int
    floats: Array | None = None  # kept while the numbers came from floats

    @staticmethod
    def whole(values: Array) -> Amounts:
        return Amounts(values.astype(np.int64), 0)

    def take(self, rows: Array | slice) -> Amounts:
        digits, floats = (
            None if part is None else part[rows] if isinstance(rows, slice) else part.take(rows)
            for part in (self.digits, self.floats)
        )
        return Amounts(digits, self.places, floats)

    def as_floats(self) -> Array:
        if self.floats is not None:
            return self.floats
        assert self.digits is not None
        return self.digits / 10.0**self.places

    def comparable(self) -> Array:
        """Numbers that are equal just where the amounts are."""
        return self.as_floats() if self.digits is None else self.digits

    def _size(self, places: int) -> float:
        """The largest value, counted in units of `places`."""
        if self.digits is None:
            return float("inf")
        largest = max(int(self.digits.max(initial=0)), -int(self.digits.min(initial=0)))
        return float(max(largest, 1) * 10 ** (places - self.places))

    def minus(self, other: Amounts, source: str) -> Amounts:
        places = max(self.places, other.places)
        if (
            self.digits is None
            or other.digits is None
            or self._size(places) + other._size(places) > 9e18
        ):
            return self._inexact(other, self.as_floats() - other.as_floats(), source, places)
        ours, theirs = (
            self.digits * 10 ** (places - self.places),
            other.digits * 10 ** (places - other.places),
        )
        return Amounts(ours - theirs, places)

    def times(self, other: Amounts, source: str) -> Amounts:
        places = self.places + other.places
        fits = self.digits is not None and other.digits is not None and places <= MOST_PLACES
        if fits and self._size(self.places) * other._size(other.places) > 9e18:
            fits = bool(np.abs(self.as_floats() * other.as_floats()).max() * 10.0**places < 9e18)
        if self.digits is None or other.digits is None or not fits:
            return self._inexact(other, self.as_floats() * other.as_floats(), source, places)
        return Amounts(self.digits * other.digits, places)

    def _inexact(self, other: Amounts, floats: Array, source: str, places: int) -> Amounts:
        if self.floats is None and other.floats is None:
            raise too_large(source, places)
        return Amounts(None, 0, floats)

    @staticmethod
    def joined(columns: list[Amounts], source: str, volume: float) -> tuple[Array, Array]:
        """Digits and each one's places. Floats are rounded so that at least `volume` would fit."""
        if any(column.digits is None for column in columns):
            volume = max(volume, sum(column._volume() for column in columns))
        if not volume <= LARGEST_TOTAL:
            raise too_large(source)
        digits, places = zip(*(column._exact(volume) for column in columns), strict=True)
        if any(map(len, places)):
            places = tuple(
                own if len(own) else np.zeros(len(part), np.uint8)
                for own, part in zip(places, digits, strict=True)
            )
        return end_to_end(digits), end_to_end(places)

    def _volume(self) -> float:
        return float(np.abs(self.as_floats()).sum())

    def _exact(self, volume: float) -> tuple[Array, Array]:
        """With no more places than the column needs."""
        if self.digits is None:
            return float_decimals(self.as_floats(), str, volume - self._volume())
        digits, places = self.digits, self.places
        while places and not (digits[:1000] % 10).any() and not (digits % 10).any():
            digits, places = digits // 10, places - 1
        return digits, np.full(len(digits) * bool(places), places, np.uint8)


class NumberColumn:
    """Each distinct cell is parsed once."""

    def __init__(self, column: Any, takes_percent: bool = False) -> None:
        self.rows, distinct = encoded(column)
        kind = distinct.type
        self._is_exact = pa.types.is_integer(kind) or pa.types.is_decimal(kind)
        self._is_typed = self._is_exact or pa.types.is_floating(kind)
        self.cells = pc.fill_null(pc.utf8_trim_whitespace(distinct.cast(pa.string())), "")
        self._floats = distinct.to_numpy(zero_copy_only=False) if kind == pa.float64() else None
        self.is_empty: Array = as_flags(pc.equal(self.cells, ""))
        if self._floats is not None:
            self.is_empty = self.is_empty | np.isnan(self._floats)
        self._takes_percent = takes_percent

    @cached_property
    def _bare(self) -> Any:
        """Without currency, and with any kind of minus put first."""
        bare = self.cells
        if self._takes_percent:
            bare = pc.replace_substring_regex(bare, f"{_SPACE}*%$", "")
        if not self._is_typed and pc.any(pc.match_substring_regex(bare, r"[^-0-9.,]|.-")).as_py():
            for pattern, replacement in (
                (_ACCOUNTING_ZERO, "0"),
                (rf"^([^0-9]*?){_SPACE}*(?:{_CURRENCY}){_SPACE}*", r"\1"),
                (rf"{_SPACE}*(?:{_CURRENCY}){_SPACE}*([^0-9]*)$", r"\1"),
                (r"[\x{2212}\x{2013}]", "-"),
                (r"^\(\s*([^-]*?)\s*\)$", r"-\1"),
                (r"^([^-]+?)\s*-$", r"-\1"),
                (r"^\+([^-])|^(-)\s+", r"\1\2"),
            ):
                bare = pc.replace_substring_regex(bare, pattern, replacement)
        return bare

    @cached_property
    def fits(self) -> dict[str, Array]:
        """For each decimal mark, the cells that are numbers with it."""
        if self._is_typed:
            return dict.fromkeys(_PATTERNS, matching(self.cells, _PATTERNS["."]))
        return {mark: matching(self._bare, _PATTERNS[mark]) for mark in _PATTERNS}

    def votes(self) -> int:
        """Above zero if more cells need a decimal point than a decimal comma."""
        point, comma = self.fits["."], self.fits[","]
        return int((point & ~comma).sum()) - int((comma & ~point).sum())

    def two_way_cell(self) -> int | None:
        """The first cell that each mark reads as a different number."""
        marked = matching(self._bare, "[.,]")
        cells = np.flatnonzero(marked & self.fits["."] & self.fits[","])
        return None if self._is_typed or not len(cells) else int(cells[0])

    def currencies(self) -> list[str]:
        return [] if self._bare is self.cells else currencies_in(self.cells)

    def amounts(self, mark: str, source: str, is_exact: bool = False) -> Amounts:
        """By distinct cell. One that is no number is 0. `is_exact` text is no printed float."""
        if self._floats is not None:
            return _from_floats(np.where(self.fits["."], self._floats, 0.0))
        mark = "." if self._is_typed else mark
        numbers = pc.if_else(pa.array(self.fits[mark]), self._bare, "0")
        numbers = pc.replace_substring(
            pc.replace_substring_regex(numbers, f"[^-+0-9eE{mark}]", ""), ",", "."
        )
        joined = pc.binary_join(pa.ListArray.from_arrays([0, len(numbers)], numbers), " ")[0]
        block = Block(
            text=np.frombuffer(joined.as_buffer().to_pybytes() + b"\n" + bytes(8), np.uint8),
            digits=(digits := np.zeros(len(numbers), np.int64)),
            places=(places := np.zeros(len(numbers), np.uint8)),
        )
        parse_numbers(block)
        is_long = (np.abs(digits) >= 10**LONGEST_MEANT) & (places > MOST_MEANT_PLACES)
        is_printed = block.fault or is_long.any() or places.max() > LONGEST_MEANT
        if is_printed and not (is_exact or self._is_exact):
            return _from_floats(numbers.cast(pa.float64()).to_numpy())
        if block.fault:
            raise too_large(source)
        if aligned := _aligned(digits, places):
            return aligned
        raise too_large(source, int(places.max()))


def currencies_in(cells: Any) -> list[str]:
    signs = pc.extract_regex(cells, f"(?P<sign>{_CURRENCY})").drop_null().field("sign")
    return sorted(signs.unique().to_pylist())


def currency_code(sign: str) -> str:
    """The same text for two spellings of one currency."""
    return _CODES.get(sign.upper(), sign.upper())


def _from_floats(floats: Array) -> Amounts:
    short = short_decimals(floats)
    aligned = short and _aligned(*short)
    return replace(aligned, floats=floats) if aligned else Amounts(None, 0, floats)


def _aligned(digits: Array, places: Array) -> Amounts | None:
    most = int(places.max(initial=0))
    powers = 10 ** (most - places.astype(np.int64))
    return (
        None if (np.abs(digits) > LARGEST_TOTAL // powers).any() else Amounts(digits * powers, most)
    )


def floats_of(column: NumberColumn, mark: str | None, source: str, name: str) -> Array:
    """By distinct cell, with NaN for one that is no number. It is for comparing, not for sums."""
    if not (mark or column.votes()) and (cell := column.two_way_cell()) is not None:
        raise InputError(
            f"{source}, column {name}: {column.cells[cell].as_py()!r} could hold a decimal mark or "
            "a thousands mark. Say which is the decimal mark: --decimal . or --decimal ,"
        )
    mark = mark or ("," if column.votes() < 0 else ".")
    return np.where(column.fits[mark], column.amounts(mark, source).as_floats(), np.nan)
