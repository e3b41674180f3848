"""Reading CSV, TSV and JSON Lines."""

import codecs
import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from ftfy.fixes import fix_surrogates

from htla.errors import InputError, Remedy
from htla.tables.encodings import decode
from htla.tables.files import DELIMITERS, MAX_CELL, MAX_COLUMNS, ReadOptions
from htla.tables.input_table import InputTable, Schema
from htla.tables.layout import HEADER_SEARCH_ROWS, Line, find_header
from htla.tables.sheets import Place, Sheet, cell_too_long, notices_at

NO_DELIMITER = "\0"  # For one column, whose commas a spreadsheet may have left unquoted.
_SEP_LINE = re.compile(r'(?i)"?sep=(.)"?\W*')
_JSON_START = re.compile(r'[\[{]\s*($|["{])')


class _QuoteError(InputError):
    """A quotation mark that does not close its cell."""


def read(name: str, content: bytes, schema: Schema, options: ReadOptions) -> InputTable:
    """Read a text file. The schema's titles help to find its delimiter."""
    text, encoding, notices = decode(name, content, options.encoding, schema.like)
    text_lines, wanted = io.StringIO(text, newline=None).readlines(), schema.title_keys(options)
    codec, shown = codecs.lookup(encoding).name, encoding.upper().removesuffix("-SIG")
    if _JSON_START.match(next(filter(None, map(str.strip, text_lines)), "")):
        sheet = Sheet.of(name, _json_rows(name, text_lines)).checked()
        return InputTable(name, f"JSON Lines, {shown}", [sheet], notices, codec)

    if sep_line := _SEP_LINE.fullmatch("".join(text_lines[:1]).rstrip("\n")):
        text_lines[0] = "\n"
    given = options.delimiter or (sep_line and sep_line[1])
    delimiter = given or _detect_delimiter(name, text_lines, wanted)
    if len(delimiter) != 1 or delimiter in '"\r\n ':
        raise InputError(f"{delimiter!r} cannot separate cells. Check ", Remedy("delimiter"), ".")
    lines, doubts = _read_rows(name, text_lines, delimiter, wanted)
    notices += notices_at(name, doubts)
    titles = {char: f"separated by {title}s" for title, char in DELIMITERS.items()}
    description = f"{shown} text, {titles.get(delimiter, 'in one column')}"
    return InputTable(name, description, [Sheet(lines)], notices, codec)


def _read_rows(
    name: str, text_lines: list[str], delimiter: str, wanted: Collection[str]
) -> tuple[list[Line], dict[str, list[Place]]]:
    """The rows, and where a quoted cell may have swallowed others."""

    def rows(*, quoted: bool) -> list[Line]:
        return Sheet.of(name, _csv_rows(name, text_lines, delimiter, quoted=quoted)).checked().lines

    try:
        lines = rows(quoted=True)
    except _QuoteError:
        if delimiter not in ("\t", NO_DELIMITER):  # These often have no quoting.
            raise
        return rows(quoted=False), {}

    width = len(lines[find_header(lines, wanted)[1]][1]) if lines else 0
    joined = []
    for line, cells in lines:
        if width > 1 and (breaks := sum(cell.count("\n") for cell in cells)):
            counts = [text.count(delimiter) + 1 for text in text_lines[line - 1 : line + breaks]]
            if set(counts) == {width} and delimiter == "\t":
                notice = "a quotation mark would join rows, so every such mark is read as text"
                return rows(quoted=False), {notice: [Place(line)]}
            # Commas are common in text, and tabs are not.
            has_tabs = delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells)
            if has_tabs or min(counts) >= width:
                joined.append(Place(line))
    notice = (
        "a quotation mark joins the next lines into one cell, though they look like rows. "
        "If they are, remove the mark"
    )
    return lines, {notice: joined}


def _detect_delimiter(name: str, text_lines: list[str], wanted: Collection[str]) -> str:
    """The delimiter under which the first rows look most like the wanted table."""

    def score(delimiter: str) -> tuple[int, bool, int, int]:
        first: list[Line] = []
        with suppress(InputError):  # The full read reports it, if this candidate wins.
            rows = (row for row in _csv_rows(name, text_lines, delimiter) if any(row[1]))
            first.extend(islice(rows, HEADER_SEARCH_ROWS))
        if not (lines := Sheet.of(name, first).lines):
            return 0, False, 0, 0
        matches, start = find_header(lines, wanted)
        width, *body = (len(cells) for _, cells in lines[start:])
        # Commas inside a single column give rows of all widths, under a first line that has none.
        is_regular = width > 1 and body.count(width) >= max(0.8 * len(body), bool(start))
        is_sure = width > 1 or not start  # Further down, a lone "Target" may be a row's only text.
        is_table = bool(matches or is_regular or not start)
        return matches if is_sure else 0, is_regular, matches, width if is_table else 0

    # With no wanted name to go by, one column is the last resort.
    one_column = *score(NO_DELIMITER)[:3], 1
    best = max(DELIMITERS.values(), key=score)
    return best if score(best) > one_column else NO_DELIMITER


def _csv_rows(
    name: str, text_lines: list[str], delimiter: str, *, quoted: bool = True
) -> Iterator[Line]:
    csv.field_size_limit(max(MAX_CELL, csv.field_size_limit()))
    reader = csv.reader(
        text_lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=True,
        skipinitialspace=True,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise cell_too_long(name, line) from None
        raise _QuoteError(
            f"{name}, line {line} has a quotation mark that does not close its cell. "
            "Put the whole cell in quotation marks, and double those inside it."
        ) from None


def _json_rows(name: str, text_lines: list[str]) -> Iterator[Line]:
    """A header row of every key, and then each object's values under it."""
    header: dict[str, None] = {}
    for _, record in _objects(name, text_lines):
        header.update(dict.fromkeys(record))
        if len(header) > MAX_COLUMNS:
            break
    yield 0, list(header)
    for line, record in _objects(name, text_lines):
        yield line, [_cell(record.get(key)) for key in header]


def _objects(name: str, text_lines: list[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, content in enumerate(text_lines, start=1):
        if not content.strip():
            continue
        try:
            # Numbers stay as they were typed.
            record = json.loads(
                content, parse_int=str, parse_float=str, parse_constant=lambda _: ""
            )
            yield line, {_cell(key).strip().casefold(): value for key, value in record.items()}
        except (ValueError, AttributeError, RecursionError):
            raise InputError(
                f"{name}, line {line} is not a JSON object. JSON Lines has one on each line."
            ) from None


def _cell(value: object) -> str:
    if not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False)
    return fix_surrogates(value)  # JSON can spell a lone one, which no other format can hold.
