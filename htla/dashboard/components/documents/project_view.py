"""An open project: what it holds, and the choice of a step."""

import streamlit as st

from htla.dashboard.components import widgets
from htla.dashboard.components.documents import editor, money, outcomes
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
from htla.dashboard.state import session
from htla.dashboard.state.project_storage import StoredProject
from htla.errors import InputError
from htla.projects import advice

STEPS = {  # By the link's `tab`, each step's title and module.
    "translate": ("Translate", translate), "label": (LABELS["sample"], label),
    "score": ("Score", score), "results": ("Results", results), "saved": ("Saved", saved),
    "add": ("Add documents", extend), "keep": ("Keep", manage),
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
    money.show_spending(project, state)
    tab: str = session.current_view().tab
    st.segmented_control(
        "Step",
        list(STEPS),
        default=tab,
        required=True,
        format_func=lambda name: STEPS[name][0],
        label_visibility="collapsed",
        **widgets.binding("tab", tab, outcomes.go_to),
    )
    outcomes.show()
    if (step := STEPS[tab][1]) not in (translate, label, saved):
        with st.container(key="outbox"):
            editor.show()
    step.show(project, state)
