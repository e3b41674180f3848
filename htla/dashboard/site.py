"""The dashboard's pages. A new one is a line here, and a stub in `pages/`."""

from importlib import resources

import streamlit as st

from htla.dashboard import (
    budget_page,
    compare_page,
    corpora_page,
    documents_page,
    inside_page,
    lessons_page,
    pinned_page,
    rounds_page,
    sensitivity_page,
    slides_page,
    solvers_page,
    weights_page,
)
from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.runtime import live
from htla.dashboard.state import session
from htla.errors import InputError

PAGES = {
    "": ("Active rounds", rounds_page.show),
    "documents": ("Your documents", documents_page.show),
    "lessons": ("Lessons", lessons_page.show),
    "inside": ("Inside a round", inside_page.show),
    "budget": ("Budget", budget_page.show),
    "slides": ("Slides", slides_page.show),
    "compare": ("Compare methods", compare_page.show),
    "sensitivity": ("Sensitivity", sensitivity_page.show),
    "weights": ("Word weights", weights_page.show),
    "pinned": ("Pinned", pinned_page.show),
    "solvers": ("Solvers", solvers_page.show),
    "corpora": ("Corpora", corpora_page.show),
}
_STYLE, _SCRIPT = (
    (resources.files("htla.dashboard") / name).read_text(encoding="utf-8")
    for name in ("site.css", "site.js")
)


def show() -> None:
    st.set_page_config(page_icon=":material/translate:", layout="wide")
    live.limit_threads()
    pages = {
        path: st.Page(draw, title=title, url_path=path or None, default=not path)
        for path, (title, draw) in PAGES.items()
    }
    page, session_state = st.navigation(list(pages.values()), position="top"), st.session_state
    session.read_url()
    if "destination" in session_state:
        st.switch_page(pages[session_state.pop("destination")])
    if session_state.get("page") != page.url_path:
        live.dismiss()
        session_state.page = page.url_path
    session.write_url()

    with st.container(key="site"):
        st.html(f"<style>{_STYLE}</style><script>{_SCRIPT}</script>", unsafe_allow_javascript=True)
    with st.container(key="link"):
        if session_state.refused:
            names = ", ".join(f"`{name}`" for name in session_state.refused)
            st.warning(f"This link has an unusable value for {names}. The default is used instead.")
    if remark := session_state.pop("remark", ""):
        st.toast(remark)
    try:
        page.run()
    except InputError as error:
        st.error(escape_markdown(str(error)))
