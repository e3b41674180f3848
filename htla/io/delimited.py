"""Parsing CSV, TSV and JSON Lines into rows of cells."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from htla.errors import InputError
from htla.io.files import MAX_CELL, MAX_COLUMNS, Line

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}
NO_DELIMITER = "\0"  # For one column, whose commas a spreadsheet may have left unquoted.

OpenText = Callable[[], Iterable[str]]  # Gives the text's lines, from the first, on each call.


def csv_rows(
    name: str, open_text: OpenText, delimiter: str, *, quoted: bool = True
) -> Iterator[Line]:
    csv.field_size_limit(max(MAX_CELL, csv.field_size_limit()))
    reader = csv.reader(
        open_text(),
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
            raise InputError(cell_too_long(name, line)) from None
        raise QuoteError(
            f"{name}, line {line} has a quotation mark that does not close its cell. "
            "Put the whole cell in quotation marks, and double those inside it."
        ) from None


class QuoteError(InputError):
    """An unclosed quotation mark. TSV often has no quoting, so a caller may try again without."""


def cell_too_long(name: str, line: int) -> str:
    return f"{name}, line {line} has a cell beyond the limit of {MAX_CELL:,} characters."


def json_rows(name: str, open_text: OpenText) -> Iterator[Line]:
    """A header row of every key, and then each object's values under it."""
    header: dict[str, None] = {}
    for _, record in _objects(name, open_text):
        header.update(dict.fromkeys(record))
        if len(header) > MAX_COLUMNS:
            break
    yield 0, list(header)
    for line, record in _objects(name, open_text):
        yield line, [_cell(record.get(key)) for key in header]


def _objects(name: str, open_text: OpenText) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, content in enumerate(open_text(), start=1):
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
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    # JSON can spell a lone surrogate, which no other format can hold.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
