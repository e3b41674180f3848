"""The visitor's view, kept in step with the address bar."""

from typing import Any
from urllib.parse import parse_qsl

import streamlit as st

from htla import datasets
from htla.dashboard.state.opening import OPENING, default_data
from htla.dashboard.state.page_settings import TABLE, UPLOAD
from htla.dashboard.state.view import View, from_query, to_query

_SHOW_THE_RUN = "budget", "slides"  # Their bare links keep the released defaults.

# What `htla --data` opens on. Streamlit runs in that command's process, and no URL can change it.
opening_corpus: datasets.Corpus | None = None


def current_view() -> View:
    view: View = st.session_state.view
    return view


def read_url(page: str, gone_to: str | None) -> None:
    """Read the link on a first visit, or the query that the browser has `gone_to` in its history.

    At any other time the view is right, and the browser's address may lag behind it.
    """
    state = st.session_state
    query = st.query_params.to_dict() if gone_to is None else dict(parse_qsl(gone_to))
    if "view" in state and not gone_to:
        if page == "lessons" and not query:  # Only the navigation sends no parameters.
            state.view.update(lesson=None, guess=None, step=1)
        return
    state.pop("gamma_is_for", None)
    view, invalid = from_query(query)
    opening = opening_corpus
    tables = state.setdefault("tables", {})
    if opening and not datasets.is_named(opening.spec):
        tables[TABLE] = opening
    if view.data in (TABLE, UPLOAD) and view.data not in tables:
        view.data, invalid = "", [*invalid, "data"]
    view.data = view.data or (
        TABLE if TABLE in tables else opening.spec if opening else default_data()
    )
    is_bare = not query.keys() & vars(view).keys()
    state.update(view=view, invalid_parameters=invalid)
    state.opening_due = is_bare and page not in _SHOW_THE_RUN


def open_main_page() -> None:
    """Give the opening to a visitor who came by a bare address, and has not chosen a run since."""
    view = current_view()
    is_default = all(getattr(view, name) == getattr(View, name) for name in OPENING)
    if st.session_state.pop("opening_due", False) and is_default:
        view.update(**OPENING)


def reset_gamma_unless_for(corpus: str) -> None:
    """Drop a γ that was chosen on another page's corpus, since its scale is that corpus's."""
    state = st.session_state
    if state.get("gamma_is_for", corpus) != corpus and current_view().gamma:
        change(gamma=None)
        st.toast("γ is back at auto, since this page has another corpus.")
    state.gamma_is_for = corpus


def tables() -> dict[str, datasets.Corpus]:
    """The tables that this visitor may see, by their value of `data`."""
    tables: dict[str, datasets.Corpus] = st.session_state.tables
    return tables


def write_url() -> None:
    if st.query_params.to_dict() != (query := to_query(current_view())):
        st.query_params.from_dict(query)


def change(**values: Any) -> None:
    """For callbacks: set these fields of the view."""
    current_view().update(**values)
    write_url()


def go(path: str, toast: str = "", /, **values: Any) -> None:
    """For callbacks: open the page at this path, with these values."""
    change(**values)
    st.session_state.update(destination=path, toast=toast, opening_due=False)
