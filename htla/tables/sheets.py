"""Any supported file as one table: its sheets and their headers, and what is left unused."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from htla.errors import InputError, Remedy
from htla.tables.files import SQLITE_SIGNATURE, File, ReadOptions
from htla.tables.formats import delimited, workbooks
from htla.tables.grids import (
    Book,
    Grid,
    Line,
    Place,
    column_letter,
    find_header,
    first_few,
    format_places,
    title_key,
)


def read_book(file: File, names: Sequence[str], options: ReadOptions) -> Book:
    """Read a file in whatever format it has. Our column `names` help to tell which."""
    content = file.decompressed()
    if content.startswith(SQLITE_SIGNATURE):
        raise InputError(f"{file.name} is a project file or another database, and not a table.")
    if content.startswith(workbooks.SIGNATURES):
        book = workbooks.read_workbook(file.name, content)
    else:
        book = delimited.read_text(file.name, content, _title_keys(names, options), options)
    if not (grids := [grid for grid in book.grids if grid.lines]):
        raise InputError(f"{file.name} is empty.")
    return replace(book, grids=grids)


def _title_keys(names: Sequence[str], options: ReadOptions) -> set[str]:
    return {title_key(options.column_title(name)) for name in names} - {""}


@dataclass(frozen=True)
class Part:
    """One grid's header, and the rows under it."""

    grid: Grid
    header_line: int
    header: list[str]
    body: list[Line]

    @classmethod
    def of(cls, grid: Grid, names: Sequence[str], options: ReadOptions) -> "Part":
        start = dict(options.header_lines).get(grid.title)
        if start is None:
            start = grid.lines[find_header(grid.lines, _title_keys(names, options))[1]][0]
        header = next((cells for line, cells in grid.lines if line == start), None)
        header = header or [""] * max(len(cells) for _, cells in grid.lines)
        body = [(line, cells) for line, cells in grid.lines if line > start and cells != header]
        return cls(grid, start, header, body)

    @cached_property
    def titles(self) -> list[str]:
        """A title for each column. One with none, or with another's, goes by its letter."""
        counts = Counter(map(title_key, self.header))
        return [
            title if title and counts[title_key(title)] == 1 else f"Column {column_letter(index)}"
            for index, title in enumerate(self.header)
        ]

    def columns(self, title: str) -> list[int]:
        key = title_key(title)
        return [
            index
            for index, pair in enumerate(zip(self.header, self.titles, strict=True))
            if key and key in map(title_key, pair)
        ]

    def filled(self, column: int) -> list[int]:
        """The lines that have text in this column. A column that only numbers the rows has none."""
        texts = {
            line: text for line, cells in self.body if (text := "".join(cells[column : column + 1]))
        }
        counters = (list(map(str, range(start, start + len(self.body)))) for start in (0, 1))
        return [] if list(texts.values()) in counters else list(texts)


@dataclass(frozen=True)
class Sheet:
    """A table as cleaned text. It may stack several sheets, whose columns then match by title."""

    book: Book
    parts: list[Part]
    options: ReadOptions

    @classmethod
    def read(
        cls,
        file: File,
        names: Sequence[str],
        options: ReadOptions,
        optional: Collection[str] = ("id",),
    ) -> "Sheet":
        return cls.of(read_book(file, names, options), names, options, optional)

    @classmethod
    def of(
        cls,
        book: Book,
        names: Sequence[str],
        options: ReadOptions,
        optional: Collection[str] = ("id",),
    ) -> "Sheet":
        """The sheet that has these columns of ours, or else all the sheets that have some."""
        if options.sheet and not book.decoding:
            grids = _named_grids(book, options.sheet)
            return cls(book, [Part.of(grid, names, options) for grid in grids], options)
        visible = [grid for grid in book.grids if not grid.hidden] or book.grids
        parts = [Part.of(grid, names, options) for grid in visible]
        needed = set(names) - set(optional)
        found = [
            (part, {n for n in names if part.columns(options.column_title(n))}) for part in parts
        ]
        if not (complete := [(part, len(own)) for part, own in found if own >= needed]):
            return cls(book, [part for part, own in found if own & needed] or parts, options)
        most = max(count for _, count in complete)
        if len(best := [part for part, count in complete if count == most]) > 1:
            raise _which_sheet(book)
        return cls(book, best, options)

    @property
    def name(self) -> str:
        return self.book.name

    @property
    def titles(self) -> list[str]:
        titles = (title for part in self.parts for title in part.titles)
        return list({title_key(title): title for title in titles}.values())

    def with_columns(self, columns: Mapping[str, str]) -> "Sheet":
        """A copy that uses these titles for our columns. An empty one says the file has none."""
        merged = tuple({**dict(self.options.columns), **columns}.items())
        used = [part for part in self.parts if any(part.columns(title) for _, title in merged)]
        return Sheet(self.book, used or self.parts, replace(self.options, columns=merged))

    def has(self, name: str) -> bool:
        return any(self._indices(part, [name]) for part in self.parts)

    def require(self, names: Sequence[str]) -> None:
        for name in names:
            if not self.has(name):
                titles = ", ".join(title for part in self.parts for title in part.header)
                raise InputError(
                    f"{self.name} has no {self.options.column_title(name) or name!r} column: "
                    f"its header reads {titles[:60]!r}. Name the right one with ",
                    Remedy("columns", f"{name}=NAME"),
                    ".",
                )

    def records(
        self, required: Sequence[str], optional: Sequence[str] = (), spanning: Collection[str] = ()
    ) -> Iterator[tuple[Place, dict[str, str]]]:
        """Each row's place and cells by name, without the columns that its sheet lacks.

        In the `spanning` columns, a merged cell counts for every row that it covers.
        """
        self.require([*required, *filter(dict(self.options.columns).get, optional)])
        for part in self.parts:
            indices = self._indices(part, [*required, *optional])
            for line, cells in part.body:
                if any(cells[len(part.header) :]):
                    raise InputError(
                        f"{self.name}, line {line}: {len(cells)} cells under {len(part.header)} "
                        "columns. Put text that holds the separator in double quotes."
                    )
                record = {name: "".join(cells[i : i + 1]) for name, i in indices.items()}
                for name in indices.keys() & spanning:
                    record[name] = part.grid.merged.get((line, indices[name]), record[name])
                yield self._place(part, line), record

    def notices(self, names: Sequence[str]) -> list[str]:
        """What was a guess, and the place of all text outside these columns of ours."""
        unused = []
        for part in self.parts:
            above = [line for line, _ in part.grid.lines if line < part.header_line]
            if above:
                unused.append(f"{self._lines(part, above)}, above the header")
            used = self._indices(part, names).values()
            for column, title in enumerate(part.header):
                if column not in used and (lines := part.filled(column)):
                    called = (
                        f"the column {title[:30]!r}" if title else f"column {column_letter(column)}"
                    )
                    unused.append(f"{called} ({self._lines(part, lines)})")
        read = {part.grid.title for part in self.parts}
        unused += [
            f"the {'hidden ' * grid.hidden}sheet {grid.title!r}"
            for grid in self.book.grids
            if grid.title not in read
        ]
        notice = f"{self.name} has text that is not used: {'; '.join(unused)}."
        return self.book.notices + [notice] * bool(unused)

    def _indices(self, part: Part, names: Sequence[str]) -> dict[str, int]:
        indices: dict[str, int] = {}
        for name in names:
            title = self.options.column_title(name)
            if len(columns := part.columns(title)) > 1:
                raise InputError(f"{self.name} has more than one {title!r} column.")
            if columns:
                indices[name] = columns[0]
        return indices

    def _place(self, part: Part, line: int) -> Place:
        return Place(line, part.grid.title if len(self.parts) > 1 else "")

    def _lines(self, part: Part, lines: Sequence[int]) -> str:
        return format_places([self._place(part, line) for line in lines])


def _named_grids(book: Book, titles: str | tuple[str, ...]) -> list[Grid]:
    grids = {title_key(grid.title): grid for grid in book.grids}
    if isinstance(titles, str):
        titles = (titles,) if title_key(titles) in grids else tuple(titles.split(","))
    keys = dict.fromkeys(map(title_key, titles))
    if not keys.keys() <= grids.keys():
        raise _which_sheet(book)
    return [grids[key] for key in keys]


def _which_sheet(book: Book) -> InputError:
    titles = first_few([repr(grid.title) for grid in book.grids])
    return InputError(
        f"{book.name} has the sheets {titles}. Choose one or more with ", Remedy("sheet"), "."
    )
