"""The table format: a UTF-8 CSV with the columns `source, target, label` and optionally `id`."""

import csv
import gzip
import io
import logging
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from htla.corpora.corpus import Row
from htla.errors import InputError

log = logging.getLogger(__name__)

REQUIRED = ("source", "target", "label")
MAX_CELL = 10_000_000

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe guards it.
_FORMULA = re.compile(r"'*[=+\-@]")


def guard(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguard(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def write_table(rows: Iterable[Row], file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(Row._fields)
    writer.writerows(map(guard, row) for row in rows)


def read_table(path: Path) -> list[Row]:
    records = _records(path)
    _, header = next(records, (0, []))
    header = [name.casefold() for name in header]
    _check_header(path, header)

    rows = []
    lines: dict[str, int] = {}
    for number, (line, cells) in enumerate(records, start=1):
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under {len(header)} columns. "
                "Put text that has a comma in double quotes."
            )
        named = dict(zip(header, map(_unguard, cells), strict=False))
        id_ = named.get("id", "") if "id" in header else str(number)
        row = Row(id_, *(named.get(name, "") for name in REQUIRED))
        if not (row.source or row.target):
            log.warning("%s, line %d has no text in either language and is left out.", path, line)
            continue
        if not id_:
            raise InputError(f"{path}, line {line}: the id is empty.")
        if id_ in lines:
            raise InputError(f"{path}, line {line}: the id {id_!r} is on line {lines[id_]} too.")
        lines[id_] = line
        rows.append(row)
    if not rows:
        raise InputError(f"{path} has a header but no documents.")
    _warn_of_twin_labels(path, rows)
    return rows


def _warn_of_twin_labels(path: Path, rows: list[Row]) -> None:
    spellings: dict[str, str] = {}
    for label in dict.fromkeys(row.label for row in rows):
        first = spellings.setdefault(
            unicodedata.normalize("NFKC", label).casefold().rstrip("."), label
        )
        if first != label:
            log.warning("%s: the labels %r and %r count as two classes.", path, first, label)


def _check_header(path: Path, header: list[str]) -> None:
    if not header:
        raise InputError(f"{path} is empty.")
    if missing := [name for name in REQUIRED if name not in header]:
        raise InputError(
            f"{path} has no {missing[0]!r} column: its first row must name source, target and "
            f"label, separated by commas, but reads {','.join(header)[:60]!r}."
        )
    if repeated := [name for name in Row._fields if header.count(name) > 1]:
        raise InputError(f"{path} has more than one {repeated[0]!r} column.")


def _records(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the line that it starts on."""
    csv.field_size_limit(max(MAX_CELL, csv.field_size_limit()))
    reader = csv.reader(io.StringIO(_text(path), newline=None), strict=True, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line} is not comma-separated CSV: {error}.") from None


def _text(path: Path) -> str:
    try:
        content = path.read_bytes()
        if path.suffix == ".gz":
            content = gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"Could not read {path}: {getattr(error, 'strerror', '') or error}."
        ) from None
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line} is not UTF-8 text. Save it as CSV UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.")
    return text
