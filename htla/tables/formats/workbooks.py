"""Reading .xlsx, .xls and .ods workbooks."""

import datetime
import io
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
    WorksheetNotFound,
    XmlError,
    ZipError,
)

from htla.errors import InputError
from htla.tables.files import check_size
from htla.tables.formats.markup import Markup, read_markup
from htla.tables.grids import CLASS_SHEET, Book, Grid, clean_rows, first_few

_ZIP = b"PK\x03\x04"
SIGNATURES = _ZIP, b"\xd0\xcf\x11\xe0"
# What bad bytes raise in python-calamine, zipfile and ElementTree. These exact classes only:
# subclasses such as MergedCellsNotSupported and KeyError mean a wrong call, and blame no file.
_DAMAGE = {
    CalamineError, WorksheetNotFound, XmlError, ZipError,
    BadZipFile, EOFError, LZMAError, NotImplementedError, OSError, RuntimeError, zlib.error,
    LookupError, OverflowError, ParseError, UnicodeDecodeError, ValueError,
}  # fmt: skip


def read_workbook(name: str, content: bytes) -> Book:
    markup = Markup([], None)
    with _read_errors(name):
        if content.startswith(_ZIP):
            with ZipFile(io.BytesIO(content)) as archive:
                check_size(f"{name}, unpacked,", sum(file.file_size for file in archive.infolist()))
                markup = read_markup(archive)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    grids = [
        _grid(name, workbook, sheet, markup)
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.name != CLASS_SHEET
    ]
    notice = f"{name} has text that is not used: {first_few(markup.notes)}."
    return Book(name, "a workbook", grids, [notice] if markup.notes else [])


def _grid(name: str, workbook: CalamineWorkbook, about: SheetMetadata, markup: Markup) -> Grid:
    with _read_errors(name):
        # python-calamine refuses to look for an .ods's merged cells.
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=markup.merged is None)
        rows = sheet.to_python()
    ranges = sheet.merged_cell_ranges if markup.merged is None else markup.merged[about.name]
    top, left = sheet.start or (0, 0)
    texts = ([""] * left + list(map(_text, row)) for row in rows)
    lines = list(clean_rows(name, enumerate(texts, start=top + 1)))
    cells_at, numbers = dict(lines), [line for line, _ in lines]
    merged: dict[tuple[int, int], str] = {}
    for (first, column), (last, _) in ranges:
        text = "".join(cells_at.get(first + 1, [])[column : column + 1])
        covered = numbers[bisect_right(numbers, first + 1) : bisect_right(numbers, last + 1)]
        merged |= {(line, column): text for line in covered}
    return Grid(lines, about.name, about.visible != SheetVisibleEnum.Visible, merged)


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
    except PasswordError:
        cause = "is password-protected. Save a copy without the password."
        raise InputError(f"{name} {cause}") from None
    except BaseException as error:
        # A panic of Rust's is no Exception, and its class cannot be imported.
        if type(error) not in _DAMAGE and type(error).__name__ != "PanicException":
            raise
        cause = "is not a workbook (.xlsx, .xls or .ods), or is damaged."
        if "Cell limit" in str(error):
            cause = "has too many cells. Delete any that lie far from the table."
        raise InputError(f"{name} {cause}") from None
