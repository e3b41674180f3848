"""The whole job through the command line."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import htla
from htla.datasets.corpus import Row
from htla.projects import edits
from htla.projects.file import ProjectFile
from htla.projects.tables import PREDICTION_COLUMNS
from tests.support.samples import save, small_rows
from tests.support.translator import hand_back, unmarked, untranslated

ROWS = small_rows()
POOL = [row for row in ROWS if row.source and row.target]
COUNTS = Counter(row.label for row in untranslated(ROWS) if row.source and row.label).most_common()
LABELS = "The project's labels: " + ", ".join(f"{label} ({count})" for label, count in COUNTS)


def ids(batch):
    return [entry["id"] for entry in batch]


@pytest.mark.parametrize("spec", ["sim:en-de", "nusax:english-javanese"])
def test_five_batches_give_the_picks_and_the_accuracy_of_a_run(job, real, spec):
    rows = real(spec).content.split(3)
    unlabelled = [row if row.source else row._replace(label="") for row in untranslated(rows)]
    assert job.new(unlabelled, "--seed", 3)[0] == 0
    run = htla.run(spec, strategy="design", seed=3, seeds=1)
    for picks in run["picks"]:
        batch = job.batch(20)
        assert ids(batch) == picks
        assert list(batch[0]) == ["id", "source", "target", "words", "project"]
        for part in (batch[7:], batch[:7]):
            assert job.add(part, rows)[0] == 0

    truth, predicted = {row.id: row.label for row in rows}, job.table("predict")
    accuracy = np.mean([truth[entry["id"]] == entry["label"] for entry in predicted])
    assert accuracy == run["accuracy"].iloc[-1] >= 0.65
    status = job.status()
    assert (status["pairs"], status["words"]) == (100, run["words"].iloc[-1])
    assert (status["accuracy"], status["held_out"]) == (None, 100)
    assert abs(status["agreement"] - accuracy) < 0.3
    assert "Neither figure is an accuracy" in status["reading"]


@pytest.mark.parametrize("strategy", ["random", "mmd"])
def test_the_other_strategies_pick_as_in_a_run(job, tmp_path, strategy):
    job.new(None, "--strategy", strategy, "--seed", 1)
    run = htla.run(
        save(ROWS, tmp_path / "a.csv"), strategy=strategy, k=9, rounds=3, seed=1, seeds=1
    )
    for picks in run["picks"]:
        batch = job.batch(9)
        assert ids(batch) == picks
        job.add(batch)


@pytest.mark.parametrize("language", ["hin_Deva", "tha_Thai", "zho_Hans"])
def test_other_scripts_need_no_hint(job, real, language):
    rows = real(f"sib200:eng_Latn-{language}").content.split(0)
    job.new(untranslated(rows), "--strategy", "random")
    job.add(job.batch(200), rows)
    assert job.status()["accuracy"] >= 0.38


def test_a_batch_stays_until_it_is_answered_or_skipped(job):
    job.new()
    first = job.batch(6)
    assert job.batch(6) == job.table("next") == first
    assert job.batch(4) == first[:4]
    job.add(first[:2])
    assert job.run("skip", first[2]["id"])[0] == 0
    second = job.batch(6)
    assert second[:3] == first[3:]
    assert len(set(ids(first + second))) == 9
    assert job.run("skip", "nothing")[0] == 2

    job.add(job.batch(500))
    assert job.batch(5) == []
    assert "pool is empty" in job.run("next")[2]
    assert job.status()["pairs"] == len(POOL) - 1


def test_copies_and_owned_pairs_are_never_bought(job):
    copies = [
        Row(f"{row.id}-{n}", row.source.upper() if n else row.source, "", "")
        for row in POOL[:3]
        for n in range(5)
    ]
    job.new([*(row for row in ROWS if row not in POOL), *copies, POOL[0]])
    assert sorted(ids(job.batch(6))) == sorted(f"{row.id}-0" for row in POOL[1:3])
    assert [job.status()[name] for name in ("pairs", "bought", "words")] == [1, 0, 0]


def test_labelled_documents_are_offered_only_on_request(job):
    rows = [row for row in ROWS if row not in POOL]
    assert "--offer-labelled" in job.new(rows)[2]
    assert job.batch(3) == []
    job.path.unlink()
    job.new(rows, "--offer-labelled")
    assert len(job.batch(3)) == 3


def test_adding_twice_changes_nothing_and_replacing_keeps_the_old(job):
    job.new()
    batch = job.batch(3)
    job.add(batch)
    before = job.path.read_bytes()
    assert job.add(batch) == (0, "", f"htla: Translations: 3 already there. {LABELS}.\n")
    other = [row._replace(target="=Anders") for row in POOL]
    status, _, errors = job.add(batch[:1], other)
    assert (status, "--replace" in errors, job.path.read_bytes()) == (2, True, before)

    assert job.add(batch[:1], other, "--replace")[0] == 0
    (row,) = (entry for entry in job.table("export") if entry["id"] == batch[0]["id"])
    (old,) = (entry.target for entry in POOL if entry.id == row["id"])
    assert (row["target"], json.loads(row["replaced"])) == ("'=Anders", [old])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"id": "99999"}, "the id '99999' is unknown"),
        ({"source": "Another text"}, "the source does not match"),
        ({"target": "???? ??"}, "the target is text that a wrong encoding has ruined"),
        ({"id": ROWS[-1].id}, f"the id '{ROWS[-1].id}' is a target document"),
    ],
)
def test_one_bad_row_is_named_and_nothing_is_added(job, tmp_path, change, cause):
    job.new()
    before = job.path.read_bytes()
    file = save([POOL[0], POOL[1]._replace(**change), POOL[2]], tmp_path / "back.csv")
    status, _, errors = job.run("add", file)
    assert (status, errors.count("\n"), job.path.read_bytes()) == (2, 1, before)
    assert f"line 3: {cause}" in errors


def test_a_target_that_repeats_its_source_gets_a_warning(job, tmp_path):
    job.new()
    status, _, errors = job.run("add", save([POOL[0]._replace(target=POOL[0].source)], job.out))
    assert status == 0
    assert "line 2: the target only repeats its source" in errors


def test_a_workbook_comes_back_with_its_ids_turned_into_numbers(job, tmp_path):
    rows = [
        row._replace(id=f"{number:05}", source=row.source and f"= {row.source}")
        for number, row in enumerate(ROWS)
    ]
    job.new(untranslated(rows))
    job.run("next", "--k", 4, "--out", book := tmp_path / "batch.xlsx")
    batch = pd.read_excel(book, engine="calamine")
    assert batch["id"].dtype == int
    assert list(batch["source"]) == [rows[number].source for number in batch["id"]]
    batch.assign(target=[rows[number].target for number in batch["id"]]).to_csv(job.out)
    assert job.run("add", job.out)[2] == f"htla: Translations: 4 added. {LABELS}.\n"


def test_an_export_starts_a_project_with_the_same_labels_and_new_documents_get_them_too(
    job, tmp_path
):
    job.new()
    job.add(job.batch(30))
    labels = job.table("predict")
    by_class = [f"p_{name}" for name in job.status()["classes"]]
    assert list(labels[0]) == ["id", "target", "label", *PREDICTION_COLUMNS, *by_class, "project"]
    new = job.table("predict", "--data", save(ROWS[-20:], tmp_path / "new.jsonl"))
    assert [entry["label"] for entry in new] == [entry["label"] for entry in labels[-20:]]

    job.run("export", "--out", exported := tmp_path / "all.xlsx")
    job.path.unlink()
    job.run("new", "--data", exported, "--table-labels", "score")
    assert unmarked(job.table("predict")) == unmarked(labels)


def test_nothing_is_overwritten_that_was_paid_for(job):
    job.new()
    before = job.path.read_bytes()
    assert "exists already" in job.new()[2]
    assert job.run("export", "--out", job.path)[0] == 2
    assert job.path.read_bytes() == before

    typed = hand_back(job.out, job.batch(3), ROWS).read_bytes()
    assert "holds translations that are not in the project" in job.run("next", "--out", job.out)[2]
    assert job.out.read_bytes() == typed
    job.run("add", job.out)
    assert job.run("next", "--out", job.out)[0] == 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda row: row._replace(label=row.label and "one"), "two classes are needed"),
        (
            lambda row: row._replace(target=row.target and "!"),
            "No word appears in two of the target",
        ),
        (lambda row: row._replace(source=row.source or "x"), "no target documents"),
    ],
)
def test_hopeless_tables_get_one_line_and_leave_no_file(job, change, cause):
    status, _, errors = job.new(list(map(change, untranslated(ROWS))))
    assert (status, errors.count("\n"), job.path.exists()) == (2, 1, False)
    assert cause in errors


def test_without_pairs_status_works_and_predict_says_why_not(job):
    job.new()
    assert "Spent: $0." in job.run("status")[1]
    assert job.run("predict")[::2] == (
        2,
        "htla: Nothing links the languages yet: add some translations first.\n",
    )


def test_an_addition_is_withdrawn_and_restored_and_its_text_stays_on_record(job):
    job.new()
    first = job.batch(12)
    job.add(first[:10])
    labels = job.table("predict")
    job.add(first[8:], [row._replace(target="Wrong language") for row in POOL], "--replace")
    assert job.table("predict") != labels

    assert "Addition 2 (4 translations from back.csv) is withdrawn" in job.run("withdraw")[2]
    assert job.table("predict") == labels
    assert (job.status()["bought"], job.batch(2)) == (10, first[10:])
    kept = [entry["id"] for entry in job.table("export") if "Wrong" in entry["replaced"]]
    assert set(kept) == set(ids(first[8:]))
    history = json.loads(job.run("history", "--format", "json")[1])
    assert [(each["translations"], each["withdrawn"]) for each in history] == [(10, 0), (4, 4)]

    job.run("withdraw", 1)
    assert job.status()["bought"] == 0
    assert job.run("withdraw")[::2] == (2, "htla: There is no addition to withdraw.\n")
    job.run("withdraw", 1, "--undo")
    assert job.table("predict") == labels


def test_a_batch_and_a_skip_are_taken_back(job):
    job.new()
    assert job.run("withdraw", "--batch")[0] == 2
    first = job.batch(50)
    job.add(first[:1])
    job.run("withdraw", "--batch")
    assert (job.status()["outstanding"], job.status()["bought"]) == (0, 1)
    assert job.add(first[1:2])[0] == 0
    second = job.table("next")
    assert len(second) == 20

    job.run("skip", second[0]["id"])
    assert job.run("skip", "--undo", second[1]["id"])[0] == 2
    assert job.run("skip", "--undo", second[0]["id"])[0] == 0
    assert job.table("next") == second


def test_typed_text_is_taken_as_typed_and_no_version_is_lost(job):
    job.new()
    store, id_ = ProjectFile(job.path), POOL[0].id

    def texts():
        state = store.read()
        return state.current(state.index[id_]), state.on_record[state.index[id_]]

    assert edits.enter(store, id_, "'=Opo???? ????", "") == ""
    assert edits.enter(store, id_, "'=Opo???? ????", "") == ""  # Sent twice.
    assert "saved elsewhere" in edits.enter(store, id_, "#N/A", "")
    assert "changed elsewhere" in edits.enter(store, id_, "'=Opo???? ????", "")  # Sent late.
    assert "changed elsewhere" in edits.enter(store, id_, "", "an older text")
    assert texts() == ("#N/A", ["'=Opo???? ????"])
    edits.enter(store, id_, "", "#N/A")
    assert texts() == ("", ["'=Opo???? ????", "#N/A"])
