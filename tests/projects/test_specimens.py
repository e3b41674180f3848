"""Small files that were once misread or destroyed, each with its right result."""

import json
import shutil
from types import SimpleNamespace

import pytest

from htla.projects.file import ProjectFile
from tests.support.samples import SPECIMENS

OWN_COLUMNS = "--columns", "source=English review,target=German review,label=Sentiment"


@pytest.fixture
def start(tmp_path, command, monkeypatch):
    """Makes a project from a specimen's table, in a copy of its folder."""

    def start(table, *flags):
        folder, name = table.split("/")
        monkeypatch.chdir(shutil.copytree(SPECIMENS / folder, tmp_path / folder))
        status, _, said = command("project", "new", "p.htla", "--data", name, *flags)
        assert status == 0, said
        store = ProjectFile(tmp_path / folder / "p.htla")

        def texts():
            state = store.read()
            return {state.rows[i].id: state.current(i) for i in state.bought}

        def run(action, *more):
            return command("project", action, "p.htla", *more)

        return SimpleNamespace(said=said, run=run, texts=texts, rows=store.read().rows)

    return start


@pytest.mark.parametrize(
    ("table", "labels"),
    [
        ("tsv-quote-swallows-rows/table.tsv", "pos (4), neg (4)"),
        ("merged-labels/table.xlsx", "pos (4), neg (4)"),
        ("error-cells-as-text/table-na.xlsx", "neg (4), pos (3)"),
        ("list-labels/table.jsonl", "pos (4), neg (4)"),
        ("list-labels/table.csv", "pos (4), neg (4), food (2)"),
        ("decimal-comma-labels/table.csv", "1 (4), 0 (4)"),
    ],
)
def test_the_classes(start, table, labels):
    project = start(table)
    assert f"Labels: {labels}. Left out: no row." in project.said
    assert ("may have several labels" in project.said) == (table == "list-labels/table.csv")
    assert len({row.label for row in project.rows} - {"food; pos"}) == 3


@pytest.mark.parametrize("name", sorted(p.name for p in (SPECIMENS / "own-headers").iterdir()))
def test_own_headers(start, name):
    said = start(f"own-headers/{name}", *OWN_COLUMNS).said
    assert "Left to translate: 8," in said
    assert "8 labelled and 6 target documents" in said


@pytest.mark.parametrize(
    ("batch", "count", "sample", "notice"),
    [
        ("error-cells-as-text/batch.csv", 0, {}, "Still untranslated: lines 2, 3, 4, 5."),
        ("error-cells-as-text/batch.xlsx", 0, {}, "Still untranslated: lines 2, 3, 4, 5."),
        ("latin-code-pages/cp1250.csv", 2, {"p1": "Jedzenie było świetne"}, "było świetne,4"),
        ("latin-code-pages/lossy.csv", 0, {}, "lines 2, 3: question marks stand for letters"),
        ("note-beside-row/batch.xlsx", 4, {}, "not used: column E (line 3)"),
        ("curly-quotes-in-source/batch.xlsx", 2, {"q1": "die „Suite“ ist nicht gut"}, "2 added"),
        ("ods-called-damaged/batch.ods", 4, {"p1": "das Essen ist gut"}, "4 added"),
        ("lowercase-x000d/batch.xlsx", 1, {"n1": "gut\nschlecht"}, "1 added"),
    ],
)
def test_returned_batches(start, batch, count, sample, notice):
    folder, name = batch.split("/")
    project = start(f"{folder}/table.csv")
    status, _, said = project.run("add", name)
    assert (status, len(project.texts())) == (0, count)
    assert project.texts().items() >= sample.items()
    assert notice in said


def test_a_code_page_that_reads_like_none_of_the_projects_texts_must_be_named(start):
    project = start("latin-code-pages/table.csv")
    assert "in no code page does it read like" in project.run("add", "gbk.csv")[2]
    assert project.run("add", "gbk.csv", "--encoding", "gbk", "--trust")[0] == 0
    assert project.texts()["p1"] == "饭菜非常好吃"


def test_a_guess_is_quoted_and_the_flag_mends_a_wrong_reading(start):
    project = start("latin-code-pages/table.csv")
    said = project.run("add", "mac_roman.csv")[2]
    assert ("Das Menü ist schön" in said, "--encoding" in said) == (True, True)
    project.run("withdraw")
    project.run("add", "mac_roman.csv", "--encoding", "cp1252")
    assert project.texts()["p1"] == "Das MenŸ ist schšn"
    assert project.run("add", "mac_roman.csv", "--encoding", "mac_roman")[0] == 0
    assert project.texts() == {"p1": "Das Menü ist schön", "p2": "Das Menü ist übel"}


@pytest.mark.parametrize("flags", [(), ("--encoding", "shift_jis")])
def test_one_line_of_shift_jis(start, flags):
    project = start("wrong-encoding-hint/table.csv", *flags)
    if flags:
        assert (project.rows[-1].target, "guess" in project.said) == ("図書館は良い", False)
    else:
        assert project.rows[-1].target in project.said
        assert "--encoding" in project.said


@pytest.mark.parametrize("name", ["control", "over-source", "two-sheets", "with-note"])
@pytest.mark.parametrize("action", ["next", "export"])
def test_out_leaves_a_returned_workbook_as_it_is(start, tmp_path, name, action):
    folder, name = "out-overwrites-translations", f"{name}.xlsx"
    status, _, said = start(f"{folder}/table.csv").run(action, "--out", name)
    assert (status, said.count("\n")) == (2, 1)
    assert (tmp_path / folder / name).read_bytes() == (SPECIMENS / folder / name).read_bytes()


def test_the_advice_on_translations_typed_over_their_sources_works(start):
    project = start("out-overwrites-translations/table.csv")
    flags = "--columns", "source=,target=source"
    assert " ".join(flags) in project.run("add", "over-source.xlsx")[2]
    project.run("add", "over-source.xlsx", *flags)
    assert project.texts()["p2"] == "das Essen ist schlecht"


def predicted(project):
    table = json.loads(project.run("predict", "--data", "new.csv", "--format", "json")[1])
    return [(record["label"], record["score"]) for record in table]


def test_a_word_typed_on_an_arabic_keyboard_scores_as_its_persian_spelling(start):
    persian, arabic, unknown = predicted(start("persian-spellings/table.csv"))
    assert persian == arabic != unknown


def test_a_thai_word_of_two_letters_counts(start):
    good, bad, unknown = predicted(start("short-thai-words/table.csv"))
    assert (good[0], bad[0]) == ("pos", "neg")
    assert good[1] > 3 * unknown[1]


def test_the_bill_in_amharic_and_tibetan(start):
    batch = start("word-count-amharic-tibetan/table.csv", "--strategy", "design").run(
        "next", "--format", "json"
    )[1]
    assert {row["id"]: row["words"] for row in json.loads(batch)} == {"am": 7, "bo": 10}


def test_intervals_stay_within_what_is_possible(command):
    flags = "--k 3 --rounds 1 --seeds 3 --summary --format json"
    table = SPECIMENS / "interval-beyond-100/table.csv"
    records = json.loads(command("run", "--data", table, *flags.split())[1])
    assert {(record["low"], record["high"]) for record in records} == {(0, 1)}
    assert (records[-1]["gain_low"], records[-1]["gain_high"]) == (-1, 1)
