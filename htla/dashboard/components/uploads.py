"""A visitor's file: how it was understood, and the controls that correct that."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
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
from htla.datasets import label_cells, label_columns, language_files
from htla.datasets.language_files import SIDES
from htla.datasets.table import Documents
from htla.errors import InputError
from htla.tables import File, InputTable, ReadOptions, Schema, read
from htla.tables.files import DELIMITERS
from htla.tables.layout import HEADER_SEARCH_ROWS
from htla.tables.sheets import Sheet
from htla.wording import plural

PREVIEW_ROWS = 4
SIDE_TITLES = {"source": "Documents with their labels", "target": "Documents to be labelled"}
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


def understand(slot: str, schema: Schema) -> InputTable | None:
    """The slot's file with a preview and its controls. None until it has the schema's columns."""
    if not (upload := waiting_uploads.get(slot)):
        return None
    form = Form(slot)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    choices = row.container(horizontal=True)
    with row, st.popover(READ_OPTIONS):
        encoding = form.ask(st.text_input, "Encoding", value="", placeholder="Such as cp1251")
        delimiter = form.select("Delimiter", ["", *DELIMITERS], "", lambda name: name or "Detect")
    options = ReadOptions(encoding.strip() or None, DELIMITERS.get(delimiter))
    guess = schema.guess or (lambda table: table)  # The controls start from what it finds.

    with reported():
        if not upload.table or upload.table.options != options:
            with st.spinner("Reading the file…"):
                upload.table = read(upload.file, schema._replace(guess=None), options)
        upload.table = upload.table.expecting(classes=schema.classes, several=schema.several)
        with choices:
            table = upload.table.using(sheet=_choose_sheets(form, upload.table))
            table = table.using(header_lines=_choose_headers(form, table, guess(table).options))
        _preview(table)
        with st.container(horizontal=True):
            columns = _choose_columns(form, table, guessed := guess(table))
            if "label" in columns:
                table = _choose_labels(form, table, columns, guessed.options)
        titles = list(filter(None, columns.values()))
        needed = set(schema.required) - ({"label"} if label_columns.find(table) else set())
        if missing := [name for name in schema.names if name in needed and not columns[name]]:
            st.info(f"Choose the column for {' and '.join(missing)}.")
            warn(table.format_notices)
        elif len(set(titles)) < len(titles):
            st.info("One column is chosen twice.")
        else:
            return table.with_columns(columns)
    return None


def receive_pair(
    slot: str, known: Schema, take: Callable[[File], bool] = lambda _: False
) -> list[Documents] | None:
    """The documents of two uploads, one for each language. None while one is not understood."""
    files: list[Documents] = []
    for side, column in zip(SIDES, st.columns(2), strict=True):
        schema = language_files.schema(
            side, language_files.with_source_labels(known, *files) if files else known
        )
        with column, st.container(key=f"file-{side}"), reported():
            receive(SIDE_TITLES[side], f"{side}-{slot}", take)
            if table := understand(f"{side}-{slot}", schema):
                files.append(language_files.parse(table, side))
    return files if len(files) == count_pair(slot) else None


def count_pair(slot: str) -> int:
    return sum(bool(waiting_uploads.get(f"{side}-{slot}")) for side in SIDES)


def remove_pair(slot: str) -> None:
    for side in SIDES:
        waiting_uploads.remove(f"{side}-{slot}")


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


def _choose_sheets(form: Form, table: InputTable) -> tuple[str, ...]:
    titles = [sheet.title for sheet in table.all_sheets]
    if len(titles) == 1:
        return tuple(titles)
    try:
        is_complete = all(map(table.has, table.schema.required))
        sheets = table.sheets if is_complete else table.all_sheets
        default = [sheet.title for sheet in sheets if not sheet.hidden]
    except InputError:  # Several would do, and only their owner knows which.
        default = []
    about = "The rows of all these sheets are read, and their columns match by title."
    label = LABELS["sheet"]
    chosen = form.ask(st.multiselect, label, options=titles, default=default, help=about, wrap=True)
    if not chosen:
        raise InputError("Choose the sheet to read, or several.")
    return tuple(chosen)


def _choose_headers(form: Form, table: InputTable, guessed: ReadOptions) -> dict[str, int]:
    def choose(sheet: Sheet) -> int:
        rows = {
            line: f"{line}: {', '.join(filter(None, cells))[:60]}"
            for line, cells in sheet.lines[:HEADER_SEARCH_ROWS]
        }
        if 0 in rows:  # JSON Lines has keys instead.
            return 0
        rows[0] = "None"
        label = f"Header row of {sheet.title}" if len(table.sheets) > 1 else "Header row"
        default = guessed.header_lines.get(sheet.title, sheet.header_line)
        return int(form.select(label, list(rows), default, rows.__getitem__))

    return {sheet.title: choose(sheet) for sheet in table.sheets}


def _choose_columns(form: Form, table: InputTable, guessed: InputTable) -> dict[str, str]:
    titles, defaults = ["", *table.titles.values()], table.using(columns=guessed.options.columns)
    return {
        name: form.select(f"Column for {name}", titles, defaults.title(name), lambda t: t or "None")
        for name in table.schema.names
    }


def _choose_labels(
    form: Form, table: InputTable, columns: dict[str, str], guessed: ReadOptions
) -> InputTable:
    """The table with its column for each class, and with several labels or one, if it may be so."""
    chosen, has_lists = table.with_columns(columns), False
    if columns["label"]:
        has_lists = label_cells.may_be_lists(table.cells(columns["label"]))
    elif offered := [
        *dict.fromkeys([*label_columns.find(chosen), *label_columns.candidates(chosen)])
    ]:
        usual = list(guessed.label_columns or label_columns.find(chosen))
        label = LABELS["label_columns"]
        titles = form.ask(st.multiselect, label, options=offered, default=usual, wrap=True)
        table, has_lists = table.using(label_columns=titles), bool(titles)
    if not has_lists or table.schema.several is not None:
        return table
    answers = {None: "As the file shows", True: "Yes", False: "No"}
    several = form.select(LABELS["several_labels"], list(answers), None, answers.__getitem__)
    return table.using(several_labels=several)


def _preview(table: InputTable) -> None:
    """The first rows of each sheet, under the file's own titles."""
    rows = plural(sum(len(sheet.body) for sheet in table.sheets), "row")
    st.caption(escape_markdown(f"Read as {table.description}, with {rows}."))
    count = max(PREVIEW_ROWS // len(table.sheets), 1)
    first = (
        dict(zip(sheet.titles, cells, strict=False))
        for sheet in table.sheets
        for _, cells in sheet.body[:count]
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
