"""Two uploads side by side: one language's documents in each."""

from collections.abc import Callable

import streamlit as st

from htla.dashboard.components import uploads
from htla.dashboard.state import waiting_uploads
from htla.datasets import language_files
from htla.datasets.language_files import SIDES
from htla.datasets.table import Documents
from htla.tables.files import File

TITLES = {"source": "Documents with their labels", "target": "Documents to be labelled"}


def receive(
    slot: str, take: Callable[[File], bool] = lambda _: False, *, is_new: bool
) -> list[Documents] | None:
    """The documents of the files that wait. None while one of them is not understood."""
    files: list[Documents] = []
    for side, column in zip(SIDES, st.columns(2), strict=True):
        schema = language_files.schema(side, needs_labels=is_new and side == "source")
        with column, st.container(key=f"file-{side}"), uploads.reported():
            uploads.receive(TITLES[side], f"{side}-{slot}", take)
            if table := uploads.understand(f"{side}-{slot}", schema):
                files.append(language_files.parse(table, side))
    return files if len(files) == waiting(slot) else None


def waiting(slot: str) -> int:
    return sum(bool(waiting_uploads.get(f"{side}-{slot}")) for side in SIDES)


def remove(slot: str) -> None:
    for side in SIDES:
        waiting_uploads.remove(f"{side}-{slot}")
