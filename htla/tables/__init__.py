"""Users' tables, in and out. `read` takes any of them in."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from htla.errors import InputError
from htla.tables import text_files, workbooks
from htla.tables.files import AUTO_DETECT, SQLITE_SIGNATURE, File, ReadOptions
from htla.tables.input_table import InputTable, Schema
from htla.tables.sheets import Sheet

__all__ = ["AUTO_DETECT", "File", "InputTable", "ReadOptions", "Schema", "read"]


def read(
    source: Path | File | pd.DataFrame, schema: Schema, options: ReadOptions = AUTO_DETECT
) -> InputTable:
    """Find the table with the schema's columns. A file's format is told by its content."""
    if isinstance(source, pd.DataFrame):
        table = _read_frame(source)
    else:
        file = File.from_path(source) if isinstance(source, Path) else source
        content = file.decompressed()
        if content.startswith(SQLITE_SIGNATURE):
            raise InputError(f"{file.name} is a project file or another database, and not a table.")
        if content.startswith(workbooks.SIGNATURES):
            table = workbooks.read(file.name, content)
        else:
            table = text_files.read(file.name, content, schema, options)
    if not (sheets := [sheet for sheet in table.all_sheets if sheet.lines]):
        excess = (sheet.excess for sheet in table.all_sheets if sheet.excess)
        raise InputError(next(excess, f"{table.name} is empty."))
    table = replace(table, all_sheets=sheets, schema=schema, options=options)
    return schema.guess(table) if schema.guess else table


def _read_frame(frame: pd.DataFrame) -> InputTable:
    """The frame as text, with its first row on line 1. An index called `id` is that column."""
    if frame.index.name == "id" and "id" not in frame.columns:
        frame = frame.reset_index()
    rows = (list(map(_frame_cell, row)) for row in [frame.columns, *frame.itertuples(index=False)])
    name = "DataFrame"
    return InputTable(name, name, [Sheet.of(name, enumerate(rows)).checked()])


def _frame_cell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    # One missing value turns a column of whole numbers into floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
