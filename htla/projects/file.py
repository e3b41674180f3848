"""A project's SQLite file. Each change is one transaction. The format is in docs/data.md."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from htla.active.strategies import STRATEGIES
from htla.config import ExperimentConfig, LearnerConfig, parse_choices
from htla.datasets.corpus import Row, rows_digest
from htla.errors import InputError
from htla.io.saving import atomic_write
from htla.projects.state import ProjectSettings, ProjectState, Translation

APPLICATION_ID = int.from_bytes(b"htla", "big")
VERSION = 2
LOCK_TIMEOUT_SECONDS = 60.0  # How long to wait for another writer.

_SETTINGS_KEYS = "title", "strategy", "seed", "offer_labelled"  # Part of the format.
# An opened file's schema is compared with these as text.
_SCHEMA = [
    "CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
    "CREATE TABLE documents (place INTEGER PRIMARY KEY, id TEXT NOT NULL, "
    "source TEXT NOT NULL, target TEXT NOT NULL, label TEXT NOT NULL)",
    "CREATE TABLE offers (number INTEGER PRIMARY KEY, batch INTEGER NOT NULL, "
    "document INTEGER NOT NULL REFERENCES documents)",
    "CREATE TABLE translations (number INTEGER PRIMARY KEY, "
    "document INTEGER NOT NULL REFERENCES documents, text TEXT NOT NULL, batch INTEGER NOT NULL, "
    "added TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)",
    "CREATE TABLE skips (document INTEGER PRIMARY KEY REFERENCES documents)",
]
# What version 2 adds. A file stays at version 1, which every release opens, until it needs them.
_WITHDRAWALS = [
    "CREATE TABLE withdrawn_translations (number INTEGER PRIMARY KEY REFERENCES translations)",
    "CREATE TABLE withdrawn_batches (batch INTEGER PRIMARY KEY)",
]
_MISTYPED_QUERY = (
    "SELECT 1 FROM translations "
    "WHERE typeof(text) || typeof(batch) || typeof(added) != 'textintegertext'"
)
_DAMAGE_MESSAGES = "Could not decode", "unsupported file format"  # These have no code of their own.
_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program is still writing to it, so try again",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk failed, and may be full",
    sqlite3.SQLITE_READONLY: "it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened, or its folder is read-only or full",
}


def database_uri(path: PurePath) -> str:
    """The URI that opens an existing database. SQLite refuses a share's server as the host."""
    return f"file:{quote(os.fsencode(path), safe='')}?mode=rw"


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _encode_settings(settings: ProjectSettings) -> dict[str, Any]:
    stored = {key: getattr(settings, key) for key in _SETTINGS_KEYS}
    return stored | {"learner": settings.learner_options()}


def _decode_settings(stored: dict[str, Any]) -> ProjectSettings:
    settings = ProjectSettings(learner=LearnerConfig(**stored.pop("learner")), **stored)
    ExperimentConfig(seed=settings.seed)  # Each of these two raises on a bad value.
    parse_choices("strategy", [settings.strategy], STRATEGIES)
    return settings


class Transaction:
    """A write transaction, with the project's state at its start. It locks other writers out."""

    def __init__(self, database: sqlite3.Connection, state: ProjectState) -> None:
        self._database, self.state = database, state

    def add_batch(self, documents: Iterable[int]) -> None:
        offers = [(len(self.state.batches) + 1, document) for document in documents]
        self._database.executemany("INSERT INTO offers (batch, document) VALUES (?, ?)", offers)

    def add_translations(self, texts: dict[int, str]) -> None:
        now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
        self._database.executemany(
            "INSERT INTO translations (document, text, batch, added) VALUES (?, ?, ?, ?)",
            [(*entry, len(self.state.batches), now) for entry in sorted(texts.items())],
        )

    def skip(self, documents: Iterable[int], *, undo: bool = False) -> None:
        self._mark("skips", documents, undo)

    def withdraw(self, numbers: Iterable[int], *, undo: bool = False) -> None:
        self._upgrade()
        self._mark("withdrawn_translations", numbers, undo)

    def withdraw_batch(self, *, undo: bool = False) -> None:
        self._upgrade()
        self._mark("withdrawn_batches", [len(self.state.batches)], undo)

    def rename(self, title: str) -> None:
        query = "UPDATE settings SET json = ? WHERE name = 'title'"
        self._database.execute(query, [json.dumps(title)])

    def _mark(self, table: str, keys: Iterable[int], undo: bool) -> None:
        insert, delete = (
            f"INSERT OR IGNORE INTO {table} VALUES (?)",
            f"DELETE FROM {table} WHERE rowid = ?",
        )
        self._database.executemany(delete if undo else insert, zip(keys))

    def _upgrade(self) -> None:
        if _version(self._database) < 2:
            for statement in (*_WITHDRAWALS, "PRAGMA user_version = 2"):
                self._database.execute(statement)


class ProjectFile:
    """A project's file. Messages call it `name`, if the user is not to see its path."""

    def __init__(self, path: Path, name: str = "") -> None:
        self.path, self.name = path, name or str(path)

    def create(self, rows: Sequence[Row], settings: ProjectSettings) -> None:
        self.require_absent()
        stored = _encode_settings(settings) | {"digest": rows_digest(rows)}
        with self._input_errors():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(self.path) as temporary:
                with closing(sqlite3.connect(temporary)) as database, database:
                    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    database.execute("PRAGMA user_version = 1")
                    database.execute("BEGIN")
                    for table in _SCHEMA:
                        database.execute(table)
                    entries = [(name, json.dumps(value)) for name, value in stored.items()]
                    database.executemany("INSERT INTO settings VALUES (?, ?)", entries)
                    numbered = ((index, *row) for index, row in enumerate(rows))
                    database.executemany("INSERT INTO documents VALUES (?, ?, ?, ?, ?)", numbered)
                self.path.touch(exist_ok=False)  # Fails if another writer took the name meanwhile.

    def require_absent(self) -> None:
        if os.path.lexists(self.path):
            raise InputError(f"{self.name} exists already, and is left as it is.")

    def read(self) -> ProjectState:
        with self._transaction("BEGIN") as database:
            return self._read_state(database)

    def title(self) -> str:
        """The title alone, which is quick even for a large project."""
        with self._transaction("BEGIN") as database, self._content_errors():
            (text,) = database.execute("SELECT json FROM settings WHERE name = 'title'").fetchone()
            return str(json.loads(text))

    def copy(self) -> bytes:
        """The file's bytes, as a consistent snapshot."""
        with self._transaction("BEGIN") as database:
            return database.serialize()

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with self._transaction("BEGIN IMMEDIATE") as database:
            yield Transaction(database, self._read_state(database))

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._input_errors():
            if not self.path.is_file():
                raise InputError(f"{self.name} is no project file. `htla project new` makes one.")
            connection = sqlite3.connect(database_uri(self.path), LOCK_TIMEOUT_SECONDS, uri=True)
            with closing(connection) as database, database:
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute(begin)
                self._check(database)
                yield database

    def _check(self, database: sqlite3.Connection) -> None:
        application_id, version, pages, page_size = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "page_count", "page_size")
        )
        if application_id != APPLICATION_ID:
            raise InputError(f"{self.name} is not an htla project.")
        if version > VERSION:
            raise InputError(
                f"{self.name} has format version {version}, and this htla reads up to {VERSION}. "
                "Upgrade htla. The file is unchanged."
            )
        # Nothing but our own tables, so that no view or trigger in a stranger's file can run.
        schema = database.execute("SELECT sql FROM sqlite_master WHERE type != 'index'")
        if (
            {sql for (sql,) in schema} != set(_SCHEMA + _WITHDRAWALS * (version == 2))
            or self.path.stat().st_size < pages * page_size
            or database.execute("PRAGMA quick_check").fetchall() != [("ok",)]
            or database.execute("PRAGMA foreign_key_check").fetchall()
            or database.execute(_MISTYPED_QUERY).fetchall()
        ):
            raise self._damaged()

    def _read_state(self, database: sqlite3.Connection) -> ProjectState:
        query = database.execute
        with self._content_errors():
            stored = {name: json.loads(text) for name, text in query("SELECT * FROM settings")}
            digest = stored.pop("digest")
            settings = _decode_settings(stored)
            rows = tuple(Row(*row) for _, *row in query("SELECT * FROM documents ORDER BY place"))
            if rows_digest(rows) != digest:
                raise self._damaged()

        def marked(table: str, since: int) -> frozenset[int]:
            keys = query(f"SELECT * FROM {table}") if _version(database) >= since else ()
            return frozenset(key for (key,) in keys)

        offers = query("SELECT batch, document FROM offers ORDER BY number")
        translations = query("SELECT * FROM translations ORDER BY number")
        return ProjectState(
            settings,
            digest,
            rows,
            tuple(
                tuple(index for _, index in batch) for _, batch in groupby(offers, itemgetter(0))
            ),
            tuple(map(Translation._make, translations)),
            marked("skips", 1),
            marked("withdrawn_translations", 2),
            marked("withdrawn_batches", 2),
        )

    def _damaged(self) -> InputError:
        return InputError(f"{self.name} is damaged or cut short. It is unchanged: restore a copy.")

    @contextmanager
    def _content_errors(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, KeyError, AttributeError):
            raise self._damaged() from None

    @contextmanager
    def _input_errors(self) -> Iterator[None]:
        """Turn errors of SQLite and the file system into an InputError that names the cause."""
        try:
            yield
        except OSError as error:
            raise InputError(f"Could not use {self.name}: {error.strerror}.") from None
        except UnicodeDecodeError:  # SQLite's own message quotes the damage.
            raise self._damaged() from None
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise InputError(f"{self.name} is not an htla project.") from None
            if code == sqlite3.SQLITE_CORRUPT or str(error).startswith(_DAMAGE_MESSAGES):
                raise self._damaged() from None
            cause = _CAUSES.get(code, f"SQLite reports {str(error)!r}")
            raise InputError(f"{self.name} is unchanged: {cause}.") from None
