"""Several labels a document, and thresholds for rare classes."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, recall_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.preprocessing import MultiLabelBinarizer

import htla
from htla.active.learner import ActiveLearner
from htla.active.strategies import STRATEGIES
from htla.datasets.classes import indicators, joined, members
from htla.datasets.corpus import TABLE_COLUMNS, Row
from htla.datasets.metrics import measure
from htla.datasets.task import make_task
from htla.features import embeddings
from htla.features.ngrams import NgramMatrix
from htla.models import sigmoids, thresholds
from htla.models.explanation import explain
from htla.models.featurized import FeaturizedTask
from htla.models.linear import NO_LABELS
from htla.models.methods import METHODS, USES_ENCODER
from htla.models.ridge import NgramRidge, left_out_scores
from htla.settings import LearnerConfig
from tests.support.samples import NEEDS, several_rows

ROWS = several_rows()
TABLE = pd.DataFrame(ROWS, columns=TABLE_COLUMNS)
TRUTH = np.array([row.label for row in ROWS if not row.source])
TRUE = indicators(TRUTH, np.array(NEEDS), True)
SOURCES, TARGETS = [row for row in ROWS if row.source], [r.target for r in ROWS if not r.source]
PAIRS = {n: row.target for n, row in enumerate(SOURCES[:60])}


@pytest.fixture(scope="module")
def learner():
    task, _, _ = make_task(ROWS, several=True)
    return ActiveLearner(FeaturizedTask(task), LearnerConfig(), 0).receive(PAIRS)


def labelled(learner, count, truth=TRUTH):
    return learner.with_labels(NO_LABELS.added(dict(enumerate(truth[:count].tolist()))))


@given(st.lists(st.tuples(*[st.sets(st.sampled_from("abc"))] * 2), min_size=2, max_size=20))
def test_the_metrics_are_scikit_learns(pairs):
    pairs = [*pairs, ({"a"}, {"b"})]
    binarizer = MultiLabelBinarizer().fit([one | other for one, other in pairs])
    truth, predicted = zip(*pairs, strict=True)
    f1 = f1_score(binarizer.transform(truth), binarizer.transform(predicted), average="macro")
    assert measure(*(np.array(list(map(joined, each))) for each in (truth, predicted)), True) == {
        "accuracy": np.mean([one == other for one, other in pairs]),
        "macro_f1": pytest.approx(f1),
    }


def test_the_regressions_are_scikit_learns():
    rng = np.random.default_rng(0)
    words, ngrams = (
        sparse.csr_array(rng.random(s) * (rng.random(s) < 0.4)) for s in ((20, 9), (9, 14))
    )
    rows, dense, y = NgramMatrix(words, ngrams), (words @ ngrams).toarray(), rng.random((20, 3))
    weights = rows.rmatmat(NgramRidge(rows, 0.3, 1e-10, several=True).fit(y).dual())
    np.testing.assert_allclose(weights, Ridge(0.3).fit(dense, y).coef_.T, atol=1e-7)
    expected = cross_val_predict(Ridge(0.3), dense, y, cv=LeaveOneOut())
    np.testing.assert_allclose(left_out_scores(rows, y, 0.3), expected)


def test_the_sigmoids_are_the_likeliest():
    rng, priors = np.random.default_rng(0), np.array([0.05, 0.4])
    scores = sigmoids.standardized(rng.normal(size=(500, 2)))
    truth = rng.random((100, 2)) < expit(2 * scores[:100] - [3, 0])
    slopes, chances = sigmoids.fit(scores, priors, np.arange(100), truth)
    usual = sigmoids.offsets_for(sigmoids.SLOPE * scores, priors)
    np.testing.assert_allclose(expit(sigmoids.SLOPE * scores + usual).mean(axis=0), priors, 2e-3)

    def loss(point):
        logits = point[:2] * scores[:100] + point[2:]
        pulls = (
            (point[:2] - sigmoids.SLOPE) / sigmoids.SLOPE_SPREAD,
            (point[2:] - usual) / sigmoids.OFFSET_SPREAD,
        )
        return np.sum(np.logaddexp(0, logits) - truth * logits) + np.square(pulls).sum() / 2

    best = minimize(loss, np.zeros(4), tol=1e-10).x
    np.testing.assert_allclose(slopes, best[:2], atol=1e-4)
    np.testing.assert_allclose(chances, expit(best[:2] * scores + best[2:]), atol=1e-4)


def test_thresholds_come_near_the_best_f1_and_meet_a_recall():
    rng = np.random.default_rng(0)
    logits = 1.5 * rng.normal(size=(40_000, 3)) - [1, 3, 4.5]
    truth = rng.random(logits.shape) < expit(logits)
    cuts = thresholds.best_thresholds(logits, np.array([np.nan, np.nan, 0.9]), True)
    for column in (0, 1):
        true, own = truth[:, column], logits[:, column]
        best = max(f1_score(true, own > cut) for cut in np.linspace(-3, 1, 21))
        assert f1_score(true, own > cuts[column]) > best - 0.025
    assert recall_score(truth[:, 2], logits[:, 2] > cuts[2]) == pytest.approx(0.9, abs=0.02)


def test_with_one_label_the_commonest_class_gives_way_to_a_recall():
    rng = np.random.default_rng(0)
    logits = 3 * rng.normal(size=(40_000, 3)) + [6, 0, -1]
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    recall = thresholds.resolve_recall((("", 0.85),), "abc", softmax(logits, 1).mean(axis=0), False)
    given = (logits - thresholds.best_thresholds(logits, recall, False)).argmax(axis=1)
    assert recall_score(truth, given, average=None)[1:] == pytest.approx([0.85, 0.85], abs=0.025)


@pytest.mark.parametrize("model", ["refined", "dmmc"])
def test_new_documents_score_as_the_target_ones(learner, model):
    predictor = labelled(learner.with_config(LearnerConfig(model=model)), 40).predictor()
    assert measure(TRUTH, predictor.classifier.labels(), True)["macro_f1"] > 0.6
    np.testing.assert_allclose(
        predictor.scores(TARGETS), predictor.classifier.target_scores, atol=0.1
    )


def test_an_encoder_that_knows_the_language_gives_every_class(learner, monkeypatch):
    labels = {text: row.label for row in ROWS for text in (row.source, row.target)}

    def encode(texts, normalize_embeddings):
        return indicators([labels[text] for text in texts], np.array(NEEDS), True) / 2

    monkeypatch.setattr(embeddings, "load", lambda: SimpleNamespace(encode=encode))
    monkeypatch.setattr(embeddings, "_cache", {})
    both = labelled(learner.with_config(LearnerConfig(encoder=True)), 40).predictor()
    assert measure(TRUTH, both.classifier.labels(both.scores(TARGETS)), True)["macro_f1"] > 0.97


def test_no_label_reaches_its_own_score(learner):
    changed = TRUTH.astype(object)
    changed[0] = "none" if TRUTH[0] != "none" else "food"
    learner = learner.with_config(LearnerConfig(recall=(("", 0.9),)))
    one, other = (labelled(learner, 40, truth).calibration().held_out for truth in (TRUTH, changed))
    np.testing.assert_array_equal(one[0], other[0])
    assert (one[1] != other[1]).any()


def test_a_recall_holds_for_new_documents_once_every_target_one_is_labelled(learner):
    fitted = labelled(learner.with_config(LearnerConfig(recall=(("", 0.9),))), len(TRUTH))
    new = several_rows(seed=1)
    true = indicators([row.label for row in new], np.array(NEEDS), True)
    given = fitted.predictor().scores([row.target for row in new]) > 0
    assert 0.85 < recall_score(true, given, average="macro") < 0.97


def test_a_rare_class_gets_its_share_of_the_words():
    rng, rows = np.random.default_rng(0), []
    words = {need: ["".join(rng.choice([*"bcdfgklmnprs"], 6)) for _ in range(8)] for need in "aeu"}
    for n in range(600):
        needs = [
            need
            for need, share in zip(words, (0.5, 0.4, 0.04), strict=True)
            if rng.random() < share
        ]
        text = " ".join(["we", "need", *(rng.choice(words[need]) for need in needs)])
        rows.append(Row(str(n), text, "", joined(needs)))
    task, _, _ = make_task([*rows, *[Row("t", "", "нам нужно", "")] * 2], several=True)
    picks = ActiveLearner(FeaturizedTask(task), LearnerConfig(), 0).propose("words", 12).items
    assert sum(word in words["u"] for word in picks) >= 3


def test_labels_do_not_make_a_rare_class_vanish_among_single_labels():
    ratios = []
    for seed in range(3):
        rows = several_rows(900, seed)
        is_kept = np.random.default_rng(seed).random(len(rows)) < 0.3
        rows = [r for r, kept in zip(rows, is_kept, strict=True) if kept or "food" not in r.label]
        rows = [row._replace(label=str("food" in row.label)) for row in rows]
        task, oracle, _ = make_task(rows)
        truth = np.array([row.label for row in rows if not row.source])
        learner = ActiveLearner(FeaturizedTask(task), LearnerConfig(), seed)
        learner = learner.buy(learner.propose("random", 20).ids, oracle)
        given = labelled(learner, 150, truth).predictions()[150:] == "True"
        ratios.append(given.mean() / np.mean(truth[150:] == "True"))
    assert np.mean(ratios) > 0.9


def test_the_explanation_names_the_words_for_the_classes(learner):
    label, other, effects = explain(learner.predictor(), "Heute ist das Brot und der Käse da.")
    assert ("food" in label, other, next(iter(effects)) in ("brot", "käse")) == (True, "none", True)


def test_every_strategy_and_method_runs_on_a_table():
    records = htla.run(TABLE, strategy=list(STRATEGIES), lexicon="aligned", k=30, rounds=2, seeds=1)
    assert set(records["measure"]) == {"macro_f1"}
    assert (records.query("round == 2")["macro_f1"] > 0.45).all()
    methods = [name for name in METHODS if name not in USES_ENCODER]
    compared = htla.compare(TABLE, method=methods, pairs=100, seeds=1, tuning="pairs")
    guessing = np.mean(2 * TRUE.mean(axis=0) / (1 + TRUE.mean(axis=0)))
    assert (compared.set_index("method")["macro_f1"] > guessing).all()
    summary = htla.summarize(compared)
    assert summary[["accuracy", "macro_f1"]].equals(compared[["accuracy", "macro_f1"]])
    assert "macro-F1" in htla.plot(compared).layout.yaxis.title.text


def test_a_sweep_and_a_run_agree():
    swept = htla.sweep(TABLE, param="lam", values=[1], pairs=40, seeds=1)
    run = htla.run(TABLE, strategy="random", model="dmmc", k=40, rounds=1, seeds=1)
    assert swept["macro_f1"][0] == run["macro_f1"][0]


class TestTheEstimator:
    X, SETS = [row.source for row in SOURCES], [set(members(r.label, True)) for r in SOURCES]
    MATRIX = indicators([row.label for row in SOURCES], np.array(NEEDS), True).astype(int)

    def fit(self, y, **settings):
        return htla.CrossLanguageClassifier(**settings).fit(
            self.X, y, target=TARGETS, translations=PAIRS
        )

    @pytest.mark.parametrize("form", [set, list, tuple, frozenset])
    def test_sets_give_sets_as_the_learner_has_them(self, learner, form):
        model = self.fit([form(each) for each in self.SETS])
        assert model.classes_.tolist() == NEEDS
        expected = learner.classifier().labels(learner.predictor().scores(TARGETS))
        assert list(map(joined, model.predict(TARGETS))) == expected.tolist()

    @pytest.mark.parametrize(
        "form", [np.asarray, np.ndarray.tolist, sparse.csr_array, pd.DataFrame]
    )
    def test_a_matrix_gives_a_matrix(self, form):
        model = self.fit(form(self.MATRIX)).receive_labels(dict(enumerate(TRUE[:30].astype(int))))
        predicted, chances = model.predict(TARGETS), model.predict_proba(TARGETS)
        np.testing.assert_array_equal(predicted, model.decision_function(TARGETS) > 0)
        assert chances.mean(axis=0) == pytest.approx(TRUE.mean(axis=0), abs=0.1)
        assert model.score(TARGETS, TRUE) == pytest.approx(
            f1_score(TRUE, predicted, average="macro")
        )

    def test_unlabelled_rows_are_on_offer_and_columns_keep_their_names_and_order(self):
        frame = pd.DataFrame(self.MATRIX, columns=NEEDS, dtype=float)[NEEDS[::-1]]
        frame[:100] = np.nan
        by_name = self.fit(frame, recall={"money": 0.95})
        by_set = self.fit([None] * 100 + self.SETS[100:], recall="money=95%")
        assert (by_name.classes_.tolist(), max(by_name.propose(10)) < 100) == (NEEDS[::-1], True)
        has_money = ["money" in each for each in by_set.predict(TARGETS)]
        assert by_name.predict(TARGETS)[:, 0].tolist() == has_money
        assert recall_score(TRUE[:, 2], has_money) > 0.9

    @pytest.mark.parametrize("count", [1, 2])
    def test_few_classes_keep_a_column_each(self, count):
        model = self.fit(self.MATRIX[:, :count])
        assert (
            model.predict(TARGETS).shape == model.decision_function(TARGETS).shape == (240, count)
        )

    def test_features_work_as_text_does(self):
        source = TfidfVectorizer().fit_transform(self.X)
        target = TfidfVectorizer().fit_transform([*TARGETS, *PAIRS.values()])
        pairs = {row: target[len(TARGETS) + row] for row in PAIRS}
        model = htla.CrossLanguageClassifier()
        model.fit(source, self.MATRIX, target=target[: len(TARGETS)], translations=pairs)
        assert model.score(target[: len(TARGETS)], TRUE) > 0.6

    def test_bad_labels(self):
        for cause, y in {
            "holds 0 and 1": 2 * self.MATRIX,
            "column 1": self.MATRIX * [1, 0, 1],
        }.items():
            with pytest.raises(htla.InputError, match=cause):
                self.fit(y)
        with pytest.raises(htla.InputError, match="nearest is 'food'"):
            self.fit(self.SETS).receive_labels({0: {"fod"}})
