"""Bring a corpus onto the disk, with a progress bar."""

import streamlit as st

from htla.corpora.corpus import Pair
from htla.dashboard.elements import literal
from htla.errors import InputError


def offer_download(pair: Pair) -> None:
    """Ask first: some corpora are hundreds of megabytes."""
    label = f"Download {literal(pair.title)}"
    if not (
        pair.files and st.button(label, key=f"get:{pair.files.folder}", icon=":material/download:")
    ):
        return
    bar = st.progress(0.0, "Connecting…")

    def progress(name: str, done: int, total: int | None) -> None:
        bar.progress(
            min(done / total, 1) if total else 0.0, f"{literal(name)}: {done / 1e6:.1f} MB"
        )

    try:
        pair.files.fetch(progress)
    except InputError as error:
        bar.empty()
        st.error(literal(str(error)))
    else:
        st.rerun()
