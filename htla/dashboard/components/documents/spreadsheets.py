"""A project's spreadsheets: downloading one, and adding one that comes back filled in."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import streamlit as st

from htla.dashboard.components import files, uploads
from htla.dashboard.components.documents import outcomes
from htla.dashboard.components.elements import LABELS, clicked, escape_markdown
from htla.dashboard.state import project_storage, waiting_uploads
from htla.dashboard.state.project_storage import StoredProject, file_stem
from htla.datasets.labels import UnknownClasses
from htla.errors import InputError
from htla.projects import batch_import, edits
from htla.projects.batch_import import Batch, ImportOptions
from htla.projects.state import ProjectState
from htla.projects.tables import Table
from htla.tables import Schema
from htla.tables.xlsx import check_cells
from htla.wording import plural

Checked = TypeVar("Checked")


def _stem(project: StoredProject, what: str) -> str:
    return f"{file_stem(project.name)}-{what}"


def download_buttons(project: StoredProject, what: str, table: Table, label: str) -> None:
    kinds = {"Excel": "xlsx", "CSV": "csv"}
    try:
        check_cells(table.rows)
    except InputError as error:
        del kinds["Excel"]
        st.info(escape_markdown(str(error)))
    with st.container(horizontal=True):
        for kind, suffix in kinds.items():
            name = f"{_stem(project, what)}.{suffix}"
            files.button(
                f"{label} as {kind}", name, partial(table.file, name), about=project.handle
            )


def receive(
    project: StoredProject, state: ProjectState, slot: str, title: str, columns: tuple[str, ...]
) -> None:
    """An upload with these three columns, of which the text in the middle may be missing."""
    uploads.receive(title, slot)
    if table := uploads.understand(slot, Schema(columns, optional=columns[1:2])):
        with uploads.reported():
            _confirm(project, state, slot, batch_import.parse_batch(table))


def with_new_classes(
    key: str, check: Callable[[Sequence[str]], Checked]
) -> tuple[Checked, Sequence[str]]:
    """The check's result, and the new classes in it, which the visitor must accept first."""
    try:
        return check(()), ()
    except UnknownClasses as error:
        key = f"classes-{key}-{hash(tuple(error.names))}"
        if not st.checkbox(LABELS["new_class"], key=key):
            raise
        st.caption(escape_markdown(f"New: {', '.join(error.names)}"))
        return check(error.names), error.names


def _confirm(project: StoredProject, state: ProjectState, slot: str, batch: Batch) -> None:
    """Say what the file would add, and ask whether it is this project's if that is in doubt."""
    form, has_labels = uploads.Form(slot), "label" in batch.columns
    with st.container(horizontal=True):
        about = "The old ones stay on record."
        replace = form.ask(st.checkbox, LABELS["replace"], value=False, help=about)
        random = has_labels and form.ask(st.checkbox, LABELS["random"], value=False)
    try:
        result, classes = with_new_classes(
            slot,
            lambda new: batch_import.check_batch(state, batch, ImportOptions(replace, new, random)),
        )
    except InputError:
        uploads.warn(batch.notices)  # One of them may be the cause.
        raise
    doubts = [
        f"{batch.name} has the name of a {what} from the project “{other.name}”."
        for other in project_storage.projects().values()
        for what in ("batch", "sample")
        if other.handle != project.handle and batch.name.startswith(_stem(other, what))
    ]
    doubts += result.unoffered
    uploads.warn([*result.notices, *doubts])
    if not (result.texts or result.draws or result.untranslatable):
        st.info(escape_markdown(result.summary()))
        return
    question = f"**Does it belong to “{escape_markdown(project.name)}”?** " if doubts else ""
    new = edits.describe(state, result.texts or result.draws, "new ") or "no translation"
    blank = f" {plural(len(result.untranslatable), 'word')} with none will be skipped."
    st.markdown(f"{question}It has {new}.{blank if result.untranslatable else ''}")
    kinds = " and ".join(f"{kind}s" for kind in result.counts)
    label = f"Add the {kinds} anyway" if doubts else f"Add the {kinds}"
    if clicked(label, f"add-{slot}", type="secondary" if doubts else "primary"):
        result, addition = edits.add(project.store, batch, ImportOptions(replace, classes, random))
        skipped = list(result.untranslatable)
        undo = partial(edits.undo_addition, project.store, addition, skipped)
        waiting_uploads.remove(slot)
        outcomes.finish(result.summary(), result.notices, undo if addition or skipped else None)
