"""Nothing paid for is lost. That each stored format opens whole is in tests/released."""

import resource
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest

from htla.projects import file, history
from htla.projects.file import ProjectFile
from htla.projects.log import Kind
from htla.projects.project import Project
from htla.projects.transaction import Transaction
from htla.settings.prices import Prices
from tests.support.driver import HTLA
from tests.support.samples import FIXTURES, save, small_rows
from tests.support.translator import adding, kill_while_adding, records, unmarked, untranslated

POOL = [row for row in small_rows() if row.source and row.target]


def version_of(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture
def path(tmp_path, command):
    table = save(untranslated(small_rows()), tmp_path / "in.csv")
    command("project", "new", tmp_path / "job.htla", "--data", table)
    return tmp_path / "job.htla"


def test_a_new_file_has_the_current_format(path):
    assert version_of(path) == file.VERSION == 7


def test_the_fixture_of_format_7_has_all_that_the_format_adds():
    state = ProjectFile(FIXTURES / "project-7.htla").read()
    assert (state.settings.prices, state.settings.budget) == (
        Prices("EUR", "document", 2, 0.3, 1),
        50,
    )
    assert (state.spent, [state.rows[i].source for i in sorted(state.dictionary)]) == (
        14,
        ["the", "a"],
    )


def test_the_fixture_of_format_6_has_all_that_the_format_adds():
    state = ProjectFile(FIXTURES / "project-6.htla").read()
    assert (state.several, state.classes) == (True, ["food", "health", "money"])
    assert state.settings.learner.recall == (("", 0.8), ("health", 0.9))


def test_the_fixture_of_format_5_has_all_that_the_format_adds(tmp_path):
    store = ProjectFile(Path(shutil.copy(FIXTURES / "project-5.htla", tmp_path)))
    state = store.read()
    assert {entry.kind for entry in state.log} == set(Kind)
    assert [each.file for each in state.additions[:2]] == ["wrong.csv", "words.csv"]
    assert (state.current(state.index["word:bread"]), len(state.drawn)) == ("Brot", 6)
    history.withdraw(store, 1, undo=True)
    assert store.read().current(state.index["word:bread"]) == "pain"


def test_the_fixture_of_format_4_has_all_that_the_format_adds():
    state = ProjectFile(FIXTURES / "project-4.htla").read()
    assert state.documents == ProjectFile(FIXTURES / "project-3.htla").read().rows
    terms = state.terms.keys()
    owned = [state.current(i) for i in terms if state.current(i) and i not in state.bought]
    assert (owned, state.settings.learner.term_price) == (["Brot; Laib", "in der Küche"], 2.5)
    groups = state.bought, state.skipped, state.outstanding()
    assert [len(terms & set(group)) for group in groups] == [3, 1, 2]
    assert all(state.rows[i].source in state.terms[i].lower() for i in state.open_batch)


def test_the_fixture_of_format_3_has_all_that_the_format_adds():
    state = ProjectFile(FIXTURES / "project-3.htla").read()
    assert (state.settings.learner.class_shares, state.settings.table_labels) == (
        (("food", 0.4),),
        "learn",
    )
    assert len(state.last_sample) == 6
    assert (len(state.awaiting_label()), len(state.target_labels.sample)) == (0, 6)
    assert (len(set(state.arrivals.values())), sum(e.withdrawn for e in state.log)) == (2, 1)


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5, 6])
@pytest.mark.parametrize("change", ["label", "extend", "set"])
def test_a_migration_keeps_all_and_happens_whole_or_not_at_all(
    tmp_path, command, monkeypatch, version, change
):
    path = Path(shutil.copy(FIXTURES / f"project-{version}.htla", tmp_path))
    (more := tmp_path / "more.csv").write_text("text\nDas Brot ist frisch\n")
    flags = {"label": [], "extend": ["--target", more], "set": ["--class-shares", "food=0.5"]}[
        change
    ]
    content, before = path.read_bytes(), ProjectFile(path).read()

    def fail(transaction, *_):
        transaction._database.execute("no statement")

    with monkeypatch.context() as patch:
        patch.setattr(Transaction, "_store", fail)
        patch.setattr(Transaction, "log", fail)
        assert command("project", change, path, *flags)[0] == 2
    assert path.read_bytes() == content

    assert command("project", change, path, *flags)[0] == 0
    after = ProjectFile(path).read()
    assert version_of(path) == 7
    for name in ("stored", "log", "additions"):
        assert getattr(after, name)[: len(getattr(before, name))] == getattr(before, name)
    for name in ("batches", "withdrawn_batches", "skipped", "translations", "terms", "identity"):
        assert getattr(after, name) == getattr(before, name)


def test_an_older_files_additions_keep_their_numbers_and_all_can_be_withdrawn(tmp_path, command):
    store = ProjectFile(path := Path(shutil.copy(FIXTURES / "project-4.htla", tmp_path)))
    table, before = history.history_table(store.read()).frame(), store.read()
    assert list(zip(table["addition"], table["kind"], table["time"] == "", strict=True)) == [
        (6, "documents", True), (7, "glossary", True), (8, "sample", True),
        (1, "translations", False), (2, "translations", False), (3, "labels", False),
        (4, "labels", False), (5, "translations", False),
    ]  # fmt: skip
    assert "Addition 5 " in command("project", "withdraw", path)[2]
    for number in (6, 7, 8):
        assert command("project", "withdraw", path, number)[0] == 0
    state = store.read()
    assert (len(state.targets), state.drawn) == (16, {})
    assert state.translations.keys().isdisjoint(state.terms)
    for number in (5, 6, 7, 8):
        command("project", "withdraw", path, number, "--undo")
    assert store.read() == before


def test_a_new_file_is_for_its_owner_alone(path):
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
@pytest.mark.parametrize("migrating", [False, True])
def test_killed_while_adding_it_holds_all_of_the_file_or_none(tmp_path, migrating):
    rows = [row for row in small_rows() if row not in POOL[25:]]
    outcomes = list(
        kill_while_adding(tmp_path, rows, np.random.default_rng(0).random(4), migrating)
    )
    assert {share for _, share in outcomes} <= {0, 1}


@pytest.mark.slow
def test_writers_at_once_all_get_their_turn(path, tmp_path):
    files = [save(POOL[start::4] + POOL[:5], tmp_path / f"{start}.csv") for start in range(4)]
    with ProjectFile(path).write():  # So that they all wait for the lock.
        processes = [adding(path, file) for file in files]
    for process in processes:
        process.join()
        assert process.exitcode == 0
    assert len(ProjectFile(path).read().translations) == len(POOL)


def test_a_writer_that_waits_in_vain_says_so(path, command, monkeypatch):
    monkeypatch.setattr(file, "LOCK_TIMEOUT_SECONDS", 0.05)
    with ProjectFile(path).write():
        assert "still writing" in command("project", "skip", path, POOL[0].id)[2]


def test_two_requests_at_once_get_one_batch(path):
    other = []

    def interrupt(stage):
        if not other:
            other.append(Project(ProjectFile(path)).next_batch(5, lambda _: None))

    assert [Project(ProjectFile(path)).next_batch(5, interrupt)] == other
    assert len(ProjectFile(path).read().batches) == 1


@pytest.mark.slow
def test_a_full_disk_changes_nothing(path, tmp_path):
    file = save([row._replace(target=row.target * 50) for row in POOL], tmp_path / "back.csv")
    before = path.read_bytes()
    limit = len(before) + 8_192
    done = subprocess.run(
        [*HTLA, "project", "add", path, file],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "full" in done.stderr
    assert not ProjectFile(path).read().translations
    assert path.read_bytes() == before


def altered(statement):
    def alter(path):
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(statement)

    return alter


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged or cut short"),
        (lambda path: path.write_bytes(path.read_bytes()[:-1]), "damaged or cut short"),
        (lambda path: path.write_bytes(b""), "not an htla project"),
        (lambda path: path.write_text("id,source\n" * 50), "not an htla project"),
        (altered("PRAGMA application_id = 1"), "not an htla project"),
        (altered("PRAGMA user_version = 8"), "format version 8"),
        (altered("PRAGMA user_version = 1"), "damaged"),
        (altered("PRAGMA user_version = 2"), "damaged"),
        (altered("PRAGMA user_version = 3"), "damaged"),
        (altered("UPDATE documents SET label = 'x' WHERE place = 3"), "damaged"),
        (altered("PRAGMA user_version = 4"), "damaged"),
        *(
            (altered(f"INSERT INTO entries VALUES (1, {values}, 0)"), "damaged")
            for values in (
                "99999, 'skip', '', 0, '', 0, 0",
                "1, 'translation', x'00', 0, '', 0, 0",
                "1, 'other', '', 0, '', 0, 0",
                "1, 'skip', '', 0, '', 0, 7",
            )
        ),
        (altered("INSERT INTO additions VALUES (1, 'labels', '', '')"), "damaged"),
        (altered("UPDATE settings SET json = '[]' WHERE name = 'learner'"), "damaged"),
        (
            lambda path: path.write_bytes(
                path.read_bytes().replace(b"indexsqlite", b"indeXsqlite")
            ),
            "damaged",
        ),
        (altered("INSERT INTO settings VALUES ('unknown', '1')"), "damaged"),
        (altered("CREATE VIEW other AS SELECT 1"), "damaged"),
    ],
)
def test_a_file_that_is_not_whole_or_not_ours_is_named_and_left_alone(path, command, damage, cause):
    damage(path)
    before = path.read_bytes()
    for action in (["status"], ["skip", POOL[0].id]):
        status, _, errors = command("project", action[0], path, *action[1:])
        assert (status, errors.count("\n"), path.read_bytes()) == (2, 1, before)
        assert cause in errors


def test_asking_about_a_missing_project_does_not_make_one(tmp_path, command):
    assert command("project", "status", tmp_path / "no.htla")[0] == 2
    assert not list(tmp_path.iterdir())


def test_format_1_is_migrated_only_by_a_change_and_loses_nothing(tmp_path, command):
    path, out = Path(shutil.copy(FIXTURES / "project-1.htla", tmp_path)), tmp_path / "out.csv"

    before = ProjectFile(path).read()
    assert command("project", "withdraw", path, 99)[0] == 2
    assert command("project", "set", path, "--strategy", "design")[0] == 0
    assert path.read_bytes() == (FIXTURES / "project-1.htla").read_bytes()
    assert command("project", "withdraw", path)[0] == 0
    assert version_of(path) == 7
    assert set(ProjectFile(path).read().bought) == {e.document for e in history.changes(before)[1]}
    assert command("project", "withdraw", path, "--undo")[0] == 0
    assert ProjectFile(path).read() == before
    command("project", "export", path, "--out", out)
    assert unmarked(records(out)) == records(FIXTURES / "project-1.csv")


def test_a_network_share_is_a_path_and_never_a_host(path, tmp_path, monkeypatch):
    """Only Windows has such shares, so here the same name belongs to a local file."""
    share = PureWindowsPath("//server/share/100% #1?.htla")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect(share.as_uri(), uri=True)
    shutil.copy(path, str(share))
    with closing(sqlite3.connect(file.database_uri(share), uri=True)) as database:
        assert database.execute("SELECT count(*) FROM documents").fetchone() == (len(small_rows()),)
    assert ProjectFile(Path(f"/{path}")).read().rows


def test_an_error_that_says_nothing_of_the_content_is_not_called_damage(path, command, monkeypatch):
    monkeypatch.setattr(file, "database_uri", lambda _: "file:x?vfs=absent")
    status, _, errors = command("project", "status", path)
    assert (status, "damaged" in errors, "no such vfs" in errors) == (2, False, True)
