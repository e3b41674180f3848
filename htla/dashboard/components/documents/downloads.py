"""A project's tables as files that carry its name."""

from functools import partial

import streamlit as st

from htla.dashboard.components import files
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.state.project_storage import StoredProject, file_stem
from htla.errors import InputError
from htla.projects.tables import Table
from htla.tables.formats.xlsx import check_cells


def stem(project: StoredProject, what: str) -> str:
    return f"{file_stem(project.name)}-{what}"


def buttons(project: StoredProject, what: str, table: Table, label: str) -> None:
    kinds = {"Excel": "xlsx", "CSV": "csv"}
    try:
        check_cells(table.rows)
    except InputError as error:
        del kinds["Excel"]
        st.info(escape_markdown(str(error)))
    with st.container(horizontal=True):
        for kind, suffix in kinds.items():
            name = f"{stem(project, what)}.{suffix}"
            files.button(f"{label} as {kind}", name, partial(table.file, name))
