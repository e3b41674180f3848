"""A project's spreadsheets: downloading one, and adding one that comes back filled in."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

import streamlit as st

from htla.dashboard.components import files, uploads
from htla.dashboard.components.documents import outcomes
from htla.dashboard.components.elements import LABELS, clicked, escape_markdown
from htla.dashboard.state import waiting_uploads
from htla.dashboard.state.project_storage import StoredProject, file_stem
from htla.datasets.labels import UnknownClasses
from htla.errors import InputError
from htla.projects import edits, history
from htla.projects.batch_import import check_batch
from htla.projects.comparison import ImportOptions
from htla.projects.ownership import UnknownOwner
from htla.projects.returned_sheets import Batch, parse_batch
from htla.projects.state import ProjectState
from htla.projects.tables import Table
from htla.tables import Schema
from htla.tables.xlsx import check_cells

Checked = TypeVar("Checked")
CHECKED = {None: "Choose…", True: LABELS["checked"], False: "No: take only the corrections"}


def download_buttons(project: StoredProject, what: str, table: Table, label: str) -> None:
    kinds = {"Excel": "xlsx", "CSV": "csv"}
    try:
        check_cells(table.rows)
    except InputError as error:
        del kinds["Excel"]
        st.info(escape_markdown(str(error)))
    with st.container(horizontal=True):
        for kind, suffix in kinds.items():
            name = f"{file_stem(project.name)}-{what}.{suffix}"
            files.button(
                f"{label} as {kind}", name, partial(table.file, name), about=project.handle
            )


def receive(
    project: StoredProject, state: ProjectState, slot: str, title: str, columns: tuple[str, ...]
) -> None:
    """An upload with these three columns, of which the text in the middle may be missing."""
    uploads.receive(title, slot)
    schema = state.expecting(Schema(columns, optional=columns[1:2]))
    if table := uploads.understand(slot, schema):
        with uploads.reported():
            _confirm(project, state, slot, parse_batch(table))


def with_new_classes(
    key: str, check: Callable[[Sequence[str]], Checked]
) -> tuple[Checked, Sequence[str]]:
    """The check's result, and the new classes in it, which the visitor must accept first."""
    try:
        return check(()), ()
    except UnknownClasses as error:
        if not accepted(key, error.names):
            raise
        return check(error.names), error.names


def accepted(key: str, names: Sequence[str]) -> Sequence[str]:
    """These labels, once the visitor has accepted them as classes."""
    key = f"classes-{key}-{hash(tuple(names))}"
    if not (names and st.checkbox(LABELS["new_class"], key=key)):
        return ()
    st.caption(escape_markdown(f"New: {', '.join(names)}"))
    return names


def _confirm(project: StoredProject, state: ProjectState, slot: str, batch: Batch) -> None:
    """Say what the file would add, and ask what it cannot tell."""
    form, is_review = uploads.Form(slot), "predicted" in batch.columns
    with st.container(horizontal=True):
        about = "The old ones stay on record."
        options = ImportOptions(form.ask(st.checkbox, LABELS["replace"], value=False, help=about))
        if "label" in batch.columns and not is_review:
            options = options._replace(random=form.ask(st.checkbox, LABELS["random"], value=False))
        options = options._replace(trust=_is_vouched_for(form, state, batch, options))
    if is_review:
        question = "Did a person check the rows that are unchanged too?"
        answer = form.select(question, list(CHECKED), None, CHECKED.__getitem__)
        if answer is None:
            return
        options = options._replace(checked=answer)
    try:
        result, classes = with_new_classes(
            slot, lambda new: check_batch(state, batch, options._replace(new_classes=new))
        )
    except InputError:
        uploads.warn(batch.notices)  # One of them may be the cause.
        raise
    uploads.warn(result.notices)
    if not result.entries:
        st.info(escape_markdown(result.summary))
        return
    st.markdown(f"It has {history.describe(e for e in result.entries if not e.reserve)} to add.")
    if clicked(f"Add the {result.kind}", f"add-{slot}", type="primary"):
        result, addition = edits.add(project.store, batch, options._replace(new_classes=classes))
        waiting_uploads.remove(slot)
        outcomes.finish(result.summary, result.notices, outcomes.undo(project.store, addition))


def _is_vouched_for(
    form: uploads.Form, state: ProjectState, batch: Batch, options: ImportOptions
) -> bool:
    """The visitor's word that the file is this project's, which is asked only in doubt."""
    with suppress(InputError):  # It is shown when it comes again.
        try:
            check_batch(state, batch, options._replace(checked=True))
        except UnknownOwner:
            return bool(form.ask(st.checkbox, LABELS["trust"], value=False))
    return False
