"""Writing Excel workbooks."""

import io
from collections.abc import Iterable, Sequence

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from htla.errors import InputError
from htla.tables.sheets import CLASS_SHEET

MAX_EXCEL_CELL = 32_767  # Excel's own limit.
_WIDTHS = {"source": 70, "target": 70, "label": 24}


def check_cells(rows: Iterable[Sequence[object]]) -> None:
    """Refuse a text that Excel would cut short. A row's first cell is its id."""
    for row in rows:
        if any(len(str(value)) > MAX_EXCEL_CELL for value in row):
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
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet("htla")
        text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(header):
            sheet.set_column(column, column, _WIDTHS.get(name, 14))
        _fill(sheet, rows, text)
        if classes:
            # On a sheet, since a list in the rule itself holds only 255 characters and no comma.
            _fill(listing := book.add_worksheet(CLASS_SHEET), zip(classes), text)
            listing.hide()
            column, last = header.index("label"), max(len(rows) - 1, 1)
            sheet.data_validation(1, column, last, column, _drop_down(len(classes)))
    return content.getvalue()


def _fill(sheet: Worksheet, rows: Iterable[Sequence[object]], text_format: object) -> None:
    for top, row in enumerate(rows):
        for left, value in enumerate(row):
            if not isinstance(value, str):
                sheet.write(top, left, value)
            elif value.startswith("<r>") and value.endswith("</r>"):  # It would pass for markup.
                sheet.write_rich_string(top, left, "<", "r", value[2:], text_format)
            else:
                write = sheet.write_string if value else sheet.write_blank
                write(top, left, value, text_format)


def _drop_down(n_classes: int) -> dict[str, str]:
    return {
        "validate": "list",
        "source": f"='{CLASS_SHEET}'!$A$1:$A${n_classes}",
        "error_type": "warning",
        "error_message": (
            "This is none of the project's classes. Keep it only if you mean a new class."
        ),
    }
