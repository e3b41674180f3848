"""Excel workbooks."""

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

LONGEST_CELL = 32_767  # Excel's own limit.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|FFF[EF])_")


def sheets(name: str, content: bytes) -> dict[str, Callable[[], Iterator[Line]]]:
    """For each visible sheet's title, a function that gives its rows."""
    with _reading(name):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(f"{name}, unpacked,", sum(each.file_size for each in archive.infolist()))
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return {sheet.title: partial(_rows, name, sheet) for sheet in shown}


def _rows(name: str, sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # Many programs state them wrongly.
    with _reading(name):
        for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            if line > 2 * MAX_ROWS:
                raise InputError(f"{name} is beyond the limit of {MAX_ROWS:,} rows.")
            yield line, [_text(value) for value in values[: MAX_COLUMNS + 1]]


@contextmanager
def _reading(name: str) -> Iterator[None]:
    warnings.filterwarnings("ignore", module="openpyxl")  # They are about styles and the like.
    try:
        yield
    except InputError:
        raise
    except Exception:  # Damage can surface as nearly any error of the zip and XML readers.
        raise InputError(f"{name} is not an Excel workbook (.xlsx), or is damaged.") from None


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else _ESCAPED.sub(lambda code: chr(int(code[1], 16)), str(value))


def workbook(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Text cells are marked as text, the empty ones too, so that what is typed there stays so."""
    rows = [header, *rows]
    if any(len(_escaped(value)) > LONGEST_CELL for row in rows for value in row):
        raise InputError(f"An Excel cell holds only {LONGEST_CELL:,} characters: write a .csv.")
    book = Workbook(write_only=True)
    sheet, wrapped = book.create_sheet("htla"), Alignment(wrap_text=True, vertical="top")
    sheet.freeze_panes = "A2"
    for place, name in enumerate(header, start=1):
        width = 70 if name in ("source", "target") else 14
        sheet.column_dimensions[get_column_letter(place)].width = width

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        made = WriteOnlyCell(sheet, _escaped(value))
        made.data_type, made.number_format, made.alignment = "s", "@", wrapped
        return made

    for row in rows:
        sheet.append([cell(value) for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _escaped(value: object) -> str:
    return _CONTROL.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
