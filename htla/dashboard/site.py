"""What surrounds every page: the navigation, the link, the style and the error box."""

from collections.abc import Callable
from contextvars import ContextVar
from importlib import resources
from pathlib import Path

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.runtime import live
from htla.dashboard.state import session
from htla.errors import InputError

# By script, in the navigation's order. Any other script in `pages/` follows, under its own name.
TITLES = {
    "app": "Active rounds",
    "documents": "Your documents",
    "lessons": "Lessons",
    "inside": "Inside a round",
    "budget": "Budget",
    "slides": "Slides",
    "compare": "Compare methods",
    "sensitivity": "Sensitivity",
    "weights": "Word weights",
    "pinned": "Pinned",
    "solvers": "Solvers",
    "corpora": "Corpora",
}
_STYLE, _SCRIPT = (
    (resources.files("htla.dashboard") / name).read_text(encoding="utf-8")
    for name in ("site.css", "site.js")
)
_in_navigation = ContextVar("in_navigation", default=False)


def run(page: Callable[[], None]) -> None:
    """Draw a page inside the site. Every page's script ends with this call.

    Streamlit starts at `app.py`, or at a script in `pages/` for the first link that a new server
    gets. Either way the navigation comes first, and then runs the script that the link names.
    """
    if _in_navigation.get():
        try:
            page()
        except InputError as error:
            st.error(escape_markdown(str(error)))
        return
    token = _in_navigation.set(True)
    try:
        _navigate()
    finally:
        _in_navigation.reset(token)


def _navigate() -> None:
    st.set_page_config(page_icon=":material/translate:", layout="wide")
    live.limit_threads()
    pages, state = _pages(), st.session_state
    page = st.navigation(pages, position="top")
    session.read_url()
    if "destination" in state:
        path = state.pop("destination")
        st.switch_page(next((other for other in pages if other.url_path == path), page))
    if state.get("page") != page.url_path:
        live.stop_worker()
        state.page = page.url_path
    session.write_url()

    with st.container(key="site"):
        st.html(f"<style>{_STYLE}</style><script>{_SCRIPT}</script>", unsafe_allow_javascript=True)
    with st.container(key="link"):
        if state.invalid_parameters:
            names = ", ".join(f"`{name}`" for name in state.invalid_parameters)
            st.warning(f"This link has an unusable value for {names}. The default is used instead.")
    if toast := state.pop("toast", ""):
        st.toast(toast)
    page.run()


def _pages() -> list[st.Page]:
    context = get_script_run_ctx()
    assert context
    main, order = Path(context.main_script_path).resolve(), [*TITLES]
    scripts = sorted(
        main.parent.glob("pages/[!._]*.py"),
        key=lambda path: ([*order, path.stem].index(path.stem), path.stem),
    )
    return [
        st.Page(path, title=TITLES.get(path.stem), default=path == main)
        for path in (main, *scripts)
    ]
