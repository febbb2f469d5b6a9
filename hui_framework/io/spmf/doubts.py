"""What SPMF text leaves open: comments that read as data, joined files, and a cut-off end."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation

from hui_framework.errors import InputError

_MARKS = (b"#", b"%", b"@")
_NUMBERS = re.compile(rb"[-+\d.eE\s]*")


@dataclass(frozen=True)
class Line:
    """A line that has the form of a transaction."""

    items: list[bytes]
    total: Decimal | None
    utilities: list[Decimal]

    @staticmethod
    def parse(text: bytes) -> Line | None:
        fields = text.strip().split(b":")
        if len(fields) < 3 or not _NUMBERS.fullmatch(fields[1] + fields[2]):
            return None
        try:
            total = Decimal(fields[1].decode()) if fields[1].strip() else None
            utilities = list(map(Decimal, fields[2].decode().split()))
        except InvalidOperation:
            return None
        items = fields[0].split()
        if len(items) != len(utilities):
            items = [name.strip() for name in fields[0].split(b"\t") if name.strip()]
        return Line(items, total, utilities) if items and len(items) == len(utilities) else None

    @property
    def adds_up(self) -> bool:
        """Some programs leave the losses out of the total."""
        return self.total in (sum(self.utilities), sum(own for own in self.utilities if own > 0))


def marked_data(lines: dict[bytes, str], known: Container[bytes], any_marked: bool) -> set[bytes]:
    """Which lines that start with #, % or @ are transactions, whose first item starts so.

    `lines` gives each one's place. `known` holds the items of all other lines, and `any_marked`
    says whether one of those starts with such a mark.
    """
    data = set()
    for text, place in lines.items():
        line = Line.parse(text)
        assert line
        first, unmarked = line.items[0], line.items[0][1:]
        has_tabs = b"\t" in text.partition(b":")[0]
        is_remark = (
            not unmarked[:1].strip() or unmarked in known or (unmarked.isdigit() and not has_tabs)
        )
        if first in known:
            data.add(text)
        elif not is_remark and (has_tabs or line.adds_up):
            if not (any_marked or first.startswith(b"@")):
                raise InputError(
                    f"{place}: this could be a comment, or a transaction whose first item is "
                    f"{first.decode(errors='replace')!r}. For a comment, put a space after the "
                    f"{first[:1].decode()}. For a transaction, put another item first."
                )
            data.add(text)
    return data


def is_marked(words: Iterable[bytes]) -> bool:
    return any(word.startswith(_MARKS) for word in words)


@dataclass
class Units:
    """The @PLACES lines of one file. All its transactions must be in the same unit."""

    _current: int = 0
    _declared: set[int] = field(default_factory=set)
    _used: set[int] = field(default_factory=set)
    _rows: int = 0
    _last_place: str = ""

    def declare(self, places: int | None, rows_before: int, place: str) -> None:
        """None is the start of a converted file, which has whole numbers unless it says more."""
        self._note_rows(rows_before)
        self._current, self._last_place = places or 0, place
        if places is not None:
            self._declared.add(places)

    def places(self, row_count: int) -> int:
        self._note_rows(row_count)
        if len(self._declared) > 1 or len(self._used) > 1:
            raise InputError(
                f"{self._last_place}: the unit changes here, as if files with different @PLACES "
                "had been joined. Name each file on its own instead."
            )
        return max(self._declared, default=0)

    def _note_rows(self, count: int) -> None:
        if count > self._rows:
            self._used.add(self._current)
        self._rows = count


def is_cut_off(tail: bytes) -> bool:
    """Whether the last line has no end and misses its total, while those before it meet theirs."""
    *before, last = tail.replace(b"\r", b"\n").split(b"\n")
    line = Line.parse(last)
    if not line or not line.total or line.adds_up:  # a total of 0 may only hold the place
        return False
    if last.lstrip().startswith(_MARKS) or last.count(b":") > 2:
        return False
    others = (Line.parse(text) for text in before if not text.lstrip().startswith(_MARKS))
    agree = [other.adds_up for other in others if other]
    if agree:
        return all(agree)
    # With no other line to go by: the total calls for a number that starts with the last one.
    wanted, found = str(line.total - sum(line.utilities[:-1])), last.split(b":")[2].split()[-1]
    return wanted.startswith(found.decode())
