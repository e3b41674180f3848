"""A sheet as each format's reader gives it. Rows and columns count from 0."""

from collections.abc import Iterable
from typing import NamedTuple

Row = dict[int, object]  # By column.


class StoredSheet(NamedTuple):
    title: str
    hidden: bool
    rows: Iterable[tuple[int, Row]]
    merged: Iterable[tuple[int, int, int]]  # Each merged cell's first row, last row and column.
