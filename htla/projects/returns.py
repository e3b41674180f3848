"""A batch as it comes back from the translator, checked against the project."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from htla.corpora.table import RUINED, on_lines
from htla.errors import InputError
from htla.features.text import folded
from htla.projects.ledger import Ledger
from htla.tables.cells import could_be_reformatted
from htla.tables.encodings import WESTERN, is_ruined
from htla.tables.files import File, Hints
from htla.tables.sheets import Sheet

COLUMNS = "id", "source", "target"


class Answer(NamedTuple):
    line: int
    id: str
    source: str  # May be empty.
    target: str


class Receipt(NamedTuple):
    texts: dict[int, str]  # What is new, by document.
    replaced: int
    known: int
    warnings: list[str]

    def reading(self) -> str:
        counts = {"added": len(self.texts) - self.replaced, "replaced": self.replaced}
        counts["already there"] = self.known
        told = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        return f"Translations: {told}." if told else "No target is filled in, so nothing changed."


def read_answers(file: File, hints: Hints) -> list[Answer]:
    return answers_of(Sheet.read(file, COLUMNS, hints))


def answers_of(sheet: Sheet) -> list[Answer]:
    """Rows with no text, such as a total, are passed over."""
    records = sheet.records(["id", "target"], ["source"])
    answers = (Answer(line, *(cells.get(name, "") for name in COLUMNS)) for line, cells in records)
    return [answer for answer in answers if answer.source or answer.target]


def check(ledger: Ledger, name: str, answers: Iterable[Answer], replace: bool) -> Receipt:
    """Refuses all of it if any row is wrong."""
    finder, texts = _Finder(ledger), dict[int, Answer]()
    problems, echoes = [], []
    for answer in answers:
        try:
            document = finder.find(answer)
            if answer.target:
                _check_text(ledger, document, answer, texts.setdefault(document, answer), replace)
        except InputError as error:
            problems.append((answer.line, error))
            continue
        if folded(answer.target) == folded(ledger.rows[document].source):
            echoes.append(answer.line)
    if problems:
        (line, cause), *others = problems
        also = f" See {on_lines([line for line, _ in others])} too." * bool(others)
        raise InputError(f"{name}, line {line}: {cause}{also} Nothing was added.")

    new = {
        document: answer.target
        for document, answer in texts.items()
        if ledger.versions.get(document, [""])[-1] != answer.target
    }
    warnings = [f"{name}, {on_lines(echoes)}: the target only repeats its source."] * bool(echoes)
    return Receipt(new, len(new.keys() & ledger.versions.keys()), len(texts) - len(new), warnings)


def _check_text(
    ledger: Ledger, document: int, answer: Answer, first: Answer, replace: bool
) -> None:
    id_ = ledger.rows[document].id
    if first.target != answer.target:
        raise InputError(f"the id {id_!r} has another translation on line {first.line}.")
    if is_ruined(answer.target):
        raise InputError(f"the target is {RUINED}. Have it saved again as CSV UTF-8 or .xlsx.")
    if answer.target in ("#NAME?", "#VALUE!", "#REF!", "#N/A", "#ERROR!"):
        raise InputError(f"the target is a spreadsheet's error, {answer.target}.")
    if not replace and ledger.versions.get(document, [answer.target])[-1] != answer.target:
        raise InputError(
            f"the id {id_!r} has another translation already. --replace takes the new one, "
            "and keeps the old one on record."
        )


class _Finder:
    def __init__(self, ledger: Ledger) -> None:
        self._rows = ledger.rows
        self._by_id = {row.id: at for at, row in enumerate(ledger.rows)}
        self._by_text: dict[str, list[int]] = defaultdict(list)

    def find(self, answer: Answer) -> int:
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

    def _agrees(self, document: int, answer: Answer) -> bool:
        source = self._rows[document].source
        if not (source and answer.source):
            return bool(source)
        # Saving as Windows-1252 turns an emoji or a foreign name into question marks.
        western = source.encode(WESTERN, "ignore").decode(WESTERN)
        lossy = len(western) > len(source) / 2 and _key(western, "?") == _key(answer.source, "?")
        return _key(source) == _key(answer.source) or (lossy and western != source)

    def _candidates(self, answer: Answer) -> Iterable[int]:
        if not answer.source:
            return range(len(self._rows))
        if not self._by_text:
            for at, row in enumerate(self._rows):
                self._by_text[_key(row.source)].append(at)
        return self._by_text[_key(answer.source)]


def _key(text: str, without: str = "") -> str:
    return folded(text.replace(without, "")).lstrip("'")
