"""Bring a corpus onto the disk, with a progress bar."""

import streamlit as st

from htla.corpora.storage import Files
from htla.dashboard.elements import literal
from htla.errors import InputError
from htla.features import embeddings


def offer_download(title: str, files: Files | None) -> None:
    """Ask first: some corpora are hundreds of megabytes."""
    label = f"Download {literal(title)}"
    if not (files and st.button(label, key=f"get:{files.paths[-1]}", icon=":material/download:")):
        return
    bar = st.progress(0.0, "Connecting…")

    def progress(name: str, done: int, total: int | None) -> None:
        bar.progress(
            min(done / total, 1) if total else 0.0, f"{literal(name)}: {done / 1e6:.1f} MB"
        )

    try:
        files.fetch(progress)
    except InputError as error:
        bar.empty()
        st.error(literal(str(error)))
    else:
        st.rerun()


def offer_encoder() -> None:
    if not embeddings.installed():
        st.caption(f"To compare with a pretrained encoder too, run `{embeddings.INSTALL}`.")
    elif not embeddings.on_disk() and st.button("Download the encoder (0.5 GB)"):
        with st.spinner("Downloading…"):
            embeddings.load()
        st.rerun()
