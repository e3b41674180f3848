"""A visitor's projects on the server.

A project's file is named by a random key, which its owner's browser keeps in a cookie. A link has
only a digest of the key, which opens nothing, and nothing that a visitor types becomes a path.
"""

import hashlib
import os
import re
import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import streamlit as st

from htla.dashboard.state import cookies, owner
from htla.errors import InputError
from htla.folders import PROJECTS, make_private, projects_folder
from htla.projects.file import ProjectFile
from htla.tables.saving import atomic_write

KEY = re.compile(r"[0-9a-f]{32}")
_COOKIE = "htla_project_"
_DELETED = "deleted"  # The folder in which a deleted project waits to be restored or erased.


@dataclass(frozen=True)
class StoredProject:
    store: ProjectFile
    name: str  # Its title, made distinct from those of the visitor's other projects.
    changed: float

    @property
    def key(self) -> str:
        return self.store.path.stem

    @property
    def handle(self) -> str:
        return _handle(self.key)

    @property
    def is_deleted(self) -> bool:
        return self.store.path.parent == projects_folder() / _DELETED


def file_stem(name: str) -> str:
    """A project's or a table's name as part of a download's."""
    name = re.sub(r"(?i)(\.(csv|tsv|txt|xlsx?|ods|jsonl|gz|htla))+\b", "", name)
    return re.sub(r"""[\s\x00-\x1f\\/:*?"'<>|().]+""", "-", name).strip("-")[-60:] or "project"


def own_keys() -> set[str]:
    """The keys that this browser holds."""
    if "project_keys" not in st.session_state:
        names = (
            name.removeprefix(_COOKIE) for name in st.context.cookies if name.startswith(_COOKIE)
        )
        st.session_state.project_keys = set(filter(KEY.fullmatch, names))
    keys: set[str] = st.session_state.project_keys
    return keys


def projects() -> dict[str, StoredProject]:
    """The projects that this visitor may see, by handle and in the order of their names."""
    paths = [path for key in own_keys() for path in _paths(key)]
    if owner.is_visiting():
        folders = PROJECTS.named(), projects_folder(), projects_folder() / _DELETED
        paths += [path for folder in folders for path in folder.glob("*.htla")]
    found = {}
    for path in paths:
        with suppress(OSError):
            changed = path.stat().st_mtime
            found[path] = _title(path, changed), changed
    stems = Counter(file_stem(title) for title, _ in found.values())
    stored = [
        StoredProject(
            ProjectFile(path, "The project"),
            f"{title} ({_handle(path.stem)[:4]})" if stems[file_stem(title)] > 1 else title,
            changed,
        )
        for path, (title, changed) in found.items()
    ]
    return {project.handle: project for project in sorted(stored, key=lambda each: each.name)}


def free_title(title: str) -> str:
    """The title, with a number if one of the visitor's projects has it."""
    taken = {file_stem(project.name) for project in projects().values()}
    titles = (title, *(f"{title} ({number})" for number in range(2, len(taken) + 2)))
    return next((each for each in titles if file_stem(each) not in taken), title)


def new_file() -> ProjectFile:
    return ProjectFile(_paths(secrets.token_hex(16))[0], "The project")


def register(key: str) -> str:
    """Let this browser find the project again. Gives its handle."""
    if KEY.fullmatch(key):  # The owner may have put files with other names in the folder.
        own_keys().add(key)
    return _handle(key)


def enter_key(text: str) -> str:
    key = re.sub(r"[\s-]", "", text).lower()
    if not (KEY.fullmatch(key) and any(path.exists() for path in _paths(key))):
        raise InputError("No project on this server has that key.")
    return register(key)


def import_file(name: str, content: bytes) -> str:
    """A project file from elsewhere becomes a new project here."""
    path = new_file().path
    with _disk_errors(), atomic_write(path, private=True) as temporary:
        temporary.write_bytes(content)
        ProjectFile(temporary, name).read()
    return register(path.stem)


def set_deleted(key: str, deleted: bool) -> None:
    old, new = _paths(key) if deleted else reversed(_paths(key))
    with _disk_errors():
        make_private(new.parent)
        if old.exists() and new.exists():
            raise InputError(f"{new.name} is both in use and deleted. Erase or rename one of them.")
        for suffix in (".htla", ".htla-journal"):
            with suppress(FileNotFoundError):
                old.with_suffix(suffix).rename(new.with_suffix(suffix))


def erase(key: str) -> None:
    """Remove a deleted project for good."""
    with _disk_errors():
        for suffix in (".htla", ".htla-journal"):
            _paths(key)[1].with_suffix(suffix).unlink(missing_ok=True)
    st.session_state.setdefault("erased_keys", set()).add(key)


def write_cookies() -> None:
    """Renew the browser's keys. One with no file stays, since another server may have that."""
    erased = st.session_state.get("erased_keys", ())
    values = {_COOKIE + key: "" if key in erased else "1" for key in sorted(own_keys())}
    cookies.write("keys", values)


def _paths(key: str) -> tuple[Path, Path]:
    """Where a project is while in use, and while deleted."""
    folder, name = projects_folder(), f"{key}.htla"
    outside = PROJECTS.named() / name  # The owner's own files stay in a folder with other things.
    return outside if os.path.lexists(outside) else folder / name, folder / _DELETED / name


def _handle(key: str) -> str:
    return hashlib.sha256(os.fsencode(key)).hexdigest()[:10]


def _title(path: Path, changed: float) -> str:
    try:
        return _read_title(path, changed)
    except InputError:
        return "A project that does not open"


@lru_cache(maxsize=1_000)
def _read_title(path: Path, _changed: float) -> str:
    return ProjectFile(path).title()


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Could not change the folder of projects: {error.strerror}.") from None
