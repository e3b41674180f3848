"""A project's SQLite file. Each change is one transaction. The format is in docs/data.md."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from htla.active.strategies import TRANSLATION_STRATEGIES
from htla.datasets.corpus import Row, rows_digest
from htla.errors import InputError
from htla.projects import formats
from htla.projects.formats import VERSION
from htla.projects.log import Entry, Kind
from htla.projects.state import ProjectSettings, ProjectState
from htla.projects.transaction import BY_CLASS, Transaction
from htla.settings import (
    SEVERAL_LABELS,
    TABLE_LABELS,
    ExperimentConfig,
    LearnerConfig,
    parse_choices,
    parse_shares,
)
from htla.settings.prices import BUDGET, Prices
from htla.tables.saving import atomic_write

APPLICATION_ID = int.from_bytes(b"htla", "big")
LOCK_TIMEOUT_SECONDS = 60.0  # How long to wait for another writer.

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


def _decode_settings(stored: dict[str, Any]) -> ProjectSettings:
    by_class: dict[str, Any] = {name: parse_shares(stored.pop(name, None)) for name in BY_CLASS}
    stored.setdefault("table_labels", "score")  # Versions 1 and 2 had no other use for them.
    learner = LearnerConfig(**stored.pop("learner"), **by_class)
    prices = Prices(**stored.pop("prices", {}))
    settings = ProjectSettings(learner=learner, prices=prices, **stored)
    ExperimentConfig(seed=settings.seed)  # Each of these raises on a bad value.
    parse_choices("strategy", [settings.strategy], TRANSLATION_STRATEGIES)
    parse_choices("use", [settings.table_labels], TABLE_LABELS)
    SEVERAL_LABELS.check("several_labels", settings.several_labels)
    BUDGET.check("budget", settings.budget)
    return settings


def _is_well_formed(entry: Entry) -> bool:
    types = Entry.__annotations__.values()  # SQLite gives a number for a truth value.
    pairs = zip(entry, (int if each is bool else each for each in types), strict=True)
    return bool(Kind(entry.kind)) and all(isinstance(value, each) for value, each in pairs)


class ProjectFile:
    """A project's file. Messages call it `name`, if the user is not to see its path."""

    def __init__(self, path: Path, name: str = "") -> None:
        self.path, self.name = path, name or str(path)

    @contextmanager
    def create(self, settings: ProjectSettings) -> Iterator[Transaction]:
        """The first transaction. Only if it succeeds is there a file, for its owner alone."""
        self.require_absent()
        with self._input_errors():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(self.path, private=True) as temporary:
                with closing(sqlite3.connect(temporary)) as database, database:
                    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    database.execute("BEGIN")
                    transaction = Transaction(database, ProjectState(settings))
                    transaction.configure(settings)
                    yield transaction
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
            version < 1
            or {sql for (sql,) in schema} != set(formats.schema(version).values())
            or self.path.stat().st_size < pages * page_size
            or database.execute("PRAGMA quick_check").fetchall() != [("ok",)]
            or database.execute("PRAGMA foreign_key_check").fetchall()
        ):
            raise self._damaged()

    def _read_state(self, database: sqlite3.Connection) -> ProjectState:
        with self._content_errors():
            stored = {name: json.loads(text) for name, text in formats.table(database, "settings")}
            checksum = stored.pop("digest")
            settings = _decode_settings(stored)
            terms = {place: str(example) for place, example in formats.table(database, "terms")}
            rows = [Row(*row) for _, *row in formats.table(database, "documents")]
            for i in terms:
                rows[i] = rows[i]._replace(target="")  # Version 4 kept a glossary's cell here.
            additions, log = formats.read_log(database)
            texts = [*additions, *(rows[i] for i in terms)]
            if not (
                rows_digest([row for i, row in enumerate(rows) if i not in terms]) == checksum
                and all(isinstance(cell, str) for cells in texts for cell in cells)
                and all(rows[i].source for i in terms)
                and all(map(_is_well_formed, log))
                and {0, *(entry.addition for entry in log)} == set(range(len(additions) + 1))
            ):
                raise self._damaged()
        offers = groupby(formats.table(database, "offers"), itemgetter(1))
        return ProjectState(
            settings,
            tuple(rows),
            checksum,
            terms,
            tuple(additions),
            tuple(log),
            tuple(tuple(document for *_, document in batch) for _, batch in offers),
            frozenset(batch for (batch,) in formats.table(database, "withdrawn_batches")),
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
