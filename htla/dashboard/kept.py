"""Widget values that last for a visit, and that every page with the same widget shares."""

from typing import Any

import streamlit as st


def kept(key: str) -> dict[str, Any]:
    """A widget's keyword arguments."""
    st.session_state.setdefault("kept", set()).add(key)
    return {"key": key, "persist_state": "session"}


def hand_over(page: str) -> None:
    """Left to itself, Streamlit starts a widget from its default on each page that has it."""
    state = st.session_state
    if state.get("page") != page:
        state.update({key: state[key] for key in state.get("kept", ()) if key in state}, page=page)
