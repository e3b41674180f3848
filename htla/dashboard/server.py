"""Start Streamlit on the dashboard's pages, from any folder."""

from pathlib import Path

from streamlit.web import cli

from htla.dashboard.state import session
from htla.datasets import Corpus

# Passed as flags, because an installed app has no config.toml of its own.
# .streamlit/config.toml gives `streamlit run app.py` the same.
OPTIONS = {
    "browser.gatherUsageStats": "false",
    "client.toolbarMode": "viewer",
    "runner.fastReruns": "false",  # Otherwise a click can discard the one before it.
    "runner.postScriptGC": "false",  # A full collection after every click is most of its cost.
    "server.fileWatcherType": "none",
    "server.maxMessageSize": "1000",  # Saved files travel as messages.
    "server.maxUploadSize": "500",
    "server.showEmailPrompt": "false",
    "theme.light.primaryColor": "#1172b0",
    "theme.dark.primaryColor": "#2b93d6",
}


def main_script() -> Path:
    """`app.py`, which a wheel carries inside the package, and a checkout has at its root."""
    packaged = Path(__file__).with_name("scripts") / "app.py"
    return packaged if packaged.exists() else Path(__file__).parents[2] / "app.py"


def serve(host: str, port: int | None, corpus: Corpus | None) -> None:
    session.opening_corpus = corpus
    options = {**OPTIONS, "server.address": host} | ({"server.port": str(port)} if port else {})
    flags = [f"--{name}={value}" for name, value in options.items()]
    cli.main(["run", str(main_script()), *flags], prog_name="streamlit")
