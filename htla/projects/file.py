"""A project's SQLite file. Each change is one transaction. The format is in docs/data.md."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from htla.active.strategies import STRATEGIES
from htla.datasets.corpus import Row, rows_digest
from htla.errors import InputError
from htla.projects.state import Entry, Extension, ProjectSettings, ProjectState, Term
from htla.settings import (
    PROJECT_SETTINGS,
    TABLE_LABELS,
    ExperimentConfig,
    LearnerConfig,
    parse_choices,
    parse_shares,
)
from htla.tables.saving import atomic_write

APPLICATION_ID = int.from_bytes(b"htla", "big")
VERSION = 4
LOCK_TIMEOUT_SECONDS = 60.0  # How long to wait for another writer.

# What each version adds. An opened file's schema is compared with these as text.
_VERSION_1 = [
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
_VERSION_2 = [
    "CREATE TABLE withdrawn_translations (number INTEGER PRIMARY KEY REFERENCES translations)",
    "CREATE TABLE withdrawn_batches (batch INTEGER PRIMARY KEY)",
]
_VERSION_3 = [
    "CREATE TABLE labels (number INTEGER PRIMARY KEY, "
    "document INTEGER NOT NULL REFERENCES documents, text TEXT NOT NULL, batch INTEGER NOT NULL, "
    "added TEXT NOT NULL)",
    "CREATE TABLE withdrawn_labels (number INTEGER PRIMARY KEY REFERENCES labels)",
    "CREATE TABLE draws (number INTEGER PRIMARY KEY, sample INTEGER NOT NULL, "
    "document INTEGER NOT NULL REFERENCES documents)",
    "CREATE TABLE extensions (first INTEGER PRIMARY KEY REFERENCES documents, "
    "batch INTEGER NOT NULL)",
]
_VERSION_4 = [
    "CREATE TABLE terms (document INTEGER PRIMARY KEY REFERENCES documents, example TEXT NOT NULL)"
]
_VERSIONS = _VERSION_1, _VERSION_2, _VERSION_3, _VERSION_4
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


def _migrate(database: sqlite3.Connection) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version < VERSION:
        for statement in chain(*_VERSIONS[version:], [f"PRAGMA user_version = {VERSION}"]):
            database.execute(statement)


def _decode_settings(stored: dict[str, Any]) -> ProjectSettings:
    shares = parse_shares(stored.pop("class_shares", None))
    learner = LearnerConfig(**stored.pop("learner"), class_shares=shares)
    settings = ProjectSettings(learner=learner, **stored)
    ExperimentConfig(seed=settings.seed)  # Each of these raises on a bad value.
    parse_choices("strategy", [settings.strategy], STRATEGIES)
    parse_choices("use", [settings.table_labels], TABLE_LABELS)
    return settings


class Transaction:
    """A write transaction, with the project's state at its start. It locks other writers out."""

    def __init__(self, database: sqlite3.Connection, state: ProjectState) -> None:
        self._database, self.state = database, state

    def add_batch(self, documents: Iterable[int]) -> None:
        offers = [(len(self.state.batches) + 1, document) for document in documents]
        self._database.executemany("INSERT INTO offers (batch, document) VALUES (?, ?)", offers)

    def add_draws(self, documents: Iterable[int], *, new_sample: bool) -> None:
        draws = [(len(self.state.samples) + new_sample, document) for document in documents]
        self._database.executemany("INSERT INTO draws (sample, document) VALUES (?, ?)", draws)

    def add_entries(self, texts: dict[int, str]) -> None:
        """One addition: translations of source documents, and labels of target ones."""
        state, now = self.state, datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
        first = state.history[-1].number + 1 if state.history else 1
        for number, (document, text) in enumerate(sorted(texts.items()), start=first):
            values = number, document, text, len(state.batches), now
            query = f"INSERT INTO {self._table(document)} VALUES (?, ?, ?, ?, ?)"
            self._database.execute(query, values)

    def add_documents(self, rows: Sequence[Row]) -> None:
        if self.state.rows:
            extension = Extension(len(self.state.rows), len(self.state.batches))
            self._database.execute("INSERT INTO extensions VALUES (?, ?)", extension)
        self._append(rows)
        self._store({"digest": rows_digest(self.state.documents)})

    def add_terms(self, terms: Sequence[Term]) -> ProjectState:
        """Give these words rows. The transaction's state then has them."""
        examples = dict(enumerate((term.example for term in terms), start=len(self.state.rows)))
        self._append([term.row for term in terms])
        self._database.executemany("INSERT INTO terms VALUES (?, ?)", examples.items())
        self.state = replace(self.state, terms={**self.state.terms, **examples})
        return self.state

    def own_terms(self, cells: dict[int, str]) -> None:
        """Give words that were offered the translations that turn out to be at hand."""
        updates = ((cell, place) for place, cell in cells.items())
        self._database.executemany("UPDATE documents SET target = ? WHERE place = ?", updates)

    def skip(self, document: int, *, undo: bool = False) -> None:
        self._mark("skips", document, undo)

    def withdraw(self, entries: Iterable[Entry], *, undo: bool = False) -> None:
        for entry in entries:
            self._mark(f"withdrawn_{self._table(entry.document)}", entry.number, undo)

    def withdraw_batch(self, *, undo: bool = False) -> None:
        self._mark("withdrawn_batches", len(self.state.batches), undo)

    def configure(self, settings: ProjectSettings) -> None:
        learner = {name: getattr(settings.learner, name) for name in PROJECT_SETTINGS}
        shares = learner.pop("class_shares")
        self._store(settings._asdict() | {"learner": learner, "class_shares": shares})

    def _store(self, settings: dict[str, Any]) -> None:
        entries = [(name, json.dumps(value)) for name, value in settings.items()]
        self._database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", entries)

    def _append(self, rows: Sequence[Row]) -> None:
        numbered = ((place, *row) for place, row in enumerate(rows, start=len(self.state.rows)))
        self._database.executemany("INSERT INTO documents VALUES (?, ?, ?, ?, ?)", numbered)
        self.state = replace(self.state, rows=(*self.state.rows, *rows))

    def _table(self, document: int) -> str:
        return "translations" if self.state.rows[document].source else "labels"

    def _mark(self, table: str, key: int, undo: bool) -> None:
        insert = f"INSERT OR IGNORE INTO {table} VALUES (?)"
        self._database.execute(f"DELETE FROM {table} WHERE rowid = ?" if undo else insert, [key])


class ProjectFile:
    """A project's file. Messages call it `name`, if the user is not to see its path."""

    def __init__(self, path: Path, name: str = "") -> None:
        self.path, self.name = path, name or str(path)

    def create(
        self, rows: Sequence[Row], settings: ProjectSettings, terms: Sequence[Term] = ()
    ) -> None:
        self.require_absent()
        with self._input_errors():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(self.path) as temporary:
                with closing(sqlite3.connect(temporary)) as database, database:
                    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    database.execute("BEGIN")
                    _migrate(database)
                    transaction = Transaction(database, ProjectState(settings))
                    transaction.configure(settings)
                    transaction.add_documents(rows)
                    transaction.add_terms(terms)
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
            state = self._read_state(database)
            _migrate(database)
            yield Transaction(database, state)
            if not database.total_changes:  # An older file stays as it is until a row changes.
                database.rollback()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._input_errors():
            if not self.path.is_file():
                raise InputError(f"{self.name} is no project file.")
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
            {sql for (sql,) in schema} != set(chain(*_VERSIONS[: max(version, 1)]))
            or self.path.stat().st_size < pages * page_size
            or database.execute("PRAGMA quick_check").fetchall() != [("ok",)]
            or database.execute("PRAGMA foreign_key_check").fetchall()
        ):
            raise self._damaged()

    def _read_state(self, database: sqlite3.Connection) -> ProjectState:
        query = database.execute

        present = {name for (name,) in query("SELECT name FROM sqlite_master")}

        def table(name: str) -> list[Any]:
            """A table's rows. An older file lacks some tables, and reading does not migrate it."""
            return list(query(f"SELECT * FROM {name} ORDER BY rowid")) if name in present else []

        terms = {document: str(example) for document, example in table("terms")}
        with self._content_errors():
            stored = {name: json.loads(text) for name, text in query("SELECT * FROM settings")}
            digest = stored.pop("digest")
            settings = _decode_settings(stored)
            rows = tuple(Row(*row) for _, *row in query("SELECT * FROM documents ORDER BY place"))
            documents = [row for place, row in enumerate(rows) if place not in terms]
            are_words = all(rows[i].source and set(map(type, rows[i])) == {str} for i in terms)
            if rows_digest(documents) != digest or not are_words:
                raise self._damaged()

        def marked(name: str) -> frozenset[int]:
            return frozenset(key for (key,) in table(name))

        def grouped(name: str) -> tuple[tuple[int, ...], ...]:
            groups = groupby(table(name), itemgetter(1))
            return tuple(tuple(document for *_, document in group) for _, group in groups)

        history = list(map(Entry._make, table("translations") + table("labels")))
        extensions = tuple(map(Extension._make, table("extensions")))
        for record in (*history, *extensions):
            if list(map(type, record)) != list(type(record).__annotations__.values()):
                raise self._damaged()
        return ProjectState(
            settings,
            digest,
            rows,
            grouped("offers"),
            tuple(sorted(history)),
            marked("skips"),
            marked("withdrawn_translations") | marked("withdrawn_labels"),
            marked("withdrawn_batches"),
            grouped("draws"),
            extensions,
            terms,
        )

    def _damaged(self) -> InputError:
        return InputError(f"{self.name} is damaged or cut short. It is unchanged: restore a copy.")

    @contextmanager
    def _content_errors(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, LookupError, AttributeError):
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
