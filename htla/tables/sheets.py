"""One sheet's cells before any column has a meaning: its header, and the places of its rows."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from htla.errors import InputError, Message
from htla.features.words import word_key
from htla.tables.cells import clean
from htla.tables.files import MAX_CELL, MAX_COLUMNS, MAX_ROWS
from htla.wording import first_few

CLASS_SHEET = "htla classes"  # The choices of a drop-down list, in a workbook that we wrote.
HEADER_SEARCH_ROWS = 30
MAX_LONE_TITLES = 2  # The lines above a single column's header.

Line = tuple[int, list[str]]  # The line number where a row starts, and its cells.


@dataclass(frozen=True)
class Sheet:
    """The non-blank rows of a text file, or of one sheet of a workbook."""

    lines: list[Line]
    title: str = ""
    hidden: bool = False
    # By line and column, the text of the merged cell that covers a cell from above.
    merged: Mapping[tuple[int, int], str] = field(default_factory=dict)
    header_line: int = 0  # Line 0 has JSON Lines' keys, and elsewhere says that there is no header.

    @cached_property
    def header(self) -> list[str]:
        header = next((cells for line, cells in self.lines if line == self.header_line), None)
        return header or [""] * max(len(cells) for _, cells in self.lines)

    @cached_property
    def body(self) -> list[Line]:
        return [row for row in self.lines if row[0] > self.header_line and row[1] != self.header]

    @cached_property
    def titles(self) -> list[str]:
        """A title for each column. One with none, or with another's, goes by its letter."""
        counts = Counter(map(title_key, self.header))
        return [
            title if title and counts[title_key(title)] == 1 else f"Column {column_letter(index)}"
            for index, title in enumerate(self.header)
        ]

    def columns(self, title: str) -> list[int]:
        key, pairs = title_key(title), enumerate(zip(self.header, self.titles, strict=True))
        return [index for index, pair in pairs if key and key in map(title_key, pair)]

    def cells(self, column: int) -> list[str]:
        return ["".join(cells[column : column + 1]) for _, cells in self.body]

    def filled(self, column: int) -> list[int]:
        """The lines that have text in this column. A column that only numbers the rows has none."""
        cells = self.cells(column)
        if any(cells == list(map(str, range(start, start + len(cells)))) for start in (0, 1)):
            return []
        return [line for (line, _), text in zip(self.body, cells, strict=True) if text]


class Place(NamedTuple):
    """Where a row is. Its sheet is named only if several were read."""

    line: int
    sheet: str = ""

    def __str__(self) -> str:
        return format_places([self])


def format_places(places: Sequence[Place]) -> str:
    lines = [f"{line} of {sheet!r}" if sheet else str(line) for line, sheet in places]
    return f"{'lines' if len(places) > 1 else 'line'} {first_few(lines)}"


def notices_at(name: str, problems: Mapping[str, Sequence[Place]]) -> list[str]:
    """A notice for each problem that some rows of this file have."""
    found = ((what, places) for what, places in problems.items() if places)
    return [Message(f"{name}, {format_places(places)}: ", what, ".") for what, places in found]


def column_letter(index: int) -> str:
    from openpyxl.utils import get_column_letter  # Its import takes a tenth of a second.

    return str(get_column_letter(index + 1))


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
    lines = lines[: HEADER_SEARCH_ROWS if lines[0][0] else 1]
    widths = [sum(map(bool, cells)) for _, cells in lines]
    matches, widest = [], 0
    for index, (line, cells) in enumerate(lines):
        count = len({title_key(cell) for cell in cells}.intersection(wanted))
        # Under a row about as wide as its own, a cell that reads "Target" or "ID" is only data.
        is_under_title = index == 1 and line > next_line(lines[0]) and widths[1] >= widest
        is_wider = widths[index] > widest if count > 1 else widths[index] >= 2 * widest
        is_mostly_ours = 2 * count > widest and (count > 1 or index <= MAX_LONE_TITLES)
        is_header = count > 2 or is_mostly_ours or is_wider or is_under_title
        matches.append(count if is_header else 0)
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
