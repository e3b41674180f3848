"""Reading .xlsx, .xls and .ods workbooks."""

import datetime
import io
import re
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import python_calamine as calamine

from htla.errors import InputError
from htla.tables.files import check_size
from htla.tables.input_table import InputTable
from htla.tables.sheets import CLASS_SHEET, Sheet, clean_rows, column_letter
from htla.wording import first_few

Range = tuple[tuple[int, int], tuple[int, int]]  # Its first and last row and column, from 0.

_ZIP = b"PK\x03\x04"
SIGNATURES = _ZIP, b"\xd0\xcf\x11\xe0"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ANNOTATION = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}annotation"
_XLSX_COMMENT = re.compile(rb'<(?:\w+:)?comment [^>]*?ref="(\w+)"')
# What bad bytes raise in python-calamine, zipfile and ElementTree. These exact classes only:
# subclasses such as MergedCellsNotSupported and KeyError mean a wrong call, and blame no file.
_DAMAGE = {
    calamine.CalamineError, calamine.WorksheetNotFound, calamine.XmlError, calamine.ZipError,
    BadZipFile, EOFError, LZMAError, NotImplementedError, OSError, RuntimeError, zlib.error,
    LookupError, OverflowError, ElementTree.ParseError, UnicodeDecodeError, ValueError,
}  # fmt: skip


def read(name: str, content: bytes) -> InputTable:
    notes, ods_ranges = list[str](), None
    with _read_errors(name):
        if content.startswith(_ZIP):
            with ZipFile(io.BytesIO(content)) as archive:
                check_size(f"{name}, unpacked,", sum(file.file_size for file in archive.infolist()))
                # python-calamine gives no notes, and refuses to look for an .ods's merged cells.
                if "content.xml" in archive.namelist():
                    notes, ods_ranges = _ods_markup(archive.read("content.xml"))
                else:
                    notes = list(_xlsx_notes(archive))
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = []
    for about in workbook.sheets_metadata:
        if about.typ == calamine.SheetTypeEnum.WorkSheet and about.name != CLASS_SHEET:
            with _read_errors(name):
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=ods_ranges is None)
            ranges = sheet.merged_cell_ranges if ods_ranges is None else ods_ranges[about.name]
            is_hidden = about.visible != calamine.SheetVisibleEnum.Visible
            sheets.append(_sheet(name, sheet, ranges or [], is_hidden))
    notice = f"{name} has text that is not used: {first_few(notes)}."
    return InputTable(name, "a workbook", sheets, [notice] if notes else [])


def _sheet(name: str, sheet: calamine.CalamineSheet, ranges: list[Range], hidden: bool) -> Sheet:
    with _read_errors(name):
        rows = sheet.to_python()
    top, left = sheet.start or (0, 0)
    texts = ([""] * left + list(map(_text, row)) for row in rows)
    lines = list(clean_rows(name, enumerate(texts, start=top + 1)))
    cells_at, numbers = dict(lines), [line for line, _ in lines]
    merged: dict[tuple[int, int], str] = {}
    for (first, column), (last, _) in ranges:
        text = "".join(cells_at.get(first + 1, [])[column : column + 1])
        covered = numbers[bisect_right(numbers, first + 1) : bisect_right(numbers, last + 1)]
        merged |= {(line, column): text for line in covered}
    return Sheet(lines, sheet.name, hidden, merged)


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def _xlsx_notes(archive: ZipFile) -> Iterator[str]:
    for member in archive.namelist():
        if member.startswith("xl/comments"):
            for cell in _XLSX_COMMENT.findall(archive.read(member)):
                yield f"the comment on {cell.decode()}"
        elif member.startswith("xl/drawings/") and b"<a:t>" in archive.read(member):
            yield "a text box"


def _ods_markup(content: bytes) -> tuple[list[str], dict[str, list[Range]]]:
    """The comments in words, and each sheet's merged cells."""
    notes, merged = [], defaultdict(list)
    if b"number-rows-spanned" in content or b"office:annotation" in content:
        for table in ElementTree.fromstring(content).iter(f"{_TABLE}table"):
            for top, column, cell in _ods_cells(table):
                if (height := _count(cell, "rows-spanned")) > 1:
                    span = (top, column), (top + height - 1, column)
                    merged[table.get(f"{_TABLE}name", "")].append(span)
                if cell.find(_ANNOTATION) is not None:
                    notes.append(f"the comment on {column_letter(column)}{top + 1}")
    return notes, merged


def _ods_cells(table: ElementTree.Element) -> Iterator[tuple[int, int, ElementTree.Element]]:
    top = 0
    for row in table.iter(f"{_TABLE}table-row"):
        column = 0
        for cell in row:
            yield top, column, cell
            column += _count(cell, "columns-repeated")
        top += _count(row, "rows-repeated")


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


@contextmanager
def _read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError:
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
