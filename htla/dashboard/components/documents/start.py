"""Starting a project, or a simulation, from two uploaded files or one table."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from htla import datasets
from htla.dashboard.components import files, uploads
from htla.dashboard.components.documents import outcomes, project_list, spreadsheets
from htla.dashboard.components.elements import clicked, escape_markdown
from htla.dashboard.state import project_storage, session, waiting_uploads
from htla.dashboard.state.page_settings import UPLOAD
from htla.datasets.corpus import TABLE_COLUMNS, Row
from htla.datasets.table import TABLE, Documents, parse_table
from htla.errors import InputError
from htla.features import embeddings
from htla.projects.documents import Start, check_documents, create
from htla.projects.state import ProjectSettings
from htla.settings import ExperimentConfig, LearnerConfig
from htla.tables import Schema
from htla.tables.files import SQLITE_SIGNATURE, File
from htla.tables.writing import table_bytes
from htla.wording import plural

SLOT, PAIR_SLOT = "table", "start"
INTRO = (
    "Upload labelled documents in one language and unlabelled ones in another. htla chooses "
    "what is worth translating, you or your translator type it in, and htla labels the rest. "
    "A small sample that you label tells how well."
)
SIMULATIONS = {"": "Active rounds", "compare": "Compare methods", "sensitivity": "Sensitivity"}
# The least that can start a project: two classes, and words that recur in each language.
TEMPLATE = {
    "Labelled documents": [("A good book", "", "positive"), ("A dull book", "", "negative")],
    "Ones that could be translated": [("A good film", "", ""), ("A dull film", "", "")],
    "A pair that you already own": [("Too dull", "Zu langweilig", "")],
    "Documents to be labelled": [("", "Das Buch ist gut", ""), ("", "Das Buch ist langweilig", "")],
}


def show() -> None:
    top = st.container()
    if not waiting_uploads.get(SLOT):
        files = uploads.receive_pair(PAIR_SLOT, Schema(), _take_project)
        if uploads.count_pair(PAIR_SLOT):
            notices = []
            with top, uploads.reported():  # Above the previews, so that it is in sight.
                notices = _start_from_files(files or [])
            uploads.warn(notices)
            return
    if not uploads.receive(
        "Or one table with both languages, or a project file", SLOT, _take_project
    ):
        top.markdown(INTRO)
        st.caption(
            f"{uploads.FORMATS} The columns may have your own names. A few hundred labelled "
            "documents are a good start. Uploads and projects are kept on the computer that runs "
            "this dashboard."
        )
        _explain_table()
        with st.expander("Go on with a project from another browser, by its key"):
            project_list.key_form()
    elif table := uploads.understand(SLOT, TABLE):
        with uploads.reported():
            _choose_use(parse_table(table))


def _start_from_files(files: Sequence[Documents]) -> list[str]:
    """Offer to start once both files are understood. Gives the notices about them."""
    if len(files) < 2:
        if uploads.count_pair(PAIR_SLOT) < 2:
            st.info("Now upload the other file.")
        return []
    documents = (start := _start(partial(Start.from_files, files))).documents
    st.markdown(f"**{documents.sizes()}.** {escape_markdown(documents.summary())}")
    check_documents(documents.rows, documents.several)
    _project_form(start, f"source-{PAIR_SLOT}")
    return documents.notices


def _start(make: Callable[[Sequence[str]], Start]) -> Start:
    start = make(())
    classes = spreadsheets.accepted(SLOT, start.placeholders)
    return make(classes) if classes else start


def _take_project(file: File) -> bool:
    is_project = file.content.startswith(SQLITE_SIGNATURE) or file.name.endswith(".htla")
    return is_project and project_list.take_file(file)


def _explain_table() -> None:
    kinds = ["" if n else kind for kind, rows in TEMPLATE.items() for n in range(len(rows))]
    cells = (cells for rows in TEMPLATE.values() for cells in rows)
    rows = [Row(str(number), *row) for number, row in enumerate(cells, start=1)]
    st.table(pd.DataFrame(rows, index=kinds))
    make = partial(table_bytes, "template.xlsx", TABLE_COLUMNS, rows)
    files.button("Download this as a template", "htla-template.xlsx", make)


def _choose_use(documents: Documents) -> None:
    start, simulated = _start(partial(Start.from_table, documents)), documents.for_simulation()
    rows = start.documents.rows
    labelled = sum(bool(row.source and row.label) for row in rows)
    pairs = sum(bool(row.source and row.target) for row in rows)
    pool = sum(bool(row.source and not row.target and not row.label) for row in rows)
    targets = sum(not row.source for row in rows)
    st.markdown(
        f"**{labelled:,} labelled, {pool:,} awaiting translation, {plural(pairs, 'pair')}, "
        f"{targets:,} to be labelled.** {escape_markdown(documents.summary())}"
    )
    uploads.warn(dict.fromkeys([*simulated.notices, *start.documents.notices]))
    obstacle = _obstacle(rows, documents.several)
    corpus = datasets.corpus_from_table(f"./{documents.name}", simulated)
    can_simulate = pairs and not _obstacle(
        corpus.content.split(ExperimentConfig.seed), documents.several
    )
    if not obstacle:
        _project_form(start, SLOT)
    elif can_simulate:
        st.info(f"This table cannot start a project. {escape_markdown(obstacle)}")
    else:
        raise InputError(obstacle)
    if can_simulate:
        st.markdown("Simulate on its pairs, with each translation held back until it is bought:")
        with st.container(horizontal=True):
            for path, title in SIMULATIONS.items():
                st.button(f"Open in {title}", on_click=_open_simulation, args=(path, corpus))


def _obstacle(rows: Sequence[Row], several: bool) -> str:
    try:
        check_documents(rows, several)
    except InputError as error:
        return str(error)
    return ""


def _project_form(start: Start, slot: str) -> None:
    form, documents = uploads.Form(slot), start.documents
    with st.container(horizontal=True, vertical_alignment="center"):
        is_started = clicked("Start the project", "start", type="primary")
        labelled = form.ask(
            st.checkbox, "Let labelled documents be translated too", value=start.offer_labelled
        )
        by_word = form.ask(
            st.checkbox, "Prefer shorter documents, since we pay by the word", value=False
        )
        encoder = embeddings.on_disk() and form.ask(
            st.checkbox, "Use the pretrained encoder too", value=False
        )
    if is_started:
        config = LearnerConfig(encoder=encoder, pay="word" if by_word else "document")
        store, title = project_storage.new_file(), project_storage.free_title(documents.name)
        settings = ProjectSettings(
            title, offer_labelled=labelled, learner=config, several_labels=documents.several
        )
        create(store, documents.rows, settings)
        project_list.open_project(project_storage.register(store.path.stem))
        waiting_uploads.remove(SLOT)
        uploads.remove_pair(PAIR_SLOT)
        outcomes.finish(f"The project is made. {documents.summary()}", documents.notices)


def _open_simulation(path: str, corpus: datasets.Corpus) -> None:
    session.tables()[UPLOAD] = corpus
    session.current_view().move_to(UPLOAD)
    session.go(path)
