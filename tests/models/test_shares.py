"""Class shares and target labels, from the arithmetic to a run."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

import htla
from htla import InputError
from htla.active.learner import ActiveLearner
from htla.completion.mmd import MMDTerm
from htla.datasets.metrics import measure
from htla.datasets.task import make_task, sample_order
from htla.models import calibration, shares
from htla.models.explanation import explain
from htla.models.featurized import FeaturizedTask
from htla.models.linear import TargetLabels
from htla.numerics import rms
from htla.settings import LearnerConfig, parse_shares
from tests.support.samples import save, skewed_rows

LABELS = np.array(["a", "a", "b", "c, d", "", ""])
TRUTH = np.array([row.label for row in skewed_rows() if not row.source])
RUN = {"strategy": "design", "k": 60, "rounds": 1, "seeds": 1}


@pytest.fixture(scope="module")
def learner():
    task, oracle, _ = make_task(skewed_rows())
    start = ActiveLearner(FeaturizedTask(task), LearnerConfig(), 0)
    return start.buy(start.propose("design", 60).ids, oracle)


def sample_of(count, truth=TRUTH):
    rows = sample_order(0, len(truth))[:count].tolist()
    return TargetLabels({row: str(truth[row]) for row in rows}, frozenset(rows))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a=0.7,b=0.2,c, d=0.1", [0.7, 0.2, 0.1]),
        (" B = 70% ", [0.2, 0.7, 0.1]),
        ({"a": 0.33, "b": 0.33, "c, d": 0.33}, [1 / 3] * 3),
        ("a=1", [1, 0, 0]),
    ],
)
def test_given_shares(text, expected):
    assert shares.resolve_shares(parse_shares(text), LABELS) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a", "written as in"),
        ("a=0,7", "written as in"),
        ("a=70", "from 0 to 1"),
        ("a=-0.1", "from 0 to 1"),
        ({"a": float("nan")}, "from 0 to 1"),
        ("a=0.7,b=0.7", "add up to 1.4"),
        ("a=0.1,b=0.1,c, d=0.1", "add up to 0.3"),
        ("a=0.1,A=0.1", "twice"),
        ("z=0.5", "'z' is no class"),
    ],
)
def test_wrong_shares_name_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        shares.check_shares(parse_shares(text), LABELS.tolist())


def test_a_run_takes_the_share_of_a_class_that_its_split_lacks_and_no_other(tmp_path):
    rows = [*skewed_rows(), skewed_rows()[-1]._replace(id="rare", label="rare")]
    table = save(rows, tmp_path / "a.csv")
    assert htla.run(table, class_shares="food=0.7,rare=0.01", **RUN)["accuracy"][0] > 0.7
    with pytest.raises(InputError, match="the nearest is 'rare'"):
        htla.run(table, class_shares="food=0.7,rar=0.01", **RUN)


@given(st.integers(0, 999))
def test_offsets_and_source_weights_give_the_shares(seed):
    rng = np.random.default_rng(seed)
    scores, wanted = 3 * rng.normal(size=(50, 3)) + 5, rng.dirichlet([1, 1, 1])
    shifted = scores + shares.matching_offsets(scores, wanted, 2)
    reached = softmax(2 * shifted / rms(scores - scores.mean(axis=0)), axis=1).mean(axis=0)
    assert reached == pytest.approx(wanted, rel=2e-3)

    expected = np.vstack([np.eye(3)[[0, 0, 1, 2]], [[0.5, 0.25, 0.25]] * 2])
    weights = shares.source_weights(LABELS, wanted)
    assert weights @ expected == pytest.approx(wanted)
    assert weights.min() > -1e-12


def test_the_mmd_compares_the_target_with_the_reweighted_source(learner):
    featurized, given_shares = learner.featurized, (("food", 0.7),)
    matrix = featurized.matrix({}, given_shares)
    weights = shares.source_weights(
        featurized.labels, shares.resolve_shares(given_shares, featurized.labels)
    )
    e = np.append(weights, np.full(len(TRUTH), -1 / len(TRUTH)))
    rows = np.random.default_rng(0).normal(size=(len(e), 3))
    squares = np.square(rows[:, None] - rows).sum(axis=2)
    for width, kernel in ((None, rows @ rows.T), (1.5, np.exp(-squares / 4.5))):
        term = MMDTerm(matrix.contrast, matrix.source_rows, width)
        value = term.within(rows).value - term.between(rows).value
        assert value * matrix.contrast_scale == pytest.approx(e @ kernel @ e)


def test_the_logistic_fit_is_scikit_learns_where_the_priors_are_flat(monkeypatch):
    monkeypatch.setattr(shares, "SLOPE_SPREAD", 1e3)
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    y = (2 * x + 1 + rng.logistic(size=400) > 0).astype(int)
    (slope, first, second), _ = shares._logistic_fit(np.outer(x, [-0.5, 0.5]), y, np.zeros(2), 1e3)
    reference = LogisticRegression(C=1e9, tol=1e-8).fit(x[:, None], y)
    assert [slope, second - first] == pytest.approx(
        [*reference.coef_[0], *reference.intercept_], abs=1e-3
    )


def test_with_many_classes_the_estimate_beats_counting_the_sample():
    rng, errors = np.random.default_rng(0), []
    for _ in range(10):
        truth = rng.choice(16, 500, p=(priors := rng.dirichlet(np.ones(16))))
        scores, true = (
            4 * np.eye(16)[truth] + rng.normal(size=(500, 16)),
            np.bincount(truth, minlength=16) / 500,
        )
        sample = np.arange(30), np.eye(16, dtype=bool)[truth[:30]]
        estimate = shares.estimate_shares(scores, priors, sample, sample).shares
        counted = np.bincount(truth[:30], minlength=16) / 30
        errors.append([abs(estimate - true).sum(), abs(counted - true).sum()])
    ours, counting = np.mean(errors, axis=0)
    assert ours < 0.7 * counting


def test_temperature_scaling_finds_the_true_scale():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(4_000, 4))
    codes = (2.5 * scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    assert calibration.fit_scale(scores, scores, codes) == pytest.approx(2.5, rel=0.08)


@given(st.lists(st.tuples(*[st.sampled_from("abcd")] * 2), min_size=2, max_size=30))
def test_the_metrics_are_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    assert measure(truth, predicted) == {
        "accuracy": np.mean(truth == predicted),
        "macro_f1": pytest.approx(f1_score(truth, predicted, average="macro")),
    }


@pytest.mark.parametrize("model", ["refined", "dmmc"])
def test_labels_or_shares_mend_a_skewed_target(tmp_path, model):
    table, true_shares = (
        save(skewed_rows(), tmp_path / "a.csv"),
        {c: np.mean(c == TRUTH) for c in TRUTH},
    )
    plain, labelled, told = (
        htla.run(table, model=model, **RUN, **more).iloc[0]
        for more in ({}, {"labels": 50}, {"class_shares": true_shares})
    )
    assert (
        plain["accuracy"] < max(true_shares.values()) < min(labelled["accuracy"], told["accuracy"])
    )
    assert (plain["labels"], labelled["labels"], labelled["picks"]) == (0, 50, plain["picks"])
    assert told["mmd"] != plain["mmd"]


def test_a_run_learns_only_the_labels_that_it_bought_and_scores_only_the_others(tmp_path, learner):
    labels = sample_of(50)
    others = np.delete(np.arange(len(TRUTH)), list(labels.sample))
    predicted = learner.with_labels(labels).predictions()[others]
    record = htla.run(save(skewed_rows(), tmp_path / "a.csv"), labels=50, **RUN).iloc[0]
    assert record["accuracy"] == np.mean(predicted == TRUTH[others])
    assert record["macro_f1"] == pytest.approx(f1_score(TRUTH[others], predicted, average="macro"))
    with pytest.raises(InputError, match="leave none to score"):
        htla.run(tmp_path / "a.csv", labels=250, **RUN)


@pytest.mark.parametrize("model", ["refined", "dmmc"])
def test_a_held_out_score_does_not_depend_on_its_own_label(learner, model):
    learner, labels = learner.with_config(LearnerConfig(model=model)), sample_of(30)
    first = min(labels.sample)
    changed = labels._replace(
        labels={**labels.labels, first: next(c for c in TRUTH if c != TRUTH[first])}
    )
    before, after = (learner.with_labels(each).calibration().held_out for each in (labels, changed))
    assert before[0].tolist() == after[0].tolist()
    assert before[1].tolist() != after[1].tolist()


def test_only_a_random_sample_moves_the_shares(learner):
    trainer, labels = learner.trainer(), sample_of(60)
    food = learner.svm.classes.tolist().index("food")
    assert trainer.target_shares(labels)[food] == pytest.approx(np.mean(TRUTH == "food"), abs=0.1)
    chosen = labels._replace(sample=frozenset())
    assert trainer.target_shares(chosen).tolist() == trainer.target_shares(TargetLabels()).tolist()


@pytest.mark.parametrize("model", ["refined", "dmmc"])
def test_new_documents_score_as_fitted_ones_do_with_labels_and_shares(learner, model):
    config = LearnerConfig(model=model, class_shares=(("food", 0.7),))
    predictor = learner.with_config(config).with_labels(sample_of(40)).predictor()
    scores = predictor.scores(learner.featurized.task.targets)
    np.testing.assert_allclose(scores, predictor.classifier.target_scores, atol=2e-2)


def test_the_explanation_names_the_word_that_decides(learner):
    label, _, effects = explain(learner.predictor(), "Heute ist das Brot da.")
    assert (label, next(iter(effects))) == ("food", "brot")


@pytest.mark.parametrize("odds", [(1, 1, 1), (1, 4, 4), (3, 1, 1)])
@pytest.mark.parametrize("truth", [(1 / 3, 1 / 3, 1 / 3), (0.8, 0.1, 0.1)])
def test_labels_show_the_shares_however_their_classes_were_favoured(truth, odds):
    rng, priors = np.random.default_rng(0), np.full(3, 1 / 3)
    codes = rng.choice(3, 3_000, p=truth)
    scores = 2 * np.eye(3)[codes] + rng.normal(size=(3_000, 3))
    weights = np.array(odds)[codes]
    rows = rng.choice(3_000, 300, replace=False, p=weights / weights.sum())
    found = shares.shifted_shares(scores, priors, rows, np.eye(3, dtype=bool)[codes[rows]])
    if truth[0] < 0.5:
        assert found is None
    else:
        assert (
            (priors[0] + truth[0]) / 2 < found[0] < truth[0] + 0.05
        )  # It errs towards the priors.
