"""More documents for a project, in either language, and word pairs that are owned."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from htla.dashboard.components import uploads
from htla.dashboard.components.documents import money, outcomes, spreadsheets
from htla.dashboard.components.elements import LABELS, clicked
from htla.dashboard.state import waiting_uploads
from htla.dashboard.state.project_storage import StoredProject
from htla.datasets.table import Documents
from htla.datasets.words.glossary import GLOSSARY, parse_glossary
from htla.projects import documents
from htla.projects.glossaries import GlossaryFile
from htla.projects.state import ProjectState
from htla.tables import InputTable, Schema
from htla.wording import plural


def show(project: StoredProject, state: ProjectState) -> None:
    st.markdown(
        "Upload either kind, or both. A file may repeat documents that the project has already, "
        "and any labels that it has gained are added."
    )
    known = state.expecting(Schema())
    if files := uploads.receive_pair(project.handle, known):
        with uploads.reported():
            _confirm(project, state, files)
    slot = f"glossary-{project.handle}"
    uploads.receive("Or a glossary that you own, with words and their translations", slot)
    if table := uploads.understand(slot, GLOSSARY._replace(like=known.like)):
        with uploads.reported():
            _confirm_glossary(project, slot, table)
    if not state.dictionary:
        money.offer_dictionary(project)


def _confirm(project: StoredProject, state: ProjectState, files: Sequence[Documents]) -> None:
    replace = st.checkbox(LABELS["replace"], key=f"replace-{project.handle}")
    check = partial(documents.check_extension, state, files, replace=replace)
    merged, classes = spreadsheets.with_new_classes(project.handle, check)
    if more := spreadsheets.accepted(project.handle, merged.placeholders):
        merged = check(classes := [*classes, *more])
    uploads.warn(merged.new.notices)
    st.markdown(f"**New: {merged.summary()}.**")
    if merged.is_new and clicked("Add them", f"extend-{project.handle}", type="primary"):
        summary, notices, addition = documents.extend(
            project.store, files, new_classes=classes, replace=replace
        )
        uploads.remove_pair(project.handle)
        outcomes.finish(summary, notices, outcomes.undo(project.store, addition))


def _confirm_glossary(project: StoredProject, slot: str, table: InputTable) -> None:
    cells, notices = parse_glossary(table)
    uploads.warn(notices)
    replace = uploads.Form(slot).ask(st.checkbox, LABELS["replace"], value=False)
    if clicked(f"Add the {plural(len(cells), 'word pair')}", f"add-{slot}", type="primary"):
        glossary = GlossaryFile(table.name, cells)
        summary, _, addition = documents.extend(project.store, glossary=glossary, replace=replace)
        waiting_uploads.remove(slot)
        outcomes.finish(summary, undo=outcomes.undo(project.store, addition))
