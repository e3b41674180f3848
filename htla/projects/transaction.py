"""The changes that can be made to a project's file."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import PurePath
from typing import Any

from htla.datasets.corpus import Row, rows_digest
from htla.projects import formats
from htla.projects.log import NO_ADDITION, Addition, Entry, Kind
from htla.projects.state import ProjectSettings, ProjectState
from htla.settings import PROJECT_SETTINGS

BY_CLASS = "class_shares", "recall"  # The learner's settings that are stored by themselves.
TYPING_PAUSE = timedelta(minutes=30)  # After it, typing starts another addition.


class Transaction:
    """A write transaction, which locks other writers out. Its `state` follows its changes.

    An older file is migrated at the first of them, and otherwise stays as it is.
    """

    def __init__(self, database: sqlite3.Connection, state: ProjectState) -> None:
        self._connection, self.state = database, state

    @cached_property
    def _database(self) -> sqlite3.Connection:
        formats.migrate(self._connection)
        return self._connection

    def add(self, kind: str, files: Sequence[str], entries: Sequence[Entry]) -> int:
        """Log one addition, from the files with these paths. Gives its number."""
        addition = Addition(kind, ", ".join(PurePath(file).name for file in files), _time())
        formats.write_log(self._database, [addition], [])
        self.state = replace(self.state, additions=(*self.state.additions, addition))
        self.log(entries, len(self.state.additions))
        return len(self.state.additions)

    def add_typed(self, entry: Entry) -> None:
        """Log a typed translation or label. A run of them is one addition."""
        kind = "labels" if entry.kind == Kind.LABEL else "translations"
        if not self._is_typing(kind):
            self.add(kind, [], [entry])
            return
        number = len(self.state.additions)
        self._database.execute("UPDATE additions SET time = ? WHERE number = ?", (_time(), number))
        self.log([entry], number)

    def _is_typing(self, kind: str) -> bool:
        """Whether the last addition is a recent run of typing of this kind, and still counts."""
        if not (number := len(self.state.additions)):
            return False
        last = self.state.additions[-1]
        is_recent_run = last.kind == kind and not last.file and last.time > _time(TYPING_PAUSE)
        entries = (entry for entry in self.state.log if entry.addition == number)
        return is_recent_run and not any(entry.withdrawn for entry in entries)

    def log(self, entries: Iterable[Entry], addition: int = NO_ADDITION) -> None:
        batch = len(self.state.batches)
        logged = [
            entry._replace(
                addition=addition, batch=entry.batch if entry.kind == Kind.DRAW else batch
            )
            for entry in entries
        ]
        formats.write_log(self._database, [], logged)
        self.state = replace(self.state, log=(*self.state.log, *logged))

    def withdraw(self, addition: int, *, undo: bool = False) -> None:
        query = "UPDATE entries SET withdrawn = ? WHERE addition = ?"
        self._database.execute(query, (not undo, addition))
        log = (
            e._replace(withdrawn=not undo) if e.addition == addition else e for e in self.state.log
        )
        self.state = replace(self.state, log=tuple(log))

    def store_documents(self, rows: Sequence[Row]) -> range:
        """Give these rows places. Those that an addition brings need an entry too."""
        places = self._append(rows)
        checksum = rows_digest(self.state.stored_documents)
        self._store({"digest": checksum})
        self.state = replace(self.state, checksum=checksum)
        return places

    def store_terms(self, rows: Sequence[Row]) -> range:
        places = self._append(rows)
        self.set_examples(dict.fromkeys(places, ""))
        return places

    def set_examples(self, examples: Mapping[int, str]) -> None:
        self._database.executemany("INSERT OR REPLACE INTO terms VALUES (?, ?)", examples.items())
        self.state = replace(self.state, terms={**self.state.terms, **examples})

    def add_batch(self, documents: Iterable[int]) -> None:
        offers = [(len(self.state.batches) + 1, document) for document in documents]
        self._database.executemany("INSERT INTO offers (batch, document) VALUES (?, ?)", offers)

    def withdraw_batch(self, *, undo: bool = False) -> None:
        delete = "DELETE FROM withdrawn_batches WHERE batch = ?"
        query = delete if undo else "INSERT OR IGNORE INTO withdrawn_batches VALUES (?)"
        self._database.execute(query, [len(self.state.batches)])

    def configure(self, settings: ProjectSettings) -> None:
        learner = {name: getattr(settings.learner, name) for name in PROJECT_SETTINGS}
        by_class = {name: learner.pop(name) for name in BY_CLASS}
        prices = settings.prices.record()
        self._store(settings._asdict() | {"learner": learner, "prices": prices, **by_class})

    def _store(self, settings: dict[str, Any]) -> None:
        entries = [(name, json.dumps(value)) for name, value in settings.items()]
        self._database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", entries)

    def _append(self, rows: Sequence[Row]) -> range:
        places = range(len(self.state.stored), len(self.state.stored) + len(rows))
        numbered = ((place, *row) for place, row in zip(places, rows, strict=True))
        self._database.executemany("INSERT INTO documents VALUES (?, ?, ?, ?, ?)", numbered)
        self.state = replace(self.state, stored=(*self.state.stored, *rows))
        return places


def _time(ago: timedelta = timedelta()) -> str:
    return (datetime.now(UTC) - ago).strftime("%Y-%m-%d %H:%M:%S")
