"""What a returned sheet adds to a project: the cells that a person changed after it went out."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from htla.datasets.labels import require_classes, source_classes
from htla.errors import InputError, Message, Remedy
from htla.models.limits import check_class_count
from htla.projects import ownership
from htla.projects.answers import Answer, Answers
from htla.projects.comparison import TAKEN, Comparison, ImportOptions, Verdict
from htla.projects.log import LABELS, Entry, Kind
from htla.projects.merging import CONFLICT, label_entry
from htla.projects.returned_sheets import Batch
from htla.projects.state import ProjectState
from htla.tables.sheets import format_places, notices_at
from htla.wording import plural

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
    verdicts = Comparison(state, batch, options).judge(answers.found)

    def having(*wanted: Verdict) -> list[Answer]:
        return [answer for answer, verdict in verdicts if verdict in wanted]

    kept = having(*TAKEN, Verdict.REPEATED)
    labels = {each.document: each for each in kept if not state.rows[each.document].source}
    undrawn = [answer for i, answer in labels.items() if i not in state.drawn]
    in_review = "predicted" in batch.columns
    # Repeats and conflicts go in reserve, for the day when what came before is withdrawn.
    entries = [
        state.answer(answer.document, answer.text, in_review=in_review)._replace(
            reserve=verdict not in TAKEN, origin=answer.origin
        )
        for answer, verdict in verdicts
        if verdict in (*TAKEN, Verdict.REPEATED, Verdict.CONFLICT)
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
    placed = ((answer.row.place, answer.text) for answer in named)
    require_classes(batch.name, placed, classes, state.several)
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
        found = ((counts[is_source, each], each.value) for each in (*TAKEN, Verdict.REPEATED))
        if parts := ", ".join(f"{count:,} {outcome}" for count, outcome in found if count):
            sentences.append(f"{noun.capitalize()}s: {parts}.")
    if blank := [a.row.place for a, verdict in verdicts if verdict is Verdict.NO_TRANSLATION]:
        sentences.append(f"Words with no translation, which are skipped: {format_places(blank)}.")
    sentences = sentences or [f"No new {' or '.join(nouns.values())}, so nothing changed."]
    if answers.untranslated and not batch.is_export:
        sentences.append(f"Still untranslated: {format_places(answers.untranslated)}.")
    labelled = {answer.document for answer, verdict in verdicts if verdict in TAKEN}
    if has_labels and (unlabelled := len(set(state.awaiting_label()) - labelled)):
        sentences.append(f"Still to label in the sample: {unlabelled:,}.")
    if True in nouns and not source_labels:
        sentences.append(f"The project's labels: {source_classes(state.documents, state.several)}.")
    return " ".join(sentences)


def unchecked_summary(count: int) -> str:
    return Message(
        f"Unchanged, and so not taken: {plural(count, 'prediction')}. If a person checked them "
        "all, add the file again with ",
        Remedy("checked"),
        ".",
    )
