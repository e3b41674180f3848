"""Reading any supported file as a header and rows, with its format and header detected."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from htla.errors import InputError
from htla.features.text import fold_text
from htla.io import delimited
from htla.io.cells import clean
from htla.io.encodings import detect_encoding
from htla.io.files import MAX_CELL, MAX_COLUMNS, MAX_ROWS, File, Line, ReadOptions

HEADER_SEARCH_ROWS = 30
_SEP_LINE = re.compile(r'(?i)"?sep=(.)"?\W*')
_JSON_START = re.compile(r'[\[{]\s*($|["{])')

OpenRows = Callable[[], Iterator[Line]]


@dataclass(frozen=True)
class Sheet:
    """A table's header, and the rows under it as cleaned text."""

    name: str
    description: str  # The detected format, in words.
    header: list[str]
    lines: list[Line]
    read_options: ReadOptions

    @classmethod
    def read(cls, file: File, names: Sequence[str], read_options: ReadOptions) -> "Sheet":
        """Read a file. Its header is the row that has the most of these column names."""
        wanted = {fold_text(read_options.column_title(name)) for name in names}
        content = file.decompressed()
        if content.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(
                f"{file.name} is an old or password-protected Excel file. Save it as .xlsx or CSV."
            )
        reader = _read_workbook if content.startswith(b"PK\x03\x04") else _read_text
        description, lines = reader(file.name, content, wanted, read_options)
        if not lines:
            raise InputError(f"{file.name} is empty.")
        start = _find_header(lines[:HEADER_SEARCH_ROWS], wanted)[1]
        header = lines[start][1]
        body = [line for line in lines[start + 1 :] if line[1] != header]
        return cls(file.name, description, header, body, read_options)

    def with_columns(self, columns: Mapping[str, str]) -> "Sheet":
        """A copy that uses these titles for our columns. An empty one says the file has none."""
        options = replace(self.read_options, columns=tuple(columns.items()))
        return replace(self, read_options=options)

    def column(self, name: str) -> int | None:
        """The index of the column with this name of ours, or None."""
        title = self.read_options.column_title(name)
        indices = [i for i, cell in enumerate(self.header) if fold_text(cell) == fold_text(title)]
        if len(indices) > 1:
            raise InputError(f"{self.name} has more than one {title!r} column.")
        return indices[0] if indices and title else None

    def require(self, names: Sequence[str]) -> None:
        for name in names:
            if self.column(name) is None:
                raise InputError(
                    f"{self.name} has no {self.read_options.column_title(name) or name!r} column: "
                    f"its header reads {', '.join(self.header)[:60]!r}. Name the right one with "
                    f"--columns {name}=NAME."
                )

    def records(
        self, required: Sequence[str], optional: Sequence[str] = ()
    ) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line number and cells by name, without optional columns that are absent."""
        titles = dict(self.read_options.columns)
        self.require([*required, *filter(titles.get, optional)])
        names = *required, *optional
        indices = {name: i for name in names if (i := self.column(name)) is not None}
        for line, cells in self.lines:
            if any(cells[len(self.header) :]):
                raise InputError(
                    f"{self.name}, line {line}: {len(cells)} cells under {len(self.header)} "
                    "columns. Put text that holds the separator in double quotes."
                )
            yield line, {name: "".join(cells[i : i + 1]) for name, i in indices.items()}


def _read_workbook(
    name: str, content: bytes, wanted: set[str], read_options: ReadOptions
) -> tuple[str, list[Line]]:
    from htla.io import workbooks

    sheets = workbooks.read_sheets(name, content)
    if read_options.sheet:
        titles = [title for title in sheets if fold_text(title) == fold_text(read_options.sheet)]
    else:
        scores = {title: _header_score(name, rows, wanted) for title, rows in sheets.items()}
        best = max(scores.values(), default=(0, 0))
        titles = [title for title, score in scores.items() if score[0] == best[0] and score[1]]
        titles = titles or list(sheets)[:1]
    if len(titles) != 1:
        raise InputError(
            f"{name} has the sheets {', '.join(map(repr, sheets))[:100]}. Choose one with --sheet."
        )
    return f"Excel, sheet {titles[0]!r}", list(_clean_rows(name, sheets[titles[0]]))


def _read_text(
    name: str, content: bytes, wanted: set[str], read_options: ReadOptions
) -> tuple[str, list[Line]]:
    encoding = detect_encoding(name, content, read_options.encoding)
    description = encoding.upper().removesuffix("-SIG")

    def open_text() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), encoding)

    first = next(filter(None, map(str.strip, open_text())), "")
    if _JSON_START.match(first):
        lines = list(_clean_rows(name, partial(delimited.json_rows, name, open_text)))
        return f"JSON Lines, {description}", lines

    sep_line = _SEP_LINE.fullmatch(next(open_text(), "").rstrip("\n"))
    given = read_options.delimiter or (sep_line and sep_line[1])
    delimiter = given or _detect_delimiter(name, open_text, wanted)
    if len(delimiter) != 1 or delimiter in '"\r\n ':
        raise InputError(f"{delimiter!r} cannot separate cells. Name another with --delimiter.")
    titles = {char: f"separated by {title}s" for title, char in delimited.DELIMITERS.items()}
    description = f"{description} text, {titles.get(delimiter, 'in one column')}"
    rows = partial(delimited.csv_rows, name, open_text, delimiter)
    try:
        lines = list(_clean_rows(name, rows))
    except delimited.QuoteError:
        if delimiter not in ("\t", delimited.NO_DELIMITER):
            raise
        lines = list(_clean_rows(name, partial(rows, quoted=False)))
    return description, lines[bool(sep_line) :]


def _detect_delimiter(name: str, open_text: delimited.OpenText, wanted: set[str]) -> str:
    """The delimiter under which the first rows look most like the wanted table."""

    def score(delimiter: str) -> tuple[int, int]:
        return _header_score(name, partial(delimited.csv_rows, name, open_text, delimiter), wanted)

    # With no wanted name to go by, one column is the last resort.
    one_column = score(delimited.NO_DELIMITER)[0], 1
    best = max(delimited.DELIMITERS.values(), key=score)
    return best if score(best) > one_column else delimited.NO_DELIMITER


def _header_score(name: str, rows: OpenRows, wanted: set[str]) -> tuple[int, int]:
    """The number of wanted names in the header, and the header's width."""
    lines: list[Line] = []
    with suppress(InputError):  # The full read reports it, if this candidate wins.
        lines.extend(islice(_clean_rows(name, rows), HEADER_SEARCH_ROWS))
    if not lines:
        return 0, 0
    matches, start = _find_header(lines, wanted)
    return matches, len(lines[start][1])


def _find_header(lines: list[Line], wanted: set[str]) -> tuple[int, int]:
    """The header's number of wanted names, and its index. With none, it is the first full row."""
    matches = [len(wanted.intersection(map(fold_text, cells))) for _, cells in lines]
    if any(matches):
        return max(matches), matches.index(max(matches))
    widths = [sum(map(bool, cells)) for _, cells in lines]
    median_width = sorted(widths)[len(widths) // 2]
    return 0, next(index for index, width in enumerate(widths) if width >= median_width)


def _clean_rows(name: str, rows: OpenRows) -> Iterator[Line]:
    """The non-blank rows, cleaned and checked against the limits."""
    count = 0
    for line, cells in rows():
        if any(cells[MAX_COLUMNS:]):
            raise InputError(f"{name}, line {line} is beyond the limit of {MAX_COLUMNS:,} columns.")
        if max(map(len, cells), default=0) > MAX_CELL:
            raise InputError(delimited.cell_too_long(name, line))
        if any(cells := [cell and clean(cell) for cell in cells[:MAX_COLUMNS]]):
            if (count := count + 1) > MAX_ROWS + 1:
                raise InputError(f"{name} is beyond the limit of {MAX_ROWS:,} rows.")
            yield line, cells
