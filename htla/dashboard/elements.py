"""Small pieces that every page draws with."""

import re
from collections.abc import Callable, Iterable

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from htla.charts.document import SAVE_BUTTONS
from htla.studies.formats import to_csv


def literal(text: str) -> str:
    """Streamlit reads strings as Markdown. Escaped, a file's name or a message stays text."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def plot(
    figure: go.Figure,
    key: str,
    description: str,
    height: int = 380,
    on_click: Callable[[], None] | None = None,
) -> None:
    with st.container(key=f"figure-{key}"):
        st.plotly_chart(
            figure,
            key=key,
            height=height,
            alt=description,
            config={"displaylogo": False},
            on_select=on_click or "ignore",
            selection_mode="points",
        )
        st.html(f'<span class="save">{SAVE_BUTTONS}</span>', width="content")


def warn(notices: Iterable[str], error: str | None = None) -> None:
    # Always there, so that a notice does not shift the chart to another slot and remount it.
    with st.container(key="notices"):
        if error:
            st.error(literal(error))
        for notice in notices:
            st.warning(notice)


def offer_csv(records: Callable[[], pd.DataFrame], name: str) -> None:
    st.download_button(
        "Results as CSV",
        lambda: to_csv(records()),
        file_name=f"htla-{name}.csv",
        mime="text/csv",
        icon=":material/download:",
        on_click="ignore",
        key="download",
    )
