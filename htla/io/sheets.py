"""From any supported file to a header and rows, and from those to named cells."""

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
from htla.io.encodings import encoding_of
from htla.io.files import MAX_CELL, MAX_COLUMNS, MAX_ROWS, File, Line, ReadOptions

LOOK_AHEAD = 30  # Rows among which the header is sought.
_SEP = re.compile(r'(?i)"?sep=(.)"?\W*')
_JSON = re.compile(r'[\[{]\s*($|["{])')

Rows = Callable[[], Iterator[Line]]


@dataclass(frozen=True)
class Sheet:
    name: str
    form: str  # How the file was understood, in words.
    header: list[str]
    lines: list[Line]
    read_options: ReadOptions

    @classmethod
    def read(cls, file: File, names: Sequence[str], read_options: ReadOptions) -> "Sheet":
        """The header is the row that has the most of these column names."""
        wanted = {fold_text(dict(read_options.columns).get(name, name)) for name in names}
        content = file.unpacked()
        if content.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(
                f"{file.name} is an old or password-protected Excel file. Save it as .xlsx or CSV."
            )
        choose = _workbook if content.startswith(b"PK\x03\x04") else _text
        form, lines = choose(file.name, content, wanted, read_options)
        if not lines:
            raise InputError(f"{file.name} is empty.")
        start = _header(lines[:LOOK_AHEAD], wanted)[1]
        header = lines[start][1]
        body = [line for line in lines[start + 1 :] if line[1] != header]
        return cls(file.name, form, header, body, read_options)

    def mapped(self, columns: Mapping[str, str]) -> "Sheet":
        """With these titles for our columns. An empty one says that the file has none."""
        return replace(
            self, read_options=replace(self.read_options, columns=tuple(columns.items()))
        )

    def column(self, name: str) -> int | None:
        title = dict(self.read_options.columns).get(name, name)
        places = [
            place for place, own in enumerate(self.header) if fold_text(own) == fold_text(title)
        ]
        if len(places) > 1:
            raise InputError(f"{self.name} has more than one {title!r} column.")
        return places[0] if places and title else None

    def require(self, names: Sequence[str]) -> None:
        for name in names:
            if self.column(name) is None:
                raise InputError(
                    f"{self.name} has no {dict(self.read_options.columns).get(name) or name!r} "
                    "column: "
                    f"its header reads {', '.join(self.header)[:60]!r}. Name the right one with "
                    f"--columns {name}=NAME."
                )

    def records(
        self, required: Sequence[str], optional: Sequence[str] = ()
    ) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line and cells. An optional column that the file lacks has no entry."""
        self.require(
            [*required, *(name for name in optional if dict(self.read_options.columns).get(name))]
        )
        places = {
            name: at for name in (*required, *optional) if (at := self.column(name)) is not None
        }
        for line, cells in self.lines:
            if any(cells[len(self.header) :]):
                raise InputError(
                    f"{self.name}, line {line}: {len(cells)} cells under {len(self.header)} "
                    "columns. Put text that holds the separator in double quotes."
                )
            yield line, {name: "".join(cells[at : at + 1]) for name, at in places.items()}


def _workbook(
    name: str, content: bytes, wanted: set[str], read_options: ReadOptions
) -> tuple[str, list[Line]]:
    from htla.io import workbooks

    sheets = workbooks.sheets(name, content)
    if read_options.sheet:
        titles = [title for title in sheets if fold_text(title) == fold_text(read_options.sheet)]
    else:
        scores = {title: _likeness(name, rows, wanted) for title, rows in sheets.items()}
        best = max(scores.values(), default=(0, 0))
        titles = [title for title, score in scores.items() if score[0] == best[0] and score[1]]
        titles = titles or list(sheets)[:1]
    if len(titles) != 1:
        raise InputError(
            f"{name} has the sheets {', '.join(map(repr, sheets))[:100]}. Choose one with --sheet."
        )
    return f"Excel, sheet {titles[0]!r}", list(_filled(name, sheets[titles[0]]))


def _text(
    name: str, content: bytes, wanted: set[str], read_options: ReadOptions
) -> tuple[str, list[Line]]:
    encoding = encoding_of(name, content, read_options.encoding)
    form = encoding.upper().removesuffix("-SIG")

    def text() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), encoding)

    first = next(filter(None, map(str.strip, text())), "")
    if _JSON.match(first):
        return f"JSON Lines, {form}", list(_filled(name, partial(delimited.json_lines, name, text)))

    stated = _SEP.fullmatch(next(text(), "").rstrip("\n"))
    delimiter = read_options.delimiter or (stated and stated[1]) or _delimiter(name, text, wanted)
    if len(delimiter) != 1 or delimiter in '"\r\n ':
        raise InputError(f"{delimiter!r} cannot separate cells. Name another with --delimiter.")
    titles = {sign: f"separated by {title}s" for title, sign in delimited.DELIMITERS.items()}
    form = f"{form} text, {titles.get(delimiter, 'in one column')}"
    rows = partial(delimited.separated, name, text, delimiter)
    try:
        lines = list(_filled(name, rows))
    except delimited.QuoteError:
        if delimiter not in ("\t", delimited.NO_DELIMITER):
            raise
        lines = list(_filled(name, partial(rows, quoted=False)))
    return form, lines[bool(stated) :]


def _delimiter(name: str, text: delimited.Text, wanted: set[str]) -> str:
    """The one under which the first rows look most like the wanted table."""

    def likeness(delimiter: str) -> tuple[int, int]:
        return _likeness(name, partial(delimited.separated, name, text, delimiter), wanted)

    # With no wanted name to go by, one column is the last resort.
    alone = likeness(delimited.NO_DELIMITER)[0], 1
    best = max(delimited.DELIMITERS.values(), key=likeness)
    return best if likeness(best) > alone else delimited.NO_DELIMITER


def _likeness(name: str, rows: Rows, wanted: set[str]) -> tuple[int, int]:
    """The wanted names in the header, and the header's width."""
    lines: list[Line] = []
    with suppress(InputError):  # The whole reading will report it, if this way wins.
        lines.extend(islice(_filled(name, rows), LOOK_AHEAD))
    if not lines:
        return 0, 0
    found, start = _header(lines, wanted)
    return found, len(lines[start][1])


def _header(lines: list[Line], wanted: set[str]) -> tuple[int, int]:
    """How many wanted names it has, and its place. Without any, it is the first full row."""
    found = [len(wanted.intersection(map(fold_text, cells))) for _, cells in lines]
    if any(found):
        return max(found), found.index(max(found))
    widths = [sum(map(bool, cells)) for _, cells in lines]
    usual = sorted(widths)[len(widths) // 2]
    return 0, next(place for place, width in enumerate(widths) if width >= usual)


def _filled(name: str, rows: Rows) -> Iterator[Line]:
    """The rows that are not blank, cleaned, within the limits."""
    count = 0
    for line, cells in rows():
        if any(cells[MAX_COLUMNS:]):
            raise InputError(f"{name}, line {line} is beyond the limit of {MAX_COLUMNS:,} columns.")
        if max(map(len, cells), default=0) > MAX_CELL:
            raise InputError(delimited.too_long(name, line))
        if any(cells := [cell and clean(cell) for cell in cells[:MAX_COLUMNS]]):
            if (count := count + 1) > MAX_ROWS + 1:
                raise InputError(f"{name} is beyond the limit of {MAX_ROWS:,} rows.")
            yield line, cells
