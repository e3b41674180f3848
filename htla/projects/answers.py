"""The translations and labels in a returned sheet, each with the document that it is for."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePath
from typing import NamedTuple

import regex

from htla.datasets.classes import members
from htla.datasets.label_cells import spellings
from htla.datasets.table import ERROR_LEFT_OUT, LOST_LETTERS, MOJIBAKE
from htla.datasets.table_labels import several_left_out
from htla.errors import InputError, Message, Remedy
from htla.features.text import fold_text
from htla.features.words import join_translations, split_translations
from htla.projects.marks import Mark
from htla.projects.matching import DocumentMatcher
from htla.projects.returned_sheets import Batch, BatchRow
from htla.projects.state import ProjectState
from htla.tables import Schema
from htla.tables.cells import is_error, is_failed_translation
from htla.tables.encodings import has_lost_letters, is_mojibake
from htla.tables.sheets import Place, format_places

UNFINISHED = 3  # A sheet that ends in this many blank words has not been finished.
_INNER_MARK = regex.compile(r"\p{L}\?+[ ,]+\p{Ll}")
_LETTERS_LEFT_OUT = (
    "question marks stand for letters that the file's encoding lacks, so that is left out. Have it "
    "saved again as CSV UTF-8 or .xlsx"
)
_TYPED_OVER = Message(
    " If translations were typed over the sources, read it with ",
    Remedy("columns", "source=,target=source"),
    ".",
)
_OTHER_TEXT = Message(
    " If the file does belong to this project, read it with ", Remedy("columns", "target="), "."
)


class Answer(NamedTuple):
    row: BatchRow
    document: int
    text: str  # Empty for a word that has no translation.
    mark: Mark | None  # The row's, if that was written for this document.
    origin: str  # As in an entry.
    has_text: bool  # Whether the row shows a target document's own text.


class Answers:
    """All that a sheet's rows hold. Raises InputError if one is for no document of the project."""

    def __init__(self, state: ProjectState, batch: Batch, classes: Sequence[str]) -> None:
        self._state, self._batch, self._classes = state, batch, set(classes)
        self._sources, self._targets = (DocumentMatcher(state, s) for s in ("source", "target"))
        self._spelling = spellings([row.label for row in batch.rows], classes, state.several)
        self._word_cells: dict[str, list[str]] = defaultdict(list)  # A word may have several rows.
        for row in batch.rows if state.terms else ():
            if split_translations(row.target) and not is_failed_translation(row.target, row.source):
                self._word_cells[row.id].append(row.target)
        blank_end = list(takewhile(lambda row: not row.target, reversed(batch.rows)))
        self._unseen = set(blank_end if len(blank_end) >= min(UNFINISHED, len(batch.rows)) else ())

        self.found: list[Answer] = []
        self.source_labels: list[tuple[Place, int, str]] = []  # Those that the project lacks.
        self.untranslated: list[Place] = []
        self.doubts: dict[str, list[Place]] = defaultdict(list)
        self.translation_rows, self.label_rows = _divide(state, batch)
        problems = []
        for rows, take in (
            (self.translation_rows, self._translation),
            (self.label_rows, self._label),
        ):
            for row in rows:
                try:
                    take(row)
                except InputError as error:
                    problems.append((row.place, error))
        if problems:
            (place, cause), *others = problems
            also = f" See {format_places([place for place, _ in others])} too." if others else ""
            raise InputError(f"{batch.name}, {place}: ", cause, f"{also} Nothing was added.")

    def _translation(self, row: BatchRow) -> None:
        state = self._state
        document = self._sources.find(row.id, row.source, "" if row.target else _TYPED_OVER)
        source, is_word = state.rows[document].source, document in state.terms
        if row.label and (label := self._spelling[row.label]) != state.rows[document].label:
            is_known = self._classes.issuperset(members(label or "", state.several))
            if row.source and label and is_known and not is_word:
                self.source_labels.append((row.place, document, label))
            else:
                self.doubts["a source document's label, which is not used"].append(row.place)
        if is_failed_translation(row.target, source):
            self.doubts[ERROR_LEFT_OUT].append(row.place)
        elif is_word and not split_translations(row.target) and row not in self._unseen:
            if not (state.current(document) or self._word_cells[row.id] or self._batch.is_export):
                self._take(row, document, "")
            return
        elif row.target:
            if is_mojibake(row.target) and row.target != state.current(document):
                raise InputError(
                    f"the target is {MOJIBAKE}. Have it saved again as CSV UTF-8 or .xlsx."
                )
            if self._batch.may_lack_letters and "?" not in source and _is_lossy(source, row.target):
                self.doubts[_LETTERS_LEFT_OUT].append(row.place)
                return
            text = join_translations(self._word_cells[row.id]) if is_word else row.target
            self._take(row, document, text)
            if doubt := _doubt("" if is_word else source, row.target):  # A word may be the same.
                self.doubts[doubt].append(row.place)
            return
        if not state.current(document):
            self.untranslated.append(row.place)

    def _label(self, row: BatchRow) -> None:
        if is_error(row.label):
            self.doubts[ERROR_LEFT_OUT].append(row.place)
        elif (label := self._spelling[row.label]) is None:
            self.doubts[several_left_out(Schema(classes=self._state.classes))].append(row.place)
        elif label:
            # A label outlasts a code page that has ruined the text beside it.
            text = "" if is_mojibake(row.target) or has_lost_letters(row.target) else row.target
            self._take(row, self._targets.find(row.id, text, _OTHER_TEXT), label, bool(text))

    def _take(self, row: BatchRow, document: int, text: str, has_text: bool = False) -> None:
        mark = row.mark if row.mark and row.mark.is_for(self._state.rows[document]) else None
        origin = mark.row if mark else PurePath(self._batch.name).name
        self.found.append(Answer(row, document, text, mark, origin, has_text))


def _divide(state: ProjectState, batch: Batch) -> tuple[list[BatchRow], list[BatchRow]]:
    """The rows that are for translations, and those that are for labels."""
    if "label" not in batch.columns:
        return batch.rows, []
    if "target" not in batch.columns:
        return [], batch.rows
    ids, texts = (
        {getattr(state.rows[i], name) for i in state.targets} for name in ("id", "target")
    )

    def is_target(row: BatchRow) -> bool:
        return not row.source and (row.id in ids or row.target in texts)

    if "source" not in batch.columns and any(map(is_target, batch.rows)):
        return [], batch.rows
    return [row for row in batch.rows if not is_target(row)], list(filter(is_target, batch.rows))


def _doubt(source: str, target: str) -> str:
    if fold_text(target) == fold_text(source):
        return "the target only repeats its source"
    return LOST_LETTERS if _is_lossy(source, target) else ""


def _is_lossy(source: str, target: str) -> bool:
    return has_lost_letters(target) or ("?" not in source and bool(_INNER_MARK.search(target)))
