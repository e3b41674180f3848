"""Your documents: start a project from a table, or go on with one."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import pandas as pd
import streamlit as st

from htla import datasets
from htla.config import LearnerConfig
from htla.dashboard import site
from htla.dashboard.components import project_view, uploads
from htla.dashboard.components.elements import clicked, escape_markdown
from htla.dashboard.state import project_storage, session
from htla.dashboard.state.view import UPLOAD
from htla.datasets.corpus import TABLE_COLUMNS, Row
from htla.datasets.table import REQUIRED, parse_rows
from htla.errors import InputError
from htla.features import embeddings
from htla.io.records import plural
from htla.io.writing import table_bytes
from htla.projects.project import Project, create
from htla.projects.state import ProjectSettings

NEW = "new"
SIMULATIONS = {"": "Active rounds", "compare": "Compare methods", "sensitivity": "Sensitivity"}


def main() -> None:
    st.subheader("Your documents", anchor=False)
    project_storage.write_cookies()
    session_state, projects = st.session_state, project_storage.projects()
    if session_state.get("open") not in (*projects, NEW):
        session_state.open = next(iter(projects), NEW)
    if projects:
        with st.sidebar:
            for key, project in projects.items():
                st.button(
                    escape_markdown(project_title(project)),
                    key=f"open-{key[:8]}",
                    on_click=partial(open_project, key),
                    type="primary" if key == session_state.open else "secondary",
                    width="stretch",
                )
            st.button("New project", icon=":material/add:", on_click=open_project, args=(NEW,))
    if session_state.open == NEW:
        new_project()
    else:
        project_view.show(projects[session_state.open])


def open_project(key: str) -> None:
    st.session_state.open = key


def project_title(project: Project) -> str:
    """The project's title, read once, since a large project is slow to open."""
    titles = st.session_state.setdefault("titles", {})
    with suppress(InputError):
        if project not in titles:
            titles[project] = project.store.read().settings.title
    return str(titles.get(project, "A damaged project"))


def new_project() -> None:
    st.markdown(
        "Upload labelled documents in one language and unlabelled ones in another. htla chooses "
        "what is worth translating, you or your translator type it in, and htla labels the rest."
    )
    sheet = uploads.upload("A table of your documents", "table-upload", TABLE_COLUMNS)
    if not sheet:
        explain_table()
        import_project()
        return
    with uploads.reported():
        uploads.preview(sheet, TABLE_COLUMNS)
        if missing := [name for name in REQUIRED if sheet.column(name) is None]:
            st.info(f"Choose the column for {' and '.join(missing)}.")
        else:
            choose_use(sheet.name, parse_rows(sheet))


def explain_table() -> None:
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
        partial(table_bytes, "template.xlsx", TABLE_COLUMNS, list(example.values())),
        "htla-template.xlsx",
        on_click="ignore",
        icon=":material/download:",
    )


def import_project() -> None:
    with st.expander("Go on with a project file"), uploads.reported():
        if file := st.file_uploader("A project from `htla project`, or from another browser"):
            open_project(project_storage.import_file(file.getvalue()))
            st.rerun()


def choose_use(name: str, rows: Sequence[Row]) -> None:
    labels = Counter(row.label for row in rows if row.source and row.label)
    pairs = sum(bool(row.source and row.target) for row in rows)
    pool = sum(bool(row.source and not row.target and not row.label) for row in rows)
    targets = sum(not row.source for row in rows)
    classes = ", ".join(f"{label[:30]} ({count:,})" for label, count in labels.most_common(12))
    st.markdown(
        f"**{labels.total():,} labelled, {pool:,} awaiting translation, {plural(pairs, 'pair')}, "
        f"{targets:,} to be labelled.** Labels: "
        f"{escape_markdown(classes)}{'…' * (len(labels) > 12)}"
    )
    offer_labelled = st.checkbox("Let labelled documents be translated too", value=not pool)
    by_word = st.checkbox("Prefer shorter documents, since we pay by the word")
    encoder = embeddings.on_disk() and st.checkbox("Use the pretrained encoder too", value=True)
    config = LearnerConfig(encoder=encoder, pay="word" if by_word else "document")
    if clicked("Start the project", "start", type="primary"):
        store = project_storage.new_file()
        create(store, rows, ProjectSettings(name, offer_labelled=offer_labelled, learner=config))
        open_project(project_storage.register(store))
        st.rerun()
    if pairs:
        st.markdown("Or simulate on its pairs, with each translation held back until it is bought:")
        with st.container(horizontal=True):
            for path, title in SIMULATIONS.items():
                st.button(f"Open in {title}", on_click=open_simulation, args=(path, name, rows))


def open_simulation(path: str, name: str, rows: Sequence[Row]) -> None:
    session.tables()[UPLOAD] = datasets.corpus_from_rows(f"./{name}", rows)
    session.current_view().move_to(UPLOAD)
    session.go(path)


if __name__ == "__main__":
    site.run(main)
