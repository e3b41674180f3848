"""Every addition, to take back, and every translation, label and skip, to find and correct."""

from functools import partial

import streamlit as st

from htla.dashboard.components.documents import editor, outcomes
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.state.project_storage import StoredProject
from htla.features.spelling import normalize
from htla.projects import history
from htla.projects.log import Kind
from htla.projects.state import ProjectState

MAX_FIELDS = 100
LATEST = 4


def show(project: StoredProject, state: ProjectState) -> None:
    _additions(project, state)
    hint = "An id or some words of any document or glossary entry"
    if sought := normalize(st.text_input("Find", placeholder=hint, width=480).strip()):
        documents = _find(state, sought)
    else:
        unshown = Kind.DOCUMENT, Kind.GIVEN, Kind.DRAW, Kind.RELEASE
        changed = (e for e in reversed(state.log) if e.kind not in unshown and not e.withdrawn)
        documents = list(filter(state.has, dict.fromkeys(entry.document for entry in changed)))
    more = f"These are {MAX_FIELDS} of {len(documents):,}. " if len(documents) > MAX_FIELDS else ""
    how = "Change one to correct it, or empty it to take it back. Every version stays on record."
    nothing = "Nothing is found." if sought else "Nothing is translated, labelled or skipped."
    st.caption(more + how if documents else nothing)
    editor.show(project.handle, state, documents[:MAX_FIELDS])


def _find(state: ProjectState, sought: str) -> list[int]:
    """The words and documents that have this text, those with a cell that is just that first."""
    words = (
        i for i in state.terms if state.current(i) or i in state.on_record or i in state.skipped
    )
    # Earlier versions count, so that a row stays in view once it is corrected.
    cells = {
        i: (*state.rows[i][:3], state.current(i), *state.on_record.get(i, ()))
        for i in (*words, *state.arrivals)
    }
    found = [i for i in cells if sought in normalize("\n".join(cells[i]))]
    return sorted(found, key=lambda i: sought not in map(normalize, cells[i]))


def _additions(project: StoredProject, state: ProjectState) -> None:
    """The latest additions, each with its button, and a menu for any before those."""
    if not (changes := history.changes(state)):
        return
    numbers = list(reversed(changes))

    def title(number: int) -> str:
        time = state.additions[number - 1].time
        when = f" ({time[:16]} UTC)" if time else ""
        return f"Addition {number}: {history.title(state, number, changes[number])}{when}"

    def line(number: int) -> None:
        undo = all(entry.withdrawn for entry in changes[number])
        action = partial(history.withdraw, project.store, number, undo=undo)
        with st.container(horizontal=True, vertical_alignment="center", key=f"addition-{number}"):
            key = f"addition-{project.handle}-{number}-{undo}"
            outcomes.button("Restore" if undo else "Withdraw", key, action)
            text = escape_markdown(title(number))
            st.markdown(f"~~{text}~~" if undo else text)

    for number in numbers[:LATEST]:
        line(number)
    if numbers[LATEST:] and (
        older := st.selectbox("An earlier addition", numbers[LATEST:], None, title, width=480)
    ):
        line(older)
