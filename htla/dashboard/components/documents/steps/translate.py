"""The open batch: choosing it, and taking its translations, typed or in a file."""

from functools import partial

import streamlit as st

from htla.active.strategies import STRATEGIES
from htla.dashboard.components.documents import editor, money, outcomes, spreadsheets
from htla.dashboard.components.documents.outcomes import Outcome
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.runtime import calls, live
from htla.dashboard.state import waiting_uploads
from htla.dashboard.state.project_storage import StoredProject
from htla.projects import advice, edits
from htla.projects.state import ProjectState
from htla.projects.tables import Table, batch_table
from htla.settings import FIRST_SAMPLE
from htla.wording import plural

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
                if not call.result.rows:
                    outcomes.finish(advice.batch_summary(state, call.result))
                st.rerun()
        return

    batch, slot = batch_table(state, state.outstanding()), f"batch-{project.handle}"
    if advice.free_start(state) and not state.open_batch:
        money.offer_dictionary(project)
    _batch_controls(project, state, batch)
    if advice.first_sample(state):
        _first_sample(project, min(FIRST_SAMPLE, state.usual_sample_size()))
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


def _first_sample(project: StoredProject, size: int) -> None:
    def draw() -> None:
        if not project.store.read().drawn:  # Or it is the same click again.
            edits.draw_sample(project.store, size)
        outcomes.go_to("label")

    with st.container(horizontal=True, vertical_alignment="center"):
        outcomes.button(f"Label {plural(size, 'document')}", f"first-sample-{project.handle}", draw)
        st.markdown("Do this beside the first batch. Until then, every prediction is unchecked.")


def _batch_controls(project: StoredProject, state: ProjectState, batch: Table) -> None:
    store, key = project.store, f"{project.handle}-{len(state.batches)}"

    def resize() -> None:
        size = st.session_state[f"size-{key}"]
        edits.shrink_batch(store, size)
        # Only a size that someone chose may go over the budget.
        is_usual = size == state.usual_size() and not batch.rows
        call = calls.project_call(store, "next_batch", k=None if is_usual else size)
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
            st.markdown(f"**{escape_markdown(advice.batch_summary(state, batch))}**")
        else:
            outcomes.button("Choose the next batch", f"next-{key}", resize, primary=True)
            _choose_strategy(project, state)


def _choose_strategy(project: StoredProject, state: ProjectState) -> None:
    settings, key = state.settings, f"{project.handle}-{hash(state.settings)}"
    titles = dict(PURCHASES)
    titles.setdefault(settings.strategy, STRATEGIES[settings.strategy].title)

    def store() -> None:
        edits.configure(project.store, strategy=st.session_state[f"strategy-{key}"])

    st.segmented_control(
        "Buy",
        titles,
        default=settings.strategy,
        required=True,
        format_func=titles.__getitem__,
        key=f"strategy-{key}",
        on_change=store,
    )
