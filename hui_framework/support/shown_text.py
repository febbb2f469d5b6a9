"""Show users' names so that they can break no line, and be told apart in a list."""

from collections.abc import Sequence


def printable(label: str) -> str:
    """A label with its control characters spelt out, so that it can break no line or terminal."""
    if label.isprintable():
        return label
    return "".join(
        letter if letter.isprintable() or letter == "\xa0" else ascii(letter)[1:-1]
        for letter in label
    )


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def separator_for(labels: Sequence[str]) -> str:
    """What joins the items of one cell: the first of these that no name holds."""
    text = " ".join(["", *labels, ""])
    return next((mark for mark in (", ", " | ", " + ", " ¦ ") if mark not in text), " ¦¦ ")
