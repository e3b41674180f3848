"""Finding a project: the visitor's list, a key from elsewhere, or a project file."""

from collections.abc import Mapping
from functools import partial
from operator import attrgetter

import streamlit as st

from htla.dashboard.components.documents import outcomes
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.state import owner, project_storage, session
from htla.dashboard.state.page_settings import NEW_PROJECT
from htla.dashboard.state.project_storage import StoredProject
from htla.dashboard.state.view import View
from htla.folders import projects_folder
from htla.tables.files import File

Projects = Mapping[str, StoredProject]


def current(projects: Projects) -> StoredProject | None:
    """The project that the link names. A bare link gets this browser's latest."""
    view = session.current_view()
    if not view.project:
        own = (each for each in projects.values() if each.key in project_storage.own_keys())
        latest = max(
            (each for each in own if not each.is_deleted), key=attrgetter("changed"), default=None
        )
        session.change(project=latest.handle if latest else "")
    if project := projects.get(view.project):
        project_storage.register(project.key)
    return project


def open_project(handle: str) -> None:
    outcomes.clear()
    if handle != session.current_view().project:
        session.change(project=handle, tab=View.tab)


def sidebar(projects: Projects) -> None:
    if not projects:
        return
    with st.sidebar:
        st.button("New project", icon=":material/add:", on_click=open_project, args=(NEW_PROJECT,))
        _buttons([project for project in projects.values() if not project.is_deleted])
        if deleted := [project for project in projects.values() if project.is_deleted]:
            with st.expander("Deleted"):
                _buttons(deleted)
        if owner.is_visiting():
            folder = escape_markdown(str(projects_folder()))
            st.caption(f"These are all the projects on this computer. Their files are in {folder}")


def way_back() -> None:
    """For an owner who came without the token."""
    if not owner.is_visiting():
        st.caption(
            "You see only this browser's projects. If you started htla, open the address with a "
            "token that it printed in your terminal, to see them all. Each start has a new one."
        )


def _buttons(projects: list[StoredProject]) -> None:
    for project in projects:
        st.button(
            escape_markdown(project.name),
            key=f"open-{project.handle}",
            on_click=partial(open_project, project.handle),
            type="primary" if project.handle == session.current_view().project else "secondary",
            width="stretch",
        )


def take_file(file: File) -> bool:
    """For callbacks: open an uploaded project file as a new project."""

    def take() -> str:
        open_project(project_storage.import_file(file.name, file.content))
        return f"{file.name} is now a project here."

    outcomes.act(take)
    return True


def key_form() -> None:
    def enter() -> None:
        open_project(project_storage.enter_key(st.session_state.project_key))

    with st.form("key", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Project key", key="project_key", placeholder="From the project's Keep step")
        st.form_submit_button("Open", on_click=outcomes.act, args=(enter,))
