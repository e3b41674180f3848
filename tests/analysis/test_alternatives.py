"""A strategy's cost against translating everything and against labelling, and the slides."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import RidgeClassifier

from htla.analysis import across_tasks
from htla.analysis.alternatives import Approaches
from htla.analysis.costs import CostQuery, Costs
from htla.analysis.curves import Curves
from htla.compute.splits import Splits
from htla.datasets import load
from htla.datasets.task import Oracle
from htla.experiments.alternatives import FOLDS, alternatives, source_metrics
from htla.features.text import fold_text
from htla.models.source_classifier import PENALTY
from htla.reporting import cost_text, round_text
from htla.reporting.slides import build_slides
from htla.settings import ExperimentConfig
from tests.support.samples import ROOT, corpus_of, made_up_rounds, small_rows

LABELLED = {0: 0.3, 20: 0.5, 100: 0.7}


def made_up_alternatives(noise=0.0, seeds=8, translated=0.9):
    """200 target documents of 50 words."""
    rng = np.random.default_rng(1)
    rows = [("translating", seed, 200, 10_000, translated) for seed in range(seeds)]
    rows += [
        ("labelling", seed, count, None, accuracy + noise * rng.normal())
        for seed in range(seeds)
        for count, accuracy in LABELLED.items()
    ]
    return pd.DataFrame(rows, columns=["alternative", "seed", "documents", "words", "accuracy"])


def result_of(noise=0.0, seeds=8, labels=0, **curves):
    records = made_up_rounds(noise, seeds, **curves)
    settings = {"labels": labels, "lexicon": None, "model": "refined", "term_price": 1.0}
    return Curves(records.assign(**settings), 3)


def answer(noise=0.0, seeds=8, labels=0, translated=0.9, **asked):
    """`design` reaches 60% with 15 documents, at $2 each, and labelling with 60 labels."""
    query = CostQuery(2, "document", "$")._replace(**{"target": 0.6} | asked)
    others = made_up_alternatives(noise, seeds, translated)
    approaches = Approaches(Costs(result_of(noise, seeds, labels), query), others)
    costs = cost_text.approaches_table(approaches)["Cost"].tolist()
    return costs, *cost_text.approaches_statement(approaches)


def test_each_approach_is_priced_for_the_same_accuracy():
    costs, headline, _ = answer(label_price=1)
    assert costs == ["$30", "$400", "$60"]
    assert headline == (
        "For 60% accuracy, Active (ours) is cheapest: $30, against $60 for labelling 60 documents."
    )
    assert answer(label_price=1, per="word", price=0.01)[0] == ["$45", "$100", "$60"]
    assert answer(label_price=1, volume=10_000)[0] == ["$30", "$20,000", "$60"]
    assert answer(label_price=1, labels=25)[0][0] == "$55"
    assert answer(label_price=1, target=None, budget=40)[0] == ["$40", "$400", "$100"]


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"label_price": 0.25}, "labelling 60 documents is cheaper: $15, against $30 for Active"),
        ({"label_price": 9, "volume": 12}, "translating all 12 documents is cheaper: $24"),
        ({"label_price": 1, "volume": 20}, "labelling all 20 documents is cheaper: $20"),
        ({"target": 0.25}, "buying nothing is cheaper: $0"),
        ({"target": 0.74, "label_price": 0.2}, "labelling enough documents is cheaper: $20 to $40"),
        ({"target": 0.74, "label_price": 0.4}, "we cannot tell whether"),
        ({"target": 0.95, "label_price": 0.2}, "is cheaper: $20 to $40, against over $60"),
        ({"target": 0.95, "label_price": 5}, "we cannot tell whether"),
    ],
)
def test_a_cheaper_alternative_is_named_and_nothing_is_extrapolated(asked, expected):
    assert expected in answer(**asked)[1]


def test_an_alternative_that_falls_short_does_not_count_as_cheaper():
    _, headline, uncertainty = answer(label_price=9, volume=12, translated=0.55)
    assert "Active (ours) is cheapest" in headline
    assert "Translating everything reaches only about 55%" in uncertainty


def test_a_first_round_that_is_past_the_goal_is_no_fair_price():
    assert "smaller rounds may cost less" in answer(target=0.4)[2]
    assert "smaller rounds" not in answer()[2] + answer(0.05, target=None, budget=50)[2]


def test_only_a_cost_that_varies_gets_an_interval():
    assert answer(0.02, label_price=1)[2].startswith("Their 95% intervals are $28 to $30 and $")
    assert answer(0.02, label_price=9, volume=12)[2] == (
        "The second cost's 95% interval is $28 to $30."
    )
    assert answer(0.02, label_price=9, target=None, budget=40)[2] == (
        "The costs do not vary with the seed."
    )


def test_a_gap_within_the_noise_is_no_verdict():
    _, headline, uncertainty = answer(0.05, label_price=0.52)
    assert ("may be" in headline, "within the noise" in uncertainty) == (True, True)
    assert "noise" not in answer(0.01, label_price=5)[2]
    assert answer(seeds=1)[2] == "One seed, so no interval."


def test_a_doubt_about_the_third_approach_names_it():
    _, headline, uncertainty = answer(0.15, label_price=1.4, per="word", price=0.01, volume=100)
    assert "may be cheapest: $39, against $50 for translating all" in headline
    assert uncertainty.startswith("Labelling 38 documents may cost as little (95% interval")


@given(
    st.sampled_from([0.01, 0.05, 0.15]),
    st.sampled_from([1, 2, 8]),
    st.sampled_from([[0.5, 0.7, 0.75], [0.4, 0.5, 0.6], [0.2, 0.25, 0.3], [0.7, 0.9, 0.95]]),
    st.fixed_dictionaries({"target": st.floats(0.1, 1)})
    | st.fixed_dictionaries({"budget": st.floats(1, 200)}),
)
def test_a_slide_has_one_short_sentence_and_its_uncertainty_apart(noise, seeds, design, aim):
    result, query = result_of(noise, seeds, design=design), CostQuery(2, "document", "$", **aim)
    approaches = Approaches(Costs(result, query), made_up_alternatives(noise, seeds))
    slides = list(build_slides(load("sim:en-de"), result, approaches))
    assert len(slides) == 5
    for _, (headline, uncertainty), _, _ in slides:
        assert len(headline.split()) <= 26
        assert not re.search(r"\. |interval|noise", headline)
        assert re.search("interval|cannot|costs", uncertainty)
        assert uncertainty.count("noise") <= 1
        assert not re.search(r"\b(unknown|nan|inf)\b", headline + uncertainty)
    assert "Across 13 real tasks" in slides[2].note


@pytest.mark.parametrize(
    ("strategy", "unit", "setting", "where"),
    [
        ("design", "translation", ("refined", 1), "The geometric mean is **{}×** ({} to {}"),
        ("design", "translation", ("dmmc", 1), "| `design` | `dmmc` | {}× ({} to {})"),
        ("mmd", "translation", ("dmmc", 1), "| `mmd` | `dmmc` | {}× ({} to {})"),
        ("mixed", "word", ("refined", 1), "the interval of {}× is **{} to"),
    ],
)
def test_the_pages_and_the_manual_quote_the_same_saving_across_tasks(
    strategy, unit, setting, where
):
    records = pd.DataFrame([setting], columns=["model", "term_price"])
    saving = across_tasks.across_tasks(records, strategy, unit).saving
    manual = (ROOT / "docs/results.md").read_text(encoding="utf-8")
    assert where.format(*(f"{figure:.1f}" for figure in saving[:3])) in manual


def test_the_saving_across_tasks_names_the_nearest_setting_that_was_measured():
    def summary(strategy):
        curves = Curves(made_up_rounds().assign(model="dmmc", term_price=4.0))
        return round_text.across_tasks_summary(curves, strategy, "word")

    assert "refined model to match 40 random documents, at 3 words for a" in summary("mixed")
    assert "not measured" in summary("coreset")


def test_the_alternatives_buy_no_pair_and_leave_documents_to_score(monkeypatch):
    monkeypatch.delattr(Oracle, "translate")
    splits = Splits(corpus_of(small_rows()))
    records = alternatives(splits, ExperimentConfig(seeds=2)).run().set_index("alternative")
    targets = splits[0].featurized.task.targets
    assert set(records["words"]["translating"]) == {len(" ".join(targets).split())}
    curve = records.loc["labelling"].groupby("documents")["accuracy"].mean()
    assert (len(targets), list(curve.index)) == (62, [0, 5, 10, 20, 30])
    assert curve.between(0.2, 0.9).all()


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
