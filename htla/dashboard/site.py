"""The dashboard's pages. A new one is a line here, and a stub in `pages/`."""

from functools import partial

import streamlit as st

from htla.dashboard import corpora_page, rounds_page

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 3.6rem 2rem 2rem; }
[data-testid="stSidebarHeader"] { height: 2rem; margin-bottom: 0; }
[data-testid="stCaptionContainer"] { opacity: 0.8; }
.st-key-status { min-height: 2.5rem; }
/* A table's own export skips our guard against text that reads as a formula. */
[data-testid="stDataFrame"] [aria-label="Download as CSV"] { display: none; }
/* The results are redrawn on a timer while seeds arrive, and must not dim each time. */
[data-stale="true"] { opacity: 1 !important; }
</style>"""


def show(opening: str | None = None) -> None:
    """`opening` is the pair or table to start on. It comes from the command line, never a URL."""
    st.set_page_config(page_icon=":material/translate:", layout="wide")
    pages = [
        st.Page(partial(rounds_page.show, opening), title="Active rounds", default=True),
        st.Page(corpora_page.show, title="Corpora", url_path="corpora"),
    ]
    page = st.navigation(pages, position="top")
    st.html(_STYLE)
    page.run()
