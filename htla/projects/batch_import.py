"""Reading a returned sheet of translations or labels, and checking it against the project."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import chain, takewhile
from typing import NamedTuple

import regex

from htla.datasets.labels import label_key, require_classes, source_classes, spellings
from htla.datasets.table import ERROR_LEFT_OUT, LOST_LETTERS, MOJIBAKE
from htla.errors import InputError, Message, Remedy
from htla.features.text import fold_text
from htla.features.words import join_translations, split_translations
from htla.projects.matching import DocumentMatcher, match_key
from htla.projects.state import ProjectState
from htla.projects.tables import PREDICTION_COLUMNS
from htla.tables import File, InputTable, Schema, read
from htla.tables.cells import is_error, is_failed_translation
from htla.tables.encodings import has_lost_letters, is_mojibake
from htla.tables.sheets import Place, format_places, notices_at

COLUMNS = "id", "source", "target", "label"
BATCH = Schema(COLUMNS, optional=COLUMNS[1:])
UNFINISHED = 3  # A sheet that ends in this many blank words has not been finished.
_INNER_MARK = regex.compile(r"\p{L}\?+[ ,]+\p{Ll}")
_TYPED_OVER = Message(
    " If translations were typed over the sources, read it with ",
    Remedy("columns", "source=,target=source"),
    ".",
)
_OTHER_TEXT = Message(
    " If the file does belong to this project, read it with ", Remedy("columns", "target="), "."
)
_UNOFFERED = "that was never offered for translation, so the file may belong to another project"
_NOT_RANDOM = Message(
    "that is not from the random sample, so it teaches the classifier, but counts for neither the "
    "class shares nor the score. If you drew these at random yourself, add them with ",
    Remedy("random"),
)


class BatchRow(NamedTuple):
    place: Place
    id: str
    source: str  # May be empty.
    target: str
    label: str = ""  # Empty too if it is only our own prediction.


class Batch(NamedTuple):
    """A returned file, before it meets a project."""

    name: str
    rows: list[BatchRow]
    notices: Sequence[str] = ()
    has_named_encoding: bool = False
    columns: Collection[str] = COLUMNS[:3]  # Those of ours that it has.


class ImportOptions(NamedTuple):
    replace: bool = False
    new_classes: Sequence[str] = ()
    random: bool = False  # Whether the labelled documents were drawn at random.


class ImportResult(NamedTuple):
    texts: dict[int, str]  # The new translations and labels, by document.
    counts: dict[str, tuple[int, int, int]]  # For each kind: added, replaced and already there.
    untranslated: list[Place]
    unoffered: list[str]  # A notice of any new translations that no batch asked for.
    draws: list[int]  # The documents that join the random sample.
    unlabelled: int  # Of the sample, afterwards.
    notices: list[str]
    classes: str
    untranslatable: dict[int, Place]  # The words that came back with no translation.

    def summary(self) -> str:
        sentences = []
        for kind, counts in self.counts.items():
            outcomes = zip(counts, ("added", "replaced", "already there"), strict=True)
            if parts := ", ".join(f"{count:,} {outcome}" for count, outcome in outcomes if count):
                sentences.append(f"{kind.capitalize()}s: {parts}.")
        if self.untranslatable:
            places = format_places(list(self.untranslatable.values()))
            sentences.append(f"Words with no translation, which are skipped: {places}.")
        sentences = sentences or [f"No {' or '.join(self.counts)}, so nothing changed."]
        if self.untranslated:
            sentences.append(f"Still untranslated: {format_places(self.untranslated)}.")
        if "label" in self.counts and self.unlabelled:
            sentences.append(f"Still to label in the sample: {self.unlabelled:,}.")
        if "translation" in self.counts:
            sentences.append(f"The project's labels: {self.classes}.")
        return " ".join(sentences)


def parse_batch(table: InputTable) -> Batch:
    columns = [name for name in (*COLUMNS, "predicted") if table.has(name)]
    table.require("id", "label" if "label" in columns else "target")
    if "label" in columns and table.has("score") and "predicted" not in columns:
        raise InputError(
            f"{table.name} looks like predictions, which nothing may be learnt from. Keep only "
            "the rows that a person has checked, and only their id and label."
        )
    rows, textless = [], []
    ours = {*COLUMNS, "words", "example", *(PREDICTION_COLUMNS if "predicted" in columns else ())}
    for place, cells in table.rows(*COLUMNS, "predicted", "words"):
        row = BatchRow(place, *(cells.get(name, "") for name in COLUMNS))
        if label_key(row.label) == label_key(cells.get("predicted", "")):
            row = row._replace(label="")
        if not (cells.get("words") or "0").isdecimal():  # Somebody has typed over our counts.
            ours.discard("words")
        if row.source or row.target or row.label:
            rows.append(row)
        elif row.id and "target" in columns:
            textless.append(place)
    notices = table.notices(*ours) + notices_at(table.name, {"a row with no text": textless})
    return Batch(table.name, rows, notices, bool(table.options.encoding), columns)


def check_batch(state: ProjectState, batch: Batch, options: ImportOptions) -> ImportResult:
    """What the rows would add to the project. Raises InputError if any one of them is wrong."""
    check, problems = _Check(state, batch, options), []
    translation_rows, label_rows = _divide(state, batch)
    for rows, take in ((translation_rows, check.take_translation), (label_rows, check.take_label)):
        for row in rows:
            try:
                take(row)
            except InputError as error:
                problems.append((row.place, error))
    if problems:
        (place, cause), *others = problems
        also = f" See {format_places([place for place, _ in others])} too." if others else ""
        raise InputError(f"{batch.name}, {place}: ", cause, f"{also} Nothing was added.")
    labels = {i: entry for i, entry in check.taken.items() if not state.rows[i].source}
    require_classes(batch.name, labels.values(), check.classes)

    new = {i: text for i, (_, text) in check.taken.items() if state.current(i) != text}
    undrawn = sorted(labels.keys() - set(state.drawn))
    if not options.random and "predicted" not in batch.columns:
        check.doubts[_NOT_RANDOM] = [labels[i][0] for i in undrawn if not state.current(i)]

    def counts(documents: Collection[int]) -> tuple[int, int, int]:
        changed = [state.current(i) for i in documents if i in new]
        return changed.count(""), sum(map(bool, changed)), len(documents) - len(changed)

    has_labels = bool(label_rows) or "target" not in batch.columns
    kinds = {}
    if translation_rows or not has_labels:
        kinds["translation"] = counts(check.taken.keys() - labels)
    if has_labels:
        kinds["label"] = counts(labels)
    known = {*chain(*state.batches), *state.versions, *labels}
    unoffered = [check.taken[i][0] for i in new if i not in known]
    return ImportResult(
        texts=new,
        counts=kinds,
        untranslated=check.untranslated,
        unoffered=notices_at(batch.name, {_UNOFFERED: unoffered}),
        draws=undrawn if options.random else [],
        unlabelled=len(set(state.awaiting_label()) - labels.keys()),
        notices=[*batch.notices, *notices_at(batch.name, check.doubts)],
        classes=source_classes(state.documents),
        untranslatable={i: at for i, at in check.blank_words.items() if i not in check.taken},
    )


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


class _Check:
    """What a file's rows hold, and what is wrong with them, as they are taken one by one."""

    def __init__(self, state: ProjectState, batch: Batch, options: ImportOptions) -> None:
        self._state, self._batch, self._replace = state, batch, options.replace
        self._sources, self._targets = (DocumentMatcher(state, side) for side in COLUMNS[1:3])
        self.classes = [*state.classes, *options.new_classes]
        self._spelling = spellings([row.label for row in batch.rows], self.classes)
        self._asked = {*state.drawn, *state.label_versions}
        self.taken: dict[int, tuple[Place, str]] = {}
        self.untranslated: list[Place] = []
        self.blank_words: dict[int, Place] = {}
        self._word_cells: dict[str, list[str]] = defaultdict(list)  # A word may have several rows.
        for row in batch.rows if state.terms else ():
            if split_translations(row.target) and not is_failed_translation(row.target, row.source):
                self._word_cells[row.id].append(row.target)
        blank_end = list(takewhile(lambda row: not row.target, reversed(batch.rows)))
        self._unseen = set(blank_end if len(blank_end) >= min(UNFINISHED, len(batch.rows)) else ())
        self.doubts: dict[str, list[Place]] = defaultdict(list)

    def take_translation(self, row: BatchRow) -> None:
        document = self._sources.find(row.id, row.source, "" if row.target else _TYPED_OVER)
        source, is_word = self._state.rows[document].source, document in self._state.terms
        if row.label and self._spelling[row.label] != self._state.rows[document].label:
            self.doubts["a source document's label, which is not used"].append(row.place)
        if is_failed_translation(row.target, source):
            self.doubts[ERROR_LEFT_OUT].append(row.place)
        elif is_word and not split_translations(row.target) and row not in self._unseen:
            if document not in self._state.excluded:
                self.blank_words[document] = row.place
            return
        elif row.target:
            if is_mojibake(row.target):
                raise InputError(
                    f"the target is {MOJIBAKE}. Have it saved again as CSV UTF-8 or .xlsx."
                )
            text = join_translations(self._word_cells[row.id]) if is_word else row.target
            self._take(document, row, text, "translation")
            if doubt := _doubt("" if is_word else source, row.target):  # A word may be the same.
                self.doubts[doubt].append(row.place)
            return
        if not self._state.current(document):
            self.untranslated.append(row.place)

    def take_label(self, row: BatchRow) -> None:
        if is_error(row.label):
            self.doubts[ERROR_LEFT_OUT].append(row.place)
        elif (label := self._spelling[row.label]) is None:
            self.doubts["several labels in one cell, which are left out"].append(row.place)
        elif label:
            # A label outlasts a code page that has ruined the text beside it.
            is_legible = not (is_mojibake(row.target) or has_lost_letters(row.target))
            document = self._targets.find(row.id, row.target if is_legible else "", _OTHER_TEXT)
            # An export repeats the table's labels, and they must stay for scoring only.
            is_repeat = (
                "source" in self._batch.columns and label == self._state.rows[document].label
            )
            if not is_repeat or document in self._asked:
                self._take(document, row, label, "label")

    def _take(self, document: int, row: BatchRow, text: str, kind: str) -> None:
        place, first = self.taken.setdefault(document, (row.place, text))
        if first != text:
            raise InputError(f"the id {row.id!r} has another {kind} on {place}.")
        current = self._state.current(document)
        if not (self._replace or current in ("", text) or self._batch.has_named_encoding):
            raise InputError(
                f"the id {row.id!r} has another {kind} already. ",
                Remedy("replace"),
                " takes the new one, and keeps the old one on record.",
            )


def _doubt(source: str, target: str) -> str:
    if fold_text(target) == fold_text(source):
        return "the target only repeats its source"
    is_lossy = has_lost_letters(target) or ("?" not in source and _INNER_MARK.search(target))
    return LOST_LETTERS if is_lossy else ""


def unadded_work(state: ProjectState, file: File) -> str:
    """What any sheet has that the project lacks: "translations", "labels" or nothing."""
    known = {"", *(row.target for row in state.rows), *(entry.text for entry in state.history)}
    with suppress(InputError):  # Then it is no table, or has only predictions.
        workbook = read(file, BATCH)
        for sheet in workbook.all_sheets:
            table = workbook.using(sheet=(sheet.title,))
            if table.has("predicted") or not (table.has("id") and table.has("target")):
                continue
            for _, id_, source, target, label in parse_batch(table).rows:
                document = state.index.get(id_)
                own = source if document is None else state.rows[document].source
                is_new = source and target not in known and not is_error(target)
                if is_new or (source and match_key(source) != match_key(own)):
                    return "translations"
                if label and not own and document is not None:
                    given = [state.current(document), state.rows[document].label]
                    given += state.on_record.get(document, [])
                    if label_key(label) not in map(label_key, given):
                        return "labels"
    return ""
