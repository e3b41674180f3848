"""Labels as a strategy, money in the records, and the run of every route."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier

import htla
from htla.compute.splits import Splits
from htla.datasets import load
from htla.datasets.task import Oracle, Scorer
from htla.experiments.routes_run import FOLDS, RoutesRun, source_metrics
from htla.features.text import fold_text
from htla.models.source_classifier import PENALTY
from htla.settings import LearnerConfig
from htla.settings.prices import Prices
from tests.support.samples import corpus_of, german_words, lexicon_of, save, small_rows

SMALL = {"k": 10, "rounds": 2, "seeds": 1, "rank": 20}


@pytest.fixture
def table(tmp_path):
    return save(small_rows(), tmp_path / "t.csv")


def run_of(prices=None, rows=None, **config):
    lexicon = replace(lexicon_of(), free=german_words())
    splits = Splits(corpus_of(rows or small_rows()))
    return RoutesRun(
        splits, range(1), LearnerConfig(rank=20, **config), lexicon, prices or Prices()
    )


def test_a_round_of_labels_buys_no_translation_and_money_counts_all_that_was_bought(table):
    prices = {"price": 0.2, "word_price": 0.5, "label_price": 2, "currency": "EUR"}
    options = SMALL | prices | {"labels": 5, "lexicon": "aligned"}
    records = htla.run(table, strategy="labels,design,words", **options).set_index("strategy")
    assert records.loc["labels", ["pairs", "labels", "money"]].to_numpy().tolist() == [
        [0, 15, 30],
        [0, 25, 50],
    ]
    assert records["money"]["words"].tolist() == [15, 20]
    assert records["money"]["design"].tolist() == pytest.approx(
        10 + 0.2 * records["words"]["design"]
    )
    by_document = htla.run(table, strategy="design", per="document", price=5, **SMALL)
    assert by_document["money"].tolist() == [50, 100]


def test_labels_compare_with_random_in_money_and_later_rounds_change_no_earlier_one(table):
    records = htla.run(table, strategy="random,labels", **SMALL | {"rounds": 9})
    assert records["labels"].max() == int(0.6 * 62)
    shorter = htla.run(table, strategy="random,labels", **SMALL)
    assert shorter["accuracy"].tolist() == records.query("round <= 2")["accuracy"].tolist()
    assert set(htla.summarize(records)["saved_in"]) == {"money"}
    assert htla.plot(records).data[-1].x[:2] == (2.5, 5)


@pytest.mark.slow
def test_all_routes_are_scored_on_the_same_documents_and_none_paid_to_label_them(monkeypatch):
    scored, metrics = set(), Scorer.metrics

    def note(scorer, predictions):
        scored.add(frozenset(np.flatnonzero(scorer._labelled).tolist()))
        return metrics(scorer, predictions)

    monkeypatch.setattr(Scorer, "metrics", note)
    records = run_of(labels=7).run()
    (rows,) = scored
    picks = records.query("strategy == 'labels'")["picks"].sum()
    bought = {int(id_.removeprefix("label:")) for id_ in picks}
    assert (len(rows), len(bought), rows & bought) == (22, 33, set())
    assert set(records["strategy"]) == {
        "start", "dictionary", "translating", "mixed", "design", "random", "labels",
    }  # fmt: skip
    scores = records.groupby("strategy")["accuracy"].last()
    assert scores["dictionary"] > scores["start"] < scores["labels"]


def test_labels_alone_see_no_translation_and_no_label_that_they_have_not_bought(
    tmp_path, monkeypatch
):
    asked, translate = [], Oracle.translate
    monkeypatch.setattr(Oracle, "translate", lambda o, ids: asked.extend(ids) or translate(o, ids))
    first = htla.run(save(small_rows(), tmp_path / "a.csv"), strategy="labels", **SMALL)
    assert all(id_.startswith("label:") for id_ in asked)
    targets = [row for row in small_rows() if not row.source]
    later = {targets[int(id_.removeprefix("label:"))].id for id_ in first["picks"][1]}
    rows = [row._replace(label="food") if row.id in later else row for row in small_rows()]
    second = htla.run(save(rows, tmp_path / "b.csv"), strategy="labels", **SMALL)
    assert (first["accuracy"] == second["accuracy"]).tolist() == [True, False]


def test_a_price_changes_only_the_jobs_whose_picks_depend_on_it():
    def strategies_refitted(**prices):
        changed = {*run_of(Prices(**prices)).key[-1]} - {*run_of().key[-1]}
        return {job.strategy for job, *_ in changed}

    assert strategies_refitted(price=0.37, label_price=9, currency="EUR") == set()
    assert strategies_refitted(word_price=0.3) == {"mixed"}
    assert strategies_refitted(per="document", price=5) == {"mixed", "design"}


def test_the_routes_have_a_projects_model_whatever_the_run_has():
    assert run_of(model="dmmc", solver="ssgd").key == run_of().key != run_of(lam=0).key


def test_only_a_simulation_buys_labels_as_a_strategy(command, table, tmp_path):
    status, _, errors = command(
        "project", "new", tmp_path / "p", "--data", table, "--strategy=labels"
    )
    assert (status, "Unknown strategy 'labels'" in errors) == (2, True)
    with pytest.raises(htla.InputError, match="receive_labels"):
        htla.CrossLanguageClassifier(strategy="labels").fit(["a", "b"], ["x", "y"], target=["c"])


def test_the_source_accuracy_is_that_of_a_ridge_classifier_on_held_out_texts():
    featurized = Splits(load("sim:en-de"))[0].featurized
    labelled, (rows, _) = np.flatnonzero(featurized.labels != ""), featurized.source.ngram_matrix()
    x, y = (rows.words @ rows.ngrams).toarray()[labelled], featurized.labels[labelled]
    texts = pd.Series(featurized.task.sources)[labelled].map(fold_text)
    folds = (texts.rank(method="dense").to_numpy() - 1) % FOLDS
    correct = sum(
        np.sum(RidgeClassifier(PENALTY).fit(x[~out], y[~out]).predict(x[out]) == y[out])
        for out in (folds == fold for fold in range(FOLDS))
    )
    assert source_metrics(featurized)["accuracy"] == pytest.approx(correct / len(y), abs=0.015)
