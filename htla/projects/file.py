"""A project's SQLite file. Each change is one transaction. The format is in docs/projects.md."""

import json
import os
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path

from htla.active.strategies import STRATEGIES
from htla.config import ExperimentConfig, LearnerConfig, parse_choices
from htla.datasets.corpus import Row, digest_of
from htla.errors import InputError
from htla.projects.state import LEARNER_OPTIONS, ProjectSettings, ProjectState, Translation

APPLICATION_ID = int.from_bytes(b"htla", "big")
VERSION = 1
WAIT_SECONDS = 60.0  # For another writer.

_TABLES = [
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
_MISTYPED = "SELECT 1 FROM translations WHERE typeof(text) || typeof(batch) != 'textinteger'"


class Transaction:
    """A transaction, which no other writer can enter."""

    def __init__(self, database: sqlite3.Connection, state: ProjectState) -> None:
        self._database, self.state = database, state

    def offer(self, documents: Iterable[int]) -> None:
        offers = [(len(self.state.batches) + 1, document) for document in documents]
        self._database.executemany("INSERT INTO offers (batch, document) VALUES (?, ?)", offers)

    def translate(self, texts: dict[int, str]) -> None:
        self._database.executemany(
            "INSERT INTO translations (document, text, batch) VALUES (?, ?, ?)",
            [(*entry, len(self.state.batches)) for entry in sorted(texts.items())],
        )

    def skip(self, documents: Iterable[int]) -> None:
        self._database.executemany("INSERT OR IGNORE INTO skips VALUES (?)", zip(documents))


class ProjectFile:
    def __init__(self, path: Path, name: str = "") -> None:
        """Messages use `name`, where the path is not for the reader to know."""
        self.path, self.name = path, name or str(path)

    def create(self, rows: Sequence[Row], terms: ProjectSettings) -> None:
        self.require_absent()
        settings = terms._asdict() | {"digest": digest_of(rows)}
        settings["learner"] = {name: getattr(terms.learner, name) for name in LEARNER_OPTIONS}
        # Built aside, so that an interruption leaves no half of a project under its name.
        draft = self.path.with_name(f".{uuid.uuid4().hex}.part")
        with self._explained():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with closing(sqlite3.connect(draft)) as database, database:
                    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    database.execute(f"PRAGMA user_version = {VERSION}")
                    database.execute("BEGIN")
                    for table in _TABLES:
                        database.execute(table)
                    entries = [(name, json.dumps(value)) for name, value in settings.items()]
                    database.executemany("INSERT INTO settings VALUES (?, ?)", entries)
                    placed = ((place, *row) for place, row in enumerate(rows))
                    database.executemany("INSERT INTO documents VALUES (?, ?, ?, ?, ?)", placed)
                self.path.touch(exist_ok=False)
                draft.replace(self.path)
            finally:
                draft.unlink(missing_ok=True)

    def require_absent(self) -> None:
        if os.path.lexists(self.path):
            raise InputError(f"{self.name} exists already, and is left as it is.")

    def read(self) -> ProjectState:
        with self._transaction("BEGIN") as database:
            return self._state(database)

    def copy(self) -> bytes:
        """The whole file, between two changes."""
        with self._transaction("BEGIN") as database:
            return database.serialize()

    @contextmanager
    def change(self) -> Iterator[Transaction]:
        with self._transaction("BEGIN IMMEDIATE") as database:
            yield Transaction(database, self._state(database))

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._explained():
            if not self.path.is_file():
                raise InputError(f"{self.name} is no project file. `htla project new` makes one.")
            address = f"{self.path.resolve().as_uri()}?mode=rw"
            with closing(sqlite3.connect(address, WAIT_SECONDS, uri=True)) as database, database:
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute(begin)
                self._check(database)
                yield database

    def _check(self, database: sqlite3.Connection) -> None:
        kind, version, pages, page_size = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "page_count", "page_size")
        )
        if kind != APPLICATION_ID:
            raise InputError(f"{self.name} is not an htla project.")
        if version > VERSION:
            raise InputError(
                f"{self.name} has format version {version}, and this htla reads up to {VERSION}. "
                "Upgrade htla. The file is unchanged."
            )
        # Nothing but our own tables, so that no view or trigger in a stranger's file can run.
        schema = database.execute("SELECT sql FROM sqlite_master WHERE type != 'index'")
        if (
            {sql for (sql,) in schema} != set(_TABLES)
            or self.path.stat().st_size < pages * page_size
            or database.execute("PRAGMA quick_check").fetchall() != [("ok",)]
            or database.execute("PRAGMA foreign_key_check").fetchall()
            or database.execute(_MISTYPED).fetchall()
        ):
            raise self._damaged()

    def _state(self, database: sqlite3.Connection) -> ProjectState:
        ask = database.execute
        try:
            settings = {name: json.loads(text) for name, text in ask("SELECT * FROM settings")}
            digest = settings.pop("digest")
            terms = ProjectSettings(learner=LearnerConfig(**settings.pop("learner")), **settings)
            (
                ExperimentConfig(seed=terms.seed),
                parse_choices("strategy", [terms.strategy], STRATEGIES),
            )
            rows = tuple(Row(*row) for _, *row in ask("SELECT * FROM documents ORDER BY place"))
            if digest_of(rows) != digest:
                raise self._damaged()
        except (ValueError, TypeError, KeyError):
            raise self._damaged() from None
        offers = groupby(ask("SELECT batch, document FROM offers ORDER BY number"), lambda o: o[0])
        translations = ask("SELECT document, text, batch FROM translations ORDER BY number")
        return ProjectState(
            terms,
            digest,
            rows,
            tuple(tuple(document for _, document in batch) for _, batch in offers),
            tuple(map(Translation._make, translations)),
            frozenset(document for (document,) in ask("SELECT document FROM skips")),
        )

    def _damaged(self) -> InputError:
        return InputError(f"{self.name} is damaged or cut short. It is unchanged: restore a copy.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"Could not write {self.name}: {error.strerror}.") from None
        except UnicodeDecodeError:  # SQLite's own message quotes the damage.
            raise self._damaged() from None
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise InputError(f"{self.name} is not an htla project.") from None
            if code not in _CAUSES:
                raise self._damaged() from None
            raise InputError(f"{self.name} is unchanged: {_CAUSES[code]}.") from None


_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program is still writing to it, so try again",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk failed, and may be full",
    sqlite3.SQLITE_READONLY: "it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened, or its folder is read-only or full",
}
