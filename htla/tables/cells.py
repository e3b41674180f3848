"""Escaping and cleaning cells, and recognizing what a spreadsheet does to them."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal

import regex

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe escapes it.
_FORMULA = re.compile(r"'*[=+\-@]")
_INVISIBLE = "\ufeff\u200b\x1a\0"
_BLANK = regex.compile(r"[\s\p{Default_Ignorable_Code_Point}]*")
_GROUPED_NUMBER = re.compile(r"[-+]?\d{1,3}(?:[,. '\u00a0\u202f]\d{3})+")
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d{1,3})?")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"(?i)\d{1,4}(?:[-/.:]\d{1,4}){1,2}"
    rf"|\d{{1,4}}[-. ]*{_MONTH}[-\d ]*|{_MONTH}[- ]?\d{{1,4}}"
)
_NUMBER_OR_DATE = regex.compile(
    rf"(?i)(?=\D*\d)(?:[^\w\p{{So}}]|\d|(?<=\d)[TZ]|\b(?:{_MONTH}|[ap]m|utc|gmt)\b)+"
)
# How spreadsheets in several languages write the months and the truth values. Model-written.
_MONTH_NAMES = (
    "j[aä]n|ene|gen|sty|янв", "f[eé][bv]|lut|фев", "m[aä]r|mr[zt]|мар", "a[pbv]r|kwi|апр",
    "ma[yigj]|mei|ма[йя]", "jun|juin|giu|cze|июн", "jul|juil|lug|lip|июл", "aug|ag[ou]|aoû|sie|авг",
    "se[pt]|wrz|сен", "o[cktu]t|paź|окт", "nov|lis|ноя", "d[eéi][czs]|gru|дек",
)  # fmt: skip
_TRUTH_VALUES = (
    "true|wahr|vrai|verdadero|verdadeiro|vero|waar|sant|sand|tosi|prawda|pravda|igaz|doğru|истина",
    "false|falsch|faux|falso|onwaar|falskt?|epätosi|fałsz|nepravda|hamis|yanliş|yanlış|ложь",
)
EXCEL_DIGITS = 15
# A failed formula's value, by its shape, since each language has its own names: #N/A, #WERT!.
_ERROR = regex.compile(
    r"#[¡¿]?\p{Lu}[\p{Lu}/0_.]*[!?]|#\p{Lu}+[/_][\p{Lu}_]+|#{3,}|(?:Err|Fehler|Erreur) ?: ?[57]\d\d"
    r"|#(?:NV|NB|BRAK|YOK|HIÁNYZIK|NEDOSTUPNÝ|PYTHON)"
)
# What an online spreadsheet shows while its translation formula runs. The list is model-written.
_LOADING = regex.compile(
    r"(?i)(?:loading|wird geladen|laden|chargement(?: en cours)?|cargando|carregando|a carregar"
    r"|caricamento(?: in corso)?|memuat|ładuję|загрузка|yükleniyor) ?(?:\.\.\.|…)"
)


def escape_formula(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def clean(cell: str) -> str:
    """The cell without stray spaces or a formula escape, with LF line ends and composed accents."""
    cell = cell.strip().strip(_INVISIBLE).strip().replace("\r\n", "\n").replace("\r", "\n")
    if not cell.isascii():
        if _BLANK.fullmatch(cell):
            return ""
        # NFC also takes a few letters apart, which would only change the user's text.
        cell = min(cell, unicodedata.normalize("NFC", cell), key=len)
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def is_number_or_date(cell: str) -> bool:
    return len(cell) <= 50 and bool(_NUMBER_OR_DATE.fullmatch(cell))


def is_error(cell: str) -> bool:
    """Whether a cell has a formula's error in place of a value."""
    return bool(_ERROR.fullmatch(cell))


def is_failed_translation(target: str, source: str) -> bool:
    """Whether a formula left an error or a placeholder, for a source that is nothing like one."""
    return any(
        pattern.fullmatch(target) and not pattern.fullmatch(source)
        for pattern in (_ERROR, _LOADING)
    )


def could_be_reformatted(cell: str, original: str) -> bool:
    """Whether a spreadsheet could have turned the id into this cell: 007 into 7, 1-2 into 1-Feb."""
    cell = cell.removeprefix("'")
    if cell.casefold() == original.casefold() or all(map(_DATE.fullmatch, (cell, original))):
        return True
    if not _NUMBER.fullmatch(original):
        return False
    exact = Decimal(original.replace(",", "."))
    if _GROUPED_NUMBER.fullmatch(cell) and Decimal(re.sub(r"[^-\d]", "", cell)) == exact:
        return True
    if not _NUMBER.fullmatch(cell):
        return False
    displayed = Decimal(cell.replace(",", "."))
    digits = len(displayed.as_tuple().digits) if "e" in cell.lower() else EXCEL_DIGITS
    return abs(displayed - exact) < Decimal(10) ** (
        displayed.adjusted() + 1 - min(digits, EXCEL_DIGITS)
    )


def is_same_value(cell: str, original: str) -> bool:
    """Whether the cell is what a spreadsheet makes of a label: 1-2 as 02-Jan, or true as WAHR."""
    cell, original = cell.lower(), original.lower()
    if any(re.fullmatch(each, cell) and re.fullmatch(each, original) for each in _TRUTH_VALUES):
        return True
    if (number := _number(cell)) is not None:
        return number == _number(original)
    shown, typed = _date_parts(cell), _date_parts(original)
    is_date = shown.total() == 3 or (shown.total() == 2 and any(map(str.isalpha, cell)))
    return is_date and typed.total() > 1 and typed <= shown


def _number(cell: str) -> Decimal | None:
    digits = cell.removesuffix("%").rstrip()
    if not _NUMBER.fullmatch(digits):
        return None
    return Decimal(digits.replace(",", ".")) / (1 if digits == cell else 100)


def _date_parts(cell: str) -> Counter[int]:
    """A date's day, month and year of the century, in no order. Empty for anything else."""
    parts = regex.split(r"[-/., 年月日]+", regex.sub(r" 00?:00(?::00)?$|[.日]$", "", cell))
    numbers = [
        [int(part) % 100 if len(part) == 4 else int(part)]
        if regex.fullmatch(r"\d{1,4}", part)
        else [n for n, name in enumerate(_MONTH_NAMES, 1) if re.fullmatch(rf"({name})\w*", part)]
        for part in parts
    ]
    return Counter(each[0] for each in numbers) if all(numbers) else Counter()
