"""Changes to a project that need no fit. Each is one transaction, and each can be undone."""

from collections.abc import Iterable

from htla.errors import InputError
from htla.io.files import MAX_CELL
from htla.io.records import plural
from htla.projects.batch_import import Batch, ImportResult, check_batch
from htla.projects.file import ProjectFile
from htla.projects.state import ProjectState


def add(store: ProjectFile, batch: Batch, replace: bool = False) -> tuple[ImportResult, int | None]:
    """What the batch added, and the number of that addition if it added anything."""
    with store.write() as transaction:
        result = check_batch(transaction.state, batch, replace)
        transaction.add_translations(result.texts)
    return result, len(transaction.state.additions) + 1 if result.texts else None


def enter(store: ProjectFile, id_: str, text: str, seen: str) -> str:
    """Save a translation as it was typed over the text `seen`. Gives a note on any conflict.

    No text withdraws the translation. The same entry again changes nothing.
    """
    text = text.strip()
    if len(text) > MAX_CELL:
        raise InputError(f"A translation may have up to {MAX_CELL:,} characters.")
    with store.write() as transaction:
        state = transaction.state
        document = _source_document(state, id_)
        current = state.current(document)
        if text == current:
            return ""
        if current != seen and text in ("", *state.on_record.get(document, ())):
            return "It was changed elsewhere meanwhile, and that version counts."
        if text:
            transaction.add_translations({document: text})
        elif state.rows[document].target:
            raise InputError("This pair came with the table. It can be corrected, but not removed.")
        else:
            transaction.withdraw(t.number for t in state.translations if t.document == document)
    return "It replaces a version that was saved elsewhere." if current not in ("", seen) else ""


def skip(store: ProjectFile, ids: Iterable[str], *, undo: bool = False) -> None:
    with store.write() as transaction:
        state = transaction.state
        for id_ in ids:
            document = _source_document(state, id_)
            if undo and document not in state.skipped:
                raise InputError(f"{id_!r} is not skipped.")
            if not undo and document in state.versions:
                raise InputError(f"{id_!r} is no document that awaits translation.")
            transaction.skip([document], undo=undo)


def withdraw(store: ProjectFile, addition: int | None = None, *, undo: bool = False) -> str:
    """Let an addition no longer count, or count again. By default, the last for which that does."""
    with store.write() as transaction:
        state = transaction.state
        changes = {
            number: [entry.number for entry in entries if (entry.number in state.withdrawn) == undo]
            for number, entries in enumerate(state.additions, start=1)
        }
        if addition is None:
            addition = max((number for number in changes if changes[number]), default=None)
        if addition is None:
            raise InputError(f"There is no addition to {'restore' if undo else 'withdraw'}.")
        if addition not in changes:
            raise InputError(f"There is no addition {addition}. The project has {len(changes):,}.")
        transaction.withdraw(changes[addition], undo=undo)
    what = f"Addition {addition} ({plural(len(state.additions[addition - 1]), 'translation')})"
    return f"{what} counts again." if undo else f"{what} is withdrawn. Its text stays on record."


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


def rename(store: ProjectFile, title: str) -> None:
    if title := " ".join(title.split()):
        with store.write() as transaction:
            transaction.rename(title)


def _source_document(state: ProjectState, id_: str) -> int:
    if id_ not in state.index or not state.rows[state.index[id_]].source:
        raise InputError(f"{id_!r} is no document that awaits translation.")
    return state.index[id_]
