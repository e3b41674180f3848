"""Changes to a project that need no fit. Each is one transaction."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from htla.datasets.classes import NO_CLASS, members
from htla.datasets.corpus import classes_of
from htla.datasets.label_cells import spellings
from htla.datasets.labels import is_reserved, shortened
from htla.datasets.task import sample_order
from htla.errors import InputError
from htla.features.embeddings import embed
from htla.features.words import split_translations
from htla.models.shares import check_shares
from htla.models.thresholds import check_recall
from htla.projects.batch_import import ImportResult, check_batch
from htla.projects.comparison import ImportOptions
from htla.projects.file import ProjectFile
from htla.projects.log import LABELS, Entry, Kind
from htla.projects.returned_sheets import Batch
from htla.projects.state import ProjectState
from htla.projects.tables import Table, sample_table
from htla.settings import PROJECT_SETTINGS, ExperimentConfig
from htla.settings.prices import BUDGET, Prices
from htla.tables.files import MAX_CELL


def add(
    store: ProjectFile, batch: Batch, options: ImportOptions
) -> tuple[ImportResult, int | None]:
    """What the batch added, and the number of that addition if it added anything."""
    with store.write() as transaction:
        result = check_batch(transaction.state, batch, options)
        if not result.entries:
            return result, None
        return result, transaction.add(result.kind, [batch.name], result.entries)


def enter(
    store: ProjectFile, id_: str, text: str, seen: str, new_classes: Sequence[str] = ()
) -> str:
    """Save a translation or a label as it was entered over `seen`. Gives a note on any conflict.

    No text takes it away. The same entry again changes nothing.
    """
    text = text.strip()
    if len(text) > MAX_CELL:
        raise InputError(f"A translation may have up to {MAX_CELL:,} characters.")
    with store.write() as transaction:
        state = transaction.state
        document = _document(state, id_)
        if text and state.several and not state.rows[document].source:
            text = spellings([text], [*state.classes, *new_classes], True)[text] or ""
        if text == (current := state.current(document)):
            return ""
        if current != seen and text in ("", *state.on_record.get(document, ())):
            return "It was changed elsewhere meanwhile, and that version counts."
        if text and document in state.terms and not split_translations(text):
            raise InputError("That has no word in it. If there is no translation, press Skip.")
        for name in [] if state.rows[document].source else members(text, state.several):
            if name not in (*state.classes, *new_classes):
                raise InputError(f"{name!r} is no class of this project.")
        transaction.add_typed(state.answer(document, text))
    return "It replaces a version that was saved elsewhere." if current not in ("", seen) else ""


def draw_sample(store: ProjectFile, k: int | None) -> Table:
    """The documents of the open sample that lack a label. With none, a new sample is drawn.

    A `k` enlarges the open sample to that size, or shrinks it.
    """
    with store.write() as transaction:
        state = transaction.state
        size = state.usual_sample_size() if k is None else ExperimentConfig(k=k).k
        waiting, number = state.awaiting_label(), max(state.drawn.values(), default=0)
        done = len(set(state.last_sample) - set(waiting)) if waiting else 0
        wanted = size - done if size > done else size
        draws = islice(_undrawn(state), max(wanted - len(waiting), 0))
        entries = [Entry(i, Kind.DRAW, batch=number + (not waiting)) for i in draws]
        if size < len(state.last_sample):
            entries += [Entry(i, Kind.RELEASE) for i in waiting[wanted:]]
        if entries:
            transaction.add("sample", [], entries)
    return sample_table(transaction.state, transaction.state.awaiting_label())


def _undrawn(state: ProjectState) -> Iterable[int]:
    """The documents that could be drawn, in an order that no other project has.

    One that was labelled for a withdrawn sample is among them, so that its label counts again.
    """
    order = sample_order(state.settings.seed ^ int(state.identity, 16), len(state.targets))
    once_drawn = {entry.document for entry in state.log if entry.kind == Kind.DRAW}
    taken = {*state.drawn, *state.withheld, *(state.labels.keys() - once_drawn)}
    return (i for row in order if (i := state.targets[row]) not in taken)


def configure(store: ProjectFile, **changes: Any) -> None:
    """Change these settings of the project, of its learner or of its prices."""
    learner = {name: changes.pop(name) for name in PROJECT_SETTINGS if name in changes}
    prices = {name: changes.pop(name) for name in Prices.settings() if name in changes}
    if "term_price" in learner:  # Or an earlier price for a single word would overrule it.
        prices.setdefault("word_price", None)
    BUDGET.check("budget", changes.get("budget"))
    with store.write() as transaction:
        state = transaction.state
        config = replace(state.settings.learner, **learner)
        if learner.get("encoder"):
            embed([state.rows[state.targets[0]].target])  # It raises if the encoder cannot be used.
        changes["prices"] = replace(state.settings.prices, **prices)
        settings = state.settings._replace(learner=config, **changes)
        if (several := settings.several_labels) != state.several:
            _check_labels_stay(state)
            learner = vars(config)
        classes = [
            *replace(state, settings=settings).classes,
            *classes_of(state.documents, several),
        ]
        check_shares(learner.get("class_shares", ()), classes, several)
        check_recall(learner.get("recall", ()), classes)
        if settings != state.settings:
            transaction.configure(settings)


def _check_labels_stay(state: ProjectState) -> None:
    """Raise InputError if a label would mean something else with the other number of labels."""
    labels = {
        *(row.label for row in state.stored),
        *(e.text for e in state.log if e.kind in LABELS),
    }
    for label in sorted(labels - {NO_CLASS}):
        if is_reserved(label):
            raise InputError(
                f"The project has the label {shortened(label)!r}, whose meaning would change."
            )


def skip(store: ProjectFile, ids: Iterable[str], *, undo: bool = False) -> None:
    """Keep any documents or words out of the sheets that people get, or let them in again."""
    with store.write() as transaction:
        state = transaction.state
        documents = {id_: _document(state, id_) for id_ in ids}
        for id_, document in documents.items():
            if undo and document not in state.skipped:
                raise InputError(f"{id_!r} is not skipped.")
        transaction.log(Entry(i, Kind.UNSKIP if undo else Kind.SKIP) for i in documents.values())


def withdraw_batch(store: ProjectFile, *, undo: bool = False) -> str:
    with store.write() as transaction:
        if not transaction.state.batches:
            raise InputError("No batch has been chosen yet.")
        transaction.withdraw_batch(undo=undo)
    if undo:
        return "The last batch is open again."
    return "The batch is withdrawn. What was translated of it is kept, and the rest is in the pool."


def shrink_batch(store: ProjectFile, size: int) -> None:
    """Keep open only the first outstanding documents, which are the most valuable."""
    with store.write() as transaction:
        if size < len(outstanding := transaction.state.outstanding()):
            transaction.add_batch(outstanding[:size])


def _document(state: ProjectState, id_: str) -> int:
    if id_ not in state.index:
        raise InputError(f"{id_!r} is no document of this project.")
    return state.index[id_]
