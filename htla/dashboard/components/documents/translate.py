"""The open batch: choosing it, and taking its translations, typed or in a file."""

from functools import partial

import streamlit as st

from htla.dashboard.components import uploads
from htla.dashboard.components.documents import downloads, editor, receipts
from htla.dashboard.components.documents.receipts import Receipt
from htla.dashboard.components.elements import clicked, escape_markdown
from htla.dashboard.runtime import calls, live
from htla.dashboard.runtime.demand import Call
from htla.dashboard.state import project_storage, waiting_uploads
from htla.dashboard.state.project_storage import StoredProject
from htla.errors import InputError
from htla.io.records import plural
from htla.projects import advice, batch_import, edits
from htla.projects.state import ProjectState, Table, batch_table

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
        uploads.receive("The batch, with its targets filled in", slot)
        if sheet := uploads.understand(slot, batch_import.COLUMNS, batch_import.OPTIONAL):
            with uploads.reported():
                _confirm(project, state, slot, batch_import.parse_batch(sheet))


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


def _confirm(
    project: StoredProject, state: ProjectState, slot: str, batch: batch_import.Batch
) -> None:
    """Say what the file would add, and ask whether it is this project's if that is in doubt."""
    about = "The old ones stay on record."
    replace = uploads.Form(slot).ask(
        st.checkbox, "Replace earlier translations", value=False, help=about
    )
    try:
        result = batch_import.check_batch(state, batch, replace)
    except InputError:
        uploads.warn(batch.notices)  # One of them may be the cause.
        raise
    doubts = [
        f"{batch.name} has the name of a batch from the project “{other.name}”."
        for other in project_storage.projects().values()
        if other.handle != project.handle and batch.name.startswith(downloads.stem(other, "batch"))
    ]
    if result.unoffered:
        doubts.append(batch_import.unoffered_notice(batch.name, result.unoffered))
    uploads.warn([*result.notices, *doubts])
    if not result.texts:
        st.info(escape_markdown(result.summary()))
        return
    question = f"**Does it belong to “{escape_markdown(project.name)}”?** " * bool(doubts)
    st.markdown(f"{question}It has {plural(len(result.texts), 'new translation')}.")
    label = "Add the translations" + " anyway" * bool(doubts)
    if clicked(label, f"add-{slot}", type="secondary" if doubts else "primary"):
        result, addition = edits.add(project.store, batch, replace)
        undo = partial(edits.withdraw, project.store, addition) if addition else None
        st.session_state.receipt = Receipt(result.summary(), result.notices, undo)
        waiting_uploads.remove(slot)
        st.rerun()
