"""The open batch: choosing it, and taking its translations, typed or in a file."""

from functools import partial

import streamlit as st

from htla.dashboard.components.documents import downloads, editor, receipts, returned
from htla.dashboard.components.documents.receipts import Receipt
from htla.dashboard.runtime import calls, live
from htla.dashboard.runtime.demand import Call
from htla.dashboard.state import waiting_uploads
from htla.dashboard.state.project_storage import StoredProject
from htla.projects import advice, edits
from htla.projects.state import ProjectState
from htla.projects.tables import Table, batch_table

MAX_BATCH = 1_000
TABS = "Type them here", "By spreadsheet"


def show(project: StoredProject, state: ProjectState) -> None:
    choosing = st.session_state.setdefault("choosing", {})
    if call := choosing.get(project.handle):
        if call.complete or live.wait_for([call]):
            del choosing[project.handle]
            st.rerun()
        st.button("Cancel", on_click=_cancel, args=(project,))
        editor.show()
        return

    batch, slot = batch_table(state, state.outstanding()), f"batch-{project.handle}"
    _batch_controls(project, state, batch)
    here, by_file = st.tabs(TABS, default=TABS[bool(waiting_uploads.get(slot))])
    with here:
        if not state.open_batch:
            st.caption("The batch's documents will stand here, each with a field to type in.")
        editor.show(project.handle, state, state.open_batch)
    with by_file:
        if batch.rows:
            downloads.buttons(project, "batch", batch, "Batch")
        title = "The batch, with its targets filled in"
        returned.receive(project, state, slot, title, ("id", "source", "target"))


def _batch_controls(project: StoredProject, state: ProjectState, batch: Table) -> None:
    store, key = project.store, f"{project.handle}-{len(state.batches)}"

    def resize() -> None:
        size = st.session_state[f"size-{key}"]
        edits.shrink_batch(store, size)
        call = Call(calls.on_project, (store, "next_batch", {"k": size}), affinity=store.path)
        st.session_state.choosing[project.handle] = call

    def withdraw() -> Receipt:
        return Receipt(
            edits.withdraw_batch(store), undo=partial(edits.withdraw_batch, store, undo=True)
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not (batch.rows or state.pool_size()):
            st.markdown(advice.EMPTY_POOL)
            if not state.settings.offer_labelled:
                offer = partial(edits.configure, store, offer_labelled=True)
                receipts.button("Offer the labelled documents too", f"offer-{key}", offer)
            return
        size = min(state.usual_size(), MAX_BATCH)
        st.number_input("Documents in the batch", 1, MAX_BATCH, size, key=f"size-{key}", width=180)
        if batch.rows:
            receipts.button("Resize the batch", f"resize-{key}", resize)
            receipts.button("Withdraw the batch", f"withdraw-{key}", withdraw)
            st.markdown(f"**{advice.batch_summary(batch)}**")
        else:
            receipts.button("Choose the next batch", f"next-{key}", resize, primary=True)


def _cancel(project: StoredProject) -> None:
    st.session_state.choosing.pop(project.handle, None)
    live.withdraw()
