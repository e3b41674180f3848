"""What a returned sheet adds to a project: the cells that a person changed after it went out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import Enum
from pathlib import PurePath
from typing import NamedTuple

from htla.datasets.labels import label_key, require_classes, source_classes
from htla.errors import InputError, Message, Remedy
from htla.models.limits import check_class_count
from htla.projects import ownership
from htla.projects.answers import Answer, Answers
from htla.projects.log import LABELS, Entry, Kind
from htla.projects.merging import CONFLICT, label_entry
from htla.projects.returned_sheets import Batch
from htla.projects.state import ProjectState
from htla.tables.sheets import format_places, notices_at
from htla.wording import plural


class Verdict(Enum):
    """What becomes of an answer. The first four are worded for the summary."""

    ADDED = "added"
    REPLACED = "replaced"
    CONFIRMED = "confirmed"
    REPEATED = "already there"
    UNTOUCHED = 1
    UNCHECKED = 2  # A prediction that nobody changed.
    OUTDATED = 3  # The project has newer work.
    SET_BACK = 4  # It is as it went out, and the project has a change from the same sheet.
    CONFLICT = 5
    DOUBLED = 6  # Another row has another answer.
    NO_TRANSLATION = 7


_TAKEN = Verdict.ADDED, Verdict.REPLACED, Verdict.CONFIRMED
_LEFT = {
    Verdict.OUTDATED: "the project has a newer version, and keeps it",
    Verdict.CONFLICT: CONFLICT,
    Verdict.DOUBLED: "rows with one id disagree, so they are left out",
}
_NOT_RANDOM = Message(
    "that is not from the random sample, so it teaches the classifier, but counts for neither the "
    "class shares nor the score. If you drew these at random yourself, add them with ",
    Remedy("random"),
)


class ImportOptions(NamedTuple):
    replace: bool = False
    new_classes: Sequence[str] = ()
    random: bool = False  # Whether the labelled documents were drawn at random.
    checked: bool = False  # Whether a person looked at every prediction.
    trust: bool = False  # Whether the user vouches that the sheet is this project's.


class ImportResult(NamedTuple):
    entries: list[Entry]  # Empty if the sheet changes nothing.
    unchecked: int  # The predictions that are as they went out.
    notices: list[str]
    summary: str

    @property
    def kind(self) -> str:
        is_label = (entry.kind in (*LABELS, Kind.DRAW) for entry in self.entries)
        return "labels" if all(is_label) else "translations"


def check_batch(state: ProjectState, batch: Batch, options: ImportOptions) -> ImportResult:
    """What the sheet would add. Raises InputError if it is another's, or only conflicts."""
    if not options.trust:
        ownership.require_own_marks(state, batch)
    classes = [*state.classes, *options.new_classes]
    if options.new_classes:
        check_class_count(classes)
    answers = Answers(state, batch, classes)
    verdicts = _Comparison(state, batch, options).judge(answers.found)

    def having(*wanted: Verdict) -> list[Answer]:
        return [answer for answer, verdict in verdicts if verdict in wanted]

    kept = having(*_TAKEN, Verdict.REPEATED)
    labels = {each.document: each for each in kept if not state.rows[each.document].source}
    undrawn = [answer for i, answer in labels.items() if i not in state.drawn]
    in_review = "predicted" in batch.columns
    # Repeats and conflicts go in reserve, for the day when what came before is withdrawn.
    entries = [
        state.answer(answer.document, answer.text, in_review=in_review)._replace(
            reserve=verdict not in _TAKEN, origin=answer.origin
        )
        for answer, verdict in verdicts
        if verdict in (*_TAKEN, Verdict.REPEATED, Verdict.CONFLICT)
    ]
    blank = having(Verdict.NO_TRANSLATION)
    entries += [Entry(a.document, Kind.SKIP, reserve=a.document in state.skipped) for a in blank]
    entries += [Entry(answer.document, Kind.DRAW) for answer in undrawn if options.random]
    left = {text: [a.row.place for a in having(verdict)] for verdict, text in _LEFT.items()}
    for place, document, label in answers.source_labels:
        entry, is_conflict = label_entry(state, document, label, options.replace)
        entries += [entry] if entry else []
        left[CONFLICT] += [place] if is_conflict else []
    entries = [] if all(entry.reserve for entry in entries) else entries

    if not options.trust and (entries or having(Verdict.CONFLICT)):
        ownership.require_evidence(state, batch.name, answers.found)
    named = (a for a in (*kept, *having(Verdict.CONFLICT)) if not state.rows[a.document].source)
    require_classes(batch.name, ((answer.row.place, answer.text) for answer in named), classes)
    if not entries and (left[CONFLICT] or having(Verdict.DOUBLED)):
        raise InputError(
            *(Message(n, " ") for n in notices_at(batch.name, left)), "Nothing changed."
        )

    set_back = Message(
        "that is as it went out, but another version of this sheet changed it, and the change is "
        "kept. To set it back, add the file with ",
        Remedy("checked" if options.replace else "replace"),
    )
    left[set_back] = [answer.row.place for answer in having(Verdict.SET_BACK)]
    if not (options.random or in_review):
        left[_NOT_RANDOM] = [a.row.place for a in undrawn if not state.current(a.document)]
    notices = [*batch.notices, *notices_at(batch.name, {**answers.doubts, **left})]
    given = sum(entry.kind == Kind.GIVEN and not entry.reserve for entry in entries)
    summary = _summary(state, batch, answers, verdicts, given)
    return ImportResult(entries, len(having(Verdict.UNCHECKED)), notices, summary)


class _Comparison:
    """A three-way merge of each answer, the cell as it went out, and what the project has now."""

    def __init__(self, state: ProjectState, batch: Batch, options: ImportOptions) -> None:
        self._state, self._batch, self._options = state, batch, options
        self._awaited = set(state.awaiting_label())

    def judge(self, answers: Sequence[Answer]) -> list[tuple[Answer, Verdict]]:
        by_document: dict[int, list[Answer]] = defaultdict(list)
        for answer in answers:
            by_document[answer.document].append(answer)
        verdicts = []
        for group in by_document.values():
            if not (changed := [answer for answer in group if not self._is_untouched(answer)]):
                verdicts.append((group[0], self._of_untouched(group[0])))
            elif len({answer.text for answer in changed}) > 1:
                verdicts += [(answer, Verdict.DOUBLED) for answer in changed]
            else:
                verdicts.append((changed[0], self._of_changed(changed[0])))
        later = self._earlier_versions(verdicts) if self._options.replace else set()
        return [
            (answer, Verdict.REPLACED)
            if verdict is Verdict.SET_BACK and self._addition(answer) in later
            else (answer, verdict)
            for answer, verdict in verdicts
        ]

    def _is_untouched(self, answer: Answer) -> bool:
        state, batch, (row, document, text, mark, *_) = self._state, self._batch, answer
        if not text:
            return False
        if row.predicted and label_key(row.label) == label_key(row.predicted):
            return True
        if mark:  # Emptying the cell under `predicted` confirms the label.
            is_emptied = "predicted" in batch.columns and not row.predicted
            return mark.had(text) or (mark.had(text, predicted=True) and not is_emptied)
        own = state.rows[document]
        if batch.is_export or row.basis == "person":
            return text in (state.current(document), own.label, *state.on_record.get(document, ()))
        is_table = "source" in batch.columns and "label" in batch.columns
        is_given = text == (own.target if own.source else own.label)
        return is_table and is_given and document not in self._awaited

    def _of_untouched(self, answer: Answer) -> Verdict:
        state, checked = self._state, self._options.checked
        versions = state.versions_of(answer.document)
        if not versions:
            mark, row = answer.mark, answer.row
            is_prediction = row.predicted or (mark and mark.had(answer.text, predicted=True))
            if not is_prediction or answer.document in state.withheld:
                return Verdict.UNTOUCHED
            return Verdict.CONFIRMED if checked else Verdict.UNCHECKED
        if versions[-1].text == answer.text:
            return Verdict.UNTOUCHED
        if versions[-1].origin == answer.origin:
            return Verdict.SET_BACK
        return Verdict.OUTDATED if checked else Verdict.UNTOUCHED

    def _of_changed(self, answer: Answer) -> Verdict:
        if not answer.text:
            return Verdict.NO_TRANSLATION
        if not (versions := self._state.versions_of(answer.document)):
            return Verdict.ADDED
        if (current := versions[-1]).text == answer.text:
            return Verdict.REPEATED
        from_this_sheet = [entry.text for entry in versions if entry.origin == answer.origin]
        if from_this_sheet[-1:] == [answer.text]:
            return Verdict.OUTDATED
        is_read_again = self._batch.has_named_encoding and current.origin == answer.origin
        went_out = answer.mark and answer.mark.had(current.text)
        is_wanted = self._options.replace or went_out or is_read_again
        return Verdict.REPLACED if is_wanted else Verdict.CONFLICT

    def _addition(self, answer: Answer) -> int:
        return self._state.versions_of(answer.document)[-1].addition

    def _earlier_versions(self, verdicts: Sequence[tuple[Answer, Verdict]]) -> set[int]:
        """The additions that this file is a later version of, and not another person's copy."""
        undone, repeated = (
            Counter(self._addition(answer) for answer, verdict in verdicts if verdict is wanted)
            for wanted in (Verdict.SET_BACK, Verdict.REPEATED)
        )
        has_changes = any(verdict in _TAKEN for _, verdict in verdicts)
        name, additions = PurePath(self._batch.name).name, self._state.additions
        return {
            number
            for number in undone
            if self._options.checked
            or not has_changes
            or additions[number - 1].file == name
            or repeated[number] >= undone[number]
        }


def _summary(
    state: ProjectState,
    batch: Batch,
    answers: Answers,
    verdicts: Sequence[tuple[Answer, Verdict]],
    source_labels: int,
) -> str:
    counts = Counter((bool(state.rows[a.document].source), verdict) for a, verdict in verdicts)
    has_labels = bool(answers.label_rows) or "target" not in batch.columns
    nouns = {True: "translation"} if answers.translation_rows or not has_labels else {}
    nouns |= {False: "label"} if has_labels else {}
    sentences = [f"Source labels: {source_labels:,} added."] if source_labels else []
    for is_source, noun in nouns.items():
        found = ((counts[is_source, each], each.value) for each in (*_TAKEN, Verdict.REPEATED))
        if parts := ", ".join(f"{count:,} {outcome}" for count, outcome in found if count):
            sentences.append(f"{noun.capitalize()}s: {parts}.")
    if blank := [a.row.place for a, verdict in verdicts if verdict is Verdict.NO_TRANSLATION]:
        sentences.append(f"Words with no translation, which are skipped: {format_places(blank)}.")
    sentences = sentences or [f"No new {' or '.join(nouns.values())}, so nothing changed."]
    if answers.untranslated and not batch.is_export:
        sentences.append(f"Still untranslated: {format_places(answers.untranslated)}.")
    labelled = {answer.document for answer, verdict in verdicts if verdict in _TAKEN}
    if has_labels and (unlabelled := len(set(state.awaiting_label()) - labelled)):
        sentences.append(f"Still to label in the sample: {unlabelled:,}.")
    if True in nouns and not source_labels:
        sentences.append(f"The project's labels: {source_classes(state.documents)}.")
    return " ".join(sentences)


def unchecked_summary(count: int) -> str:
    return Message(
        f"Unchanged, and so not taken: {plural(count, 'prediction')}. If a person checked them "
        "all, add the file again with ",
        Remedy("checked"),
        ".",
    )
