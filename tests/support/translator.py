"""Plays the translator for a project, and stops it at bad moments."""

import csv
import multiprocessing
import sqlite3
import time
from contextlib import closing

from htla.cli import main
from htla.projects.file import ProjectFile
from htla.projects.formats import VERSION, schema
from htla.tables.writing import table_bytes
from tests.support.samples import save


def untranslated(rows):
    return [row._replace(target="") if row.source else row for row in rows]


def as_a_user_has_them(rows):
    """With no translation, and no label on a target document."""
    return [row if row.source else row._replace(label="") for row in untranslated(rows)]


def two_files(rows, folder):
    """Two workbooks with their owners' columns, whose ids both count from 1."""
    english = [(row.source, row.label) for row in rows if row.source and row.label]
    german = [("2026-01-05", row.target) for row in rows if not row.source]
    tables = {
        "english.xlsx": (["No.", "Review", "Topic"], english),
        "german.xlsx": (["Ticket ID", "Received", "Nachricht"], german),
    }
    for name, (header, cells) in tables.items():
        numbered = [(number, *row) for number, row in enumerate(cells, start=1)]
        (folder / name).write_bytes(table_bytes(name, header, numbered))
    return [folder / name for name in tables]


def unmarked(rows):
    return [{name: cell for name, cell in row.items() if name != "project"} for row in rows]


def records(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def hand_back(path, batch, rows):
    """As a spreadsheet on the continent saves it: semicolons, a BOM, and sorted another way."""
    texts = {row.id: row.target for row in rows}
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(batch[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(each | {"target": texts[each["id"]]} for each in reversed(batch))
    return path


def _add(project, file, started):
    started.set()
    raise SystemExit(main(["project", "add", str(project), str(file)]))


def adding(project, file):
    """A process that has just begun to add this file."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["htla.cli.project"])
    started = context.Event()
    process = context.Process(target=_add, args=(project, file, started))
    process.start()
    assert started.wait(120)
    return process


def as_format_1(project):
    """Give a new project the first format's tables."""
    old, new = schema(1), schema(VERSION)
    with closing(sqlite3.connect(project)) as database:
        for name in new.keys() - old.keys():
            database.execute(f"DROP TABLE {name}")
        for name in old.keys() - new.keys():
            database.execute(old[name])
        database.execute("PRAGMA user_version = 1")
        database.execute("VACUUM")  # A rollback does not restore the bytes of free pages.


def kill_while_adding(folder, rows, moments, labels=False):
    """For each moment from 0 to 1: whether it fell inside the write, and the share added after.

    With `labels` in the file, the project starts in format 1, and the write also migrates it.

    Every other kill is timed from the start of the write, which is a small part of the command.
    """
    project, journal = folder / "killed.htla", folder / "killed.htla-journal"
    table = save(as_a_user_has_them(rows), folder / "table.csv")
    assert main(["project", "new", str(project), "--data", str(table)]) == 0
    # Long texts, so that the write takes a while.
    pairs = [row._replace(target=row.target * 500) for row in rows if row.source and row.target]
    if labels:
        as_format_1(project)
        classes = sorted({row.label for row in rows if row.source and row.label})
        targets = (row for row in rows if not row.source)
        pairs += [row._replace(label=classes[row.label == classes[0]]) for row in targets]
    file, empty = save(pairs, folder / "batch.csv"), project.read_bytes()

    def start(until_writing):
        journal.unlink(missing_ok=True)
        project.write_bytes(empty)
        process = adding(project, file)
        while until_writing and process.is_alive() and not journal.exists():
            pass
        return process, time.perf_counter()

    spans = []
    for until_writing in (False, True):
        process, started = start(until_writing)
        while process.is_alive() and (journal.exists() or not until_writing):
            pass
        spans.append(time.perf_counter() - started)
        process.join()
    for number, moment in enumerate(moments):
        process, _ = start(number % 2)
        time.sleep(moment * spans[number % 2])
        process.kill()
        process.join()
        inside, bought = journal.exists(), len(ProjectFile(project).read().log)
        assert bought or project.read_bytes() == empty
        assert main(["project", "add", str(project), str(file)]) == 0
        assert len(ProjectFile(project).read().log) == len(pairs)
        yield inside, bought / len(pairs)
