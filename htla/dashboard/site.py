"""The dashboard's pages. A new one is a line here, and a stub in `pages/`."""

from functools import partial

import streamlit as st

from htla import corpora
from htla.dashboard import compare_page, corpora_page, rounds_page, sensitivity_page, solvers_page
from htla.dashboard.kept import hand_over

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
    if "opening" not in st.session_state:
        st.session_state.opening = opening or corpora.first_on_disk()
    main = st.Page(rounds_page.show, title="Active rounds", default=True)
    pages = [
        main,
        st.Page(compare_page.show, title="Compare methods", url_path="compare"),
        st.Page(partial(sensitivity_page.show, main), title="Sensitivity", url_path="sensitivity"),
        st.Page(solvers_page.show, title="Solvers", url_path="solvers"),
        st.Page(corpora_page.show, title="Corpora", url_path="corpora"),
    ]
    page = st.navigation(pages, position="top")
    st.html(_STYLE)
    hand_over(page.title)
    page.run()
