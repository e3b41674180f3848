"""An open project: translate, correct, see how far it has come, take the labels, and keep it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from htla.dashboard.components import uploads
from htla.dashboard.components.documents import downloads, editor, project_list, receipts, translate
from htla.dashboard.components.documents.receipts import Receipt
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.runtime import calls, live
from htla.dashboard.runtime.demand import Call
from htla.dashboard.state import project_storage, waiting_uploads
from htla.dashboard.state.project_storage import StoredProject, file_stem
from htla.dashboard.state.view import NEW_PROJECT
from htla.datasets.corpus import Row
from htla.datasets.labels import class_counts
from htla.datasets.table import parse_rows
from htla.errors import InputError
from htla.features.spelling import normalize
from htla.io.records import plural
from htla.projects import advice, edits
from htla.projects.state import ProjectState, export_table, history_table, status_counts

MAX_ROWS_SHOWN = 1_000
MAX_FIELDS = 100


def show(project: StoredProject) -> None:
    if project.is_deleted:
        _deleted(project)
        return
    try:
        state = project.store.read()
    except InputError as error:
        st.error(escape_markdown(str(error)))
        _delete_button(project)
        return
    st.container(key="holdings").markdown(advice.counts_summary(status_counts(state)))
    steps = {
        "Translate": translate.show, "Saved": _saved, "Progress": _progress, "Labels": _labels,
        "Keep": _keep,
    }  # fmt: skip
    step = st.segmented_control(
        "Step",
        steps,
        default="Translate",
        required=True,
        key=f"step-{project.handle}",
        on_change=receipts.clear,
        label_visibility="collapsed",
    )
    receipts.show()
    if step not in ("Translate", "Saved"):
        with st.container(key="outbox"):
            editor.show()
    steps[step](project, state)


def _computed(project: StoredProject, state: ProjectState, method: str, **keywords: Any) -> Any:
    """The result of one of `Project`'s methods, or None and a progress bar while it is computed."""
    store = project.store
    task = store.path, state.translations, state.skipped, method, keywords
    if st.session_state.get("computed", [None])[0] != task:
        call = Call(calls.on_project, (store, method, keywords), affinity=store.path)
        st.session_state.computed = task, call
    return live.result_of(st.session_state.computed[1])


def _saved(project: StoredProject, state: ProjectState) -> None:
    """Every translation and skip, the latest first, to correct or to take back."""
    documents = [*sorted(state.skipped), *(entry.document for entry in state.history)]
    documents = list(dict.fromkeys(documents))[::-1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sought = normalize(st.text_input("Find", placeholder="An id or some words", width=240))
        _choose_addition(project, state)
    if sought:
        texts = ((i, *state.rows[i][:2], state.current(i)) for i in documents)
        documents = [i for i, *cells in texts if sought in normalize("\n".join(cells))]
    more = f" These are the latest {MAX_FIELDS}." * (len(documents) > MAX_FIELDS)
    st.caption(
        f"{plural(len(documents), 'document')} translated or skipped.{more} "
        "Type over a translation to correct it, or empty it to withdraw it. Every version stays "
        "on record."
    )
    editor.show(project.handle, state, documents[:MAX_FIELDS])


def _choose_addition(project: StoredProject, state: ProjectState) -> None:
    additions = {row[0]: row[1:] for row in reversed(history_table(state).rows)}
    if not additions:
        return

    def title(number: int) -> str:
        time, count, _, _, text = additions[number]
        return f"{number}. {time[:16]} UTC, {plural(count, 'translation')}: {text}"

    number = st.selectbox("Addition", additions, format_func=title)
    _, count, withdrawn, *_ = additions[number]
    undo = withdrawn == count
    action = partial(edits.withdraw, project.store, number, undo=undo)
    label = "Restore it" if undo else "Withdraw it"
    receipts.button(label, f"addition-{project.handle}-{number}-{undo}", action)


def _progress(project: StoredProject, state: ProjectState) -> None:
    if status := _computed(project, state, "status"):
        st.container(key="reading").markdown("\n\n".join(advice.status_summaries(status)))


def _labels(project: StoredProject, state: ProjectState) -> None:
    if not state.versions:
        st.info("Nothing links the languages yet: add some translations first.")
        return
    slot = f"new-{project.handle}"
    with st.expander("Label other documents instead", expanded=bool(waiting_uploads.get(slot))):
        upload = uploads.receive("New target documents", slot)
        sheet = uploads.understand(slot, ("id", "target"), target="text")
    if not upload:
        _predictions(project, state)
    elif not sheet:
        st.info(f"There are no labels until {escape_markdown(upload.file.name)} is understood.")
    else:
        with uploads.reported():
            documents = parse_rows(sheet, ["target"])
            uploads.warn(documents.notices)
            _predictions(project, state, documents.name, documents.rows)


def _predictions(
    project: StoredProject, state: ProjectState, name: str = "", new: Sequence[Row] = ()
) -> None:
    if not (table := _computed(project, state, "predictions", new=new)):
        return
    predictions = pd.DataFrame(table.rows, columns=table.header)
    origin = escape_markdown(f"of {name}" if name else f"of the project {project.name}")
    counts = escape_markdown(class_counts(predictions["label"]))
    st.markdown(f"**{plural(len(predictions), 'document')} {origin} labelled:** {counts}")
    downloads.buttons(project, f"labels-{file_stem(name)}" if name else "labels", table, "Labels")
    wide = {"target": st.column_config.TextColumn(width="large")}
    st.dataframe(predictions.head(MAX_ROWS_SHOWN), hide_index=True, column_config=wide)
    more = f" These are the first {MAX_ROWS_SHOWN:,}." * (len(predictions) > MAX_ROWS_SHOWN)
    st.caption(
        "A score is the label's lead over the next best, and no probability: check the lowest "
        f"first.{more}"
    )


def _keep(project: StoredProject, state: ProjectState) -> None:
    if st.session_state.get("is_owner"):
        st.markdown("The project is this file, which `htla project` opens too:")
        st.code(str(project.store.path), None, wrap_lines=True)
    if project_storage.KEY.fullmatch(project.key):
        st.markdown(
            "**Keep this key.** It opens the project in any other browser, under **New project**. "
            "Whoever has it can read and change the project."
        )
        st.container(key="project-key").code(project.key, None, width="content")
    with st.container(horizontal=True):
        name = f"{file_stem(project.name)}.htla"
        st.download_button(
            "Project file", project.store.copy, name, type="primary", on_click="ignore"
        )
        downloads.buttons(project, "everything", export_table(state), "Everything")

    key = f"name-{project.handle}"

    def rename() -> None:
        edits.rename(project.store, st.session_state[key])

    title = state.settings.title
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Name", title, 80, key, on_change=receipts.act, args=(rename,), width=400)
        _delete_button(project)


def _delete_button(project: StoredProject) -> None:
    with st.popover("Delete from this server"):
        st.markdown(f"Delete **{escape_markdown(project.name)}**? You can undo that.")
        delete = partial(project_storage.set_deleted, project.key, True)
        receipts.button("Delete it", f"delete-{project.handle}", delete)


def _deleted(project: StoredProject) -> None:
    def erase() -> Receipt:
        project_storage.erase(project.key)
        for kind in ("batch", "new"):
            waiting_uploads.remove(f"{kind}-{project.handle}")
        project_list.open_project(NEW_PROJECT)
        return Receipt(f"{project.name} is erased.")

    receipts.show()
    name = escape_markdown(project.name)
    st.info(f"**{name}** is deleted. It waits under **Deleted** until you erase it.")
    with st.container(horizontal=True):
        restore = partial(project_storage.set_deleted, project.key, False)
        receipts.button("Undo", f"restore-{project.handle}", restore, primary=True)
        with st.popover("Erase for good"):
            st.markdown(f"This removes **{name}** and its translations, and cannot be undone.")
            receipts.button("Erase it", f"erase-{project.handle}", erase)
