"""A visitor's projects on the server.

Each has a random name, which only a cookie in that visitor's browser knows. It is never in a
link, and nothing that a visitor types becomes a path.
"""

import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

import platformdirs
import streamlit as st

from htla.errors import InputError
from htla.projects.file import ProjectFile
from htla.projects.project import Project

_COOKIE = re.compile(r"htla_project_([0-9a-f]{32})")
MAX_COOKIE_AGE = 400 * 24 * 3_600  # Seconds; browsers allow no more. Each visit renews it.


def folder() -> Path:
    default = platformdirs.user_data_path("htla") / "projects"
    return Path(os.environ.get("HTLA_PROJECTS") or default).expanduser()


def new_file() -> ProjectFile:
    return _file(secrets.token_hex(16))


def _file(key: str) -> ProjectFile:
    return ProjectFile(folder() / f"{key}.htla", "The project")


def projects() -> dict[str, Project]:
    """The visitor's projects by key, the one that changed last first."""
    if "projects" not in st.session_state:
        keys = (match[1] for name in st.context.cookies if (match := _COOKIE.fullmatch(name)))
        st.session_state.projects = {key: Project(_file(key)) for key in keys}
    existing = [item for item in st.session_state.projects.items() if item[1].store.path.exists()]
    return dict(sorted(existing, key=lambda item: -item[1].store.path.stat().st_mtime))


def register(store: ProjectFile) -> str:
    projects()
    st.session_state.projects[store.path.stem] = Project(store)
    return store.path.stem


def import_file(content: bytes) -> str:
    """A project file from elsewhere becomes a new project here."""
    store = new_file()
    try:
        folder().mkdir(parents=True, exist_ok=True)
        store.path.write_bytes(content)
        ProjectFile(store.path, "That file").read()
    except (InputError, OSError) as error:
        with suppress(OSError):
            store.path.unlink()
        raise InputError(getattr(error, "strerror", None) or str(error)) from None
    return register(store)


def write_cookies() -> None:
    """Have the browser keep a cookie for each project that is there, and for no other."""
    existing = projects()
    lines = (
        f'document.cookie = "htla_project_{key}=1; path=/; samesite=lax; '
        f'max-age={MAX_COOKIE_AGE * (key in existing)}";'
        for key in st.session_state.projects
    )
    with st.container(key="cookies"):
        st.html(f"<script>{''.join(lines)}</script>", unsafe_allow_javascript=True)
