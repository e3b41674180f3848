"""What surrounds every page: the navigation, the link, the style and the error box."""

from collections.abc import Callable
from contextvars import ContextVar
from importlib import resources
from itertools import chain
from pathlib import Path

import streamlit as st

from htla.dashboard import addresses
from htla.dashboard.components import browser_input, files
from htla.dashboard.components.documents import editor
from htla.dashboard.components.elements import show_error
from htla.dashboard.runtime import callbacks, live
from htla.dashboard.state import owner, session
from htla.errors import InputError

# The navigation, by script. Any other script in `pages/` joins the first section.
SECTIONS = {
    "Explore": {
        "app": "Active rounds",
        "sensitivity": "Sensitivity",
        "compare": "Compare methods",
        "solvers": "Solvers",
        "weights": "Word weights",
    },
    "Learn": {"lessons": "Lessons", "inside": "Inside a round"},
    "Present": {"budget": "Budget", "slides": "Slides"},
    "Your data": {"documents": "Your documents", "corpora": "Corpora"},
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
            show_error(error)
        files.finish_other_pages()
        live.finish()
        return
    token = _in_navigation.set(True)
    try:
        script = Path(page.__code__.co_filename).resolve()
        _navigate(script.parents[script.parent.name == "pages"])
    finally:
        _in_navigation.reset(token)


def _navigate(folder: Path) -> None:
    st.set_page_config(page_icon="🌐", layout="wide")  # A Material icon is fetched from Google.
    callbacks.run_to_their_end()
    addresses.announce()  # `streamlit run` calls nothing of ours before its first visitor.
    sections, state = _sections(folder), st.session_state
    page = st.navigation(sections, position="top")
    owner.take_token()
    with st.container(key="site"):
        st.html(f"<style>{_STYLE}</style><script>{_SCRIPT}</script>", unsafe_allow_javascript=True)
        with browser_input.history_move() as gone_to:
            session.read_url(page.url_path, gone_to)
        files.keep_sending()
    for other in chain(*sections.values()):
        if state.get("destination") == other.url_path != page.url_path:
            st.switch_page(other)
    state.pop("destination", None)  # Only now, since other input may restart the page before.
    state.page = page.url_path
    if not page.url_path:
        session.open_main_page()
    session.write_url()

    with st.container(key="link"):
        if state.invalid_parameters:
            names = ", ".join(f"`{name}`" for name in state.invalid_parameters)
            st.warning(f"This link has an unusable value for {names}. The default is used instead.")
        if page.url_path != "documents":
            editor.finish_saving()
    if toast := state.pop("toast", ""):
        st.toast(toast)
    live.begin()
    page.run()


def _sections(folder: Path) -> dict[str, list[st.Page]]:
    main = folder / "app.py"
    scripts = {path.stem: path for path in (main, *sorted(folder.glob("pages/[!._]*.py")))}

    def page(name: str, title: str | None = None) -> st.Page:
        path = scripts.pop(name)
        return st.Page(path, title=title, default=path == main)

    sections = {
        section: [page(name, title) for name, title in titles.items() if name in scripts]
        for section, titles in SECTIONS.items()
    }
    next(iter(sections.values())).extend(map(page, list(scripts)))
    return sections
