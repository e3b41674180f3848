"""The tables of each version of the project file, and the way from an older one to the log."""

import sqlite3
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import Any

from htla.projects.log import NO_ADDITION, Addition, Entry, Kind

VERSION = 7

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
_VERSION_5 = [
    "CREATE TABLE additions (number INTEGER PRIMARY KEY, kind TEXT NOT NULL, file TEXT NOT NULL, "
    "time TEXT NOT NULL)",
    "CREATE TABLE entries (number INTEGER PRIMARY KEY, "
    "document INTEGER NOT NULL REFERENCES documents, kind TEXT NOT NULL, text TEXT NOT NULL, "
    "reserve INTEGER NOT NULL, origin TEXT NOT NULL, batch INTEGER NOT NULL, "
    "addition INTEGER NOT NULL, withdrawn INTEGER NOT NULL)",
]
# These add only settings: several labels, and then prices. An earlier htla would misread them.
_VERSION_6 = _VERSION_7 = list[str]()
_VERSIONS = _VERSION_1, _VERSION_2, _VERSION_3, _VERSION_4, _VERSION_5, _VERSION_6, _VERSION_7
_BEFORE_THE_LOG = {
    "withdrawn_translations", "withdrawn_labels", "translations", "labels", "skips", "draws",
    "extensions",
}  # fmt: skip


def schema(version: int) -> dict[str, str]:
    """The statement that made each of this version's tables."""
    tables = {sql.split()[2]: sql for added in _VERSIONS[:version] for sql in added}
    gone = _BEFORE_THE_LOG if version >= 5 else ()
    return {name: sql for name, sql in tables.items() if name not in gone}


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def table(database: sqlite3.Connection, name: str) -> list[Any]:
    """A table's rows. An older file lacks some tables, and reading does not migrate it."""
    if name not in schema(version_of(database)):
        return []
    return list(database.execute(f"SELECT * FROM {name} ORDER BY rowid"))


def read_log(database: sqlite3.Connection) -> tuple[list[Addition], list[Entry]]:
    if version_of(database) < 5:
        return _log_of_older_tables(database)
    additions = [Addition(*row) for _, *row in table(database, "additions")]
    return additions, [Entry(*row) for _, *row in table(database, "entries")]


def write_log(
    database: sqlite3.Connection, additions: Iterable[Addition], entries: Iterable[Entry]
) -> None:
    database.executemany("INSERT INTO additions VALUES (NULL, ?, ?, ?)", additions)
    database.executemany("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", entries)


def migrate(database: sqlite3.Connection) -> None:
    """Bring an empty database, or an older project, to the current version."""
    if (version := version_of(database)) == VERSION:
        return
    log, old, new = read_log(database), schema(version), schema(VERSION)
    for name, sql in new.items():
        if name not in old:
            database.execute(sql)
    if "entries" not in old:
        write_log(database, *log)
    database.execute("UPDATE documents SET target = '' WHERE place IN (SELECT document FROM terms)")
    for name in old.keys() - new.keys():
        database.execute(f"DROP TABLE {name}")
    database.execute(f"PRAGMA user_version = {VERSION}")


def _log_of_older_tables(database: sqlite3.Connection) -> tuple[list[Addition], list[Entry]]:
    """The log of versions 1 to 4. Their additions keep their numbers, and the rest come after."""
    additions: list[Addition] = []

    def added(kind: str, entries: Iterable[Entry], time: str = "") -> list[Entry]:
        additions.append(Addition(kind, "", time[:19]))
        return [entry._replace(addition=len(additions)) for entry in entries]

    answers = []
    for kind in (Kind.TRANSLATION, Kind.LABEL):
        withdrawn = {number for (number,) in table(database, f"withdrawn_{kind}s")}
        answers += [
            (number, time, Entry(document, kind, text, batch=batch, withdrawn=number in withdrawn))
            for number, document, text, batch, time in table(database, f"{kind}s")
        ]
    later = []
    for time, group in groupby(sorted(answers), itemgetter(1)):
        entries = [entry for *_, entry in group]
        later += added(f"{max(entry.kind for entry in entries)}s", entries, time)

    first, terms = [], dict(table(database, "terms"))
    cells = {place: target for place, _, _, target, _ in table(database, "documents")}
    starts = [start for start, _ in table(database, "extensions")]
    for start, end in zip(starts, [*starts[1:], len(cells)], strict=False):
        places = (place for place in range(start, end) if place not in terms)
        first += added("documents", (Entry(place, Kind.DOCUMENT) for place in places))
    # Nothing recorded a glossary's bounds. Its words lie together, but for those offered earlier.
    offered = {document for *_, document in table(database, "offers")}
    words: list[Entry] = []
    for place in sorted(terms):
        if cells[place]:
            words.append(Entry(place, Kind.OWNED, cells[place]))
        goes_on = place + 1 in terms and place + 1 not in offered
        if words and place not in offered and not goes_on:
            first, words = first + added("glossary", words), []
    first += added("glossary", words) if words else []
    for sample, draws in groupby(table(database, "draws"), itemgetter(1)):
        first += added("sample", (Entry(each, Kind.DRAW, batch=sample) for *_, each in draws))
    skips = [Entry(each, Kind.SKIP, addition=NO_ADDITION) for (each,) in table(database, "skips")]
    return additions, [*first, *later, *skips]
