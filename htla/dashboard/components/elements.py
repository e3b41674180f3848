"""Small pieces that every page draws with."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from htla.dashboard.components.messages import in_page_words
from htla.datasets.storage import CorpusFiles
from htla.errors import InputError
from htla.features import embeddings


def escape_markdown(text: str) -> str:
    """The text with its punctuation escaped, since Streamlit reads every string as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def show_error(error: object) -> None:
    st.error(escape_markdown(in_page_words(str(error))))


def text_table(table: pd.DataFrame) -> None:
    """A table whose cells wrap, and stay text."""
    st.table(table.map(escape_markdown), hide_index=True)


class Notices:
    """The place for warnings. It is always there, so that one does not shift what follows."""

    def __init__(self) -> None:
        self._place = slot("notices")

    def show(self, messages: Iterable[str]) -> None:
        self._place.empty()
        with self._place.container():
            for message in messages:
                st.warning(message)


def warn(messages: Iterable[str]) -> None:
    Notices().show(messages)


def slot(key: str) -> Any:
    """A place for one element, which can be replaced while the page runs."""
    return st.container(key=key).empty()


def clicked(label: str, key: str, **more: Any) -> bool:
    """Like `st.button`, but the click is kept if other input restarts the page before this line."""
    flag = f"clicked-{key}"
    st.button(label, key=key, on_click=st.session_state.update, args=({flag: True},), **more)
    return bool(st.session_state.pop(flag, False))


def download_corpus_button(title: str, files: CorpusFiles | None) -> None:
    """A button that downloads a corpus, some of which are hundreds of megabytes."""
    label = f"Download {escape_markdown(title)}"
    if not (files and clicked(label, f"get:{files.paths[-1]}", icon=":material/download:")):
        return
    bar = st.progress(0.0, "Connecting…")

    def progress(name: str, done: int, total: int | None) -> None:
        bar.progress(
            min(done / total, 1) if total else 0.0, f"{escape_markdown(name)}: {done / 1e6:.1f} MB"
        )

    try:
        files.fetch(progress)
    except InputError as error:
        bar.empty()
        show_error(error)
    else:
        st.rerun()


def encoder_button() -> None:
    if not embeddings.installed():
        st.caption(f"To compare with a pretrained encoder too, run `{embeddings.INSTALL}`.")
    elif not embeddings.on_disk() and clicked("Download the encoder (0.5 GB)", "get-encoder"):
        with st.spinner("Downloading…"):
            embeddings.load()
        st.rerun()
