"""An open project: what it holds, and the choice of a step."""

from functools import partial

import streamlit as st

from htla.dashboard.components.documents import editor, file_pair, outcomes, project_list
from htla.dashboard.components.documents.outcomes import Outcome
from htla.dashboard.components.documents.steps import (
    extend,
    label,
    manage,
    results,
    saved,
    score,
    translate,
)
from htla.dashboard.components.elements import LABELS, escape_markdown, show_error
from htla.dashboard.state import project_storage, waiting_uploads
from htla.dashboard.state.page_settings import NEW_PROJECT
from htla.dashboard.state.project_storage import StoredProject
from htla.errors import InputError
from htla.projects import advice

STEPS = {
    "Translate": translate, LABELS["sample"]: label, "Score": score, "Results": results,
    "Saved": saved, "Add documents": extend, "Keep": manage,
}  # fmt: skip


def show(project: StoredProject) -> None:
    if project.is_deleted:
        _deleted(project)
        return
    try:
        state = project.store.read()
    except InputError as error:
        show_error(error)
        manage.delete_button(project)
        return
    st.container(key="holdings").markdown(advice.counts_summary(state))
    step = st.segmented_control(
        "Step",
        STEPS,
        default="Translate",
        required=True,
        key=f"step-{project.handle}",
        on_change=outcomes.clear,
        label_visibility="collapsed",
    )
    outcomes.show()
    if STEPS[step] not in (translate, label, saved):
        with st.container(key="outbox"):
            editor.show()
    STEPS[step].show(project, state)


def _deleted(project: StoredProject) -> None:
    def erase() -> Outcome:
        project_storage.erase(project.key)
        for kind in ("batch", "labels", "new", "glossary"):
            waiting_uploads.remove(f"{kind}-{project.handle}")
        file_pair.remove(project.handle)
        project_list.open_project(NEW_PROJECT)
        return Outcome(f"{project.name} is erased.")

    outcomes.show()
    name = escape_markdown(project.name)
    st.info(f"**{name}** is deleted. It waits under **Deleted** until you erase it.")
    with st.container(horizontal=True):
        restore = partial(project_storage.set_deleted, project.key, False)
        outcomes.button("Undo", f"restore-{project.handle}", restore, primary=True)
        with st.popover("Erase for good"):
            st.markdown(
                f"This removes **{name}** with its translations and labels, and cannot be undone."
            )
            outcomes.button("Erase it", f"erase-{project.handle}", erase)
