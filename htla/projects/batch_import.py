"""A batch as it comes back from the translator, checked against the project."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from htla.datasets.table import RUINED, on_lines
from htla.errors import InputError
from htla.features.text import fold_text
from htla.io.cells import could_be_reformatted
from htla.io.encodings import WESTERN, is_mojibake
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
    texts: dict[int, str]  # What is new, by document.
    replaced: int
    known: int
    warnings: list[str]

    def reading(self) -> str:
        counts = {"added": len(self.texts) - self.replaced, "replaced": self.replaced}
        counts["already there"] = self.known
        told = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        return f"Translations: {told}." if told else "No target is filled in, so nothing changed."


def read_batch(file: File, read_options: ReadOptions) -> list[BatchRow]:
    return batch_rows(Sheet.read(file, COLUMNS, read_options))


def batch_rows(sheet: Sheet) -> list[BatchRow]:
    """Rows with no text, such as a total, are passed over."""
    records = sheet.records(["id", "target"], ["source"])
    answers = (
        BatchRow(line, *(cells.get(name, "") for name in COLUMNS)) for line, cells in records
    )
    return [answer for answer in answers if answer.source or answer.target]


def check(
    state: ProjectState, name: str, answers: Iterable[BatchRow], replace: bool
) -> ImportResult:
    """Refuses all of it if any row is wrong."""
    finder, texts = _DocumentMatcher(state), dict[int, BatchRow]()
    problems, echoes = [], []
    for answer in answers:
        try:
            document = finder.find(answer)
            if answer.target:
                _check_text(state, document, answer, texts.setdefault(document, answer), replace)
        except InputError as error:
            problems.append((answer.line, error))
            continue
        if fold_text(answer.target) == fold_text(state.rows[document].source):
            echoes.append(answer.line)
    if problems:
        (line, cause), *others = problems
        also = f" See {on_lines([line for line, _ in others])} too." * bool(others)
        raise InputError(f"{name}, line {line}: {cause}{also} Nothing was added.")

    new = {
        document: answer.target
        for document, answer in texts.items()
        if state.versions.get(document, [""])[-1] != answer.target
    }
    warnings = [f"{name}, {on_lines(echoes)}: the target only repeats its source."] * bool(echoes)
    return ImportResult(
        new, len(new.keys() & state.versions.keys()), len(texts) - len(new), warnings
    )


def _check_text(
    state: ProjectState, document: int, answer: BatchRow, first: BatchRow, replace: bool
) -> None:
    id_ = state.rows[document].id
    if first.target != answer.target:
        raise InputError(f"the id {id_!r} has another translation on line {first.line}.")
    if is_mojibake(answer.target):
        raise InputError(f"the target is {RUINED}. Have it saved again as CSV UTF-8 or .xlsx.")
    if answer.target in ("#NAME?", "#VALUE!", "#REF!", "#N/A", "#ERROR!"):
        raise InputError(f"the target is a spreadsheet's error, {answer.target}.")
    if not replace and state.versions.get(document, [answer.target])[-1] != answer.target:
        raise InputError(
            f"the id {id_!r} has another translation already. --replace takes the new one, "
            "and keeps the old one on record."
        )


class _DocumentMatcher:
    def __init__(self, state: ProjectState) -> None:
        self._rows = state.rows
        self._by_id = {row.id: at for at, row in enumerate(state.rows)}
        self._by_text: dict[str, list[int]] = defaultdict(list)

    def find(self, answer: BatchRow) -> int:
        """A spreadsheet may have reformatted the id, and then the source vouches for it."""
        exact = self._by_id.get(answer.id)
        if exact is not None and self._agrees(exact, answer):
            return exact
        alike = [
            at
            for at in self._candidates(answer)
            if could_be_reformatted(answer.id, self._rows[at].id) and self._agrees(at, answer)
        ]
        if alike and (answer.source or len(alike) == 1):
            return alike[0]
        if exact is None:
            raise InputError(f"the id {answer.id!r} is unknown.")
        if not self._rows[exact].source:
            raise InputError(
                f"the id {answer.id!r} is a target document, with nothing to translate."
            )
        raise InputError(
            f"the source does not match the id {answer.id!r}, whose text starts "
            f"{self._rows[exact].source[:40]!r}."
        )

    def _agrees(self, document: int, answer: BatchRow) -> bool:
        source = self._rows[document].source
        if not (source and answer.source):
            return bool(source)
        # Saving as Windows-1252 turns an emoji or a foreign name into question marks.
        western = source.encode(WESTERN, "ignore").decode(WESTERN)
        lossy = len(western) > len(source) / 2 and _key(western, "?") == _key(answer.source, "?")
        return _key(source) == _key(answer.source) or (lossy and western != source)

    def _candidates(self, answer: BatchRow) -> Iterable[int]:
        if not answer.source:
            return range(len(self._rows))
        if not self._by_text:
            for at, row in enumerate(self._rows):
                self._by_text[_key(row.source)].append(at)
        return self._by_text[_key(answer.source)]


def _key(text: str, without: str = "") -> str:
    return fold_text(text.replace(without, "")).lstrip("'")
