"""A pandas DataFrame as a table's cells."""

from typing import Any

import pandas as pd

from htla.errors import InputError
from htla.tables.grids import Book, Grid, clean_rows

NAME = "DataFrame"


def frame_book(frame: pd.DataFrame) -> Book:
    """The frame as text, with its first row on line 1. An index called `id` is that column."""
    if frame.index.name == "id" and "id" not in frame.columns:
        frame = frame.reset_index()
    rows = [frame.columns, *frame.itertuples(index=False)]
    lines = list(clean_rows(NAME, enumerate(list(map(_cell, row)) for row in rows)))
    if not lines:
        raise InputError(f"The {NAME} is empty.")
    return Book(NAME, NAME, [Grid(lines)], [])


def _cell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    # One missing value turns a column of whole numbers into floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
