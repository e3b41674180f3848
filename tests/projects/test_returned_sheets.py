"""A returned sheet is compared with what went out: whose it is, what changed, what was checked."""

import shutil

import pytest

from htla.datasets.corpus import Row
from htla.projects import edits
from htla.projects.file import ProjectFile
from tests.support.samples import FIXTURES, german_words, small_rows
from tests.support.translator import as_a_user_has_them, records, unmarked

ROWS = [row._replace(id=str(n)) for n, row in enumerate(small_rows(), start=1)]
TRUTH, TEXTS = {row.id: row.label for row in ROWS}, {row.id: row.target for row in ROWS}


def foreign(text):
    return " ".join(word[::-1] + "u" for word in text.split())


FOREIGN = [row._replace(target=foreign(row.target)) for row in ROWS]


def only(rows, *names):
    return [{name: row[name] for name in names} for row in rows]


def labelled(rows):
    return [row | {"label": TRUTH[row["id"]]} for row in rows]


def translated(rows, language=str):
    texts = (TEXTS.get(row["id"]) or german_words().get(row["source"], "das") for row in rows)
    return [row | {"target": language(text)} for row, text in zip(rows, texts, strict=True)]


def other_class(row):
    return row | {"label": "sport" if row["label"] == "food" else "food"}


def labels_of(job):
    return {r["id"]: r["label"] for r in job.table("export") if r["label"] and not r["source"]}


@pytest.fixture
def reviewed(job):
    """The predictions of a project with some pairs."""
    job.new(as_a_user_has_them(ROWS))
    job.add(job.batch(20), ROWS)
    return job.table("predict")


@pytest.mark.parametrize("strategy", ["random", "words"])
def test_another_projects_sheets_are_refused_with_or_without_their_marks(job, send, strategy):
    sheets = []
    for rows, language in ((FOREIGN, foreign), (ROWS, str)):
        job.path.unlink(missing_ok=True)
        job.new(as_a_user_has_them(rows), "--strategy", strategy)
        batch, sample = translated(job.batch(20), language), labelled(job.table("label", "--k", 20))
        sheets.append([
            batch, unmarked(batch), only(batch, "id", "target"), sample, unmarked(sample),
            only(sample, "id", "label", "project"), only(sample, "id", "label"),
        ])  # fmt: skip
    before = job.path.read_bytes()
    for theirs, ours in zip(*sheets, strict=True):
        status, _, said = send(theirs)
        assert (status, said.count("\n"), job.path.read_bytes()) == (2, 1, before), list(theirs[0])
        assert ("another project wrote" in said) == ("project" in theirs[0])
        assert "20 added" in send(ours)[2]
        job.path.write_bytes(before)
    assert "20 added" in send(sheets[0][-1], "--trust")[2]


@pytest.mark.parametrize(("prefix", "status"), [("", 2), ("ticket-", 0), ("90", 0)])
def test_labels_that_nobody_asked_for_need_ids_that_are_more_than_row_numbers(job, prefix, status):
    job.new([row._replace(id=prefix + row.id) for row in as_a_user_has_them(ROWS)])
    assert job.label({prefix + row.id: row.label for row in ROWS[-5:]})[0] == status


def test_predictions_for_other_documents_are_no_labels_of_the_projects(job, reviewed, send, write):
    new = write("new.csv", ["id", "text"], [(reviewed[0]["id"], "Das Brot")])
    rows = [other_class(row) for row in job.table("predict", "--data", new)]
    assert send(rows)[0] == send(only(rows, "id", "label", "project"))[0] == 2


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_a_batch_that_a_released_version_sent_out_comes_back(job, send, version):
    shutil.copy(FIXTURES / f"project-{version}.htla", job.path)
    texts = german_words() | {row.source: row.target for row in ROWS}
    rows = [
        row for row in records(FIXTURES / f"project-{version}.csv") if row["state"] == "outstanding"
    ]
    batch = [
        {"id": r["id"], "source": r["source"], "target": texts.get(r["source"], "das")}
        for r in rows
    ]
    assert f"{len(batch)} added" in send(batch)[2]


@pytest.mark.parametrize("is_marked", [True, False])
@pytest.mark.parametrize("action", ["predict", "export"])
def test_an_untouched_row_never_overwrites_newer_work(job, reviewed, send, action, is_marked):
    store, (first, second, third) = ProjectFile(job.path), (row["id"] for row in reviewed[:3])
    edits.enter(store, first, "money", "")
    sheet = job.table(action) if is_marked else unmarked(job.table(action))
    pair = next(row for row in job.table("export") if row["state"] == "bought")
    newer = {first: "travel", second: other_class(reviewed[1])["label"]}
    for id_, text in (newer | {pair["id"]: "Das neue Brot"}).items():
        edits.enter(store, id_, text, "")
    changed = other_class(reviewed[2])["label"]
    sheet = [row | {"label": changed} if row["id"] == third else row for row in sheet]
    assert "Labels: 1 added." in send(sheet, "--replace")[2]
    assert labels_of(job) == newer | {third: changed}
    assert store.read().current(store.read().index[pair["id"]]) == "Das neue Brot"


def test_a_row_that_came_back_before_does_not_undo_its_correction(job, send):
    job.new(as_a_user_has_them(ROWS))
    batch = translated(job.batch(2))
    send(batch)
    edits.enter(ProjectFile(job.path), batch[0]["id"], "Das neue Brot", "")
    said = send([batch[0], batch[1] | {"target": "Der Ball"}], "--replace")[2]
    assert "line 2: the project has a newer version" in said
    texts = {row["id"]: row["target"] for row in job.table("export")}
    assert [texts[row["id"]] for row in batch] == ["Das neue Brot", "Der Ball"]


def test_a_changed_label_of_a_persons_needs_no_flag_even_back_to_an_old_one(job, reviewed, send):
    for label in ("money", "travel", "money"):
        row = job.table("predict")[0]
        assert send([row | {"label": label, "predicted": ""}])[0] == 0
        assert labels_of(job) == {row["id"]: label}


@pytest.mark.parametrize(
    ("kept", "name", "is_set_back"),
    [(False, "back.xlsx", True), (True, "v2.xlsx", True), (False, "other-reviewer.xlsx", False)],
)
def test_a_correction_is_set_back_by_a_later_version_of_its_file_alone(
    job, reviewed, send, kept, name, is_set_back
):
    a, b, c, *rest = reviewed
    send([other_class(a), other_class(b), c, *rest])
    later = [a, other_class(b) if kept else b, other_class(c), *rest]
    assert "line" in send(later, name=name)[2]
    assert labels_of(job)[a["id"]] != a["label"]
    job.run("withdraw")
    send(later, "--replace", name=name)
    assert (labels_of(job)[a["id"]] == a["label"]) == is_set_back


def test_a_conflict_refuses_no_other_row_and_is_kept_in_reserve(job, send):
    job.new(as_a_user_has_them(ROWS))
    sample = labelled(job.table("label", "--k", 5))
    job.label({sample[0]["id"]: other_class(sample[0])["label"]}, "--trust")
    status, _, said = send([*sample, other_class(sample[1])])
    assert (status, "3 added" in said) == (0, True)
    assert "line 2: the project has another version" in said
    assert "lines 3, 7: rows with one id disagree" in said
    job.run("withdraw", 2)
    assert labels_of(job) == {row["id"]: row["label"] for row in (sample[0], *sample[2:])}


def test_checked_rows_are_kept_and_never_come_up_again(job, reviewed, send):
    sheet = labelled(reviewed[:40])
    wrong = sum(row["label"] != row["predicted"] for row in sheet)
    assert f"{40 - wrong} predictions. If a person checked" in send(sheet)[2]
    assert 0 < len(labels_of(job)) == wrong < 40
    assert f"{40 - wrong} confirmed" in send(sheet, "--checked")[2]
    after = job.table("predict")[:40]
    assert only(after, "id", "label") == only(sheet, "id", "label")
    assert {(row["basis"], row["review"]) for row in after} == {("person", "False")}
    assert job.status()["scored"] == 0


def test_a_reviewers_corrections_are_no_part_of_an_unfinished_sample(job, reviewed, send):
    job.table("label", "--k", 40)
    send(labelled(reviewed))
    assert (job.status()["labels"] > 10, job.status()["sampled"]) == (True, 0)
    send(labelled(job.table("label")))
    assert job.status()["sampled"] == 40


@pytest.mark.parametrize(
    "rest", ["Ich finde, das ist gut", "Ich finde, das ist gut,4", "Nur 3,50,4"]
)
def test_a_translation_that_a_comma_cut_is_refused(job, rest):
    job.new([*as_a_user_has_them(ROWS), Row("p1", "it is good", "", "")])
    job.out.write_text(f"id,source,target,words,project\np1,it is good,{rest}\n")
    status, _, said = job.run("add", job.out)
    assert (status, "line 2: the translation runs on" in said) == (2, True)


@pytest.mark.parametrize(
    ("encoding", "text", "is_taken"),
    [
        ("utf-8", "Schön? sehr schön", True),
        ("utf-8-sig", "Gut? sehr gut", True),
        ("utf-16", "Gut? sehr gut", True),
        ("cp1252", "Schön? sehr schön", False),
        ("ascii", "Gut? sehr gut", False),
    ],
)
def test_a_question_mark_is_a_lost_letter_only_in_a_narrow_encoding(job, encoding, text, is_taken):
    job.new([*as_a_user_has_them(ROWS), Row("p1", "it is good", "", "")])
    job.out.write_text(f"id,source,target\np1,it is good,{text}\n", encoding)
    said = job.run("add", job.out, "--trust")[2]
    assert ("1 added" in said, "question marks" in said) == (is_taken, True)


def test_a_note_in_place_of_the_word_count_is_no_cut_translation(job, send):
    job.new(as_a_user_has_them(ROWS))
    rows = [row | {"words": "n/a"} for row in translated(job.batch(2))]
    assert "2 added" in send(rows, name="back.csv")[2]


def test_a_sample_without_its_label_column_is_told_so(job, send):
    job.new(as_a_user_has_them(ROWS))
    assert "a column called label" in send(only(job.table("label"), "id", "target"))[2]


def test_the_same_files_with_more_labels_add_those_and_overwrite_none(job, write):
    sources, targets = ([row for row in ROWS if bool(row.source) == each] for each in (True, False))

    def files(count, changed=None):
        labels = {row.id: row.label for row in sources + targets[:count]} | (changed or {})
        for flag, rows in (("--source", sources), ("--target", targets)):
            cells = ((row.id, row.source or row.target, labels.get(row.id, "")) for row in rows)
            yield from (flag, write(f"{flag[2:]}.csv", ["id", "text", "label"], cells))

    job.run("new", *files(3))
    first, second, unlabelled = targets[0].id, targets[1].id, sources[-1].id
    edits.enter(ProjectFile(job.path), first, "new", "", ["new"])
    changed = {second: other_class(targets[1]._asdict())["label"], unlabelled: "food"}
    said = job.run("extend", *files(10, changed))[2]
    assert "8 labels of earlier ones" in said and "line 3: the project has another version" in said
    expected = {row.id: row.label for row in targets[:10]} | {first: "new"}
    assert (labels_of(job), job.status()["labelled"]) == (expected, 89)
    job.run("extend", *files(10, changed), "--replace")
    assert labels_of(job) == expected | {second: changed[second]}


def test_a_table_that_comes_back_with_more_source_labels_adds_them_once(job, send):
    job.new(as_a_user_has_them(ROWS))
    sheet = job.table("export")
    place = next(n for n, row in enumerate(sheet) if row["source"] and not row["label"])
    first, then = ([sheet[0], sheet[place] | {"label": label}] for label in ("food", "sport"))
    assert "Source labels: 1 added" in send(first)[2]
    assert send(then)[0] == 2
    send(then, "--replace")
    send(first, "--replace")
    assert (job.table("export")[place]["label"], job.status()["labelled"]) == ("sport", 89)
