"""Uploads and the choices about them, kept until they are used, through a reload or a restart."""

import json
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from htla.dashboard.state import cookies, project_storage
from htla.folders import make_private, projects_folder
from htla.tables import File, InputTable
from htla.tables.saving import atomic_write

KEPT_DAYS = 7
_COOKIE = "htla_browser"


@dataclass
class Upload:
    file: File
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    choices: dict[str, Any] = field(default_factory=dict)
    table: InputTable | None = None  # As it was last parsed.


def get(slot: str) -> Upload | None:
    uploads: dict[str, Upload | None] = st.session_state.setdefault("uploads", {})
    if slot not in uploads:
        uploads[slot] = None
        with suppress(OSError, ValueError):
            name, id_, choices = json.loads(_path(slot, ".json").read_bytes())
            uploads[slot] = Upload(File(name, _path(slot, f".{id_}").read_bytes()), id_, choices)
    return uploads[slot]


def put(slot: str, file: File) -> None:
    remove(slot)
    upload = st.session_state.uploads[slot] = Upload(file)
    with suppress(OSError):  # Then it waits for this visit alone.
        _write(_path(slot, f".{upload.id}"), file.content)
    choose(slot, {})


def choose(slot: str, choices: dict[str, Any]) -> None:
    if upload := get(slot):
        upload.choices |= choices
        with suppress(OSError):
            about = json.dumps([upload.file.name, upload.id, upload.choices])
            _write(_path(slot, ".json"), about.encode())


def remove(slot: str) -> None:
    st.session_state.setdefault("uploads", {})[slot] = None
    for path in _folder().glob(_path(slot, ".*").name):
        with suppress(OSError):
            path.unlink()


def renew() -> None:
    """Let the browser find its uploads again, and remove all that have waited too long.

    A page with uploads calls it once.
    """
    cookies.write("browser", {_COOKIE: _browser()})
    for path in _folder().glob("[0-9a-f]" * 32 + "-*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > KEPT_DAYS * 24 * 3_600:
                path.unlink()


def _write(path: Path, content: bytes) -> None:
    make_private(path.parent)
    with atomic_write(path, private=True) as temporary:
        temporary.write_bytes(content)


def _folder() -> Path:
    return projects_folder() / "uploads"


def _path(slot: str, suffix: str) -> Path:
    return _folder() / f"{_browser()}-{slot}{suffix}"


def _browser() -> str:
    """A random name for the visitor's browser."""
    known = str(st.context.cookies.get(_COOKIE))
    name = known if project_storage.KEY.fullmatch(known) else secrets.token_hex(16)
    return str(st.session_state.setdefault("browser", name))
