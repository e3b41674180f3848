"""A user's table: which sheets and columns of a file it is, its rows, and what is left unused."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from htla.errors import InputError, Remedy
from htla.tables.files import AUTO_DETECT, ReadOptions
from htla.tables.layout import find_header
from htla.tables.sheets import Place, Sheet, column_letter, format_places, title_key
from htla.wording import first_few

MAX_README_LINES = 10


class Schema(NamedTuple):
    """What kind of table is wanted."""

    names: tuple[str, ...] = ()  # Our names for its columns.
    optional: tuple[str, ...] = ("id",)
    synonyms: tuple[str, ...] = ()  # Further titles by which its header is known.
    guess: Callable[["InputTable"], "InputTable"] | None = None  # Finds columns with other titles.
    stacks: bool = False  # Whether several sheets that each have the columns are all read.
    like: Sequence[str] = ()  # Texts that its own should look like, which settles its code page.
    # What is known of its labels: their classes, and whether a document may have several.
    classes: Sequence[str] = ()
    several: bool | None = None

    @property
    def required(self) -> list[str]:
        return [name for name in self.names if name not in self.optional]

    def title_keys(self, options: ReadOptions) -> set[str]:
        return {title_key(options.title(name)) for name in (*self.names, *self.synonyms)} - {""}


@dataclass(frozen=True)
class InputTable:
    """A file's cells, as the schema and the options make a table of them.

    Nothing is settled until it is asked for, so a page can show a table that lacks a column, and
    try other options without parsing the file again.
    """

    name: str
    description: str  # The detected format, in words.
    all_sheets: Sequence[Sheet]
    format_notices: Sequence[str] = ()
    decoding: str = ""  # Python's name for a text file's encoding. Empty for any other file.
    schema: Schema = field(default_factory=Schema)
    options: ReadOptions = AUTO_DETECT

    def using(self, **options: Any) -> "InputTable":
        return replace(self, options=self.options._replace(**options))

    def expecting(self, **schema: Any) -> "InputTable":
        return replace(self, schema=self.schema._replace(**schema))

    def with_columns(self, columns: Mapping[str, str]) -> "InputTable":
        """The same headers, with these titles for our columns. A sheet with none is left out."""
        columns = {**self.options.columns, **columns}
        used = [sheet for sheet in self.sheets if any(map(sheet.columns, columns.values()))]
        lines = {sheet.title: sheet.header_line for sheet in self.sheets}
        titles = tuple(sheet.title for sheet in used or self.sheets)
        return self.using(columns=columns, sheet=titles, header_lines=lines)

    @cached_property
    def sheets(self) -> list[Sheet]:
        """Those that the options name, else the one with our columns, else all that have some."""
        if self.options.sheet and not self.decoding:
            return list(map(self._with_header, self._named(self.options.sheet)))
        visible = [sheet for sheet in self.all_sheets if not sheet.hidden] or self.all_sheets
        names, required = (*self.schema.names, *self.schema.synonyms), set(self.schema.required)
        found = [
            (sheet, {name for name in names if sheet.columns(self.options.title(name))})
            for sheet in map(self._with_header, visible)
        ]
        complete = [(sheet, len(own)) for sheet, own in found if own >= required]
        if self.schema.stacks or not complete:
            return [sheet for sheet, own in found if own & required] or [s for s, _ in found]
        most = max(count for _, count in complete)
        best = [sheet for sheet, count in complete if count == most]
        if len(best) > 1 and not most:  # With no title to go by, a few lines are only a "Read me".
            largest = max(best, key=lambda sheet: len(sheet.lines))
            few = min(MAX_README_LINES, len(largest.lines) // 3)
            best = [each for each in best if len(each.lines) > few or each.header == largest.header]
        if len(best) > 1:
            raise self._which_sheet()
        return best

    @property
    def titles(self) -> dict[str, str]:
        """The columns' titles, by `title_key`. Stacked sheets' columns match by that."""
        return {title_key(title): title for sheet in self.sheets for title in sheet.titles}

    def title(self, name: str) -> str:
        """The title of our column, as the file spells it. Empty if it has none."""
        return self.titles.get(title_key(self.options.title(name)), "")

    def cells(self, title: str) -> list[str]:
        """All that stands under this title."""
        columns = (sheet.cells(i) for sheet in self.sheets for i in sheet.columns(title)[:1])
        return list(chain.from_iterable(columns))

    def has(self, name: str) -> bool:
        return any(self._indices(sheet, [name]) for sheet in self.sheets)

    def require(self, *names: str) -> None:
        for name in names:
            if not self.has(name):
                header = ", ".join(title for sheet in self.sheets for title in sheet.header)
                raise InputError(
                    f"{self.name} has no {self.options.title(name) or name!r} column: "
                    f"its header reads {header[:60]!r}. Name the right one with ",
                    Remedy("columns", f"{name}=NAME"),
                    ".",
                )

    def rows(self, *others: str) -> Iterator[tuple[Place, dict[str, str]]]:
        """Each row's place, and its cells in the schema's columns and these, if it has them."""
        names = *self.schema.names, *others
        sheets = [sheet.checked() for sheet in self.sheets]
        self.require(*self.schema.required, *filter(self.options.columns.get, names))
        for sheet in sheets:
            indices, width = self._indices(sheet, names), len(sheet.header)
            for line, cells in sheet.body:
                if any(cells[width:]):
                    raise InputError(
                        f"{self.name}, line {line}: {len(cells)} cells under {width} columns. "
                        "Put text that holds the separator in double quotes."
                    )
                row = {name: "".join(cells[i : i + 1]) for name, i in indices.items()}
                if "label" in row:  # People merge the cells of a label that several rows share.
                    row["label"] = sheet.merged.get((line, indices["label"]), row["label"])
                yield self._place(sheet, line), row

    def notices(self, *others: str) -> list[str]:
        """What was a guess, and the place of all text outside the schema's columns and these."""
        unused = []
        for sheet in self.sheets:
            if above := [line for line, _ in sheet.lines if line < sheet.header_line]:
                unused.append(f"{self._lines(sheet, above)}, above the header")
            if len(sheet.body) < len(sheet.below_header):
                ends = sorted(dict(sheet.below_header).keys() - dict(sheet.body).keys())
                unused.append(f"{self._lines(sheet, ends)}, as a further header, a total or a note")
            used = self._indices(sheet, (*self.schema.names, *others)).values()
            for index, title in enumerate(sheet.header):
                if index not in used and (lines := sheet.filled(index)):
                    it = f"the column {title[:30]!r}" if title else f"column {column_letter(index)}"
                    unused.append(f"{it} ({self._lines(sheet, lines)})")
        read = {sheet.title for sheet in self.sheets}
        unused += [
            f"the {'hidden sheet' if sheet.hidden else 'sheet'} {sheet.title!r}"
            for sheet in self.all_sheets
            if sheet.title not in read
        ]
        notice = f"{self.name} has text that is not used: {'; '.join(unused)}."
        return [*self.format_notices, notice] if unused else [*self.format_notices]

    def _with_header(self, sheet: Sheet) -> Sheet:
        if (line := self.options.header_lines.get(sheet.title)) is None:
            line, _ = sheet.lines[find_header(sheet.lines, self.schema.title_keys(self.options))[1]]
        return replace(sheet, header_line=line)

    def _named(self, titles: str | tuple[str, ...]) -> list[Sheet]:
        if isinstance(titles, tuple):
            return [sheet for title in titles for sheet in self.all_sheets if sheet.title == title]
        sheets = {title_key(sheet.title): sheet for sheet in self.all_sheets}
        listed = [titles] if title_key(titles) in sheets else titles.split(",")
        if not (keys := dict.fromkeys(map(title_key, listed))).keys() <= sheets.keys():
            raise self._which_sheet()
        return [sheets[key] for key in keys]

    def _which_sheet(self) -> InputError:
        titles = first_few([repr(sheet.title) for sheet in self.all_sheets])
        cause = f"{self.name} has the sheets {titles}. Choose one or more with "
        return InputError(cause, Remedy("sheet"), ".")

    def _indices(self, sheet: Sheet, names: Sequence[str]) -> dict[str, int]:
        found = {name: sheet.columns(self.options.title(name)) for name in names}
        if twice := [self.options.title(name) for name in names if len(found[name]) > 1]:
            raise InputError(f"{self.name} has more than one {twice[0]!r} column.")
        return {name: columns[0] for name, columns in found.items() if columns}

    def _place(self, sheet: Sheet, line: int) -> Place:
        return Place(line, sheet.title if len(self.sheets) > 1 else "")

    def _lines(self, sheet: Sheet, lines: Sequence[int]) -> str:
        return format_places([self._place(sheet, line) for line in lines])
