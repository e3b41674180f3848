"""An open project: translate, see how far it has come, and take the labels."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from htla.completion.solution import Hook
from htla.corpora.table import rows_of
from htla.dashboard import live, uploads
from htla.dashboard.elements import literal
from htla.dashboard.worker import Worker
from htla.errors import InputError
from htla.projects import advice, listings, returns
from htla.projects.ledger import Ledger
from htla.projects.listings import Table
from htla.projects.project import Project, Stage
from htla.projects.returns import Answer
from htla.settings import Plan
from htla.studies.readings import counted
from htla.tables.cells import clean
from htla.tables.writing import as_file

Result = TypeVar("Result")

MOST_SHOWN = 1_000
MOST_A_BATCH = 1_000
PER_SCREEN = 20


def show(project: Project) -> None:
    ledger, session = project.store.read(), st.session_state
    st.container(key="holdings").markdown(
        f"**{literal(ledger.terms.title)}.** {advice.holdings(listings.counts(ledger))}"
    )
    steps = {"Translate": _translate, "Progress": _progress, "Labels": _labels, "Keep": _keep}
    step = st.segmented_control(
        "Step", steps, default="Translate", required=True, label_visibility="collapsed"
    )
    with st.container(key="receipt"):
        if receipt := session.pop("receipt", None):
            st.success(receipt.reading())
            for warning in receipt.warnings:
                st.warning(literal(warning))
        if refusal := session.pop("refusal", None):
            st.error(literal(uploads.in_page_words(refusal)))
    steps[step](project, ledger)


def _computed(project: Project, task: object, compute: Callable[[Stage], Result]) -> Result | None:
    """None while a worker is on it, behind a progress bar."""
    session, task = st.session_state, (project.store.path, task)
    if session.get("computed", {}).get("task") != task:
        session.computed = {"task": task, "stage": "Starting"}
    slot: dict[str, Any] = session.computed

    def job(hook: Hook) -> None:
        def stage(title: str) -> Hook:
            slot["stage"] = title
            return hook

        slot["result"] = compute(stage)

    def work(worker: Worker) -> None:
        worker.perform(project, [job])

    if "result" not in slot:
        live.wait_for((task, id(slot)), work, lambda: (0.0, f"{slot['stage']}…"))
    return slot.get("result")


def _translate(project: Project, ledger: Ledger) -> None:
    session = st.session_state
    if wanted := session.get("wanted"):
        task = "batch", wanted, len(ledger.translations), len(ledger.skipped)
        if not _computed(project, task, partial(project.next_batch, wanted)):
            return
        del session.wanted
        st.rerun()

    batch = listings.batch_table(ledger, ledger.outstanding())
    if not batch.rows:
        _offer_a_batch(ledger)
        with st.expander("Add translations from a file"):
            _take_a_file(project, ledger)
        return
    st.markdown(f"**{advice.order(batch)}**")
    here, by_file = st.tabs(["Type them here", "By spreadsheet"])
    with here:
        _editor(project, batch)
    with by_file:
        _downloads("batch", lambda: batch, "Batch")
        _take_a_file(project, ledger)


def _offer_a_batch(ledger: Ledger) -> None:
    if not ledger.left():
        st.info(advice.EMPTY_POOL)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = min(len(ledger.batches[-1]) if ledger.batches else Plan.k, MOST_A_BATCH)
        st.number_input("Documents in the batch", 1, MOST_A_BATCH, usual, key="size", width=200)
        st.button(
            "Choose the next batch",
            type="primary",
            on_click=lambda: st.session_state.update(wanted=st.session_state.size),
        )


def _editor(project: Project, batch: Table) -> None:
    """A form, so that typing costs no redraw."""
    rows, session = batch.rows[:PER_SCREEN], st.session_state
    keys = [f"{project.store.path.stem[:8]}-{row[0]}" for row in rows]

    def save() -> None:
        typed = [clean(session[f"typed-{key}"]) for key in keys]
        numbered = list(enumerate(zip(rows, keys, typed, strict=True), start=1))
        answers = [Answer(n, row[0], row[1], text) for n, (row, _, text) in numbered if text]
        skipped = [
            row[0] for _, (row, key, text) in numbered if session[f"skip-{key}"] and not text
        ]
        _add(project, "The form", answers, skipped=skipped)

    more = f" These are its first {PER_SCREEN}." * (len(batch.rows) > PER_SCREEN)
    with st.form("editor", border=False, enter_to_submit=False):
        st.caption("Save as often as you like: what is left empty stays in the batch." + more)
        for number, ((id_, source, _, _), key) in enumerate(zip(rows, keys, strict=True), start=1):
            with st.container(border=True, key=f"document-{number}"):
                left, right = st.columns(2)
                left.text(source)
                label = literal(f"Translation of {id_}")
                right.text_area(label, key=f"typed-{key}", height="content")
                left.checkbox("Skip it for good", key=f"skip-{key}")
        st.form_submit_button("Save translations", type="primary", on_click=save)


def _take_a_file(project: Project, ledger: Ledger) -> None:
    key = f"returned-{len(ledger.translations)}"  # A new key empties the field once it is added.
    if not (sheet := uploads.upload("The batch, with its targets filled in", key, returns.COLUMNS)):
        return
    with uploads.reported():
        uploads.preview(sheet, returns.COLUMNS)
        answers = returns.answers_of(sheet)
        replace = st.checkbox("Replace earlier translations", help="The old ones stay on record.")
        add = partial(_add, project, sheet.name, answers, replace=replace)
        st.button("Add the translations", type="primary", on_click=add)


def _add(
    project: Project,
    name: str,
    answers: list[Answer],
    replace: bool = False,
    skipped: Sequence[str] = (),
) -> None:
    try:
        if answers or not skipped:
            st.session_state.receipt = project.add(name, answers, replace)
        if skipped:
            project.skip(skipped)
    except InputError as error:
        st.session_state.refusal = str(error)


def _progress(project: Project, ledger: Ledger) -> None:
    if status := _computed(project, ("status", len(ledger.translations)), project.status):
        st.container(key="reading").markdown("\n\n".join(advice.readings(status)))


def _labels(project: Project, ledger: Ledger) -> None:
    if not ledger.versions:
        st.info("Nothing links the languages yet: add some translations first.")
        return
    new, shown = [], st.container()
    with st.expander("Label other documents instead"):
        if sheet := uploads.upload("New target documents", "new", ("id", "target"), ["text"]):
            with uploads.reported():
                new = rows_of(sheet, ["target"])
    task = "labels", len(ledger.translations), hash(tuple(new))
    with shown:
        if not (table := _computed(project, task, partial(project.predictions, new=new))):
            return
        found = pd.DataFrame(table.rows, columns=table.header)
        totals = found["label"].value_counts().head(12).items()
        told = ", ".join(f"{label[:30]} ({count:,})" for label, count in totals)
        st.markdown(f"**{counted(len(found), 'document')} labelled:** {literal(told)}")
        _downloads("labels", lambda: table, "Labels")
        wide = {"target": st.column_config.TextColumn(width="large")}
        st.dataframe(found.head(MOST_SHOWN), hide_index=True, column_config=wide)
        st.caption(
            "A score is the label's lead over the next best, and no probability: check the lowest "
            "first." + f" These are the first {MOST_SHOWN:,}." * (len(found) > MOST_SHOWN)
        )


def _keep(project: Project, ledger: Ledger) -> None:
    st.markdown(
        "The project is saved on the computer that runs this dashboard, and a cookie lets this "
        "browser alone find it again. **Download the project file as a backup.** It opens in "
        "another browser, and with `htla project`."
    )
    st.download_button(
        "Project file", project.store.copy, "project.htla", type="primary", on_click="ignore"
    )
    _downloads("project", partial(listings.everything, ledger), "Everything")
    with st.popover("Delete from this server"):
        st.markdown(f"This deletes {counted(len(ledger.bought), 'bought translation')} for good.")
        st.button("Delete it", on_click=project.store.path.unlink, args=(True,))


def _downloads(name: str, table: Callable[[], Table], label: str) -> None:
    def content(file: str) -> bytes:
        return as_file(file, *table())

    with st.container(horizontal=True):
        for kind, file in {"Excel": f"htla-{name}.xlsx", "CSV": f"htla-{name}.csv"}.items():
            st.download_button(
                f"{label} as {kind}",
                partial(content, file),
                file,
                on_click="ignore",
                icon=":material/download:",
            )
