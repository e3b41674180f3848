"""Reading a translated batch, and checking it against the project."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import regex

from htla.datasets.labels import source_classes
from htla.datasets.table import ERROR_LEFT_OUT, LOST_LETTERS, MOJIBAKE
from htla.errors import InputError
from htla.features.spelling import normalize
from htla.features.text import fold_text
from htla.io.cells import could_be_reformatted, is_error, is_failed_translation
from htla.io.encodings import Decoding, has_lost_letters, is_mojibake
from htla.io.files import AUTO_DETECT, File, ReadOptions
from htla.io.grids import Place, format_places
from htla.io.sheets import Sheet, read_book
from htla.projects.state import ProjectState

COLUMNS = "id", "source", "target"
OPTIONAL = ("source",)
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]")
_AUTOCORRECTED = str.maketrans({"©": "c", "®": "r"})
_INNER_MARK = regex.compile(r"\p{L}\?+[ ,]+\p{Ll}")


class BatchRow(NamedTuple):
    place: Place
    id: str
    source: str  # May be empty.
    target: str


class Batch(NamedTuple):
    """A returned file, before it meets a project."""

    name: str
    rows: list[BatchRow]
    notices: tuple[str, ...] = ()
    decoding: Decoding | None = None


class ImportResult(NamedTuple):
    texts: dict[int, str]  # The new translations, by document.
    replaced: int
    unchanged: int
    untranslated: list[Place]
    unoffered: list[Place]  # New translations of documents that were in none of the batches.
    notices: list[str]
    classes: str

    def summary(self) -> str:
        added = len(self.texts) - self.replaced
        counts = {"added": added, "replaced": self.replaced, "already there": self.unchanged}
        parts = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items() if count)
        summary = f"Translations: {parts}." if parts else "No translation, so nothing changed."
        left = f" Still untranslated: {format_places(self.untranslated)}."
        return f"{summary}{left * bool(self.untranslated)} The project's labels: {self.classes}."


def read_batch(file: File, options: ReadOptions) -> Batch:
    return parse_batch(Sheet.read(file, COLUMNS, options, OPTIONAL))


def parse_batch(sheet: Sheet) -> Batch:
    records = sheet.records(["id", "target"], OPTIONAL)
    rows = [BatchRow(place, *(cells.get(name, "") for name in COLUMNS)) for place, cells in records]
    notices = sheet.notices([*COLUMNS, "words"] if _counts_words(sheet) else COLUMNS)
    if textless := [row.place for row in rows if row.id and not (row.source or row.target)]:
        notices.append(f"{sheet.name}, {format_places(textless)}: a row with no text.")
    rows = [row for row in rows if row.source or row.target]
    return Batch(sheet.name, rows, tuple(notices), sheet.book.decoding)


def _counts_words(sheet: Sheet) -> bool:
    """Whether the column `words` is as we wrote it, with nothing but numbers."""
    counts = (cells.get("words") for _, cells in sheet.records([], ["words"]))
    return all(count.isdecimal() for count in counts if count)


def check_batch(state: ProjectState, batch: Batch, replace: bool) -> ImportResult:
    """What the rows would add to the project. Raises InputError if any one of them is wrong."""
    matcher, by_document = _DocumentMatcher(state), dict[int, BatchRow]()
    problems, untranslated, doubts = [], [], defaultdict(list)
    for row in batch.rows:
        try:
            document = matcher.find(row)
            source = state.rows[document].source
            if is_failed_translation(row.target, source):
                doubts[ERROR_LEFT_OUT].append(row.place)
            elif row.target:
                _check_text(row, by_document.setdefault(document, row))
                if not replace:
                    _check_unreplaced(state.current(document), row, batch.decoding)
                if doubt := _doubt(source, row.target):
                    doubts[doubt].append(row.place)
                continue
            if not state.current(document):
                untranslated.append(row.place)
        except InputError as error:
            problems.append((row.place, error))
    if problems:
        (place, cause), *others = problems
        also = f" See {format_places([place for place, _ in others])} too." * bool(others)
        raise InputError(f"{batch.name}, {place}: {cause}{also} Nothing was added.")

    new = {i: row.target for i, row in by_document.items() if state.current(i) != row.target}
    known = {*chain(*state.batches), *state.versions}
    return ImportResult(
        texts=new,
        replaced=len(new.keys() & state.versions.keys()),
        unchanged=len(by_document) - len(new),
        untranslated=untranslated,
        unoffered=[by_document[i].place for i in new if i not in known],
        notices=[
            *batch.notices,
            *(f"{batch.name}, {format_places(at)}: {doubt}." for doubt, at in doubts.items()),
        ],
        classes=source_classes(state.rows),
    )


def unoffered_notice(name: str, places: list[Place]) -> str:
    return (
        f"{name}, {format_places(places)}: this project never offered that for translation, "
        "so the file may belong to another project."
    )


def holds_unadded_work(state: ProjectState, file: File) -> bool:
    """Whether any sheet is a batch with a source or a target that the project does not have."""
    known = {"", *(row.target for row in state.rows), *(entry.text for entry in state.history)}
    with suppress(InputError):  # Then it is no table.
        book = read_book(file, COLUMNS, AUTO_DETECT)
        for grid in book.grids:
            sheet = Sheet.of(book, COLUMNS, ReadOptions(sheet=(grid.title,)))
            if all(map(sheet.has, COLUMNS)):
                for _, cells in sheet.records(COLUMNS):
                    id_, source, target = (cells[name] for name in COLUMNS)
                    own = state.rows[state.index[id_]].source if id_ in state.index else source
                    is_new = source and target not in known and not is_error(target)
                    if is_new or (source and _match_key(source) != _match_key(own)):
                        return True
    return False


def _check_text(row: BatchRow, first: BatchRow) -> None:
    if first.target != row.target:
        raise InputError(f"the id {row.id!r} has another translation on {first.place}.")
    if is_mojibake(row.target):
        raise InputError(f"the target is {MOJIBAKE}. Have it saved again as CSV UTF-8 or .xlsx.")


def _check_unreplaced(current: str, row: BatchRow, decoding: Decoding | None) -> None:
    if current not in ("", row.target) and not (decoding and decoding.mends(current, row.target)):
        raise InputError(
            f"the id {row.id!r} has another translation already. --replace takes the new one, "
            "and keeps the old one on record."
        )


def _doubt(source: str, target: str) -> str:
    if fold_text(target) == fold_text(source):
        return "the target only repeats its source"
    is_lossy = has_lost_letters(target) or ("?" not in source and _INNER_MARK.search(target))
    return LOST_LETTERS if is_lossy else ""


class _DocumentMatcher:
    def __init__(self, state: ProjectState) -> None:
        self._rows, self._by_id = state.rows, state.index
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
            + " If translations were typed over the sources, give --columns source=,target=source."
            * (not row.target)
        )

    def _source_matches(self, document: int, row: BatchRow) -> bool:
        source = self._rows[document].source
        if not (source and row.source):
            return bool(source)
        if _match_key(source) == _match_key(row.source):
            return True
        # Saving in a code page turns an emoji or a foreign name into question marks.
        rest, returned = (
            _match_key(text.encode("ascii", "ignore").decode()) for text in (source, row.source)
        )
        return "?" in row.source and rest == returned and 2 * len(rest) > len(_match_key(source))

    def _candidates(self, row: BatchRow) -> Iterable[int]:
        if not row.source:
            return range(len(self._rows))
        if not self._by_text:
            for i, document in enumerate(self._rows):
                self._by_text[_match_key(document.source)].append(i)
        return self._by_text[_match_key(row.source)]


def _match_key(text: str) -> str:
    """The text's letters and digits, since autocorrect changes quotes, dashes, dots and case."""
    return _NOT_A_LETTER.sub("", normalize(text).translate(_AUTOCORRECTED)) or fold_text(text)
