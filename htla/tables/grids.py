"""A file's cells before any column has a meaning, and the search for their header."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from htla.errors import InputError
from htla.features.words import word_key
from htla.tables.cells import clean
from htla.tables.encodings import Decoding
from htla.tables.files import MAX_CELL, MAX_COLUMNS, MAX_ROWS

CLASS_SHEET = "htla classes"  # The choices of a drop-down list, in a workbook that we wrote.
HEADER_SEARCH_ROWS = 30
MAX_LONE_TITLES = 2  # The lines above a single column's header.

Line = tuple[int, list[str]]  # The line number where a row starts, and its cells.


@dataclass(frozen=True)
class Grid:
    """The non-blank rows of a text file, or of one sheet of a workbook."""

    lines: list[Line]
    title: str = ""
    hidden: bool = False
    # By line and column, the text of the merged cell that covers a cell from above.
    merged: Mapping[tuple[int, int], str] = field(default_factory=dict)


@dataclass(frozen=True)
class Book:
    """All that a file holds."""

    name: str
    description: str  # The detected format, in words.
    grids: list[Grid]
    notices: list[str]
    decoding: Decoding | None = None  # None for a workbook.


class Place(NamedTuple):
    """Where a row is. Its sheet is named only if several were read."""

    line: int
    sheet: str = ""

    def __str__(self) -> str:
        return format_places([self])


def format_places(places: Sequence[Place]) -> str:
    lines = [f"{line} of {sheet!r}" if sheet else str(line) for line, sheet in places]
    return f"line{'s' * (len(places) > 1)} {first_few(lines)}"


def first_few(items: Sequence[str], count: int = 5) -> str:
    return ", ".join(items[:count]) + f" and {len(items) - count:,} more" * (len(items) > count)


def column_letter(index: int) -> str:
    """A spreadsheet's name for the column at this index: A, B, … AA."""
    higher, last = divmod(index, 26)
    return (column_letter(higher - 1) if higher else "") + chr(ord("A") + last)


def title_key(title: str) -> str:
    return word_key(title)


def clean_rows(name: str, rows: Iterable[Line]) -> Iterator[Line]:
    """The non-blank rows, cleaned and checked against the limits."""
    count = 0
    for line, cells in rows:
        if any(cells[MAX_COLUMNS:]):
            raise InputError(f"{name}, line {line} is beyond the limit of {MAX_COLUMNS:,} columns.")
        if max(map(len, cells), default=0) > MAX_CELL:
            raise cell_too_long(name, line)
        if any(cells := [cell and clean(cell) for cell in cells[:MAX_COLUMNS]]):
            if (count := count + 1) > MAX_ROWS + 1:
                raise InputError(f"{name} is beyond the limit of {MAX_ROWS:,} rows.")
            yield line, cells


def cell_too_long(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line} has a cell beyond the limit of {MAX_CELL:,} characters."
    )


def find_header(lines: Sequence[Line], wanted: Collection[str]) -> tuple[int, int]:
    """The number of `wanted` title keys in the header, and the header's index in `lines`."""
    lines = lines[: HEADER_SEARCH_ROWS if lines[0][0] else 1]  # Line 0 has JSON Lines' keys.
    widths = [sum(map(bool, cells)) for _, cells in lines]
    matches, widest = [], 0
    for index, (line, cells) in enumerate(lines):
        count = len({title_key(cell) for cell in cells}.intersection(wanted))
        # Under a row about as wide as its own, a cell that reads "Target" or "ID" is only data.
        is_under_title = index == 1 and line > next_line(lines[0]) and widths[1] >= widest
        is_wider = widths[index] > widest if count > 1 else widths[index] >= 2 * widest
        is_mostly_ours = 2 * count > widest and (count > 1 or index <= MAX_LONE_TITLES)
        is_header = count > 2 or is_mostly_ours or is_wider or is_under_title
        matches.append(count * is_header)
        widest = max(widest, widths[index])
    if any(matches):
        return max(matches), matches.index(max(matches))

    # Titles are narrower than the table, or stand apart from it.
    for index, (row, (below, _)) in enumerate(pairwise(lines)):
        is_joined = below <= next_line(row)
        if widths[index] == max(widths) or (2 * widths[index] > max(widths) and is_joined):
            return 0, index
    return 0, widths.index(max(widths))


def next_line(row: Line) -> int:
    line, cells = row
    return line + 1 + sum(cell.count("\n") for cell in cells)
