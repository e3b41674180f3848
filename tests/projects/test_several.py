"""A project with several labels a document, and the recall that a user asks for."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import f1_score

import htla
from htla.datasets.classes import joined, members
from htla.projects import edits
from htla.projects.file import ProjectFile
from htla.projects.held_out import HeldOut
from tests.support.samples import NEEDS, ROOT, german_words, save, several_rows
from tests.support.translator import as_a_user_has_them, two_files

ROWS = several_rows()
TRUTH = {row.id: row.label for row in ROWS if not row.source}


def has(label, need):
    return need in members(label, True)


def sheet(job, action, *more):
    """A workbook that the project writes, as records."""
    status, _, errors = job.run(action, "--out", path := job.out.with_suffix(".xlsx"), *more)
    assert status == 0, errors
    return pd.read_excel(path, engine="calamine", keep_default_na=False).to_dict("records")


def saved(job):
    state = ProjectFile(job.path).read()
    return {state.rows[i].id: state.current(i) for i in state.labels}


@pytest.fixture
def started(job):
    job.new(as_a_user_has_them(ROWS), "--offer-labelled", "--table-labels", "learn")
    job.add(job.batch(40), ROWS)
    return job


@pytest.fixture
def sampled(started):
    started.label({row["id"]: TRUTH[row["id"]] for row in started.table("label", "--k", 80)})
    return started


def test_the_readmes_commands_route_a_hotlines_messages(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    two_files(ROWS, tmp_path)[1].rename("messages.xlsx")
    translations = german_words() | {row.source: row.target for row in ROWS}
    needs = {row.target: members(row.label, True) for row in ROWS}
    readme = (ROOT / "README.md").read_text()
    for line in re.findall(r"^    htla (project [^#\n]*)", readme, re.MULTILINE):
        *_, last = words = line.split()
        if "add" in words:
            back = pd.read_excel(last, engine="calamine")
            if "source" in back:
                back["target"] = back["source"].map(translations)
            else:
                back[NEEDS] = [["x" * (n in needs[text]) for n in NEEDS] for text in back["target"]]
            back.to_excel(last, index=False)
        status, _, errors = command(*words)
        assert status == 0, errors
    routed = pd.read_excel("labels.xlsx", engine="calamine").query("basis == 'calibrated'")
    true = [[need in needs[text] for need in NEEDS] for text in routed["target"]]
    assert f1_score(true, routed[NEEDS], average="macro") > 0.65


def test_the_output_and_the_score(sampled):
    status, rows = sampled.status(), pd.DataFrame(sampled.table("predict"))
    assert (status["classes"], status["measure"], status["beats_majority"]) == (
        NEEDS,
        "macro_f1",
        True,
    )
    assert status["reading"].startswith("Macro-F1") and "Warning" not in status["reading"]
    assert list(rows)[-4:] == [*(f"p_{need}" for need in NEEDS), "project"]
    assert set(rows["label"]) >= {"none", "food", "food; health"}
    guessed = rows[rows["basis"] == "calibrated"]
    for each in status["by_class"]:
        need = each["class"]
        assert each["predicted"] == sum(has(label, need) for label in rows["label"])
        true, given = (
            x.map(lambda label, need=need: has(label, need))
            for x in (guessed["id"].map(TRUTH), guessed["label"])
        )
        assert each["recall_low"] <= given[true].mean() <= each["recall_high"]
        assert each["precision_low"] <= true[given].mean() <= each["precision_high"]
        chances = guessed[f"p_{need}"].astype(float)
        assert chances[given].min() >= chances[~given].max()
    flagged = guessed["review"] == "True"
    risks = guessed["risk"].astype(float)
    assert (flagged.mean(), risks[flagged].min() >= risks[~flagged].max()) == (0.2, True)
    pairs = zip(guessed["id"].map(TRUTH), guessed["label"], strict=True)
    missed = np.array(
        [len({*members(true, True)} - {*members(given, True)}) for true, given in pairs]
    )
    assert missed[flagged].sum() > 1.5 * 0.2 * missed.sum()

    model = htla.load_project(sampled.path)
    assert list(map(joined, model.predict(guessed["target"]))) == guessed["label"].tolist()


def test_a_recall_says_what_it_costs_and_what_the_sample_cannot_promise(sampled):
    before = {each["class"]: each["predicted"] for each in sampled.status()["by_class"]}
    _, _, said = sampled.run("set", "--recall", "Money=95%")
    status, rows = sampled.status(), sampled.table("predict")
    after = {each["class"]: each["predicted"] for each in status["by_class"]}
    assert after["money"] > before["money"] and after["food"] == before["food"]
    routed = sum(row["label"] != "none" for row in rows)
    assert (
        f"To catch 95% of money, {routed} of 240 documents are routed: {after['money']} to" in said
    )
    assert "too few examples to promise that recall: money has" in said and "needs 59" in said
    caught = [
        has(r["label"], "money") for r in rows if r["predicted"] and has(TRUTH[r["id"]], "money")
    ]
    assert np.mean(caught) > 0.88
    assert htla.load_project(sampled.path).recall == {"Money": 0.95}

    assert "too few" not in sampled.run("set", "--recall", "0.6")[2]
    assert sampled.status()["asked_recall"] == dict.fromkeys(NEEDS, 0.6)
    sampled.run("set", "--recall", "none")
    assert {each["class"]: each["predicted"] for each in sampled.status()["by_class"]} == before


@pytest.mark.parametrize(
    ("recall", "cause"),
    [("mony=0.9", "nearest is 'money'"), ("90", "up to 1"), ("0", "above 0"), ("a", "as in")],
)
def test_a_wrong_recall(started, recall, cause):
    status, _, errors = started.run("set", "--recall", recall)
    assert (status, cause in errors, started.status()["recall"]) == (2, True, None)


def test_two_classes_of_which_one_is_rare(job):
    rows = [r for n, r in enumerate(several_rows(900)) if n % 2 or "food" not in r.label]
    rows = [row._replace(label="food" if "food" in row.label else "other") for row in rows]
    truth = {row.id: row.label for row in rows}
    job.new(as_a_user_has_them(rows), "--offer-labelled")
    job.add(job.batch(40), rows)
    job.label({row["id"]: truth[row["id"]] for row in job.table("label", "--k", 120)})
    job.run("set", "--recall", 0.9)
    status = job.status()
    # It is hardly more accurate than always saying "other", and far better than guessing.
    assert status["accuracy"] < status["majority"] + 0.03
    assert (status["beats_majority"], status["asked_recall"]) == (True, {"food": 0.9})
    guessed = pd.DataFrame(job.table("predict")).query("predicted != ''")
    assert (guessed["label"] == "food")[guessed["id"].map(truth) == "food"].mean() > 0.8
    assert guessed[["p_food", "p_other"]].astype(float).sum(axis=1).round(3).eq(1).all()
    assert (guessed["review"] == "True").mean() >= 0.19


@pytest.mark.parametrize("style", ["x", "x and none", "1 and 0", "label", "no label column"])
def test_a_sample_comes_back_in_its_columns(started, send, style):
    rows = sheet(started, "label", "--k", 30)
    assert list(rows[0]) == ["id", "target", "label", *NEEDS, "none", "project"]
    rows.sort(key=lambda row: TRUTH[row["id"]] != "none")
    for row in rows:
        names = members(TRUTH[row["id"]], True)
        if style == "label":
            row["label"] = ", ".join(reversed(names)).upper() or "None"
        else:
            row |= {n: int(n in names) if style == "1 and 0" else "x" * (n in names) for n in NEEDS}
            row["none"] = "x" * (style == "x and none" and not names)
        if style == "no label column":
            del row["label"]
    assert send(rows)[0] == 0
    assert saved(started) == {row["id"]: TRUTH[row["id"]] for row in rows}


def test_a_sheet_that_is_half_done_leaves_the_rest_open_and_is_not_overwritten(
    started, send, tmp_path
):
    rows = sheet(started, "label", "--k", 30)
    rows[1]["food"] = rows[4]["money"] = "x"
    started.out.with_suffix(".xlsx").unlink()
    pd.DataFrame(rows).to_excel(path := tmp_path / "half.xlsx", index=False)
    assert "holds labels that are not in the project" in started.run("label", "--out", path)[2]
    assert "Still to label in the sample: 25" in send(rows)[2]
    assert list(saved(started).values()) == ["none", "food", "none", "none", "money"]


def test_predictions_are_corrected_in_either_place(sampled, send):
    before, rows = (
        saved(sampled),
        [row for row in sheet(sampled, "predict") if row["label"] == "food"],
    )
    rows = [row for row in rows if row["predicted"]][:6]
    assert [rows[0][need] for need in NEEDS] == [1, 0, 0]
    rows[0]["money"], rows[1]["label"], rows[2]["food"] = "x", "money / health", ""
    rows[3] |= {"label": "health", "money": 1}
    rows[4]["label"] = "Food;"
    _, _, said = send(rows)
    new = {id_: label for id_, label in saved(sampled).items() if id_ not in before}
    assert new == {
        row["id"]: x for row, x in zip(rows, ["food; money", "health; money", "none"], strict=False)
    }
    assert "line 5: the label and the classes' columns disagree" in said
    assert "not used" not in said and "not taken: 2 predictions" in said


def test_a_class_may_have_the_name_of_one_of_our_columns(job, send):
    rows = [
        row._replace(label=joined(members(row.label.replace("food", "score"), True)))
        for row in ROWS
    ]
    job.new(as_a_user_has_them(rows))
    (row,) = sheet(job, "label", "--k", 1)
    assert send([row | {"class score": "x"}])[0] == 0
    assert saved(job) == {row["id"]: "score"}


def test_an_unknown_class_in_a_list(sampled):
    id_ = next(each for each in TRUTH if each not in saved(sampled))
    assert "'watr' is no class" in sampled.label({id_: "food; watr"})[2]
    assert sampled.label({id_: "food; water"}, "--new-class", "water")[0] == 0
    assert "p_water" in sampled.table("predict")[0]
    edits.enter(ProjectFile(sampled.path), id_, "Water, money", "food; water")
    assert saved(sampled)[id_] == "money; water"


def test_an_export_starts_the_same_project(sampled, command, tmp_path):
    sampled.table("export")
    command("project", "new", other := tmp_path / "other.htla", "--data", sampled.out)
    old, new = (ProjectFile(path).read() for path in (sampled.path, other))
    assert (new.several, new.target_labels.labels) == (True, old.target_labels.labels)


def test_a_project_of_single_labels_can_take_several_later(job, tmp_path):
    single = [
        row._replace(label="") if ";" in row.label else row for row in as_a_user_has_them(ROWS)
    ]
    job.new(single)
    listed = next(id_ for id_, label in TRUTH.items() if ";" in label)
    assert "`htla project set --several-labels yes`" in job.label({listed: TRUTH[listed]})[2]
    job.run("set", "--several-labels", "yes")
    source = save([row for row in ROWS if row.source], tmp_path / "again.csv")
    assert job.run("extend", "--source", source)[0] == 0
    status = job.status()
    assert (status["classes"], status["labelled"]) == (NEEDS, 240)
    assert "whose meaning would change" in job.run("set", "--several-labels", "no")[2]


def test_a_classs_interval_covers_and_is_clopper_and_pearsons_with_no_others():
    def by_class(hits, count, others):
        predictions = np.array(["a"] * hits + ["none"] * (count - hits))
        held_out = HeldOut(np.full(count, "a"), predictions, np.zeros(count), others, True)
        (row,) = held_out.record()["by_class"]
        return row["recall_low"], row["recall_high"]

    assert by_class(9, 17, 0) == pytest.approx(binomtest(9, 17).proportion_ci())
    rng, bounds = np.random.default_rng(0), np.array([by_class(hits, 12, 40) for hits in range(13)])
    for recall in (0.35, 0.85, 0.97):
        (low, high), reached = (
            bounds[rng.binomial(12, recall, 4_000)].T,
            rng.binomial(40, recall, 4_000) / 40,
        )
        assert np.mean((low <= reached) & (reached <= high)) > 0.95


def test_guessing_does_not_beat_guessing():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(20):
        truth, guesses = rng.choice(["rare", "usual"], (2, 150), p=[0.15, 0.85])
        verdicts.append(HeldOut(truth, guesses, np.zeros(150), 0).record("macro_f1"))
    assert sum(each["beats_majority"] for each in verdicts) <= 2
