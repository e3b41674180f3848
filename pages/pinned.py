"""A released link to two pinned settings. It opens the main page, with B compared against A."""

import streamlit as st

from htla.dashboard import site
from htla.dashboard.state import session


def main() -> None:
    view = session.current_view()
    a, b = view.pin_a or view.setting(), view.pin_b or view.setting()
    session.go("", **vars(b), pin_a=a, pin_b=None, round=view.rounds)
    st.rerun()


if __name__ == "__main__":
    site.run(main)
