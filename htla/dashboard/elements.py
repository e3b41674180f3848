"""Small pieces that every page draws with."""

import re

import plotly.graph_objects as go
import streamlit as st


def literal(text: str) -> str:
    """Streamlit reads strings as Markdown. Escaped, a file's name or a message stays text."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def plot(figure: go.Figure, key: str, description: str) -> None:
    st.plotly_chart(figure, key=key, height=380, alt=description, config={"displaylogo": False})
