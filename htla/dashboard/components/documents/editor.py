"""The fields in which translations are typed. The browser's side is `editor.js`."""

import secrets
from collections.abc import Sequence
from typing import Any

import streamlit as st

from htla.dashboard.components import browser_input
from htla.dashboard.state import project_storage
from htla.errors import InputError
from htla.projects import edits
from htla.projects.state import ProjectState


def show(
    handle: str = "", state: ProjectState | None = None, documents: Sequence[int] = ()
) -> None:
    """Fields for a project's documents. With none, it still saves what the browser has kept."""
    data = {
        "visit": st.session_state.setdefault("visit", secrets.token_hex(8)),
        "projects": [
            key for key, each in project_storage.projects().items() if not each.is_deleted
        ],
        "project": handle,
        "rows": [_row(state, document) for document in documents] if state else [],
        "answers": st.session_state.get("edit_answers", {}),
    }
    browser_input.component("documents/editor")(key="editor", data=data, on_outbox_change=_save)


def hide_other_fields(handle: str) -> None:
    """Hide every other project's fields, which Streamlit shows until this one has been read."""
    st.html(f'<style>.editor-row:not([data-project="{handle}"]) {{ display: none; }}</style>')


def finish_saving() -> None:
    """Where there are no fields, go on saving. A change of page can overtake an edit."""
    if "visit" in st.session_state:
        with st.container(key="unseen-outbox"):
            show()


def _row(state: ProjectState, document: int) -> dict[str, Any]:
    row, text = state.rows[document], state.current(document)
    earlier = [each for each in dict.fromkeys(state.on_record.get(document, ())) if each != text]
    is_skipped = document in state.skipped and not text
    return {
        "id": row.id,
        "source": row.source,
        "text": text,
        "earlier": earlier,
        "skipped": is_skipped,
    }


def _save() -> None:
    """Apply each edit once, and by itself. The browser sends it again until it has the answer."""
    answered, projects = st.session_state.get("edit_answers", {}), project_storage.projects()
    answers = {}
    for edit in (st.session_state.editor.get("outbox") or {}).get("edits", ()):
        answers[edit["token"]] = answered.get(edit["token"]) or _apply(edit, projects)
    st.session_state.edit_answers = answers


def _apply(
    edit: dict[str, Any], projects: dict[str, project_storage.StoredProject]
) -> dict[str, str]:
    try:
        if not (project := projects.get(edit["project"])) or project.is_deleted:
            raise InputError("The project was deleted.")
        if "skip" in edit:
            edits.skip(project.store, [edit["id"]], undo=not edit["skip"])
            return {"note": ""}
        return {"note": edits.enter(project.store, edit["id"], edit["text"], edit["seen"])}
    except InputError as error:
        return {"error": str(error)}
