"""What python-calamine leaves out of a workbook: notes, and the merged cells of an .ods."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from htla.tables.grids import column_letter

Range = tuple[tuple[int, int], tuple[int, int]]  # Its first and last row and column, from 0.

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ANNOTATION = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}annotation"
_XLSX_COMMENT = re.compile(rb'<(?:\w+:)?comment [^>]*?ref="(\w+)"')


class Markup(NamedTuple):
    notes: list[str]  # The comments and text boxes, in words.
    merged: defaultdict[str, list[Range]] | None  # By sheet. None unless it is an .ods.


def read_markup(archive: ZipFile) -> Markup:
    if "content.xml" in archive.namelist():
        return _read_ods(archive.read("content.xml"))
    notes = []
    for member in archive.namelist():
        if member.startswith("xl/comments"):
            cells = _XLSX_COMMENT.findall(archive.read(member))
            notes += [f"the comment on {cell.decode()}" for cell in cells]
        elif member.startswith("xl/drawings/") and b"<a:t>" in archive.read(member):
            notes.append("a text box")
    return Markup(notes, None)


def _read_ods(content: bytes) -> Markup:
    notes, merged = [], defaultdict(list)
    if b"number-rows-spanned" in content or b"office:annotation" in content:
        for table in ElementTree.fromstring(content).iter(f"{_TABLE}table"):
            for top, column, cell in _cells(table):
                if (height := _count(cell, "rows-spanned")) > 1:
                    span = (top, column), (top + height - 1, column)
                    merged[table.get(f"{_TABLE}name", "")].append(span)
                if cell.find(_ANNOTATION) is not None:
                    notes.append(f"the comment on {column_letter(column)}{top + 1}")
    return Markup(notes, merged)


def _cells(table: ElementTree.Element) -> Iterator[tuple[int, int, ElementTree.Element]]:
    top = 0
    for row in table.iter(f"{_TABLE}table-row"):
        column = 0
        for cell in row:
            yield top, column, cell
            column += _count(cell, "columns-repeated")
        top += _count(row, "rows-repeated")


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
