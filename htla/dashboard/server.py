"""Start Streamlit on the dashboard's pages, from any folder."""

import gc
import threading
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from streamlit.web import cli

from htla.dashboard.runtime import patches

if TYPE_CHECKING:
    from htla.datasets import Corpus

# Passed as flags, because an installed app has no config.toml of its own.
# .streamlit/config.toml gives `streamlit run app.py` the same.
OPTIONS = {
    "browser.gatherUsageStats": "false",
    "client.toolbarMode": "viewer",
    "runner.fastReruns": "false",  # Otherwise a click can discard the one before it.
    "runner.postScriptGC": "false",  # A full collection after every click is most of its cost.
    "server.fileWatcherType": "none",
    "server.maxUploadSize": "500",
    "server.showEmailPrompt": "false",
    "theme.light.primaryColor": "#1172b0",
    "theme.dark.primaryColor": "#2b93d6",
}


def main_script() -> Path:
    """`app.py`, which a wheel carries inside the package, and a checkout has at its root."""
    packaged = Path(__file__).with_name("scripts") / "app.py"
    return packaged if packaged.exists() else Path(__file__).parents[2] / "app.py"


def serve(host: str, port: int | None, corpus: "Corpus | None") -> None:
    _load_behind_the_server(corpus)
    options = {**OPTIONS, "server.address": host} | ({"server.port": str(port)} if port else {})
    flags = [f"--{name}={value}" for name, value in options.items()]
    cli.main(["run", str(main_script()), *flags], prog_name="streamlit")


def _load_behind_the_server(corpus: "Corpus | None") -> None:
    """Import the pages' libraries in a thread, while the browser loads Streamlit."""
    imported = threading.Event()
    patches.hold_scripts_until(imported)  # Two threads importing a library can see it half made.

    def load() -> None:
        gc.disable()  # Collecting would be a tenth of the time, and find nothing.
        try:
            import_module("htla.dashboard.site")
            from htla.dashboard.state import session

            session.opening_corpus = corpus
        finally:
            gc.freeze()
            gc.enable()
            imported.set()

    threading.Thread(target=load, daemon=True).start()
