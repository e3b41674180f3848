"""Reading a translated batch, and checking it against the project."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from htla.datasets.table import MOJIBAKE, format_lines
from htla.errors import InputError
from htla.features.text import fold_text
from htla.io.cells import could_be_reformatted
from htla.io.encodings import WINDOWS_1252, is_mojibake
from htla.io.files import File, ReadOptions
from htla.io.sheets import Sheet
from htla.projects.state import ProjectState

COLUMNS = "id", "source", "target"


class BatchRow(NamedTuple):
    line: int
    id: str
    source: str  # May be empty.
    target: str


class ImportResult(NamedTuple):
    texts: dict[int, str]  # The new translations, by document.
    replaced: int
    unchanged: int
    warnings: list[str]

    def summary(self) -> str:
        added = len(self.texts) - self.replaced
        counts = {"added": added, "replaced": self.replaced, "already there": self.unchanged}
        parts = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items() if count)
        return f"Translations: {parts}." if parts else "No target is filled in, so nothing changed."


def read_batch(file: File, read_options: ReadOptions) -> list[BatchRow]:
    return batch_rows(Sheet.read(file, COLUMNS, read_options))


def batch_rows(sheet: Sheet) -> list[BatchRow]:
    """The sheet's rows, without those that have no text, such as a total."""
    records = sheet.records(["id", "target"], ["source"])
    rows = (BatchRow(line, *(cells.get(name, "") for name in COLUMNS)) for line, cells in records)
    return [row for row in rows if row.source or row.target]


def check_batch(
    state: ProjectState, name: str, rows: Iterable[BatchRow], replace: bool
) -> ImportResult:
    """What the rows would add to the project. Raises InputError if any one of them is wrong."""
    matcher, by_document = _DocumentMatcher(state), dict[int, BatchRow]()
    problems, copied_lines = [], []
    for row in rows:
        try:
            document = matcher.find(row)
            if row.target:
                _check_text(state, document, row, by_document.setdefault(document, row), replace)
        except InputError as error:
            problems.append((row.line, error))
            continue
        if fold_text(row.target) == fold_text(state.rows[document].source):
            copied_lines.append(row.line)
    if problems:
        (line, cause), *others = problems
        also = f" See {format_lines([line for line, _ in others])} too." * bool(others)
        raise InputError(f"{name}, line {line}: {cause}{also} Nothing was added.")

    new = {
        document: row.target
        for document, row in by_document.items()
        if state.versions.get(document, [""])[-1] != row.target
    }
    replaced, unchanged = len(new.keys() & state.versions.keys()), len(by_document) - len(new)
    warning = f"{name}, {format_lines(copied_lines)}: the target only repeats its source."
    return ImportResult(new, replaced, unchanged, [warning] if copied_lines else [])


def _check_text(
    state: ProjectState, document: int, row: BatchRow, first: BatchRow, replace: bool
) -> None:
    id_ = state.rows[document].id
    if first.target != row.target:
        raise InputError(f"the id {id_!r} has another translation on line {first.line}.")
    if is_mojibake(row.target):
        raise InputError(f"the target is {MOJIBAKE}. Have it saved again as CSV UTF-8 or .xlsx.")
    if row.target in ("#NAME?", "#VALUE!", "#REF!", "#N/A", "#ERROR!"):
        raise InputError(f"the target is a spreadsheet's error, {row.target}.")
    if not replace and state.versions.get(document, [row.target])[-1] != row.target:
        raise InputError(
            f"the id {id_!r} has another translation already. --replace takes the new one, "
            "and keeps the old one on record."
        )


class _DocumentMatcher:
    def __init__(self, state: ProjectState) -> None:
        self._rows = state.rows
        self._by_id = {row.id: i for i, row in enumerate(state.rows)}
        self._by_text: dict[str, list[int]] = defaultdict(list)

    def find(self, row: BatchRow) -> int:
        """The row's document. If a spreadsheet reformatted the id, the source text confirms it."""
        exact = self._by_id.get(row.id)
        if exact is not None and self._source_matches(exact, row):
            return exact
        matches = [
            i
            for i in self._candidates(row)
            if could_be_reformatted(row.id, self._rows[i].id) and self._source_matches(i, row)
        ]
        if matches and (row.source or len(matches) == 1):
            return matches[0]
        if exact is None:
            raise InputError(f"the id {row.id!r} is unknown.")
        if not self._rows[exact].source:
            raise InputError(f"the id {row.id!r} is a target document, with nothing to translate.")
        raise InputError(
            f"the source does not match the id {row.id!r}, whose text starts "
            f"{self._rows[exact].source[:40]!r}."
        )

    def _source_matches(self, document: int, row: BatchRow) -> bool:
        source = self._rows[document].source
        if not (source and row.source):
            return bool(source)
        # Saving as Windows-1252 turns an emoji or a foreign name into question marks.
        encodable = source.encode(WINDOWS_1252, "ignore").decode(WINDOWS_1252)
        lossy = len(source) / 2 < len(encodable) < len(source)
        if lossy and _match_key(encodable, "?") == _match_key(row.source, "?"):
            return True
        return _match_key(source) == _match_key(row.source)

    def _candidates(self, row: BatchRow) -> Iterable[int]:
        if not row.source:
            return range(len(self._rows))
        if not self._by_text:
            for i, document in enumerate(self._rows):
                self._by_text[_match_key(document.source)].append(i)
        return self._by_text[_match_key(row.source)]


def _match_key(text: str, without: str = "") -> str:
    return fold_text(text.replace(without, "")).lstrip("'")
