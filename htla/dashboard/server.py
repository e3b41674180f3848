"""Start Streamlit on the dashboard's pages, from any folder."""

from pathlib import Path

from streamlit.web import cli

from htla.dashboard import addresses
from htla.dashboard.state import session
from htla.datasets import Corpus
from htla.folders import cache_folder, projects_folder


def main_script() -> Path:
    """`app.py`, which a wheel carries inside the package, and a checkout has at its root.

    Streamlit takes its options from the `.streamlit/config.toml` beside it.
    """
    packaged = Path(__file__).with_name("scripts") / "app.py"
    return packaged if packaged.exists() else Path(__file__).parents[2] / "app.py"


def serve(host: str, port: int | None, corpus: Corpus | None) -> None:
    session.opening_corpus = corpus
    cache_folder(), projects_folder()  # They are private before anybody can visit.
    addresses.replace_streamlits()
    flags = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    cli.main(["run", str(main_script()), *flags], prog_name="streamlit")
