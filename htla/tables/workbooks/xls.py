"""Reading .xls files."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from htla.tables.sheets import column_letter
from htla.tables.workbooks.stored import StoredSheet

_ENCRYPTED_XLSX = "EncryptedPackage".encode("utf-16-le")


def read(content: bytes, notes: list[str]) -> Iterator[StoredSheet]:
    import xlrd  # Few files need it.

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            with suppress(OverflowError):
                date = xlrd.xldate_as_datetime(cell.value, book.datemode)
                return date if cell.value >= 1 else date.time()
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        return "" if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    try:
        book = xlrd.open_workbook(
            file_contents=content, logfile=io.StringIO(), formatting_info=True, ragged_rows=True
        )
    except Exception as error:  # Bad bytes raise errors of every kind.
        is_locked = "encrypted" in str(error) or _ENCRYPTED_XLSX in content
        raise PermissionError if is_locked else ValueError from error
    for sheet in book.sheets():
        notes += (f"the comment on {column_letter(x)}{y + 1}" for y, x in sheet.cell_note_map)
        rows = enumerate(dict(enumerate(map(value, row))) for row in sheet.get_rows())
        merged = [(top, end - 1, left) for top, end, left, _ in sheet.merged_cells]
        yield StoredSheet(sheet.name, bool(sheet.visibility), rows, merged)
