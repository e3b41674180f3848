"""A returned sheet against what went out, and against what the project has now."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import Enum
from pathlib import PurePath
from typing import NamedTuple

from htla.datasets.labels import label_key
from htla.projects.answers import Answer
from htla.projects.returned_sheets import Batch
from htla.projects.state import ProjectState


class ImportOptions(NamedTuple):
    replace: bool = False
    new_classes: Sequence[str] = ()
    random: bool = False  # Whether the labelled documents were drawn at random.
    checked: bool = False  # Whether a person looked at every prediction.
    trust: bool = False  # Whether the user vouches that the sheet is this project's.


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


TAKEN = Verdict.ADDED, Verdict.REPLACED, Verdict.CONFIRMED


class Comparison:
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
        revised = self._earlier_versions(verdicts) if self._options.replace else set()
        return [
            (answer, Verdict.REPLACED)
            if verdict is Verdict.SET_BACK and self._addition(answer) in revised
            else (answer, verdict)
            for answer, verdict in verdicts
        ]

    def _is_untouched(self, answer: Answer) -> bool:
        state, batch, (row, document, text, mark, *_) = self._state, self._batch, answer
        if not text:
            return False
        if row.predicted and label_key(row.predicted) in (label_key(row.label), label_key(text)):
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
        has_changes = any(verdict in TAKEN for _, verdict in verdicts)
        name, additions = PurePath(self._batch.name).name, self._state.additions
        return {
            number
            for number in undone
            if self._options.checked
            or not has_changes
            or additions[number - 1].file == name
            or repeated[number] >= undone[number]
        }
