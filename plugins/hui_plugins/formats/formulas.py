"""Find the formulas of an .xlsx workbook that no spreadsheet has calculated.

A library that writes formulas stores no value for them, or a 0 and a request to recalculate.
"""

import posixpath
import re
import zipfile
from collections.abc import Set
from typing import BinaryIO
from xml.etree import ElementTree

from xlsxwriter.utility import xl_col_to_name

_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"([^>]*)><f\b(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v[^>/]*>([^<]*))?'
)


def uncalculated(content: BinaryIO, sheet: str, columns: Set[int]) -> list[str]:
    """Such cells, as `C2`, in some columns of a sheet."""
    if not zipfile.is_zipfile(content):
        return []
    with zipfile.ZipFile(content) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return []
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        text = archive.read(_member(archive, book, sheet))
    is_stale = any(
        part.get("fullCalcOnLoad") in ("1", "true") for part in book.findall("{*}calcPr")
    )
    letters = {xl_col_to_name(column).encode() for column in columns}
    found = _FORMULA.findall(text) if b"<f" in text else []
    formulas = [formula for formula in found if formula[0] in letters]
    # A column with some values was calculated, so its zeros are true ones.
    calculated = {letter for letter, _, _, value in formulas if value not in (b"", b"0")}
    return [
        (letter + row).decode()
        for letter, row, kind, value in formulas
        if (is_stale and letter not in calculated) or (not value and b't="str"' not in kind)
    ]


def _member(archive: zipfile.ZipFile, book: ElementTree.Element, sheet: str) -> str:
    entry = next(one for one in book.iterfind("{*}sheets/{*}sheet") if one.get("name") == sheet)
    link = next(value for key, value in entry.attrib.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
