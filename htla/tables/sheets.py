"""One sheet's cells before any column has a meaning: its header, and the places of its rows."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from htla.errors import InputError, Message
from htla.features.words import word_key
from htla.tables.cells import clean
from htla.tables.files import MAX_CELL, MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from htla.tables.layout import Line, count_subheaders, find_footer
from htla.wording import first_few

CLASS_SHEET = "htla classes"  # The choices of a drop-down list, in a workbook that we wrote.


@dataclass(frozen=True)
class Sheet:
    """The non-blank rows of a text file, or of one sheet of a workbook."""

    lines: list[Line]
    title: str = ""
    hidden: bool = False
    # By line and column, the text of the merged cell that covers a cell from above.
    merged: Mapping[tuple[int, int], str] = field(default_factory=dict)
    width: int = 0  # In a workbook, whose rows end at their last filled cell.
    excess: str = ""  # The limit that it is beyond, which matters only if it is read.
    header_line: int = 0  # Line 0 has JSON Lines' keys, and elsewhere says that there is no header.

    @classmethod
    def of(cls, name: str, rows: Iterable[Line]) -> "Sheet":
        """The non-blank rows, cleaned, and cut to the limits."""
        lines, size, excess = list[Line](), 0, ""
        for line, cells in rows:
            if any(cells[MAX_COLUMNS:]):
                limit = f"the limit of {MAX_COLUMNS:,} columns"
                excess = excess or f"{name}, line {line} is beyond {limit}."
            if max(map(len, cells), default=0) > MAX_CELL:
                excess = excess or str(cell_too_long(name, line))
            if any(cells := [cell and clean(cell) for cell in cells[:MAX_COLUMNS]]):
                if len(lines) > MAX_ROWS:
                    return cls(lines, excess=f"{name} is beyond the limit of {MAX_ROWS:,} rows.")
                if (size := size + len(cells)) > MAX_CELLS:
                    return cls(lines, excess=f"{name} is beyond the limit of {MAX_CELLS:,} cells.")
                lines.append((line, cells))
        return cls(lines, excess=excess)

    def checked(self) -> "Sheet":
        if self.excess:
            raise InputError(self.excess)
        return self

    @cached_property
    def header(self) -> list[str]:
        header = self._header_cells or [""] * max(len(cells) for _, cells in self.lines)
        return header + [""] * (self.width - len(header))

    @cached_property
    def _header_cells(self) -> list[str]:
        return next((cells for line, cells in self.lines if line == self.header_line), [])

    @cached_property
    def below_header(self) -> list[Line]:
        start, header = self.header_line, self._header_cells
        return [row for row in self.lines if row[0] > start and row[1] != header]

    @cached_property
    def body(self) -> list[Line]:
        """The rows of data, without any further header rows and totals."""
        rows = self.below_header
        return rows[count_subheaders(rows) if self.header_line else 0 : find_footer(rows)]

    @cached_property
    def titles(self) -> list[str]:
        """A title for each column. One with none, or with another's, goes by its letter."""
        counts = Counter(map(title_key, self.header))
        return [
            title if title and counts[title_key(title)] == 1 else f"Column {column_letter(index)}"
            for index, title in enumerate(self.header)
        ]

    def columns(self, title: str) -> list[int]:
        return self._columns_by_key.get(title_key(title), [])

    @cached_property
    def _columns_by_key(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for index, titles in enumerate(zip(self.header, self.titles, strict=True)):
            for key in set(map(title_key, titles)) - {""}:
                columns.setdefault(key, []).append(index)
        return columns

    def cells(self, column: int) -> list[str]:
        if column not in self._filled_columns:
            return [""] * len(self.body)
        return ["".join(cells[column : column + 1]) for _, cells in self.body]

    @cached_property
    def _filled_columns(self) -> set[int]:
        return {index for _, cells in self.body for index, cell in enumerate(cells) if cell}

    def filled(self, column: int) -> list[int]:
        """The lines that have text in this column. A column that only numbers the rows has none."""
        if not any(cells := self.cells(column)):
            return []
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
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def title_key(title: str) -> str:
    return word_key(title)


def cell_too_long(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line} has a cell beyond the limit of {MAX_CELL:,} characters."
    )
