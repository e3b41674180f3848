"""The fields for translations and labels. The browser's side is `editor.js`."""

import secrets
from collections.abc import Sequence
from typing import Any

import streamlit as st

from htla.dashboard.components import browser_input
from htla.dashboard.components.elements import with_labels
from htla.dashboard.state import project_storage
from htla.errors import InputError
from htla.projects import edits
from htla.projects.state import ProjectState


def show(
    handle: str = "",
    state: ProjectState | None = None,
    documents: Sequence[int] = (),
    *,
    as_card: bool = False,
) -> None:
    """Fields for a project's documents. With none, it still saves what the browser has kept."""
    examples = state.examples(documents) if state else {}
    data = {
        "visit": st.session_state.setdefault("visit", secrets.token_hex(8)),
        "projects": [
            key for key, each in project_storage.projects().items() if not each.is_deleted
        ],
        "project": handle,
        "rows": [_row(state, i, examples.get(i)) for i in documents] if state else [],
        "classes": _classes(handle, state) if state else [],
        "several": bool(state and state.several),
        "as_card": as_card,
        "answers": st.session_state.get("edit_answers", {}),
    }
    mount = browser_input.component("documents/outbox", "documents/card", "documents/editor")
    mount(key="editor", data=data, on_outbox_change=_save)


def new_classes(handle: str) -> list[str]:
    """The classes that the visitor has added to a project's buttons."""
    names: list[str] = st.session_state.setdefault("new_classes", {}).setdefault(handle, [])
    return names


def _classes(handle: str, state: ProjectState) -> list[str]:
    """A new class stays last once it is saved, so that no key changes under the visitor's hand."""
    added = new_classes(handle)
    return [name for name in state.classes if name not in added] + added


def hide_other_fields(handle: str) -> None:
    """Hide every other project's fields, which Streamlit shows until this one has been read."""
    others = f'.editor [data-project]:not([data-project="{handle}"])'
    st.html(f"<style>{others} {{ display: none; }}</style>")


def finish_saving() -> None:
    """Where there are no fields, go on saving. A change of page can overtake an edit."""
    if "visit" in st.session_state:
        with st.container(key="unseen-outbox"):
            show()


def _row(state: ProjectState, document: int, example: str | None) -> dict[str, Any]:
    row, text = state.rows[document], state.current(document)
    is_skipped = document in state.skipped and not text
    return {
        "id": row.id,
        "source": row.source or row.target,
        "example": example,
        "takes_label": not row.source,
        "text": text,
        "earlier": [
            each for each in dict.fromkeys(state.on_record.get(document, ())) if each != text
        ],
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
        entry = edit["id"], edit["text"], edit["seen"], new_classes(project.handle)
        return {"note": edits.enter(project.store, *entry)}
    except InputError as error:
        return {"error": with_labels(error)}
