"""The open batch: choosing it, and taking its translations, typed or in a file."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from htla.active.strategies import STRATEGIES
from htla.dashboard.components.documents import editor, outcomes, spreadsheets
from htla.dashboard.components.documents.outcomes import Outcome
from htla.dashboard.runtime import calls, live
from htla.dashboard.state import waiting_uploads
from htla.dashboard.state.project_storage import StoredProject
from htla.projects import advice, edits
from htla.projects.state import ProjectState
from htla.projects.tables import Table, batch_table
from htla.settings import FIRST_SAMPLE, PROJECT_SETTINGS

MAX_BATCH = 1_000
PURCHASES = {"mixed": "Words first", "design": "Documents", "words": "Words only"}
TABS = "Type them here", "By spreadsheet"


def show(project: StoredProject, state: ProjectState) -> None:
    choosing = st.session_state.setdefault("choosing", {})
    if call := choosing.get(project.handle):
        progress = st.container()
        st.button("Cancel", on_click=choosing.pop, args=(project.handle, None))
        editor.show()
        with progress:
            if live.wait_for([call]):
                del choosing[project.handle]
                st.rerun()
        return

    batch, slot = batch_table(state, state.outstanding()), f"batch-{project.handle}"
    _batch_controls(project, state, batch)
    if advice.first_sample(state):
        _first_sample(project)
    here, by_file = st.tabs(TABS, default=TABS[bool(waiting_uploads.get(slot))])
    with here:
        if not state.open_batch:
            st.caption("The batch's documents will stand here, each with a field to type in.")
        editor.show(project.handle, state, state.open_batch)
    with by_file:
        if batch.rows:
            spreadsheets.download_buttons(project, "batch", batch, "Batch")
        if "example" in batch.header:
            st.caption(advice.GLOSSARY_HELP)
        title = "The batch, with its targets filled in"
        spreadsheets.receive(project, state, slot, title, ("id", "source", "target"))


def _first_sample(project: StoredProject) -> None:
    def draw() -> None:
        if not project.store.read().drawn:  # Or it is the same click again.
            edits.draw_sample(project.store, FIRST_SAMPLE)
        outcomes.go_to("label")

    with st.container(horizontal=True, vertical_alignment="center"):
        outcomes.button(f"Label {FIRST_SAMPLE} documents", f"first-sample-{project.handle}", draw)
        st.markdown("Do this beside the first batch. Until then, every prediction is unchecked.")


def _batch_controls(project: StoredProject, state: ProjectState, batch: Table) -> None:
    store, key = project.store, f"{project.handle}-{len(state.batches)}"

    def resize() -> None:
        size = st.session_state[f"size-{key}"]
        edits.shrink_batch(store, size)
        call = calls.project_call(store, "next_batch", k=size)
        st.session_state.choosing[project.handle] = call

    def withdraw() -> Outcome:
        return Outcome(
            edits.withdraw_batch(store), undo=partial(edits.withdraw_batch, store, undo=True)
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not (batch.rows or state.pool_size() or state.settings.buys_words):
            st.markdown(advice.EMPTY_POOL)
            if not state.settings.offer_labelled:
                offer = partial(edits.configure, store, offer_labelled=True)
                outcomes.button("Offer the labelled documents too", f"offer-{key}", offer)
            return
        size = min(state.usual_size(), MAX_BATCH)
        items = "Words or documents" if state.settings.buys_words else "Documents in the batch"
        st.number_input(items, 1, MAX_BATCH, size, key=f"size-{key}", width=180)
        if batch.rows:
            outcomes.button("Resize the batch", f"resize-{key}", resize)
            outcomes.button("Withdraw the batch", f"withdraw-{key}", withdraw)
            st.markdown(f"**{advice.batch_summary(batch)}**")
        else:
            outcomes.button("Choose the next batch", f"next-{key}", resize, primary=True)
            _choose_strategy(project, state)


def _choose_strategy(project: StoredProject, state: ProjectState) -> None:
    settings, key = state.settings, f"{project.handle}-{hash(state.settings)}"
    titles = dict(PURCHASES)
    titles.setdefault(settings.strategy, STRATEGIES[settings.strategy].title)

    def store(name: str) -> Callable[[], None]:
        return lambda: edits.configure(project.store, **{name: st.session_state[f"{name}-{key}"]})

    st.segmented_control(
        "Buy",
        titles,
        default=settings.strategy,
        required=True,
        format_func=titles.__getitem__,
        key=f"strategy-{key}",
        on_change=store("strategy"),
    )
    if settings.strategy == "mixed":
        option = PROJECT_SETTINGS["term_price"]
        st.number_input(
            option.title,
            float(option.low),
            float(option.high),
            float(settings.learner.term_price),
            option.step,
            "%g",
            f"term_price-{key}",
            option.help,
            store("term_price"),
            width=190,
        )
