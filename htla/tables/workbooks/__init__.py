"""Reading .xlsx, .xls and .ods workbooks, in memory that follows their filled cells."""

import datetime
import io
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from lzma import LZMAError
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import python_calamine as calamine

from htla.errors import InputError
from htla.tables.files import check_size
from htla.tables.input_table import InputTable
from htla.tables.sheets import CLASS_SHEET, Sheet
from htla.tables.workbooks import ods, xls, xlsx
from htla.tables.workbooks.stored import Row, StoredSheet
from htla.wording import first_few

_ZIP = b"PK\x03\x04"
SIGNATURES = _ZIP, b"\xd0\xcf\x11\xe0"
# What bad bytes raise in python-calamine, zipfile and ElementTree. These exact classes only:
# subclasses such as MergedCellsNotSupported and KeyError mean a wrong call, and blame no file.
_DAMAGE = {
    calamine.CalamineError, calamine.WorksheetNotFound, calamine.XmlError, calamine.ZipError,
    BadZipFile, EOFError, LZMAError, NotImplementedError, OSError, RuntimeError, zlib.error,
    LookupError, OverflowError, ElementTree.ParseError, UnicodeDecodeError, ValueError,
}  # fmt: skip


def read(name: str, content: bytes) -> InputTable:
    notes: list[str] = []
    with _read_errors(name):
        stored = _stored_sheets(name, content, notes)
        sheets = [_sheet(name, sheet) for sheet in stored if sheet.title != CLASS_SHEET]
    notice = f"{name} has text that is not used: {first_few(notes)}."
    return InputTable(name, "a workbook", sheets, [notice] if notes else [])


def _stored_sheets(name: str, content: bytes, notes: list[str]) -> Iterator[StoredSheet]:
    """The sheets. The comments and text boxes go into `notes`, in words."""
    if not content.startswith(_ZIP):
        yield from xls.read(content, notes)
        return
    with ZipFile(io.BytesIO(content)) as archive:
        check_size(f"{name}, unpacked,", sum(file.file_size for file in archive.infolist()))
        yield from (ods if "content.xml" in archive.namelist() else xlsx).read(archive, notes)


def _sheet(name: str, stored: StoredSheet) -> Sheet:
    sheet = Sheet.of(name, ((top + 1, _texts(row)) for top, row in stored.rows))
    cells_at = dict(sheet.lines)
    numbers, merged = list(cells_at), dict[tuple[int, int], str]()
    for first, last, column in stored.merged:
        text = "".join(cells_at.get(first + 1, [])[column : column + 1])
        covered = numbers[bisect_right(numbers, first + 1) : bisect_right(numbers, last + 1)]
        merged |= {(line, column): text for line in covered}
    width = max(map(len, cells_at.values()), default=0)
    return replace(sheet, title=stored.title, hidden=stored.hidden, merged=merged, width=width)


def _texts(row: Row) -> list[str]:
    filled = {column: value for column, value in row.items() if value != ""}
    texts = [""] * (max(filled, default=-1) + 1)
    for column, value in filled.items():
        texts[column] = _text(value)
    return texts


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
    except (PermissionError, calamine.PasswordError):
        cause = "is password-protected. Save a copy without the password."
        raise InputError(f"{name} {cause}") from None
    except BaseException as error:
        # A panic of Rust's is no Exception, and its class cannot be imported.
        if type(error) not in _DAMAGE and type(error).__name__ != "PanicException":
            raise
        cause = "is not a workbook (.xlsx, .xls or .ods), or is damaged."
        raise InputError(f"{name} {cause}") from None
