"""Your documents: start a project from a table, or go on with one."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import pandas as pd
import streamlit as st

from htla import datasets
from htla.config import LearnerConfig
from htla.dashboard.components import project_view, uploads
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.state import project_storage, session
from htla.dashboard.state.view import UPLOAD
from htla.datasets.corpus import Row
from htla.datasets.table import REQUIRED, rows_of
from htla.errors import InputError
from htla.features import embeddings
from htla.io.records import counted
from htla.io.writing import as_file
from htla.projects.project import Project, create
from htla.projects.state import ProjectSettings

NEW = "new"
STUDIES = {"": "Active rounds", "compare": "Compare methods", "sensitivity": "Sensitivity"}


def show() -> None:
    st.subheader("Your documents", anchor=False)
    project_storage.write_cookies()
    session_state, projects = st.session_state, project_storage.projects()
    if session_state.get("open") not in (*projects, NEW):
        session_state.open = next(iter(projects), NEW)
    if projects:
        with st.sidebar:
            for key, project in projects.items():
                st.button(
                    escape_markdown(_title(project)),
                    key=f"open-{key[:8]}",
                    on_click=partial(_open, key),
                    type="primary" if key == session_state.open else "secondary",
                    width="stretch",
                )
            st.button("New project", icon=":material/add:", on_click=_open, args=(NEW,))
    if session_state.open == NEW:
        _start()
    else:
        project_view.show(projects[session_state.open])


def _open(key: str) -> None:
    st.session_state.open = key


def _title(project: Project) -> str:
    """Read once, since a large project is slow to open."""
    titles = st.session_state.setdefault("titles", {})
    with suppress(InputError):
        if project not in titles:
            titles[project] = project.store.read().terms.title
    return str(titles.get(project, "A damaged project"))


def _start() -> None:
    st.markdown(
        "Upload labelled documents in one language and unlabelled ones in another. htla chooses "
        "what is worth translating, you or your translator type it in, and htla labels the rest."
    )
    sheet = uploads.upload("A table of your documents", "table-upload", Row._fields)
    if not sheet:
        _explain_the_table()
        _offer_adoption()
        return
    with uploads.reported():
        uploads.preview(sheet, Row._fields)
        if missing := [name for name in REQUIRED if sheet.column(name) is None]:
            st.info(f"Choose the column for {' and '.join(missing)}.")
        else:
            _offer_uses(sheet.name, rows_of(sheet))


def _explain_the_table() -> None:
    example = {
        "A labelled document": Row("1", "A fine book", "", "positive"),
        "Another class": Row("2", "Dull, and too long", "", "negative"),
        "One that could be translated": Row("3", "A book to read twice", "", ""),
        "A pair that you already own": Row("4", "Too long", "Zu lang", ""),
        "A document to be labelled": Row("5", "", "Ein schönes Buch", ""),
    }
    st.table(pd.DataFrame(example.values(), index=list(example)))
    st.caption(
        f"{uploads.FORMATS} A few hundred labelled documents are a good start. "
        "The project is kept on the computer that runs this dashboard."
    )
    st.download_button(
        "Download this as a template",
        partial(as_file, "template.xlsx", Row._fields, list(example.values())),
        "htla-template.xlsx",
        on_click="ignore",
        icon=":material/download:",
    )


def _offer_adoption() -> None:
    with st.expander("Go on with a project file"), uploads.reported():
        if given := st.file_uploader("A project from `htla project`, or from another browser"):
            _open(project_storage.import_file(given.getvalue()))
            st.rerun()


def _offer_uses(name: str, rows: Sequence[Row]) -> None:
    labels = Counter(row.label for row in rows if row.source and row.label)
    pairs = sum(bool(row.source and row.target) for row in rows)
    pool = sum(bool(row.source and not row.target and not row.label) for row in rows)
    targets = sum(not row.source for row in rows)
    classes = ", ".join(f"{label[:30]} ({count:,})" for label, count in labels.most_common(12))
    st.markdown(
        f"**{labels.total():,} labelled, {pool:,} awaiting translation, {counted(pairs, 'pair')}, "
        f"{targets:,} to be labelled.** Labels: "
        f"{escape_markdown(classes)}{'…' * (len(labels) > 12)}"
    )
    offer = st.checkbox("Let labelled documents be translated too", value=not pool)
    thrifty = st.checkbox("Prefer shorter documents, since we pay by the word")
    encoder = embeddings.on_disk() and st.checkbox("Use the pretrained encoder too", value=True)
    config = LearnerConfig(encoder=encoder, pay="word" if thrifty else "document")
    if st.button("Start the project", type="primary"):
        store = project_storage.new_file()
        create(store, rows, ProjectSettings(name, offer_labelled=offer, learner=config))
        _open(project_storage.register(store))
        st.rerun()
    if pairs:
        st.markdown("Or simulate on its pairs, with each translation held back until it is bought:")
        with st.container(horizontal=True):
            for path, title in STUDIES.items():
                st.button(f"Open in {title}", on_click=_study, args=(path, name, rows))


def _study(path: str, name: str, rows: Sequence[Row]) -> None:
    session.tables()[UPLOAD] = datasets.of_table(f"./{name}", rows)
    session.current_view().move_to(UPLOAD)
    session.go(path)
