"""The random sample: drawing it, and taking its labels, clicked or in a file."""

import streamlit as st

from htla.dashboard.components.documents import editor, outcomes, spreadsheets
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.state import waiting_uploads
from htla.dashboard.state.project_storage import StoredProject
from htla.datasets.label_cells import spellings
from htla.datasets.labels import is_reserved
from htla.errors import InputError
from htla.projects import advice, edits
from htla.projects.state import ProjectState
from htla.projects.tables import sample_table

MAX_SAMPLE = 1_000
TABS = "Label them here", "By spreadsheet"


def show(project: StoredProject, state: ProjectState) -> None:
    sample, slot = sample_table(state, state.awaiting_label()), f"labels-{project.handle}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _draw_controls(project, state)
    here, by_file = st.tabs(TABS, default=TABS[bool(waiting_uploads.get(slot))])
    with here:
        latest = [i for i in state.last_sample if i in state.skipped or i not in state.withheld]
        editor.show(
            project.handle,
            state,
            list(dict.fromkeys([*latest, *state.awaiting_label()])),
            as_card=True,
        )
        if latest:
            _class_form(project, state)
        else:
            st.caption("The sample's documents will stand here, one at a time.")
    with by_file:
        if sample.rows:
            spreadsheets.download_buttons(project, "sample", sample, "Sample")
        title = "The sample with its labels, or results with corrections"
        spreadsheets.receive(project, state, slot, title, ("id", "target", "label"))


def _draw_controls(project: StoredProject, state: ProjectState) -> None:
    size = min(max(state.usual_sample_size(), 1), MAX_SAMPLE)
    key = f"sample-{project.handle}-{len(state.drawn)}-{size}"

    def draw() -> str | None:
        typed = st.session_state[key]
        sample = edits.draw_sample(project.store, None if typed == size else typed)
        return None if sample.rows else advice.sample_summary(project.store.read())

    st.number_input("Documents in the sample", 1, MAX_SAMPLE, size, key=key, width=180)
    if state.awaiting_label():
        outcomes.button("Resize the sample", f"resize-{key}", draw)
        st.markdown(escape_markdown(advice.sample_summary(state)))
    else:
        outcomes.button("Draw a sample", f"draw-{key}", draw, primary=not state.drawn)
        st.markdown("Its labels give a score, show the class shares and teach the classifier.")


def _class_form(project: StoredProject, state: ProjectState) -> None:
    def add() -> None:
        typed, accepted = st.session_state.new_class.strip(), editor.new_classes(project.handle)
        name = spellings([typed], known := [*state.classes, *accepted])[typed]
        if state.several and is_reserved(typed):
            name = None
        if not name or name in known:
            raise InputError(f"{name!r} is a class already." if name else "Give one name.")
        accepted.append(name)

    with st.popover("A class is missing"), st.form("class", clear_on_submit=True, border=False):
        st.text_input("The new class", key="new_class", max_chars=80)
        st.caption("No source document has it, so it is learnt from your labels alone.")
        st.form_submit_button("Add the class", on_click=outcomes.act, args=(add,))
