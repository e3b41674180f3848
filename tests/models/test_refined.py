from functools import partial

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

import htla
from htla import InputError
from htla.active.learner import ActiveLearner
from htla.datasets.task import make_task
from htla.features import embeddings
from htla.features.ngrams import NgramMatrix
from htla.features.words import word_key
from htla.models.featurized import FeaturizedTask
from htla.models.linear import TargetLabels
from htla.models.ridge import NgramRidge, dense_ridge
from htla.settings import LearnerConfig
from tests.support.samples import german_words, small_rows


def fitted_learner(rows, count=30):
    task, oracle, scorer = make_task(rows)
    learner = ActiveLearner(FeaturizedTask(task), LearnerConfig(), 0)
    return learner.buy(learner.propose("random", count).ids, oracle), scorer


def scores(learner, **options):
    return learner.with_config(LearnerConfig(**options)).classifier().target_scores


def test_both_ridge_regressions_are_scikit_learns():
    rng = np.random.default_rng(0)
    rows = NgramMatrix(
        *(sparse.random_array(s, density=0.1, rng=rng).tocsr() for s in [(20, 30), (30, 50)])
    )
    dense, y = (rows.words @ rows.ngrams).toarray(), rng.dirichlet(np.ones(3), 20)
    expected = Ridge(1.0).fit(dense, y).coef_.T
    ridge = NgramRidge(rows, 1.0, 1e-10).fit(y[::-1]).fit(y)  # The second starts from the first.
    np.testing.assert_allclose(rows.rmatmat(ridge.dual()), expected, atol=1e-8)
    np.testing.assert_allclose(ridge.scores(), dense @ expected, atol=1e-8)
    np.testing.assert_allclose(dense_ridge(dense, y)[0], expected, atol=1e-8)


def test_every_part_changes_the_scores():
    learner, _ = fitted_learner(small_rows())
    parts = [part for part in LearnerConfig.settings()["without"].titles if part != "teacher"]
    ablations = [scores(learner, without=part) for part in parts]
    assert all(abs(other - ablations[0]).max() > 1e-3 for other in ablations[1:])


def test_shared_strings_link_languages_that_one_pair_cannot():
    english = [row for row in small_rows() if row.source]
    rows = [row._replace(target=row.source) if row.target else row for row in english[40:]]
    rows += [row._replace(source="", target=row.source) for row in english[:40]]
    learner, scorer = fitted_learner(rows, 1)
    with_, without = (
        scorer.accuracy(learner.classifier().labels(scores(learner, without=part)))
        for part in ("nothing", "strings")
    )
    assert with_ > without + 0.15


def test_target_labels_and_unbought_translations_change_no_score():
    learner, _ = fitted_learner(small_rows())
    known = set(learner.translations.values())
    altered = [
        row._replace(label="x") if not row.source
        else row._replace(target=row.target if row.target in known or not row.target else "anders")
        for row in small_rows()
    ]  # fmt: skip
    np.testing.assert_array_equal(scores(fitted_learner(altered)[0]), scores(learner))


class FakeEncoder:
    """A stand-in for the encoder, which embeds the simulator's German by topic or as noise."""

    def __init__(self, fluent):
        self.topics = {row.source or row.target: row.label for row in small_rows()}
        self.meanings = {row.target: row.source for row in small_rows() if row.source}
        self.fluent, self.english = fluent, {row.source for row in small_rows()}

    def encode(self, texts, normalize_embeddings):
        return [self._row(text) for text in texts]

    def _row(self, text):
        understood = self.fluent or text in self.english
        meaning = self.meanings.get(text, text)
        key = (self.topics.get(meaning) or meaning) if understood else text
        row = np.random.default_rng(list(key.encode())).normal(size=16)
        return row / np.linalg.norm(row)


@pytest.mark.parametrize("fluent", [True, False])
def test_the_encoder_has_weight_only_where_the_pairs_show_that_it_knows_the_language(
    monkeypatch, fluent
):
    monkeypatch.setattr(embeddings, "load", partial(FakeEncoder, fluent))
    monkeypatch.setattr(embeddings, "_cache", {})
    learner, scorer = fitted_learner(small_rows())
    both = learner.with_config(LearnerConfig(encoder=True, without="teacher"))
    assert scorer.accuracy(both.predictions()) == pytest.approx(
        1 if fluent else scorer.accuracy(learner.predictions()), abs=0.02
    )
    np.testing.assert_allclose(
        both.predictor().scores(learner.featurized.task.targets),
        both.classifier().target_scores,
        atol=0.01,
    )


@pytest.mark.parametrize("fluent", [True, False])
def test_single_words_show_that_too(monkeypatch, fluent):
    encoder, words = FakeEncoder(fluent), dict(list(german_words().items())[::3])
    encoder.meanings |= {word_key(german): english for english, german in words.items()}
    monkeypatch.setattr(embeddings, "load", lambda: encoder)
    monkeypatch.setattr(embeddings, "_cache", {})
    task, _, scorer = make_task(small_rows())
    learner = ActiveLearner(FeaturizedTask(task), LearnerConfig(), 0).receive(words)
    both = learner.with_config(LearnerConfig(encoder=True, without="teacher"))
    assert scorer.accuracy(both.predictions()) == pytest.approx(
        1 if fluent else scorer.accuracy(learner.predictions()), abs=0.02
    )


def test_the_encoder_joins_labels_with_a_class_that_it_never_saw(monkeypatch):
    monkeypatch.setattr(embeddings, "load", partial(FakeEncoder, True))
    monkeypatch.setattr(embeddings, "_cache", {})
    learner, _ = fitted_learner(small_rows())
    labels = TargetLabels({0: "another", 1: "food", 2: "another"}, frozenset({0, 1}))
    both = learner.with_config(LearnerConfig(encoder=True)).with_labels(labels)
    assert (both.classifier().classes[0], both.classifier().encoder_weights.shape) == (
        "another",
        (16, 6),
    )
    scores = both.predictor().scores(learner.featurized.task.targets)
    np.testing.assert_allclose(scores, both.classifier().target_scores, atol=0.01)


def test_without_the_extra_it_says_what_to_install(monkeypatch, command):
    monkeypatch.setattr(embeddings, "installed", lambda: False)
    monkeypatch.setattr(embeddings, "load", embeddings.load.__wrapped__)
    status, _, errors = command("compare", "--method", "encoder", "--no-cache", "--seeds", 1)
    assert (status, ".[encoder]" in errors) == (2, True)
    with pytest.raises(InputError, match="bags of words"):
        embeddings.embed(["a:1 b:2"])


def test_compare_gives_the_refined_model_the_pairs_that_random_buys():
    run = htla.run(strategy="random", k=30, rounds=1, seeds=1, lam=3)
    compared = htla.compare(method="refined", pairs=30, seeds=1, lam=3, tuning="pairs")
    assert compared["accuracy"][0] == run["accuracy"][0]
