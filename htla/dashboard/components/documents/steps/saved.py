"""Every translation, label and skip, the latest first, to correct or to take back."""

from functools import partial

import streamlit as st

from htla.dashboard.components.documents import editor, outcomes
from htla.dashboard.state.project_storage import StoredProject
from htla.features.spelling import normalize
from htla.projects import edits
from htla.projects.state import ProjectState
from htla.projects.tables import history_table
from htla.wording import plural

MAX_FIELDS = 100


def show(project: StoredProject, state: ProjectState) -> None:
    documents = [*sorted(state.skipped), *(entry.document for entry in state.history)]
    documents = list(dict.fromkeys(documents))[::-1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sought = normalize(st.text_input("Find", placeholder="An id or some words", width=240))
        _choose_addition(project, state)
    if sought:
        texts = ((i, *state.rows[i][:3], state.current(i)) for i in documents)
        documents = [i for i, *cells in texts if sought in normalize("\n".join(cells))]
    more = f" These are the latest {MAX_FIELDS}." if len(documents) > MAX_FIELDS else ""
    st.caption(
        f"{plural(len(documents), 'document')} translated, labelled or skipped.{more} "
        "Change one to correct it, or empty it to withdraw it. Every version stays on record."
    )
    editor.show(project.handle, state, documents[:MAX_FIELDS])


def _choose_addition(project: StoredProject, state: ProjectState) -> None:
    additions = {row[0]: row[1:] for row in reversed(history_table(state).rows)}
    if not additions:
        return

    def title(number: int) -> str:
        time, *_, text = additions[number]
        what = edits.describe(state, (entry.document for entry in state.additions[number - 1]))
        return f"{number}. {time[:16]} UTC, {what}: {text}"

    number = st.selectbox("Addition", additions, format_func=title)
    undo = all(entry.number in state.withdrawn for entry in state.additions[number - 1])
    action = partial(edits.withdraw, project.store, number, undo=undo)
    label = "Restore it" if undo else "Withdraw it"
    outcomes.button(label, f"addition-{project.handle}-{number}-{undo}", action)
