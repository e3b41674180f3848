"""Start Streamlit on the packaged dashboard, from any folder."""

from pathlib import Path

from streamlit.web import cli

from htla.datasets import Corpus

# Passed as flags, because an installed app has no config.toml of its own.
# .streamlit/config.toml gives `streamlit run app.py` the same.
OPTIONS = {
    "browser.gatherUsageStats": "false",
    "client.toolbarMode": "viewer",
    "global.disableWidgetStateDuplicationWarning": "true",
    "runner.postScriptGC": "false",  # A full collection after every click is most of its cost.
    "server.fileWatcherType": "none",
    "server.maxUploadSize": "500",
    "server.showEmailPrompt": "false",
    "theme.light.primaryColor": "#1172b0",
    "theme.dark.primaryColor": "#2b93d6",
}


# What to start on. Streamlit runs in this process, and no URL can change this.
opening: Corpus | None = None


def serve(host: str, port: int | None, first: Corpus | None) -> None:
    global opening
    opening = first
    options = {**OPTIONS, "server.address": host} | ({"server.port": str(port)} if port else {})
    flags = [f"--{name}={value}" for name, value in options.items()]
    cli.main(["run", str(Path(__file__).with_name("entry.py")), *flags], prog_name="streamlit")
