"""What a spreadsheet does to a cell, and how to undo it."""

import re
import unicodedata
from decimal import Decimal

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe guards it.
_FORMULA = re.compile(r"'*[=+\-@]")
_INVISIBLE = "\ufeff\u200b\x1a\0"
_GROUPED = re.compile(r"[-+]?\d{1,3}(?:[,. '\u00a0\u202f]\d{3})+")
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d{1,3})?")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"(?i)\d{1,4}(?:[-/.:]\d{1,4}){1,2}"
    rf"|\d{{1,4}}[-. ]*{_MONTH}[-\d ]*|{_MONTH}[- ]?\d{{1,4}}"
)
EXCEL_DIGITS = 15


def escape_formula(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def clean(cell: str) -> str:
    """Without stray spaces or our guard, and with plain line ends and composed accents."""
    cell = cell.strip().strip(_INVISIBLE).strip().replace("\r\n", "\n").replace("\r", "\n")
    if not cell.isascii():
        # NFC also takes a few letters apart, which would only change the user's text.
        cell = min(cell, unicodedata.normalize("NFC", cell), key=len)
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def could_be_reformatted(cell: str, original: str) -> bool:
    """Whether a spreadsheet could have made this cell of that id, as 7 of 007 or 1-Feb of 1-2."""
    cell = cell.removeprefix("'")
    if cell.casefold() == original.casefold() or all(map(_DATE.fullmatch, (cell, original))):
        return True
    if not _NUMBER.fullmatch(original):
        return False
    exact = Decimal(original.replace(",", "."))
    if _GROUPED.fullmatch(cell) and Decimal(re.sub(r"[^-\d]", "", cell)) == exact:
        return True
    if not _NUMBER.fullmatch(cell):
        return False
    shown = Decimal(cell.replace(",", "."))
    digits = len(shown.as_tuple().digits) if "e" in cell.lower() else EXCEL_DIGITS
    return abs(shown - exact) < Decimal(10) ** (shown.adjusted() + 1 - min(digits, EXCEL_DIGITS))
