"""Reading and writing Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter

from htla.errors import InputError
from htla.io.files import MAX_COLUMNS, MAX_ROWS, Line, check_size

MAX_EXCEL_CELL = 32_767  # Excel's own limit.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|FFF[EF])_")


def read_sheets(name: str, content: bytes) -> dict[str, Callable[[], Iterator[Line]]]:
    """For each visible sheet's title, a function that gives its rows."""
    with _read_errors(name):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(f"{name}, unpacked,", sum(member.file_size for member in archive.infolist()))
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return {sheet.title: partial(_rows, name, sheet) for sheet in visible}


def _rows(name: str, sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # Many programs state them wrongly.
    with _read_errors(name):
        for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            if line > 2 * MAX_ROWS:
                raise InputError(f"{name} is beyond the limit of {MAX_ROWS:,} rows.")
            yield line, [_cell_text(value) for value in values[: MAX_COLUMNS + 1]]


@contextmanager
def _read_errors(name: str) -> Iterator[None]:
    warnings.filterwarnings("ignore", module="openpyxl")  # They are about styles and the like.
    try:
        yield
    except InputError:
        raise
    except Exception:  # Damage can surface as nearly any error of the zip and XML readers.
        raise InputError(f"{name} is not an Excel workbook (.xlsx), or is damaged.") from None


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else _ESCAPED.sub(lambda code: chr(int(code[1], 16)), str(value))


def write_workbook(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """An .xlsx file. Even empty text cells are formatted as text, so typed input stays text."""
    rows = [header, *rows]
    if any(len(_escape_controls(value)) > MAX_EXCEL_CELL for row in rows for value in row):
        raise InputError(f"An Excel cell holds only {MAX_EXCEL_CELL:,} characters: write a .csv.")
    book = Workbook(write_only=True)
    sheet, wrapped = book.create_sheet("htla"), Alignment(wrap_text=True, vertical="top")
    sheet.freeze_panes = "A2"
    for column, name in enumerate(header, start=1):
        width = 70 if name in ("source", "target") else 14
        sheet.column_dimensions[get_column_letter(column)].width = width

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text_cell = WriteOnlyCell(sheet, _escape_controls(value))
        text_cell.data_type, text_cell.number_format, text_cell.alignment = "s", "@", wrapped
        return text_cell

    for row in rows:
        sheet.append([cell(value) for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _escape_controls(value: object) -> str:
    return _CONTROL.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))
