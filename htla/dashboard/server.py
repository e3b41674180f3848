"""Start Streamlit on the packaged dashboard, from any folder."""

from pathlib import Path

from streamlit.web import cli

# Passed as flags, because an installed app has no config.toml of its own.
# .streamlit/config.toml gives `streamlit run app.py` the same.
OPTIONS = {
    "browser.gatherUsageStats": "false",
    "client.toolbarMode": "viewer",
    "global.disableWidgetStateDuplicationWarning": "true",
    "runner.postScriptGC": "false",  # A full collection after every click is most of its cost.
    "server.fileWatcherType": "none",
    "server.showEmailPrompt": "false",
    "theme.light.primaryColor": "#1172b0",
    "theme.dark.primaryColor": "#2b93d6",
}


def serve(host: str, port: int | None, opening: str | None) -> None:
    options = {**OPTIONS, "server.address": host} | ({"server.port": str(port)} if port else {})
    flags = [f"--{name}={value}" for name, value in options.items()]
    script = str(Path(__file__).with_name("entry.py"))
    cli.main(["run", script, *flags, "--", *filter(None, [opening])], prog_name="streamlit")
