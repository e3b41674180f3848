"""A visitor's file: how it was understood, and the controls that correct that."""

import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from logging.handlers import BufferingHandler

import pandas as pd
import streamlit as st

from htla.dashboard.components.elements import escape_markdown
from htla.errors import InputError
from htla.io.delimited import DELIMITERS
from htla.io.files import File, ReadOptions
from htla.io.records import plural
from htla.io.sheets import Sheet

PREVIEW_ROWS = 5
FORMATS = "CSV, TSV, Excel or JSON Lines, gzipped or not."


def upload(label: str, key: str, names: Sequence[str], also: Sequence[str] = ()) -> Sheet | None:
    """The file, with our `names` mapped to its columns. `also` help to find its header."""
    if not (file := st.file_uploader(label, key=key, help=FORMATS)):
        return None
    key, notices, shown = f"{key}-{file.file_id}", st.container(), st.container()
    with st.expander("Not read correctly?"), st.container(horizontal=True):
        encoding = st.text_input("Encoding", key=f"{key}-encoding", placeholder="Such as cp1251")
        delimiter = st.selectbox("Delimiter", DELIMITERS, None, key=f"{key}-delimiter")
        title = st.text_input("Sheet", key=f"{key}-sheet", placeholder="Its title in the workbook")
    read_options = ReadOptions(
        encoding.strip() or None, DELIMITERS.get(delimiter or ""), title or None
    )

    with notices, reported():
        if st.session_state.get("sheet", [None])[0] != (key, read_options):
            with st.spinner("Reading the file…"):
                sheet = Sheet.read(File(file.name, file.getvalue()), [*names, *also], read_options)
            st.session_state.sheet = (key, read_options), sheet
    if st.session_state.get("sheet", [None])[0] != (key, read_options):
        return None
    with shown:
        return _mapped(st.session_state.sheet[1], f"{key}-{read_options}", names)


def _mapped(sheet: Sheet, key: str, names: Sequence[str]) -> Sheet:
    st.caption(
        escape_markdown(f"Read as {sheet.description}, with {plural(len(sheet.lines), 'row')}.")
    )
    titles, columns = list(dict.fromkeys(["", *sheet.header])), {}
    with st.container(horizontal=True):
        for name in names:
            index = next((n for n, title in enumerate(titles) if title.casefold() == name), 0)
            columns[name] = st.selectbox(
                f"Column for {name}",
                titles,
                index,
                lambda title: title or "None",
                key=f"{key}-{name}",
            )
    return sheet.with_columns(columns)


def preview(sheet: Sheet, names: Sequence[str]) -> None:
    first = replace(sheet, lines=sheet.lines[:PREVIEW_ROWS])
    st.dataframe(pd.DataFrame(cells for _, cells in first.records([], names)), hide_index=True)


@contextmanager
def reported() -> Iterator[None]:
    """Shows the warnings and the error that the command line would print, to this visitor alone."""
    handler, thread = BufferingHandler(1_000), threading.get_ident()
    handler.addFilter(lambda record: record.thread == thread)
    logging.getLogger("htla").addHandler(handler)
    try:
        yield
    except InputError as error:
        st.error(escape_markdown(in_page_words(str(error))))
    finally:
        logging.getLogger("htla").removeHandler(handler)
    for record in handler.buffer:
        st.warning(escape_markdown(in_page_words(record.getMessage())))


def in_page_words(message: str) -> str:
    """The message, with the page's control in place of each flag that it names."""
    for flag, control in _CONTROLS.items():
        message = re.sub(flag, control, message)
    return message


_CONTROLS = {
    r"--columns id=\.": "None as the column for id.",
    r"--columns (\w+)=NAME": r"“Column for \1”",
    r"--(encoding|sheet|delimiter)": r"the \1 field under “Not read correctly?”",
    "--replace": "“Replace earlier translations”",
}
