"""Changes to a project that need no fit. Each is one transaction."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from htla.datasets.corpus import classes_of
from htla.datasets.labels import require_classes
from htla.datasets.table import Documents
from htla.datasets.task import sample_order
from htla.errors import InputError
from htla.features.words import split_translations
from htla.models.shares import check_shares
from htla.projects.batch_import import Batch, ImportOptions, ImportResult, check_batch
from htla.projects.file import ProjectFile
from htla.projects.merging import merge
from htla.projects.state import ProjectState
from htla.projects.tables import Table, sample_table
from htla.projects.terms import check_direction, owned_terms
from htla.settings import PROJECT_SETTINGS, ExperimentConfig
from htla.tables.files import MAX_CELL
from htla.wording import plural

DEFAULT_IMPORT = ImportOptions()


def add(
    store: ProjectFile, batch: Batch, options: ImportOptions = DEFAULT_IMPORT
) -> tuple[ImportResult, int | None]:
    """What the batch added, and the number of that addition if it added anything."""
    with store.write() as transaction:
        result = check_batch(transaction.state, batch, options)
        transaction.add_entries(result.texts)
        for word in result.untranslatable:
            transaction.skip(word)
        transaction.add_draws(result.draws, new_sample=not transaction.state.awaiting_label())
    return result, len(transaction.state.additions) + 1 if result.texts else None


def enter(
    store: ProjectFile, id_: str, text: str, seen: str, new_classes: Sequence[str] = ()
) -> str:
    """Save a translation or a label as it was entered over `seen`. Gives a note on any conflict.

    No text withdraws it. The same entry again changes nothing.
    """
    text = text.strip()
    if len(text) > MAX_CELL:
        raise InputError(f"A translation may have up to {MAX_CELL:,} characters.")
    with store.write() as transaction:
        state = transaction.state
        document = _document(state, id_)
        current = state.current(document)
        entries = [entry for entry in state.entries if entry.document == document]
        if text == current:
            return ""
        if current != seen and text in ("", *state.on_record.get(document, ())):
            return "It was changed elsewhere meanwhile, and that version counts."
        is_source = bool(state.rows[document].source)
        if text and document in state.terms and not split_translations(text):
            raise InputError("That has no word in it. If there is no translation, press Skip.")
        if text:
            if not is_source and text not in (*state.classes, *new_classes):
                raise InputError(f"{text!r} is no class of this project.")
            transaction.add_entries({document: text})
        elif len((state.versions if is_source else state.label_versions)[document]) > len(entries):
            what = "pair" if is_source else "label"
            raise InputError(
                f"This {what} came with the table. It can be corrected, but not removed."
            )
        else:
            transaction.withdraw(entries)
    return "It replaces a version that was saved elsewhere." if current not in ("", seen) else ""


def draw_sample(store: ProjectFile, k: int | None) -> Table:
    """The documents of the open sample that lack a label. With none, a new sample is drawn.

    A `k` above the open sample's size enlarges it.
    """
    with store.write() as transaction:
        state = transaction.state
        size = state.usual_sample_size() if k is None else ExperimentConfig(k=k).k
        waiting, taken = state.awaiting_label(), {*state.drawn, *state.label_versions}
        order = (
            state.targets[row] for row in sample_order(state.settings.seed, len(state.targets))
        )
        missing = max(size - (len(state.samples[-1]) if waiting else 0), 0)
        draws = list(islice((i for i in order if i not in taken), missing))
        transaction.add_draws(draws, new_sample=not waiting)
    return sample_table(state, (waiting + draws)[: k or None])


def check_extension(
    state: ProjectState, files: Sequence[Documents], new_classes: Sequence[str]
) -> Documents:
    """The documents that these files would add."""
    classes = [*state.classes, *new_classes]
    added = merge(state.documents, files, classes, reserved_ids=state.index)
    is_learnt = state.settings.table_labels != "score"
    labels = [(None, row.label) for row in added.rows if row.label and (row.source or is_learnt)]
    require_classes(" and ".join(file.name for file in files), labels, classes)
    return added


def extend(
    store: ProjectFile, files: Sequence[Documents], new_classes: Sequence[str] = ()
) -> Documents:
    with store.write() as transaction:
        if (added := check_extension(transaction.state, files, new_classes)).rows:
            transaction.add_documents(added.rows)
    return added


def add_glossary(store: ProjectFile, entries: Mapping[str, str]) -> str:
    """Add word pairs that are owned already. A word that has a translation keeps it."""
    with store.write() as transaction:
        state = transaction.state
        check_direction(entries, state.documents)
        places = {state.rows[i].source: i for i in state.terms}
        new = {word: cell for word, cell in entries.items() if word not in places}
        offered = {
            i: entries[w] for w, i in places.items() if w in entries and not state.current(i)
        }
        transaction.add_terms(owned_terms(new, state.index))
        transaction.own_terms(offered)
    kept = len(entries) - len(new) - len(offered)
    others = f" The project has a translation of the other {kept:,}, and keeps it." if kept else ""
    return f"Added {plural(len(new) + len(offered), 'word pair')}.{others}"


def configure(store: ProjectFile, **changes: Any) -> None:
    """Change these settings of the project, or of its learner. None leaves one as it is."""
    changes = {name: value for name, value in changes.items() if value is not None}
    learner = {name: changes.pop(name) for name in PROJECT_SETTINGS if name in changes}
    with store.write() as transaction:
        state = transaction.state
        config = replace(state.settings.learner, **learner)
        settings = state.settings._replace(learner=config, **changes)
        check_shares(learner.get("class_shares", ()), [*state.classes, *classes_of(state.rows)])
        if settings != state.settings:
            transaction.configure(settings)


def skip(store: ProjectFile, ids: Iterable[str], *, undo: bool = False) -> None:
    with store.write() as transaction:
        state = transaction.state
        for id_ in ids:
            document = _document(state, id_)
            if undo and document not in state.skipped:
                raise InputError(f"{id_!r} is not skipped.")
            is_offered = state.rows[document].source or document in state.drawn
            if not undo and (state.current(document) or not is_offered):
                raise InputError(f"{id_!r} is no document that awaits translation or a label.")
            transaction.skip(document, undo=undo)


def withdraw(store: ProjectFile, addition: int | None = None, *, undo: bool = False) -> str:
    """Let an addition no longer count, or count again. By default, the last for which that does."""
    with store.write() as transaction:
        state = transaction.state
        changes = {
            number: [entry for entry in entries if (entry.number in state.withdrawn) == undo]
            for number, entries in enumerate(state.additions, start=1)
        }
        if addition is None:
            addition = max((number for number in changes if changes[number]), default=None)
        if addition is None:
            raise InputError(f"There is no addition to {'restore' if undo else 'withdraw'}.")
        if addition not in changes:
            raise InputError(f"There is no addition {addition}. The project has {len(changes):,}.")
        transaction.withdraw(changes[addition], undo=undo)
    documents = (entry.document for entry in state.additions[addition - 1])
    what = f"Addition {addition} ({describe(state, documents)})"
    return f"{what} counts again." if undo else f"{what} is withdrawn. Its text stays on record."


def undo_addition(store: ProjectFile, addition: int | None, skipped: Iterable[int]) -> str:
    """Take back what a sheet added, with the words that it caused to be skipped."""
    with store.write() as transaction:
        for word in skipped:
            transaction.skip(word, undo=True)
    return withdraw(store, addition) if addition else "Those words are no longer skipped."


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


def describe(state: ProjectState, documents: Iterable[int], adjective: str = "") -> str:
    """The entries for these documents in words, as in "3 translations and 1 label"."""
    kinds = Counter("translation" if state.rows[i].source else "label" for i in documents)
    return " and ".join(plural(count, adjective + kind) for kind, count in kinds.items())


def _document(state: ProjectState, id_: str) -> int:
    if id_ not in state.index:
        raise InputError(f"{id_!r} is no document of this project.")
    return state.index[id_]
