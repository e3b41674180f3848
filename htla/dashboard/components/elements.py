"""Small pieces that every page draws with."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from htla.datasets.storage import CorpusFiles
from htla.errors import InputError, Remedy, worded
from htla.features import embeddings

# The controls that a message may name, where the label is not the setting's own name.
LABELS = {
    "sheet": "Sheets",
    "replace": "Replace earlier versions",
    "random": "I drew these at random",
    "trust": "It is for this project",
    "checked": "Yes: keep them as right",
    "new_class": "Accept the new classes",
    "sample": "Label a sample",
    "dictionary": "Add the free dictionary",
    "class_shares": "Class shares, if you know them",
    "table_labels": "The target labels in your table",
    "label_columns": "Or a column for each class",
    "several_labels": "Several labels a document",
    "project_labels": "Several labels a document",
}
READ_OPTIONS = "Not read correctly?"
_PLACES = {
    "encoding": READ_OPTIONS,
    "delimiter": READ_OPTIONS,
    "class_shares": "Score",
    "table_labels": "Score",
    "project_labels": "Score",
}


def escape_markdown(text: str) -> str:
    """The text with its punctuation escaped, since Streamlit reads every string as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def markdown(message: object) -> str:
    """An error or a notice as Markdown, with a control's label for each setting."""
    return escape_markdown(with_labels(message))


def with_labels(message: object) -> str:
    return worded(message, _control)


def _control(remedy: Remedy) -> str:
    if remedy.setting == "columns":
        entries = (entry.partition("=") for entry in (remedy.value or "…=NAME").split(","))
        return " and ".join(
            f"“Column for {name}”" + ("" if title == "NAME" else f" set to {title or 'None'}")
            for name, _, title in entries
        )
    label = LABELS.get(remedy.setting, remedy.setting.replace("_", " ").capitalize())
    if remedy.setting == "several_labels":
        return f"“{label}” set to {remedy.value.capitalize()}"
    place = _PLACES.get(remedy.setting)
    return f"“{label}” under “{place}”" if place else f"“{label}”"


def show_error(error: object) -> None:
    st.error(markdown(error))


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
