"""More documents for a project, in either language, and word pairs that are owned."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from htla.dashboard.components import uploads
from htla.dashboard.components.documents import outcomes, spreadsheets
from htla.dashboard.components.elements import clicked
from htla.dashboard.state import waiting_uploads
from htla.dashboard.state.project_storage import StoredProject
from htla.datasets.table import Documents
from htla.datasets.words.glossary import GLOSSARY, parse_glossary
from htla.projects import edits
from htla.projects.state import ProjectState
from htla.tables import read
from htla.wording import plural


def show(project: StoredProject, state: ProjectState) -> None:
    st.markdown(
        "Upload either kind, or both. All that you have bought is kept, and a file may repeat "
        "documents that the project has already."
    )
    if files := uploads.receive_pair(project.handle, is_new=False):
        _confirm(project, state, files)
    _glossary(project)


def _glossary(project: StoredProject) -> None:
    slot = f"glossary-{project.handle}"
    title = "Or a glossary that you own: two columns, with a word and its translation"
    if not (upload := uploads.receive(title, slot)):
        return
    with uploads.reported():
        entries, notices = parse_glossary(read(upload.file, GLOSSARY))
        uploads.warn(notices)
        st.dataframe(
            pd.DataFrame(entries.items(), columns=["Source word", "Translations"]),
            hide_index=True,
            height=180,
        )
        if clicked(f"Add the {plural(len(entries), 'word pair')}", f"add-{slot}"):
            added = edits.add_glossary(project.store, entries)
            waiting_uploads.remove(slot)
            outcomes.finish(added)


def _confirm(project: StoredProject, state: ProjectState, files: Sequence[Documents]) -> None:
    with uploads.reported():
        check = partial(edits.check_extension, state, files)
        added, classes = spreadsheets.with_new_classes(project.handle, check)
        uploads.warn(added.notices)
        st.markdown(f"**New: {added.sizes()}.** They cannot be removed again.")
        if added.rows and clicked("Add the documents", f"extend-{project.handle}", type="primary"):
            added = edits.extend(project.store, files, classes)
            uploads.remove_pair(project.handle)
            outcomes.finish(f"Added {added.sizes()}.", added.notices)
