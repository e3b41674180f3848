"""A project's fits, which a worker computes while the page shows their progress."""

from typing import Any

import streamlit as st

from htla.dashboard.runtime import calls, live
from htla.dashboard.state.project_storage import StoredProject
from htla.projects.state import ProjectState


def get(project: StoredProject, state: ProjectState, method: str, **keywords: Any) -> Any:
    """The result of one of `Project`'s methods, after a wait. None if it has failed."""
    store, known = project.store, st.session_state.setdefault("fit_results", {})
    inputs = state.checksum, state.settings, state.log, state.batches, state.withdrawn_batches
    if known.get(method, [None])[0] != (task := (store.path, inputs, keywords)):
        known[method] = task, calls.project_call(store, method, **keywords)
    return live.result_of(known[method][1])
