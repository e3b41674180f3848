"""A visitor's file: how it was understood, and the controls that correct that."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from htla.dashboard.components.elements import (
    LABELS,
    READ_OPTIONS,
    escape_markdown,
    markdown,
    show_error,
)
from htla.dashboard.state import waiting_uploads
from htla.dashboard.state.waiting_uploads import Upload
from htla.errors import InputError
from htla.tables.files import File, ReadOptions
from htla.tables.formats.delimited import DELIMITERS
from htla.tables.grids import HEADER_SEARCH_ROWS, Book, title_key
from htla.tables.sheets import Part, Sheet, read_book
from htla.wording import plural

PREVIEW_ROWS = 4
FORMATS = "Excel, OpenDocument, CSV, TSV or JSON Lines."


def receive(label: str, slot: str, take: Callable[[File], bool] = lambda _: False) -> Upload | None:
    """The file that waits in this slot, beside a field for another. `take` may claim a new one."""
    state = st.session_state
    key = f"{slot}-field-{state.get('received', 0)}"

    def keep() -> None:
        if given := state[key]:
            state.received = state.get("received", 0) + 1  # A new key empties the field.
            if not take(file := File(given.name, given.getvalue())):
                waiting_uploads.put(slot, file)

    with st.container(horizontal=True, vertical_alignment="center"):
        if upload := waiting_uploads.get(slot):
            name, remove = escape_markdown(upload.file.name), partial(waiting_uploads.remove, slot)
            st.markdown(f":material/draft: **{name}**", width="content")
            st.button("Remove", f"{slot}-remove", on_click=remove)
        visibility: Any = "collapsed" if upload else "visible"
        st.file_uploader(label, key=key, help=FORMATS, on_change=keep, label_visibility=visibility)
    return upload


def understand(
    slot: str,
    names: Sequence[str],
    optional: Collection[str] = ("id",),
    guess: Callable[[Sheet], Sheet] = lambda sheet: sheet,
) -> Sheet | None:
    """The slot's file with a preview and its controls. None until it has our columns' `names`.

    The controls start from the header and the columns that `guess` gives.
    """
    if not (upload := waiting_uploads.get(slot)):
        return None
    form = Form(slot)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    choices = row.container(horizontal=True)
    with row, st.popover(READ_OPTIONS):
        encoding = form.ask(st.text_input, "Encoding", value="", placeholder="Such as cp1251")
        delimiter = form.select("Delimiter", ["", *DELIMITERS], "", lambda name: name or "Detect")
    options = ReadOptions(encoding.strip() or None, DELIMITERS.get(delimiter))

    with reported():
        searched = [*names, "text"] if "source" not in names else names
        book = _book(upload, searched, options)
        with choices:
            options = replace(options, sheet=_choose_sheets(form, book, names, optional))
            parts = guess(Sheet.of(book, searched, options)).parts
            lines = [
                (part.grid.title, _choose_header(form, part, len(parts) > 1)) for part in parts
            ]
        sheet = Sheet.of(book, searched, replace(options, header_lines=tuple(lines)))
        _preview(sheet)
        with st.container(horizontal=True):
            guessed = guess(sheet).options
            columns = {
                name: _choose_column(form, sheet, name, guessed.column_title(name))
                for name in names
            }
        sheet, titles = sheet.with_columns(columns), list(filter(None, columns.values()))
        if missing := [name for name in names if name not in optional and not sheet.has(name)]:
            st.info(f"Choose the column for {' and '.join(missing)}.")
            warn(book.notices)
        elif len(set(titles)) < len(titles):
            st.info("One column is chosen twice.")
        else:
            return sheet
    return None


class Form:
    """Controls whose values are kept with the upload, and so outlast the controls."""

    def __init__(self, slot: str) -> None:
        upload = waiting_uploads.get(slot)
        assert upload
        self._slot, self._upload = slot, upload

    def ask(self, widget: Callable[..., Any], label: str, **more: Any) -> Any:
        for name in more.keys() & {"value", "default"}:
            more[name] = self._upload.choices.get(label, more[name])
        # Other options make another control, which starts from the choice that was kept.
        key = f"{self._slot}-{self._upload.id}-{label}-{hash(tuple(more.get('options', ())))}"

        def keep() -> None:
            waiting_uploads.choose(self._slot, {label: st.session_state[key]})

        return widget(escape_markdown(label), key=key, on_change=keep, **more)

    def select(
        self, label: str, options: list[Any], default: Any, name: Callable[[Any], str]
    ) -> Any:
        chosen = self._upload.choices.get(label)
        index = options.index(chosen if chosen in options else default)
        return self.ask(st.selectbox, label, options=options, index=index, format_func=name)


def _book(upload: Upload, names: Sequence[str], options: ReadOptions) -> Book:
    if options not in upload.books:
        with st.spinner("Reading the file…"):
            upload.books = {options: read_book(upload.file, names, options)}
    return upload.books[options]


def _choose_sheets(
    form: Form, book: Book, names: Sequence[str], optional: Collection[str]
) -> tuple[str, ...]:
    titles = [grid.title for grid in book.grids]
    if len(titles) == 1:
        return tuple(titles)
    try:
        sheet = Sheet.of(book, names, ReadOptions(), optional)
        is_complete = all(sheet.has(name) for name in names if name not in optional)
        grids = [part.grid for part in sheet.parts] if is_complete else book.grids
        default = [grid.title for grid in grids if not grid.hidden]
    except InputError:  # Several would do, and only their owner knows which.
        default = []
    about = "The rows of all these sheets are read, and their columns match by title."
    if not (
        chosen := form.ask(
            st.multiselect, LABELS["sheet"], options=titles, default=default, help=about, wrap=True
        )
    ):
        raise InputError("Choose the sheet to read, or several.")
    return tuple(chosen)


def _choose_header(form: Form, part: Part, is_named: bool) -> int:
    rows = {
        line: f"{line}: {', '.join(filter(None, cells))[:60]}"
        for line, cells in part.grid.lines[:HEADER_SEARCH_ROWS]
    }
    if 0 in rows:  # JSON Lines has keys instead.
        return 0
    rows[0] = "None"
    label = "Header row" + f" of {part.grid.title}" * is_named
    return int(form.select(label, list(rows), part.header_line, rows.__getitem__))


def _choose_column(form: Form, sheet: Sheet, name: str, guessed: str) -> str:
    titles = {title_key(title): title for title in sheet.titles}
    default = titles.get(title_key(guessed), "")
    options = ["", *titles.values()]
    return str(form.select(f"Column for {name}", options, default, lambda title: title or "None"))


def _preview(sheet: Sheet) -> None:
    """The first rows of each sheet, under the file's own titles."""
    rows = plural(sum(len(part.body) for part in sheet.parts), "row")
    st.caption(escape_markdown(f"Read as {sheet.book.description}, with {rows}."))
    count = max(PREVIEW_ROWS // len(sheet.parts), 1)
    first = (
        dict(zip(part.titles, cells, strict=False))
        for part in sheet.parts
        for _, cells in part.body[:count]
    )
    st.dataframe(pd.DataFrame(first).fillna(""), hide_index=True)


def warn(notices: Iterable[str]) -> None:
    for notice in notices:
        st.warning(markdown(notice))


@contextmanager
def reported() -> Iterator[None]:
    """Shows an error here, where its cause is, and lets the rest of the page go on."""
    try:
        yield
    except InputError as error:
        show_error(error)
