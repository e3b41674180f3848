"""What python-calamine leaves out of a workbook: notes, and the merged cells of an .ods."""

import re
from collections import defaultdict
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from htla.io.grids import column_letter

Range = tuple[tuple[int, int], tuple[int, int]]  # Its first and last row and column, from 0.

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ANNOTATION = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}annotation"
_XLSX_COMMENT = re.compile(rb'<(?:\w+:)?comment [^>]*?ref="(\w+)"')


class Markup(NamedTuple):
    notes: list[str]  # The comments and text boxes, in words.
    merged: dict[str, list[Range]]  # By sheet.


def read_markup(archive: ZipFile) -> Markup:
    markup = Markup([], defaultdict(list))
    for member in archive.namelist():
        if member.startswith("xl/comments"):
            cells = _XLSX_COMMENT.findall(archive.read(member))
            markup.notes.extend(f"the comment on {cell.decode()}" for cell in cells)
        elif member.startswith("xl/drawings/") and b"<a:t>" in archive.read(member):
            markup.notes.append("a text box")
        elif member == "content.xml":
            content = archive.read(member)
            if b"number-rows-spanned" in content or b"office:annotation" in content:
                for table in ElementTree.fromstring(content).iter(f"{_TABLE}table"):
                    _read_ods_table(table, markup)
    return markup


def _read_ods_table(table: ElementTree.Element, markup: Markup) -> None:
    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_TABLE}number-{what}", 1))

    top = 0
    for row in table.iter(f"{_TABLE}table-row"):
        column = 0
        for cell in row:
            if (height := count(cell, "rows-spanned")) > 1:
                ranges = markup.merged[table.get(f"{_TABLE}name", "")]
                ranges.append(((top, column), (top + height - 1, column)))
            if cell.find(_ANNOTATION) is not None:
                markup.notes.append(f"the comment on {column_letter(column)}{top + 1}")
            column += count(cell, "columns-repeated")
        top += count(row, "rows-repeated")
