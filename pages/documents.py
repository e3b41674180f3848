"""Your documents: start a project from a table, or go on with one."""

import streamlit as st

from htla.dashboard import site
from htla.dashboard.components.documents import editor, outcomes, project_list, project_view, start
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.state import project_storage, session, waiting_uploads
from htla.dashboard.state.page_settings import NEW_PROJECT


def main() -> None:
    projects = project_storage.projects()
    project = project_list.current(projects)
    project_storage.write_cookies()
    waiting_uploads.renew()
    project_list.sidebar(projects)
    editor.hide_other_fields(project.handle if project else "")
    st.subheader(escape_markdown(project.name) if project else "Your documents", anchor=False)
    if project:
        project_view.show(project)
        return
    editor.finish_saving()
    project_list.way_back()
    if session.current_view().project in ("", NEW_PROJECT):
        outcomes.show()
        start.show()
    else:
        st.info("This link names a project that this browser does not have. Enter its key.")
        outcomes.show()
        project_list.key_form()
        st.button("Start another", on_click=project_list.open_project, args=(NEW_PROJECT,))


if __name__ == "__main__":
    site.run(main)
