"""More documents for a project, in either language."""

from functools import partial

import streamlit as st

from htla.dashboard.components import uploads
from htla.dashboard.components.documents import file_pair, returned
from htla.dashboard.components.documents.receipts import Receipt
from htla.dashboard.components.elements import clicked
from htla.dashboard.state.project_storage import StoredProject
from htla.projects import edits
from htla.projects.state import ProjectState


def show(project: StoredProject, state: ProjectState) -> None:
    st.markdown(
        "Upload either kind, or both. All that you have bought is kept, and a file may repeat "
        "documents that the project has already."
    )
    if not (files := file_pair.receive(project.handle, is_new=False)):
        return
    with uploads.reported():
        check = partial(edits.check_extension, state, files)
        added, classes = returned.with_new_classes(project.handle, check)
        uploads.warn(added.notices)
        st.markdown(f"**New: {added.sizes()}.** They cannot be removed again.")
        if added.rows and clicked("Add the documents", f"extend-{project.handle}", type="primary"):
            added = edits.extend(project.store, files, classes)
            st.session_state.receipt = Receipt(f"Added {added.sizes()}.", added.notices)
            file_pair.remove(project.handle)
            st.rerun()
