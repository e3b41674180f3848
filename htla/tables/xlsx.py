"""Writing Excel workbooks."""

import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from htla.errors import InputError
from htla.tables.sheets import CLASS_SHEET

MAX_EXCEL_CELL = 32_767  # Excel's own limit.
# What XML cannot hold, and an underscore that would read as the start of an escape.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def check_cells(rows: Iterable[Sequence[object]]) -> None:
    """Refuse a text that Excel would cut short. A row's first cell is its id."""
    for row in rows:
        if any(len(_escape(value)) > MAX_EXCEL_CELL for value in row):
            raise InputError(
                f"An Excel cell holds only {MAX_EXCEL_CELL:,} characters, and the row with the id "
                f"{str(row[0])[:40]!r} has more. Use CSV."
            )


def write_workbook(
    header: Sequence[str], rows: Iterable[Sequence[object]], classes: Sequence[str] = ()
) -> bytes:
    """An .xlsx file. Even empty text cells are formatted as text, so typed input stays text."""
    rows = [header, *rows]
    check_cells(rows)
    book = Workbook(write_only=True)
    sheet, wrapped = book.create_sheet("htla"), Alignment(wrap_text=True, vertical="top")
    sheet.freeze_panes = "A2"
    for column, name in enumerate(header, start=1):
        width = {"source": 70, "target": 70, "label": 24}.get(name, 14)
        sheet.column_dimensions[get_column_letter(column)].width = width

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text_cell = WriteOnlyCell(sheet, _escape(value))
        text_cell.data_type, text_cell.number_format, text_cell.alignment = "s", "@", wrapped
        return text_cell

    if classes:
        # On a sheet, since a list in the rule itself holds only 255 characters and no comma.
        listing = book.create_sheet(CLASS_SHEET)
        listing.sheet_state = "hidden"
        for name in classes:
            listing.append([cell(name)])
        sheet.data_validations.append(_drop_down(header.index("label"), len(rows), len(classes)))
    for row in rows:
        sheet.append([cell(value) for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _drop_down(column: int, last_row: int, n_classes: int) -> DataValidation:
    letter = get_column_letter(column + 1)
    return DataValidation(
        type="list",
        formula1=f"'{CLASS_SHEET}'!$A$1:$A${n_classes}",
        sqref=f"{letter}2:{letter}{max(last_row, 2)}",
        allow_blank=True,
        showErrorMessage=True,
        errorStyle="warning",
        error="This is none of the project's classes. Keep it only if you mean a new class.",
    )


def _escape(value: object) -> str:
    return _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))
