"""Every change is one addition, and withdrawing it leaves the project as if it had never been."""

import json
import shutil
from datetime import timedelta

import pytest

from htla.projects import edits, transaction
from htla.projects.file import ProjectFile
from tests.support.samples import german_words, small_rows
from tests.support.translator import as_a_user_has_them, unmarked

ROWS = small_rows()
TRUTH = {row.id: row.label for row in ROWS}
POOL = [row for row in ROWS if row.source and row.target]
LATER = [row for row in ROWS if not row.source][-20:]
FIRST = [row for row in as_a_user_has_them(ROWS) if row.id not in {each.id for each in LATER}]
WORDS = list(german_words().items())


@pytest.fixture
def changes(job, write):
    """By name, a function that makes one addition. Some overlap."""
    job.new(FIRST, "--table-labels", "learn")
    job.run("add", write("start.csv", ["id", "source", "target"], (row[:3] for row in POOL[:8])))

    def documents(name, rows, flag="--target"):
        cells = ((row.id, row.source or row.target, row.label) for row in rows)
        return job.run("extend", flag, write(name, ["id", "text", "label"], cells))

    def pairs(name, rows):
        return job.run("add", write(name, ["id", "source", "target"], (row[:3] for row in rows)))

    def glossary(name, entries):
        return job.run("extend", "--glossary", write(name, ["source", "target"], entries))

    relabelled = [row._replace(label="food") for row in POOL[30:40]]
    return {
        "wrong glossary": lambda: glossary("fr.csv", ((w, f"{w[::-1]}eau") for w, _ in WORDS[9:])),
        "glossary": lambda: glossary("de.csv", WORDS),
        "part": lambda: pairs("part.csv", POOL[8:12]),
        "whole": lambda: pairs("whole.csv", POOL[8:20]),
        "documents": lambda: documents("may.csv", LATER[5:15]),
        "grown": lambda: documents("june.csv", [row._replace(label="") for row in LATER]),
        "sources": lambda: documents("en.csv", relabelled, "--source"),
        "sample": lambda: job.run("label", "--k", 25),
        "labels": lambda: job.label({row.id: TRUTH[row.id] for row in FIRST[-6:]}),
    }  # fmt: skip


def results(job):
    counts = {name: value for name, value in job.status().items() if name != "reading"}
    return job.table("predict"), counts


def listed(job, *names):
    rows = json.loads(job.run("history", "--format", "json")[1])
    return [tuple(row[name] for name in names) for row in rows]


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("wrong glossary", "glossary"), ("glossary", "whole"), ("part", "whole"),
        ("documents", "grown"), ("grown", "part"), ("sources", "whole"), ("sample", "labels"),
        ("labels", "documents"),
    ],
)  # fmt: skip
def test_a_withdrawn_addition_has_never_been_and_a_restored_one_has_always(
    job, changes, tmp_path, first, then
):
    start = shutil.copy(job.path, tmp_path / "start.htla")
    assert changes[then]()[0] == 0
    without = results(job)
    shutil.copy(start, job.path)
    assert changes[first]()[0] == changes[then]()[0] == 0
    both = results(job)
    assert both != without or first == "part"

    assert job.run("withdraw", 2)[0] == 0
    assert results(job) == without
    assert job.run("withdraw", "--undo")[0] == 0
    assert results(job) == both


def test_the_history_has_each_kind_with_its_file_and_the_last_is_withdrawn(job, changes):
    for name in ("documents", "sample", "labels", "glossary"):
        changes[name]()
    assert listed(job, "kind", "file", "translations", "labels", "documents") == [
        ("translations", "start.csv", 8, 0, 0),
        ("documents", "may.csv", 0, 10, 10),
        ("sample", "", 0, 0, 25),
        ("labels", "labels.csv", 0, 6, 0),
        ("glossary", "de.csv", len(WORDS), 0, 0),
    ]
    assert "from de.csv) is withdrawn" in job.run("withdraw")[2]
    assert (job.status()["bought"], job.status()["terms"]) == (8, 0)
    assert not any(row["id"].startswith("word:") for row in job.table("export"))


def test_the_history_counts_what_a_withdrawal_lets_in(job, changes):
    def counted():
        return json.loads(job.run("history", "--format", "json")[1])[-1]["translations"]

    changes["wrong glossary"]()
    changes["glossary"]()
    blocked = counted()
    job.run("withdraw", 2)
    assert blocked < counted() == job.status()["terms"]


def test_documents_and_a_glossary_come_together_or_not_at_all(job, write):
    job.new(FIRST)
    more, before = write("more.csv", ["text"], [["Das Brot"]]), job.path.read_bytes()
    swapped = write("g.csv", ["source", "target"], ((b, a) for a, b in WORDS))
    assert job.run("extend", "--target", more, "--glossary", swapped)[0] == 2
    assert job.path.read_bytes() == before
    job.run("extend", "--target", more, "--glossary", write("g.csv", ["source", "target"], WORDS))
    assert listed(job, "kind", "file") == [("documents", "more.csv, g.csv")]


def test_wrong_documents_give_up_their_ids_and_the_right_ones_keep_their_labels(job, write):
    job.new(FIRST)
    job.run("extend", "--target", write("a.csv", ["id", "text"], [("x", "Brot"), ("y", "Pain")]))
    job.label({"x": "food"})
    job.run("withdraw", 1)
    assert job.status()["labels"] == 0
    job.run("extend", "--target", write("b.csv", ["id", "text"], [("x", "Brot"), ("y", "Ball")]))
    rows = [(row["id"], row["target"], row["label"]) for row in job.table("export")[-2:]]
    assert rows == [("x", "Brot", "food"), ("y", "Ball", "")]
    before = job.path.read_bytes()
    assert "Addition 3 has given the id 'y'" in job.run("withdraw", 1, "--undo")[2]
    assert job.path.read_bytes() == before


def test_a_word_sheet_is_withdrawn_with_its_blanks(job, send):
    job.new(FIRST, "--strategy", "words")
    batch = job.batch(6)
    send(
        [
            row | {"target": german_words().get(row["source"], "das") if n else ""}
            for n, row in enumerate(batch)
        ]
    )
    assert job.status()["skipped"] == 1
    job.run("withdraw")
    assert (job.status()["skipped"], job.batch(6)) == (0, batch)
    job.run("withdraw", "--undo")
    assert job.status()["skipped"] == 1


@pytest.mark.parametrize("way", ["resized", "withdrawn"])
def test_a_sample_that_is_too_large_is_shrunk_and_its_labels_stay_random(job, way):
    job.new(FIRST)
    sample = job.table("label", "--k", 40)
    job.label({row["id"]: TRUTH[row["id"]] for row in sample[:3]})
    if way == "withdrawn":
        job.run("withdraw", 1)
        assert (job.status()["awaiting_label"], job.status()["labels"]) == (0, 3)
    assert job.table("label", "--k", 10) == sample[3:10]
    assert (job.status()["awaiting_label"], job.status()["sampled"]) == (7, 3)


def test_a_run_of_typing_is_one_addition(job, monkeypatch):
    job.new(FIRST)
    store, targets = ProjectFile(job.path), [row.id for row in FIRST[-6:]]
    for id_ in targets[:3]:
        edits.enter(store, id_, "food", "")
    edits.enter(store, POOL[0].id, "Das Brot", "")
    edits.enter(store, targets[3], "food", "")
    job.run("withdraw")
    edits.enter(store, targets[4], "food", "")
    monkeypatch.setattr(transaction, "TYPING_PAUSE", timedelta(seconds=-1))
    edits.enter(store, targets[5], "food", "")
    assert listed(job, "translations", "labels") == [(0, 3), (1, 0), (0, 1), (0, 1), (0, 1)]
    job.run("withdraw", 1)
    assert job.status()["labels"] == 2


def test_one_glossary_entry_is_corrected_and_stays_free(job, changes, write, send):
    changes["glossary"]()

    def bread():
        return next(row for row in job.table("export") if row["id"] == "word:bread")

    assert send([bread() | {"target": "Laib"}])[0] == 0
    assert (bread()["target"], bread()["state"], job.status()["bought"]) == ("Laib", "owned", 8)
    one = write("one.csv", ["source", "target"], [("bread", "Stulle")])
    assert "--replace" in job.run("extend", "--glossary", one)[2]
    assert bread()["target"] == "Laib"
    job.run("extend", "--glossary", one, "--replace")
    assert bread()["target"] == "Stulle"
    edits.enter(ProjectFile(job.path), "word:bread", "", "Stulle")
    assert job.status()["terms"] == len(WORDS) - 1


def test_a_skipped_document_is_in_no_sheet_for_a_person(job, changes, write):
    secret = LATER[0].target
    job.run("extend", "--target", write("a.csv", ["id", "text"], [("a", secret), ("b", secret)]))
    job.run("set", "--strategy", "words")
    example = job.batch(5)[0]["example"]
    shown_in = [row.id for row in ROWS if example in row.source]
    assert job.run("skip", "a", *shown_in)[0] == 0
    sheets = job.table("label", "--k", 999), job.table("predict"), job.batch(50)
    assert not {secret, example} & {
        cell for sheet in sheets for row in sheet for cell in row.values()
    }
    assert [(row["id"], row["review"]) for row in unmarked(sheets[1][-2:])] == [
        ("a", "False"), ("b", "False"),
    ]  # fmt: skip
    job.run("skip", "a", "--undo")
    assert secret in [row["target"] for row in job.table("label", "--k", 999)]
