"""The visitor's view, kept in step with the address bar."""

from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from htla import corpora
from htla.dashboard.view import TABLE, View, from_query, to_query


def current() -> View:
    view: View = st.session_state.view
    return view


def arrive(opening: str | None) -> None:
    """Read the link on a first visit, and when the browser goes back or forward.

    At any other time the view is right, and the browser's address may lag behind it.
    """
    state, context = st.session_state, get_script_run_ctx()
    if "view" in state and not (context and context.is_history_navigation and st.query_params):
        return
    view, refused = from_query(st.query_params.to_dict())
    state.table = opening if opening and not corpora.is_named(opening) else None
    if view.data == TABLE and not state.table:
        view.data, refused = "", [*refused, "data"]
    view.data = view.data or (TABLE if state.table else opening or corpora.first_on_disk())
    state.update(view=view, refused=refused)


def spec() -> str:
    """The `--data` value of what is chosen."""
    return str(st.session_state.table if current().data == TABLE else current().data)


def publish() -> None:
    if st.query_params.to_dict() != (query := to_query(current())):
        st.query_params.from_dict(query)


def change(**values: Any) -> None:
    """For callbacks."""
    vars(current()).update(values)
    publish()


def go(path: str, remark: str = "", /, **values: Any) -> None:
    """For callbacks: open the page at this path, with these values."""
    change(**values)
    st.session_state.update(destination=path, remark=remark)
