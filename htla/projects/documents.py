"""Starting a project, and giving it more documents. The command line and the dashboard share it."""

from collections.abc import Sequence
from typing import NamedTuple

from htla.datasets.corpus import Row, classes_of
from htla.datasets.labels import doubts, placeholders, require_classes
from htla.datasets.table import Documents
from htla.datasets.task import make_task
from htla.errors import InputError, Message
from htla.features.embeddings import embed
from htla.features.languages import featurize_languages
from htla.models.limits import check_class_count
from htla.models.shares import check_shares
from htla.models.thresholds import check_recall
from htla.projects.file import ProjectFile
from htla.projects.glossaries import CHECKED_DOCUMENTS, GlossaryFile, glossary_entries
from htla.projects.log import Entry, Kind
from htla.projects.merging import Merged, merge, without_labels
from htla.projects.state import ProjectSettings, ProjectState
from htla.projects.transaction import Transaction


class Start(NamedTuple):
    """A new project's documents."""

    documents: Documents
    offer_labelled: bool  # Whether labelled documents are all that there is to translate.
    placeholders: list[str]  # The labels that count as none.

    @classmethod
    def from_files(cls, files: Sequence[Documents], new_classes: Sequence[str] = ()) -> "Start":
        merged = merge(ProjectState(ProjectSettings("")), files, new_classes)
        has_pool = any(row.source and not row.label for row in merged.new.rows)
        return cls(merged.new, not has_pool, merged.placeholders)

    @classmethod
    def from_table(cls, table: Documents, new_classes: Sequence[str] = ()) -> "Start":
        kept = without_labels(table, found := placeholders(table.rows, new_classes, table.several))
        stale = set(doubts(table.rows, table.several)) - set(doubts(kept.rows, table.several))
        return cls(kept._replace(notices=[n for n in kept.notices if n not in stale]), False, found)


def create(
    store: ProjectFile,
    rows: Sequence[Row],
    settings: ProjectSettings,
    glossary: GlossaryFile | None = None,
) -> None:
    """Create a project, unless nothing could be learned from its documents."""
    check_documents(rows, several := settings.several_labels)
    check_shares(settings.learner.class_shares, classes_of(rows, several), several)
    check_recall(settings.learner.recall, classes_of(rows, several))
    if settings.learner.encoder:
        embed([next(row.target for row in rows if not row.source)])
    with store.create(settings) as transaction:
        transaction.store_documents(rows)
        if glossary:
            transaction.add("glossary", [glossary.name], glossary_entries(transaction, glossary)[0])


def check_documents(rows: Sequence[Row], several: bool) -> None:
    """Raise InputError if nothing could be learned from these rows."""
    task, _, _ = make_task(rows, several)
    check_class_count(classes_of(rows, several))
    try:  # Words that recur in a sample recur in the whole.
        _require_words(task.sources[:CHECKED_DOCUMENTS], task.targets[:CHECKED_DOCUMENTS])
    except InputError:
        _require_words(task.sources, task.targets)


def _require_words(sources: Sequence[str], targets: Sequence[str]) -> None:
    for language in featurize_languages(sources, targets):
        language.features()


def check_extension(
    state: ProjectState,
    files: Sequence[Documents],
    new_classes: Sequence[str] = (),
    *,
    replace: bool = False,
) -> Merged:
    """What these files would add."""
    merged = merge(state, files, new_classes, replace=replace)
    is_learnt = state.settings.table_labels != "score"
    given = [(row, row.label) for row in merged.new.rows if row.label]
    given += [(state.rows[entry.document], entry.text) for entry in merged.labels]
    labels = [(None, label) for row, label in given if row.source or is_learnt]
    names = " and ".join(file.name for file in files)
    require_classes(names, labels, [*state.classes, *new_classes], state.several)
    if new_classes:
        check_class_count([*state.classes, *new_classes])
    return merged


def extend(
    store: ProjectFile,
    files: Sequence[Documents] = (),
    glossary: GlossaryFile | None = None,
    new_classes: Sequence[str] = (),
    *,
    replace: bool = False,
) -> tuple[str, list[str], int | None]:
    """Add it all as one addition. Gives a summary, notices, and its number if anything is new."""
    entries, summaries, notices = list[Entry](), list[str](), list[str]()
    with store.write() as transaction:
        if files:
            merged = check_extension(transaction.state, files, new_classes, replace=replace)
            if merged.is_new:
                entries += _document_entries(transaction, merged)
            is_idle = "The project has all of that already."
            summaries.append(f"Added {merged.summary()}." if entries else is_idle)
            notices = merged.new.notices
        kind = "documents" if files and merged.new.rows else "labels" if entries else "glossary"
        if glossary:
            pairs, summary = glossary_entries(transaction, glossary, replace=replace)
            entries += pairs
            summaries += [" ", summary] if summaries else [summary]
        names = [file.name for file in files] + ([glossary.name] if glossary else [])
        number = transaction.add(kind, names, entries) if entries else None
    return Message(*summaries), notices, number


def _document_entries(transaction: Transaction, merged: Merged) -> list[Entry]:
    """The entries for all of the files' rows.

    A withdrawn document gets its old place back, and with it all that was bought for it.
    """
    state = transaction.state
    places = {row: i for i, row in enumerate(state.stored) if not state.has(i)}
    bare = {row: row if row in places else row._replace(label="") for row in merged.new.rows}
    unseen = [row for row in bare.values() if row not in places]
    places.update(zip(unseen, transaction.store_documents(unseen), strict=True))
    entries = []
    for each in merged.order:
        if isinstance(each, Row):
            entries.append(Entry(place := places[bare[each]], Kind.DOCUMENT))
            entries += [Entry(place, Kind.GIVEN, each.label)] if each.label else []
        elif state.arrivals[each]:
            entries.append(Entry(each, Kind.DOCUMENT, reserve=True))
    return entries + merged.labels
