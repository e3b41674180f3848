"""Reading .xlsx files.

python-calamine allots every cell up to the last one, so it gets a copy whose cells have no gaps.
"""

import io
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from zipfile import ZipFile

import python_calamine as calamine

from htla.tables.workbooks.stored import Row, StoredSheet

_COMMENT = re.compile(rb'<(?:\w+:)?comment [^>]*?ref="(\w+)"')
# A row's or a cell's tag up to its address, which it may lack.
_ADDRESS = re.compile(
    rb"""<((?:\w+:)?(?:(row)|c))(?=[\s/>])(?:([^>]*?)\sr=["']([A-Za-z]*)(\d+)["'])?"""
)
_PACKED_WIDTH = 26


def read(archive: ZipFile, notes: list[str]) -> Iterator[StoredSheet]:
    packed, places = io.BytesIO(), _Places()
    with ZipFile(packed, "w") as copy:
        for member in dict.fromkeys(archive.namelist()):
            content = archive.read(member)
            if member.startswith("xl/comments"):
                notes += (f"the comment on {cell.decode()}" for cell in _COMMENT.findall(content))
            elif member.startswith("xl/drawings/") and b"<a:t>" in content:
                notes.append("a text box")
            elif member.endswith(".xml") and re.search(rb"<(?:\w+:)?sheetData", content):
                content = places.pack(content)
            copy.writestr(member, content)
    packed.seek(0)
    workbook = calamine.CalamineWorkbook.from_filelike(packed)
    for about in workbook.sheets_metadata:
        if about.typ == calamine.SheetTypeEnum.WorkSheet:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
            merged = [(top, last, left) for (top, left), (last, _) in sheet.merged_cell_ranges]
            is_hidden = about.visible != calamine.SheetVisibleEnum.Visible
            yield StoredSheet(about.name, is_hidden, places.unpack(sheet), merged)


class _Places:
    """Where each of a workbook's cells was, in the order in which they are packed."""

    def __init__(self) -> None:
        self._rows, self._columns = array("i"), array("i")

    def pack(self, xml: bytes) -> bytes:
        row = column = -1

        def move(match: re.Match[bytes]) -> bytes:
            nonlocal row, column
            tag, is_row, attributes, letters, digits = match.groups(b"")
            if is_row:
                row, column = int(digits or row + 2) - 1, -1
                return match[0]
            column = _column_index(letters) if letters else column + 1
            top, left = divmod(len(self._rows), _PACKED_WIDTH)
            self._rows.append(int(digits) - 1 if digits else row)
            self._columns.append(column)
            return b'<%s%s r="%c%d"' % (tag, attributes, ord("A") + left, top + 1)

        return _ADDRESS.sub(move, xml)

    def unpack(self, sheet: calamine.CalamineSheet) -> list[tuple[int, Row]]:
        rows: dict[int, Row] = defaultdict(dict)
        first, left = sheet.start or (0, 0)
        for top, values in enumerate(sheet.to_python(), start=first):
            for place, value in enumerate(values, start=top * _PACKED_WIDTH + left):
                if value != "" and self._rows:
                    rows[self._rows[place]][self._columns[place]] = value
                elif value != "":  # The sheets of an .xlsb are no XML, and stay as they were.
                    rows[top][place - top * _PACKED_WIDTH] = value
        return sorted(rows.items())


@cache
def _column_index(letters: bytes) -> int:
    if len(letters) > 3:
        raise ValueError(letters)
    return sum((code & 31) * 26**power for power, code in enumerate(reversed(letters))) - 1
