"""The README's job and docs/projects.md, as commands and with the estimators."""

from functools import partial
from io import StringIO

import pandas as pd
import pytest

import htla

read_excel = partial(pd.read_excel, engine="calamine")

STATUS = """accuracy accuracy_low accuracy_high scored macro_f1 majority beats_majority by_class
    confusion reviewed_accuracy classes shares labels sampled awaiting_label buy pairs bought words
    terms cost outstanding skipped labelled pool target changed more_may_help agreement held_out
    converged reading digest"""
DEFAULTS = {
    "mu": 0, "lam": 1, "rank": 60, "model": "refined", "encoder": False, "pay": "document",
    "class_shares": None, "strategy": "design", "term_price": 1,
}  # fmt: skip
ENGLISH = ["good food", "a good hotel", "bad food", "a bad hotel", "very good", "very bad"]
LABELS = ["happy", "happy", "unhappy", "unhappy", None, None]
GERMAN = ["das Essen ist gut", "das Zimmer ist schlecht"]


@pytest.fixture
def project(records, output):
    """Runs an action on a new project of 88 labelled, 100 pool and 62 target documents."""
    pd.read_csv(StringIO(output("export --no-translations")))[::4].to_csv("table.csv", index=False)

    def project(action, flags=""):
        """Gives the status afterwards."""
        output(f"project {action} job.htla {flags}")
        return records("project status job.htla")[0]

    return project


def test_the_readmes_job(output, records):
    table = pd.read_csv(StringIO(output("export")))[::3]
    english = table.dropna(subset=["source"])[["source", "label"]]
    messages = table[table["source"].isna()]
    english.set_axis(["Review", "Topic"], axis=1).to_excel("english.xlsx", index=False)
    messages[["target"]].set_axis(["Nachricht"], axis=1).to_excel("messages.xlsx", index=False)

    output("project new job.htla --source english.xlsx --target messages.xlsx --strategy mixed")
    output("project next job.htla --k 10 --out batch.xlsx")
    output("project label job.htla --k 30 --out sample.xlsx")
    batch, sample = read_excel("batch.xlsx"), read_excel("sample.xlsx")
    assert list(batch)[:5] == ["id", "source", "target", "words", "example"]
    assert list(sample)[:3] == ["id", "target", "label"]
    batch.assign(target=batch["source"] + "en").to_excel("batch.xlsx", index=False)
    truth = dict(zip(messages["target"], messages["label"], strict=True))
    sample.assign(label=sample["target"].map(truth)).to_excel("sample.xlsx", index=False)
    output("project add job.htla batch.xlsx")
    output("project add job.htla sample.xlsx")

    (status,) = records("project status job.htla")
    assert set(status) >= set(STATUS.split())
    assert [status[name] for name in ("bought", "terms", "sampled", "scored")] == [10, 10, 30, 30]
    assert set(status["by_class"][0]) >= {"class", "documents", "precision", "recall"}
    output("project predict job.htla --out labels.xlsx")
    labels = read_excel("labels.xlsx")
    columns = "id target label score probability review basis predicted"
    assert list(labels)[:8] == columns.split()
    assert labels["basis"].value_counts().to_dict() == {"person": 30, "calibrated": len(truth) - 30}
    assert set(labels["label"]) == set(status["classes"])


def test_a_projects_settings(project):
    defaults = DEFAULTS | {"seed": 0, "strategy": "mixed"}  # The changelog has the new default.
    assert project("new", "--data table.csv").items() >= defaults.items()
    flags = "--strategy words --term-price 3 --class-shares food=0.5 --table-labels learn"
    changed = {"strategy": "words", "term_price": 3, "class_shares": "food=0.5", "labels": 62}
    assert project("set", f"{flags} --offer-labelled").items() >= (changed | {"pool": 188}).items()
    assert project("set", "--no-offer-labelled --class-shares none")["pool"] == 100


def test_the_settings_that_new_fixes(project):
    fixed = {"seed": 3, "gamma": 1.5, "mu": 1e-4, "lam": 2, "rank": 9, "model": "dmmc"}
    flags = " ".join(f"--{name} {value}" for name, value in fixed.items())
    status = project("new", f"--data table.csv --pay word {flags}")
    assert status.items() >= (fixed | {"pay": "word"}).items()


def test_translations_are_corrected_withdrawn_and_skipped(project, output, records):
    project("new", "--data table.csv --strategy design")
    batch = pd.read_csv(StringIO(output("project next job.htla --k 4")))
    assert list(batch)[:4] == ["id", "source", "target", "words"]
    batch[:2].assign(target=GERMAN).to_csv("first.csv", index=False)
    batch[:1].assign(target="das Brot ist gut").to_csv("better.csv", index=False)
    for action, flags, counts in [
        ("add", "first.csv", [2, 2, 0]),
        ("add", "better.csv --replace", [2, 2, 0]),
        ("withdraw", "1", [1, 3, 0]),
        ("withdraw", "1 --undo", [2, 2, 0]),
        ("skip", batch["id"][3], [2, 1, 1]),
        ("skip", f"{batch['id'][3]} --undo", [2, 2, 0]),
        ("withdraw", "--batch", [2, 0, 0]),
    ]:
        status = project(action, flags)
        assert [status["bought"], status["outstanding"], status["skipped"]] == counts, flags

    first, _ = records("project history job.htla")
    assert set(first) >= {"addition", "time", "translations", "labels", "withdrawn", "id", "target"}
    rows = pd.read_csv(StringIO(output("project export job.htla")), index_col="id")
    assert list(rows)[:6] == ["source", "target", "label", "state", "batch", "replaced"]
    assert rows["target"][batch["id"][0]] == "das Brot ist gut"
    assert GERMAN[0] in rows["replaced"][batch["id"][0]]


def test_a_project_takes_more_documents_words_and_labels(project, records):
    pd.DataFrame({"id": ["a", "b"], "text": GERMAN}).to_csv("more.csv", index=False)
    pd.DataFrame({"id": ["a"], "label": ["hotel"]}).to_csv("labels.csv", index=False)
    pd.DataFrame({"source": ["bread"], "target": ["Brot"]}).to_csv("words.csv", index=False)
    project("new", "--data table.csv")
    status = project("extend", "--target more.csv --glossary words.csv")
    assert (status["target"], status["pairs"], status["bought"]) == (64, 1, 0)
    status = project("add", "labels.csv --random --new-class hotel")
    assert (status["sampled"], "hotel" in status["classes"]) == (1, True)
    assert [row["target"] for row in records("project predict job.htla --data more.csv")] == GERMAN


def test_the_public_names():
    names = """CrossLanguageClassifier InputError Query WeightingClassifier compare load_project
        plot run summarize sweep"""
    assert set(htla.__all__) >= set(names.split())


def test_the_readmes_estimator():
    translator = {"very good": "sehr gut", "very bad": "sehr schlecht"}
    model = htla.CrossLanguageClassifier().fit(ENGLISH, LABELS, target=GERMAN)
    assert model.get_params().items() >= (DEFAULTS | {"gamma": "auto", "random_state": 0}).items()
    model.receive({row: translator[ENGLISH[row]] for row in model.propose(k=2)})
    assert model.predict(GERMAN).tolist() == model.classes_.tolist() == ["happy", "unhappy"]
    assert model.score(GERMAN, ["happy", "happy"], sample_weight=[3, 1]) == 0.75
    assert (model.decision_function(GERMAN) > 0).tolist() == [False, True]
    assert model.predict_proba(GERMAN).sum(axis=1) == pytest.approx([1, 1])
    assert model.transform(GERMAN).shape == model.transform(ENGLISH[:2], language="source").shape


def test_the_estimator_takes_words_and_labels():
    model = htla.CrossLanguageClassifier(
        gamma=0.1, mu=0.0, lam=2.0, rank=5, model="refined", encoder=False, pay="word",
        class_shares={"happy": 0.5}, strategy="words", term_price=2.0, random_state=1,
    )  # fmt: skip
    owned = {"translations": {4: "sehr gut"}, "glossary": {"bad": "schlecht"}}
    (word,) = model.fit(X=ENGLISH, y=LABELS, target=GERMAN, **owned).propose(k=1)
    assert word in model.example(word=word)
    model.receive(translations={word: "Wort"}).receive_labels(labels={0: "happy"}, random=False)
    assert word not in model.propose(k=1)
    assert model.predict(X=GERMAN[:1]).tolist() == ["happy"]


def test_a_weighting_is_learned_saved_and_loaded():
    texts = [f"{topic} {topic}{n % 2} word{n}" for topic in ("sea", "sky", "ice") for n in range(4)]
    sampling = {"classes": 2, "train": 2, "test": 1, "learning_tasks": 5, "penalty": 0.25}
    htla.WeightingClassifier.learn(
        X=texts, y=[text[:3] for text in texts], form="linear", random_state=1, **sampling
    ).save(path="g.json")
    model = htla.WeightingClassifier.load(path="g.json").fit(ENGLISH[:4], LABELS[:4])
    assert model.score(ENGLISH[4:], ["happy", "unhappy"]) == 1
    assert len(model.coef_) == len(model.classes_) == 2
