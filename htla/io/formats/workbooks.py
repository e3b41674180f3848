"""Reading .xlsx, .xls and .ods workbooks."""

import datetime
import io
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZipFile

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from htla.errors import InputError
from htla.io.files import check_size
from htla.io.formats.markup import Markup, Range, read_markup
from htla.io.grids import CLASS_SHEET, Book, Grid, clean_rows, first_few

_ZIP = b"PK\x03\x04"
SIGNATURES = _ZIP, b"\xd0\xcf\x11\xe0"


def read_workbook(name: str, content: bytes) -> Book:
    markup = Markup([], {})
    with _read_errors(name):
        if content.startswith(_ZIP):
            with ZipFile(io.BytesIO(content)) as archive:
                check_size(f"{name}, unpacked,", sum(file.file_size for file in archive.infolist()))
                markup = read_markup(archive)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        grids = [
            _grid(
                name,
                workbook.get_sheet_by_name(sheet.name),
                markup.merged.get(sheet.name, []),
                hidden=sheet.visible != SheetVisibleEnum.Visible,
            )
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.name != CLASS_SHEET
        ]
    notice = f"{name} has text that is not used: {first_few(markup.notes)}."
    return Book(name, "a workbook", grids, [notice] if markup.notes else [])


def _grid(name: str, sheet: CalamineSheet, ranges: list[Range], *, hidden: bool) -> Grid:
    top, left = sheet.start or (0, 0)
    rows = enumerate(sheet.to_python(), start=top + 1)
    lines = list(clean_rows(name, ((n, [""] * left + list(map(_text, row))) for n, row in rows)))
    cells_at, numbers = dict(lines), [line for line, _ in lines]
    merged: dict[tuple[int, int], str] = {}
    for (first, column), (last, _) in sheet.merged_cell_ranges or ranges:
        text = "".join(cells_at.get(first + 1, [])[column : column + 1])
        covered = numbers[bisect_right(numbers, first + 1) : bisect_right(numbers, last + 1)]
        merged |= {(line, column): text for line in covered}
    return Grid(lines, sheet.name, hidden, merged)


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


@contextmanager
def _read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # Damage can surface as any error, or as a panic of Rust's.
        cause = "is not a workbook (.xlsx, .xls or .ods), or is damaged."
        if isinstance(error, PasswordError):
            cause = "is password-protected. Save a copy without the password."
        elif "Cell limit" in str(error):
            cause = "has too many cells. Delete any that lie far from the table."
        raise InputError(f"{name} {cause}") from None
