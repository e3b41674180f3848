"""Buying labels, and the score and the probabilities that they give."""

import json
from collections import Counter

import numpy as np
import openpyxl
import pytest
from scipy.stats import binomtest
from sklearn.metrics import f1_score

import htla
from htla.projects import edits
from htla.projects.file import ProjectFile
from htla.projects.held_out import HeldOut, share_interval
from htla.tables.writing import table_bytes
from tests.support.office import saved_by_libreoffice
from tests.support.samples import save, skewed_rows
from tests.support.translator import as_a_user_has_them, unmarked, untranslated

ROWS = skewed_rows()
TRUTH = {row.id: row.label for row in ROWS if not row.source}
ASSUMES = "htla assumes that the target documents have the classes in the source's shares"


@pytest.fixture
def paired(job):
    job.new(as_a_user_has_them(ROWS))
    job.add(job.batch(60), ROWS)
    return job


def truth_of(rows):
    return {row["id"]: TRUTH[row["id"]] for row in rows}


def predicted(job):
    return json.loads(job.run("predict", "--format", "json")[1])


def accuracy(rows):
    return np.mean([TRUTH[row["id"]] == row["label"] for row in rows if row["basis"] != "person"])


def rewritten(path, rows):
    path.write_bytes(table_bytes(path.name, list(rows[0]), [list(row.values()) for row in rows]))
    return path


def test_labels_mend_a_skewed_project_as_they_do_the_estimator(paired):
    assert ASSUMES in paired.run("status")[1]
    assert ASSUMES in paired.run("predict")[2]
    before, status = predicted(paired), paired.status()
    assert {row["basis"] for row in before} == {"unchecked"}
    assert (status["accuracy"], status["labels"], status["buy"]) == (None, 0, "labels")

    sample = paired.table("label", "--k", 100)
    assert (list(sample[0]), {row["label"] for row in sample}) == (
        ["id", "target", "label", "project"],
        {""},
    )
    assert paired.label(truth_of(sample))[::2] == (0, "htla: Labels: 100 added.\n")
    after, status = predicted(paired), paired.status()
    model = htla.CrossLanguageClassifier().fit(
        *zip(*((row.source, row.label) for row in ROWS if row.source), strict=True),
        target=(texts := [row["target"] for row in after]),
    )
    sources = [row for row in ROWS if row.source]
    model.receive({row: sources[row].target for row in model.propose(60)})
    model.receive_labels({n: row["label"] for n, row in enumerate(after) if not row["predicted"]})
    guesses = zip(after, model.predict(texts), strict=True)
    assert all(row["predicted"] in ("", guess) for row, guess in guesses)
    assert accuracy(before) + 0.2 < accuracy(after)
    assert status["accuracy_low"] < accuracy(after) < status["accuracy_high"]
    assert status["majority"] == max(Counter(truth_of(sample).values()).values()) / 100
    assert Counter(row["basis"] for row in after) == {"person": 100, "calibrated": 150}
    assert {row["id"]: row["label"] for row in after if row["basis"] == "person"} == truth_of(
        sample
    )

    assert accuracy([row for row in after if row["review"]]) < accuracy(after)
    guessed = [row["probability"] for row in after if row["basis"] != "person"]
    assert np.mean(guessed) == pytest.approx(accuracy(after), abs=0.1)
    text = paired.run("status")[1]
    assert all(
        part in text for part in ("95% interval", "Macro-F1", "precision", "confusion matrix")
    )
    assert not any(part in text for part in (ASSUMES, "Agreement", "later half"))
    assert None not in (status["agreement"], status["changed"], status["more_may_help"])


def test_labels_that_mean_nothing_get_no_good_score_and_a_warning(paired):
    rng, classes = np.random.default_rng(0), sorted(set(TRUTH.values()))
    paired.label({row["id"]: rng.choice(classes) for row in paired.table("label", "--k", 150)})
    status = paired.status()
    assert (status["accuracy"] < 0.32, status["beats_majority"]) == (True, False)
    for text in (status["reading"], paired.run("predict")[2]):
        assert "better than always giving the commonest class" in text


def test_the_tables_labels_only_score_if_the_user_says_so(paired):
    blind = predicted(paired)
    paired.path.unlink()
    paired.new(untranslated(ROWS))
    paired.add(paired.batch(60), ROWS)
    assert unmarked(predicted(paired)) == unmarked(blind)
    status = paired.status()
    assert (status["accuracy"], status["labels"]) == (accuracy(blind), 0)
    labels = [row["label"] for row in blind]
    assert status["macro_f1"] == pytest.approx(
        f1_score(list(TRUTH.values()), labels, average="macro")
    )
    assert status["confusion"]["food"]["sport"] == list(
        zip(TRUTH.values(), labels, strict=True)
    ).count(("food", "sport"))
    assert "is no better than always" in status["reading"]

    paired.run("export", "--out", paired.out)
    assert (paired.run("add", paired.out)[0], paired.status()["labels"]) == (0, 0)
    asked = truth_of(paired.table("label", "--k", 3))
    assert (
        "3 added"
        in paired.run("add", save([row for row in ROWS if row.id in asked], paired.out))[2]
    )
    paired.run("set", "--table-labels", "learn")
    assert [paired.status()[name] for name in ("labels", "scored")] == [250, 250]
    paired.run("set", "--table-labels", "sample")
    assert status["majority"] < paired.status()["accuracy"] < 0.97


def with_own_labels(job, labels, *flags):
    """A project with no option given, whose target file has these labels."""
    rows = [r if r.source else r._replace(label=labels.get(r.id, "")) for r in untranslated(ROWS)]
    job.path.unlink(missing_ok=True)
    said = job.run("new", "--data", save(rows, job.out.with_name("own.csv")), *flags)[2]
    job.run("add", save([row for row in ROWS if row.source and row.target][:60], job.out))
    return said


def test_the_target_files_labels_are_kept_learnt_and_cross_validated(job):
    given = dict(list(TRUTH.items())[:100])
    with_own_labels(job, given, "--table-labels", "score")
    blind = [row for row in predicted(job) if row["id"] not in given]
    with_own_labels(job, given)
    rows, status = predicted(job), job.status()
    assert {row["id"]: row["label"] for row in rows if row["basis"] == "person"} == given
    assert (status["scored"], status["sampled"], status["strategy"]) == (100, 0, "mixed")
    assert accuracy(blind) + 0.1 < accuracy(rows)
    assert status["accuracy_low"] < accuracy(rows) < status["accuracy_high"]

    rng = np.random.default_rng(0)
    with_own_labels(job, {id_: rng.choice(status["classes"]) for id_ in given})
    assert job.status()["accuracy"] < 0.35
    job.label(truth_of(job.table("label", "--k", 25)))
    assert job.status()["scored"] == 25


def test_labels_that_favour_a_class_do_not_make_it_common(job):
    sport = {id_: label for id_, label in TRUTH.items() if label == "sport"}
    chosen = sport | dict([each for each in TRUTH.items() if each[1] == "food"][:8])
    with_own_labels(job, {})
    assumed = job.status()["shares"]
    with_own_labels(job, chosen)
    assert (len(chosen) >= 20, job.status()["shares"]) == (True, assumed)
    with_own_labels(job, chosen, "--table-labels", "sample")
    assert job.status()["shares"]["sport"] > assumed["sport"] + 0.1


@pytest.mark.parametrize(("filler", "real"), [("-1", 0), ("-1", 200), ("offen", 30), ("0", 0)])
def test_a_value_that_only_fills_the_target_files_cells_is_no_label(job, filler, real):
    labels = dict.fromkeys(TRUTH, filler) | dict(list(TRUTH.items())[:real])
    assert f"with '{filler}' count as unlabelled" in with_own_labels(job, labels)
    assert (job.status()["scored"], filler in job.status()["classes"]) == (real, False)
    with_own_labels(job, labels, f"--new-class={filler}")
    assert filler in job.status()["classes"]


def test_predictions_that_come_back_as_a_target_file_bring_only_a_persons_labels(paired):
    rows = paired.table("predict")
    rows[0]["label"] = "food" if rows[0]["label"] != "food" else "sport"
    paired.run("set", "--table-labels", "learn")
    said = paired.run("extend", "--target", rewritten(paired.out, rows))[2]
    assert ("own prediction, which is no label" in said, paired.status()["labels"]) == (True, 1)


def test_a_source_label_that_says_there_is_none_is_no_class(job):
    rows = [r._replace(label=r.label or "TBD") if r.source else r for r in as_a_user_has_them(ROWS)]
    assert "with 'TBD' count as unlabelled" in job.new(rows)[2]
    assert ("TBD" in job.status()["classes"], len(job.batch(3))) == (False, 3)


def test_there_is_no_probability_until_there_is_evidence(paired, write):
    def claims():
        rows = [row for row in predicted(paired) if row["basis"] != "person"]
        return {(row["basis"], row["probability"] is None) for row in rows}

    assert "label --k 30" in paired.run("next")[2]
    assert claims() == {("unchecked", True)}
    assert all(row["review"] for row in predicted(paired))
    paired.run("set", "--class-shares", "food=0.7")
    assert claims() == {("rough", False)}
    paired.run("set", "--class-shares", "none")
    sample = paired.table("label", "--k", 20)
    paired.label(truth_of(sample[:19]))
    assert claims() == {("unchecked", True)}
    paired.label(truth_of(sample))
    assert claims() == {("calibrated", False)}
    later = write("later.csv", ["text"], ([f"Das Brot {n}"] for n in range(100)))
    paired.run("extend", "--target", later)
    assert [row["basis"] == "unchecked" for row in predicted(paired)] == [False] * 250 + [
        True
    ] * 100


def test_a_new_project_asks_for_a_sample_beside_the_first_batch(job):
    job.new(as_a_user_has_them(ROWS), "--strategy", "mixed")
    assert "Beside the first batch, have 30 random documents labelled" in job.run("status")[1]
    job.run("label", "--k", 30)
    assert "Beside the first batch" not in job.run("status")[1]


def test_given_shares_are_respected_and_checked_against_the_sample(paired):
    assert paired.run("set", "--class-shares", "fod=0.7")[0] == 2
    paired.run("set", "--class-shares", "Sport=70%")
    labels = Counter(row["label"] for row in predicted(paired))
    assert labels["sport"] / labels.total() == pytest.approx(0.7, abs=0.12)
    assert ASSUMES not in paired.status()["reading"]
    paired.label(truth_of(paired.table("label", "--k", 30)))
    assert "The sample contradicts the share" in paired.status()["reading"]
    paired.run("set", "--class-shares", "none")
    assert paired.status()["shares"]["food"] > 0.5


def test_a_sample_stays_until_it_is_answered_or_skipped(job):
    job.new(as_a_user_has_them(ROWS))
    first = job.table("label", "--k", 10)
    assert job.table("label", "--k", 10) == job.table("label") == first
    assert "Still to label in the sample: 6" in job.label(truth_of(first[:4]))[2]
    assert job.run("skip", first[4]["id"])[0] == 0
    assert job.table("label", "--k", 10) == first[5:]
    larger = job.table("label", "--k", 12)
    assert (larger[:5], len(larger)) == (first[5:], 7)
    job.label(truth_of(larger))
    rest = job.table("label", "--k", 999)
    assert len(rest) == 250 - 12
    assert not truth_of(rest).keys() & truth_of(first + larger)


def test_chosen_labels_teach_but_give_no_shares_and_no_score(paired):
    shares = paired.status()["shares"]
    chosen = {id_: label for id_, label in TRUTH.items() if label == "sport"}
    assert "not from the random sample" in paired.label(chosen)[2]
    status = paired.status()
    assert (status["labels"], status["shares"], status["accuracy"]) == (len(chosen), shares, None)
    assert not chosen.keys() & truth_of(paired.table("label", "--k", 200))
    paired.label(chosen, "--random")
    assert paired.status()["scored"] == len(chosen)


def test_labels_alone_are_enough_to_predict(job):
    job.new(as_a_user_has_them(ROWS))
    job.label(truth_of(job.table("label")))
    assert accuracy(predicted(job)) > 0.65
    job.run("set", "--price", 0.01)
    assert job.status()["buy"] == "translations"
    assert len(job.batch(3)) == 3


def test_a_label_is_corrected_and_withdrawn_and_stays_on_record(job):
    job.new(as_a_user_has_them(ROWS))
    (id_,) = truth_of(job.table("label", "--k", 1))

    def exported():
        (row,) = (row for row in job.table("export") if row["id"] == id_)
        return row["label"], row["state"], row["replaced"]

    job.label({id_: " FOOD. "})
    assert "1 already there" in job.label({id_: "food"})[2]
    assert "--replace" in job.label({id_: "sport"})[2]
    job.label({id_: "sport"}, "--replace")
    assert exported() == ("sport", "sampled", '["food"]')
    assert "Addition 3 (1 label from labels.csv) is withdrawn" in job.run("withdraw")[2]
    assert exported() == ("food", "sampled", '["sport"]')
    edits.enter(ProjectFile(job.path), id_, "", "food")
    assert exported() == ("", "outstanding", '["food", "sport"]')


@pytest.mark.parametrize("model", ["refined", "dmmc"])
def test_an_unknown_class_is_asked_about_and_then_learnt(job, model):
    rows = [row for row in ROWS if not (row.source and row.label == "food")]
    job.new(as_a_user_has_them(rows), "--model", model)
    job.add(job.batch(30), ROWS)
    labels, before = truth_of(job.table("label", "--k", 60)), job.path.read_bytes()
    status, _, errors = job.label(labels)
    assert (status, errors.count("\n"), job.path.read_bytes()) == (2, 1, before)
    assert "'food' is no class" in errors and "--new-class" in errors
    assert job.label(labels, "--new-class", "food")[0] == 0
    assert "food" in job.status()["classes"]
    assert accuracy(predicted(job)) > 0.65


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("T1", "Ein anderer Text", "food"), "the target does not match"),
        (("T999", "", "food"), "is unknown"),
        (("L2", "", "food"), "is a source document"),
    ],
)
def test_one_bad_label_is_named_and_nothing_is_added(job, row, cause):
    job.new(as_a_user_has_them(ROWS))
    job.out.write_bytes(table_bytes("a.csv", ["id", "target", "label"], [("T2", "", "food"), row]))
    status, _, errors = job.run("add", job.out)
    assert (status, "line 3" in errors, cause in errors) == (2, True, True)
    assert not ProjectFile(job.path).read().log


def test_a_partial_batch_with_a_label_column_and_no_sources_is_still_translations(job):
    job.new(as_a_user_has_them(ROWS))
    first, second = (row["id"] for row in job.batch(2))
    rows = [(first, "Das Brot", "food"), (second, "", "sport")]
    job.out.write_bytes(table_bytes("a.csv", ["id", "target", "label"], rows))
    assert "Translations: 1 added. Still untranslated: line 3." in job.run("add", job.out)[2]


def test_of_returned_predictions_only_a_persons_changes_are_labels(paired):
    rows = paired.table("predict")
    assert "nothing changed" in paired.run("add", paired.out)[2]
    rows[0]["label"], rows[1]["predicted"] = "food" if rows[0]["label"] != "food" else "sport", ""
    assert paired.run("add", rewritten(paired.out, rows))[2].startswith("htla: Labels: 2 added.\n")
    assert paired.status()["scored"] == 0
    released = [{name: row[name] for name in ("id", "target", "label", "score")} for row in rows]
    assert "looks like predictions" in paired.run("add", rewritten(paired.out, released))[2]


@pytest.mark.parametrize("suffix", ["", pytest.param("ods", marks=pytest.mark.slow)])
def test_a_workbook_offers_the_classes_and_comes_back(job, tmp_path, suffix):
    job.new(
        as_a_user_has_them(
            [row._replace(label=row.label and f"={row.label}, {'x' * 60}") for row in ROWS]
        )
    )
    job.run("label", "--k", 3, "--out", path := tmp_path / "sample.xlsx")
    book = openpyxl.load_workbook(path)
    (rule,) = book.active.data_validations.dataValidation
    title, cells = rule.formula1.split("!")
    classes = [cell for (cell,) in book[title.strip("'")][cells.replace("$", "")]]
    assert (str(rule.sqref), [cell.value for cell in classes]) == ("C2:C4", job.status()["classes"])
    assert {cell.data_type for cell in classes} == {"s"}
    book.active["C2"], book.active["C2"].data_type = classes[0].value, "s"
    book.save(path)
    assert "holds labels that are not in the project" in job.run("label", "--out", path)[2]
    returned = saved_by_libreoffice(path, suffix) if suffix else path
    assert (
        job.run("add", returned)[2] == "htla: Labels: 1 added. Still to label in the sample: 2.\n"
    )


def test_a_document_that_shares_nothing_is_flagged_however_probable_its_label(job, tmp_path):
    strange = ["Привет, как дела", "🙂🙂", "xqzv wkjhq", "這是什麼"]
    rows = [ROWS[-1]._replace(id=f"S{n}", target=text, label="") for n, text in enumerate(strange)]
    job.new([*as_a_user_has_them(ROWS), *rows], "--class-shares", "food=0.99")
    job.add(job.batch(60), ROWS)
    inside, new = (
        job.table("predict"),
        job.table("predict", "--data", save(rows, tmp_path / "n.csv")),
    )
    for row in (*inside[-4:], *new):
        assert (row["review"], float(row["probability"]) > 0.6) == ("True", True)
    assert sum(row["review"] == "True" for row in inside) < 25


def test_the_interval_is_wilsons_and_covers_the_other_documents_accuracy():
    wilson = binomtest(70, 100).proportion_ci(method="wilson")
    assert share_interval(70, 100, 0) == pytest.approx(wilson)
    rng = np.random.default_rng(0)
    cases = (30, 200, 0.6), (100, 150, 0.8), (100, 10_000, 0.7), (100, 20, 0.7), (200, 5, 0.6)
    for scored, others, truth in cases:
        measured, reached = (rng.binomial(n, truth, 2_000) / n for n in (scored, others))
        bounds = {
            each: share_interval(round(each * scored), scored, others) for each in set(measured)
        }
        low, high = np.transpose([bounds[each] for each in measured])
        # Few documents have few accuracies to take, so no interval has just 95%.
        assert (
            0.935
            < np.mean((low <= reached) & (reached <= high))
            < (0.975 if others > 99 else 0.995)
        )


def test_reviewing_mends_the_riskiest_labels_first():
    held_out = HeldOut(np.array([*"aaab"]), np.array([*"bbab"]), np.array([0.1, 0.8, 0.2, 0.5]), 0)
    curve = held_out.record()["reviewed_accuracy"]
    assert curve[::5] == [0.5, 0.75, 0.75, 0.75, 1]
