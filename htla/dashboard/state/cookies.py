"""Cookies, which Streamlit can read but only a script in the page can write."""

from collections.abc import Mapping

import streamlit as st

MAX_AGE = 400 * 24 * 3_600  # Seconds; browsers allow no more. Each visit renews it.


def write(key: str, cookies: Mapping[str, str], then: str = "") -> None:
    """Set these cookies, remove those with no value, and `then` run a script. None is escaped."""
    lines = (
        f'document.cookie = "{name}={value}; path=/; samesite=lax; '
        f'max-age={MAX_AGE if value else 0}";'
        for name, value in cookies.items()
    )
    with st.container(key=f"unseen-{key}"):
        st.html(f"<script>{''.join(lines)}{then}</script>", unsafe_allow_javascript=True)
