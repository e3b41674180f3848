"""An open project: what it holds, and the choice of a step."""

import streamlit as st

from htla.dashboard.components.documents import editor, outcomes
from htla.dashboard.components.documents.steps import (
    extend,
    label,
    manage,
    results,
    saved,
    score,
    translate,
)
from htla.dashboard.components.elements import LABELS, show_error
from htla.dashboard.state.project_storage import StoredProject
from htla.errors import InputError
from htla.projects import advice

STEPS = {
    "Translate": translate, LABELS["sample"]: label, "Score": score, "Results": results,
    "Saved": saved, "Add documents": extend, "Keep": manage,
}  # fmt: skip


def show(project: StoredProject) -> None:
    if project.is_deleted:
        manage.show_deleted(project)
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
