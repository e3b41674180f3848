"""An open project: translate, see how far it has come, and take the labels."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from htla.config import ExperimentConfig
from htla.dashboard.components import uploads
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.runtime import calls, live
from htla.dashboard.runtime.demand import Call
from htla.datasets.table import parse_rows
from htla.errors import InputError
from htla.io.cells import clean
from htla.io.records import plural
from htla.io.writing import table_bytes
from htla.projects import advice, batch_import
from htla.projects.batch_import import BatchRow
from htla.projects.file import ProjectFile
from htla.projects.project import Project
from htla.projects.state import ProjectState, Table, batch_table, export_table, status_counts

MAX_ROWS_SHOWN = 1_000
MAX_BATCH = 1_000
DOCUMENTS_PER_FORM = 20


def show(project: Project) -> None:
    state, session_state = project.store.read(), st.session_state
    st.container(key="holdings").markdown(
        f"**{escape_markdown(state.settings.title)}.** "
        f"{advice.counts_summary(status_counts(state))}"
    )
    steps = {"Translate": _translate, "Progress": _progress, "Labels": _labels, "Keep": _keep}
    step = st.segmented_control(
        "Step", steps, default="Translate", required=True, label_visibility="collapsed"
    )
    with st.container(key="receipt"):
        if imported := session_state.pop("import_result", None):
            st.success(imported.summary())
            for warning in imported.warnings:
                st.warning(escape_markdown(warning))
        if add_error := session_state.pop("add_error", None):
            st.error(escape_markdown(uploads.in_page_words(add_error)))
    steps[step](project, state)


def _computed(project: ProjectFile, version: object, method: str, **keywords: Any) -> Any:
    """The result of one of `Project`'s methods, or None and a progress bar while it is computed.

    It is computed again when the project's `version` or the keywords change.
    """
    task = project.path, version, method, keywords
    if st.session_state.get("computed", [None])[0] != task:
        call = Call(calls.on_project, (project, method, keywords), affinity=project.path)
        st.session_state.computed = task, call
    return live.result_of(st.session_state.computed[1])


def _translate(project: Project, state: ProjectState) -> None:
    session_state = st.session_state
    if wanted := session_state.get("wanted"):
        version = len(state.translations), len(state.skipped)
        if not _computed(project.store, version, "next_batch", k=wanted):
            return
        del session_state.wanted
        st.rerun()

    batch = batch_table(state, state.outstanding())
    if not batch.rows:
        _choose_batch_size(state)
        with st.expander("Add translations from a file"):
            _upload_batch(project, state)
        return
    st.markdown(f"**{advice.batch_summary(batch)}**")
    here, by_file = st.tabs(["Type them here", "By spreadsheet"])
    with here:
        _editor(project, batch)
    with by_file:
        _downloads("batch", lambda: batch, "Batch")
        _upload_batch(project, state)


def _choose_batch_size(state: ProjectState) -> None:
    if not state.pool_size():
        st.info(advice.EMPTY_POOL)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        default = min(len(state.batches[-1]) if state.batches else ExperimentConfig.k, MAX_BATCH)
        st.number_input("Documents in the batch", 1, MAX_BATCH, default, key="size", width=200)
        st.button(
            "Choose the next batch",
            type="primary",
            on_click=lambda: st.session_state.update(wanted=st.session_state.size),
        )


def _editor(project: Project, batch: Table) -> None:
    """The batch as a form, so that typing costs no redraw."""
    rows, session_state = batch.rows[:DOCUMENTS_PER_FORM], st.session_state
    keys = [f"{project.store.path.stem[:8]}-{row[0]}" for row in rows]

    def save() -> None:
        typed = [clean(session_state[f"typed-{key}"]) for key in keys]
        numbered = list(enumerate(zip(rows, keys, typed, strict=True), start=1))
        batch_rows = [BatchRow(n, row[0], row[1], text) for n, (row, _, text) in numbered if text]
        skipped = [
            row[0] for _, (row, key, text) in numbered if session_state[f"skip-{key}"] and not text
        ]
        _add(project, "The form", batch_rows, skipped=skipped)

    more = f" These are its first {DOCUMENTS_PER_FORM}." * (len(batch.rows) > DOCUMENTS_PER_FORM)
    with st.form("editor", border=False, enter_to_submit=False):
        st.caption("Save as often as you like: what is left empty stays in the batch." + more)
        for number, ((id_, source, _, _), key) in enumerate(zip(rows, keys, strict=True), start=1):
            with st.container(border=True, key=f"document-{number}"):
                left, right = st.columns(2)
                left.text(source)
                label = escape_markdown(f"Translation of {id_}")
                right.text_area(label, key=f"typed-{key}", height="content")
                left.checkbox("Skip it for good", key=f"skip-{key}")
        st.form_submit_button("Save translations", type="primary", on_click=save)


def _upload_batch(project: Project, state: ProjectState) -> None:
    key = f"returned-{len(state.translations)}"  # A new key empties the field once it is added.
    if not (
        sheet := uploads.upload("The batch, with its targets filled in", key, batch_import.COLUMNS)
    ):
        return
    with uploads.reported():
        uploads.preview(sheet, batch_import.COLUMNS)
        batch_rows = batch_import.batch_rows(sheet)
        replace = st.checkbox("Replace earlier translations", help="The old ones stay on record.")
        add = partial(_add, project, sheet.name, batch_rows, replace=replace)
        st.button("Add the translations", type="primary", on_click=add)


def _add(
    project: Project,
    name: str,
    batch_rows: list[BatchRow],
    replace: bool = False,
    skipped: Sequence[str] = (),
) -> None:
    try:
        if batch_rows or not skipped:
            st.session_state.import_result = project.add(name, batch_rows, replace)
        if skipped:
            project.skip(skipped)
    except InputError as error:
        st.session_state.add_error = str(error)


def _progress(project: Project, state: ProjectState) -> None:
    if status := _computed(project.store, len(state.translations), "status"):
        st.container(key="reading").markdown("\n\n".join(advice.status_summaries(status)))


def _labels(project: Project, state: ProjectState) -> None:
    if not state.versions:
        st.info("Nothing links the languages yet: add some translations first.")
        return
    new, shown = [], st.container()
    with st.expander("Label other documents instead"):
        if sheet := uploads.upload("New target documents", "new", ("id", "target"), ["text"]):
            with uploads.reported():
                new = parse_rows(sheet, ["target"])
    with shown:
        if not (table := _computed(project.store, len(state.translations), "predictions", new=new)):
            return
        predictions = pd.DataFrame(table.rows, columns=table.header)
        totals = predictions["label"].value_counts().head(12).items()
        counts = ", ".join(f"{label[:30]} ({count:,})" for label, count in totals)
        st.markdown(
            f"**{plural(len(predictions), 'document')} labelled:** {escape_markdown(counts)}"
        )
        _downloads("labels", lambda: table, "Labels")
        wide = {"target": st.column_config.TextColumn(width="large")}
        st.dataframe(predictions.head(MAX_ROWS_SHOWN), hide_index=True, column_config=wide)
        more = f" These are the first {MAX_ROWS_SHOWN:,}." * (len(predictions) > MAX_ROWS_SHOWN)
        st.caption(
            "A score is the label's lead over the next best, and no probability: check the lowest "
            f"first.{more}"
        )


def _keep(project: Project, state: ProjectState) -> None:
    st.markdown(
        "The project is saved on the computer that runs this dashboard, and a cookie lets this "
        "browser alone find it again. **Download the project file as a backup.** It opens in "
        "another browser, and with `htla project`."
    )
    st.download_button(
        "Project file", project.store.copy, "project.htla", type="primary", on_click="ignore"
    )
    _downloads("project", partial(export_table, state), "Everything")
    with st.popover("Delete from this server"):
        st.markdown(f"This deletes {plural(len(state.bought), 'bought translation')} for good.")
        st.button("Delete it", on_click=project.store.path.unlink, args=(True,))


def _downloads(name: str, table: Callable[[], Table], label: str) -> None:
    def content(file: str) -> bytes:
        return table_bytes(file, *table())

    with st.container(horizontal=True):
        for kind, file in {"Excel": f"htla-{name}.xlsx", "CSV": f"htla-{name}.csv"}.items():
            st.download_button(
                f"{label} as {kind}",
                partial(content, file),
                file,
                on_click="ignore",
                icon=":material/download:",
            )
