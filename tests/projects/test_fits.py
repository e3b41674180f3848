"""Stored fits save the work, and change no result."""

import shutil

import numpy as np
import pytest

import htla
from htla.active import learner
from htla.models import featurized, training
from htla.projects import fits
from tests.support.samples import save, small_rows
from tests.support.translator import as_a_user_has_them

ROWS = small_rows()
TRUTH = {row.id: row.label for row in ROWS}


@pytest.fixture
def grown(job, folders):
    job.new(as_a_user_has_them(ROWS))
    for _ in range(4):
        job.add(job.batch(6))
    job.label({row["id"]: TRUTH[row["id"]] for row in job.table("label", "--k", 20)})
    return job


def test_a_command_fits_only_what_is_new(grown, monkeypatch, tmp_path):
    solves, complete = [], learner.complete
    monkeypatch.setattr(learner, "complete", lambda *given: solves.append(1) or complete(*given))
    batch = grown.batch(6)
    assert len(solves) == 1
    for part in (batch[:2], batch[2:]):
        grown.add(part)
        labels = grown.table("predict")
    assert len(solves) == 3
    grown.status()

    for owner, name in (
        (learner, "complete"), (training.Trainer, "fit"),
        (featurized, "word_svm_scores"), (featurized.SourceClassifier, "fit"),
    ):  # fmt: skip
        monkeypatch.setattr(owner, name, None)
    assert grown.run("predict", "--data", save(ROWS[-3:], tmp_path / "new.csv"))[0] == 0
    htla.load_project(grown.path).predict_proba(["Das Brot"])
    monkeypatch.setattr(fits, "FeaturizedTask", None)
    assert grown.table("predict") == labels
    assert grown.status()["scored"] == 20


@pytest.mark.parametrize("loss", ["deleted", "damaged"])
def test_the_results_are_those_with_no_stored_fit(grown, folders, loss, monkeypatch, tmp_path):
    content = grown.path.read_bytes()
    with_fits = grown.table("predict"), grown.status(), grown.batch(8)
    grown.path.write_bytes(content)
    monkeypatch.setenv("HTLA_CACHE", str(other := tmp_path / "other"))
    if loss == "damaged":  # A copy, since a real command would have closed the cache by now.
        for path in shutil.copytree(folders[1] / "fits", other / "fits").iterdir():
            path.write_bytes(path.read_bytes()[:5_000])
    assert (grown.table("predict"), grown.status(), grown.batch(8)) == with_fits


def test_random_needs_no_fit_and_a_new_price_or_label_no_new_completion(grown, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(learner, "complete", None)
        assert grown.run("set", "--strategy", "random")[0] == 0
        assert len(grown.batch(6)) == 6
    grown.table("predict")
    monkeypatch.setattr(learner, "complete", None)
    assert grown.run("set", "--term-price", 3)[0] == 0
    grown.label({row["id"]: TRUTH[row["id"]] for row in grown.table("label", "--k", 5)})
    assert sum(row["basis"] == "person" for row in grown.table("predict")) == 25


def test_a_corrected_translation_is_not_served_the_old_fit(grown):
    before, first = (
        grown.table("predict"),
        next(r for r in grown.table("export") if r["batch"] == "1"),
    )
    grown.add(
        [{name: first[name] for name in ("id", "source", "target")}],
        [r._replace(target="Der Ball") for r in ROWS],
        "--replace",
    )
    assert grown.table("predict") != before


def test_a_loaded_project_is_the_project(grown):
    model, sources = htla.load_project(grown.path), [row for row in ROWS if row.source]
    rows = [row for row in grown.table("predict") if row["basis"] != "person"]
    texts = [row["target"] for row in rows]
    assert model.predict(texts).tolist() == [row["label"] for row in rows]
    expected = [float(row["probability"]) for row in rows]
    np.testing.assert_allclose(model.predict_proba(texts).max(axis=1), expected, atol=0.01)
    picks = model.propose(5)
    assert [sources[row].id for row in picks] == [row["id"] for row in grown.batch(5)]
    model.receive({row: sources[row].target for row in picks}).receive_labels({0: "food"})
    assert model.predict_proba(texts).shape == (len(texts), 5)


def test_a_loaded_project_with_labels_alone_proposes_as_the_project_does(job, folders):
    job.new(as_a_user_has_them(ROWS))
    job.label({row["id"]: TRUTH[row["id"]] for row in job.table("label", "--k", 20)})
    sources, picks = [row for row in ROWS if row.source], htla.load_project(job.path).propose(10)
    assert [sources[row].id for row in picks] == [row["id"] for row in job.batch(10)]
