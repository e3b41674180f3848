"""The Keep step, which manages a project: its key, its file, its name, and deleting it."""

from functools import partial

import streamlit as st

from htla.dashboard.components import files, uploads
from htla.dashboard.components.documents import outcomes, project_list, spreadsheets
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.state import owner, project_storage, waiting_uploads
from htla.dashboard.state.page_settings import NEW_PROJECT
from htla.dashboard.state.project_storage import StoredProject, file_stem
from htla.projects import edits
from htla.projects.state import ProjectState
from htla.projects.tables import export_table


def show(project: StoredProject, state: ProjectState) -> None:
    if owner.is_visiting():
        st.markdown("The project is this file, which `htla project` opens too:")
        st.code(str(project.store.path), None, wrap_lines=True)
    if project_storage.KEY.fullmatch(project.key):
        st.markdown(
            "**Keep this key.** It opens the project in any other browser, under **New project**. "
            "Whoever has it can read and change the project."
        )
        st.container(key="project-key").code(project.key, None, width="content")
    with st.container(horizontal=True):
        name, copy = f"{file_stem(project.name)}.htla", project.store.copy
        files.button("Project file", name, copy, about=project.handle, type="primary", icon=None)
        spreadsheets.download_buttons(project, "everything", export_table(state), "Everything")

    key = f"name-{project.handle}"

    def rename() -> None:
        if title := " ".join(st.session_state[key].split()):
            edits.configure(project.store, title=title)

    title = state.settings.title
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Name", title, 80, key, on_change=outcomes.act, args=(rename,), width=400)
        delete_button(project)


def delete_button(project: StoredProject) -> None:
    with st.popover("Delete from this server"):
        st.markdown(f"Delete **{escape_markdown(project.name)}**? You can undo that.")
        delete = partial(project_storage.set_deleted, project.key, True)
        outcomes.button("Delete it", f"delete-{project.handle}", delete)


def show_deleted(project: StoredProject) -> None:
    def erase() -> str:
        project_storage.erase(project.key)
        for kind in ("batch", "labels", "new", "glossary"):
            waiting_uploads.remove(f"{kind}-{project.handle}")
        uploads.remove_pair(project.handle)
        project_list.open_project(NEW_PROJECT)
        return f"{project.name} is erased."

    outcomes.show()
    name = escape_markdown(project.name)
    st.info(f"**{name}** is deleted. It waits under **Deleted** until you erase it.")
    with st.container(horizontal=True):
        restore = partial(project_storage.set_deleted, project.key, False)
        outcomes.button("Undo", f"restore-{project.handle}", restore, primary=True)
        with st.popover("Erase for good"):
            st.markdown(
                f"This removes **{name}** with its translations and labels, and cannot be undone."
            )
            outcomes.button("Erase it", f"erase-{project.handle}", erase)
