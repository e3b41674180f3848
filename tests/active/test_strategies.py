from importlib import import_module
from types import SimpleNamespace

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.stats import chisquare
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import htla
from htla.active.learner import ActiveLearner
from htla.active.strategies import (
    STRATEGIES,
    TRANSLATION_STRATEGIES,
    coreset,
    design,
    mmd,
    uncertainty,
)
from htla.compute.splits import Splits
from htla.datasets.task import make_task
from htla.models.featurized import FeaturizedTask
from htla.models.svm import LatentSVM
from htla.settings import LearnerConfig
from tests.support.references import kernel_matrix
from tests.support.samples import corpus_of, lexicon_of, small_rows


class MadeUpQuery(SimpleNamespace):
    best, several = htla.Query.best, False


def make_query(seed=0, k=5, bought=4, classes=3, latent=None, **settings):
    """20 labelled rows, a pool of 30, and 15 target rows."""
    rng = np.random.default_rng(seed)
    latent = rng.normal(size=(65, 6)) if latent is None else latent
    labels = np.array([f"c{row % classes}" for row in range(20)] + [""] * 30)
    pool = rng.permutation(np.arange(20, 50))
    svm = LatentSVM.fit(latent if bought else latent[:50, :4], labels)
    return MadeUpQuery(
        k=k,
        candidates=pool[bought:],
        bought=pool[:bought],
        latent=svm.latent[:50],
        target_latent=svm.latent[50:],
        scores=svm.scores(svm.latent[:50]),
        weights=svm.weights,
        feature_scores=np.tanh(latent[:50, -len(svm.weights) :]),
        prices=np.ones(50),
        settings=LearnerConfig(**settings).record(),
    )


@pytest.fixture(scope="module", params=[0, 10], ids=["first round", "later round"])
def learner(request):
    start, oracle, _ = Splits(corpus_of(small_rows())).simulation(0, LearnerConfig(), lexicon_of())
    for name in ("random", "words"):
        start = start.buy(start.propose(name, request.param).ids, oracle)
    return start


@pytest.mark.parametrize("name", TRANSLATION_STRATEGIES)
class TestEveryStrategy:
    def test_it_is_a_described_module_of_its_name(self, name):
        strategy = import_module(f"htla.active.strategies.{name}").STRATEGY
        assert strategy.name == name
        assert strategy.title and strategy.description and strategy.score_description
        assert [each.place for each in STRATEGIES.values()].count(strategy.place) == 1

    @pytest.mark.parametrize("k", [1, 7, 10_000])
    def test_it_gives_k_scored_picks_or_all_that_is_left(self, name, learner, k):
        query = learner.query(name, k)
        items, scores = STRATEGIES[name].choose(query)
        assert len(set(items)) == len(scores) == min(k, len(query.candidates) + len(query.words))

    def test_it_is_repeatable_and_reads_only_what_a_user_may(self, name, learner):
        query = learner.query(name, 5)
        public = {field: getattr(query, field) for field in dir(query) if field[0] != "_"}
        picks = STRATEGIES[name].select(SimpleNamespace(**public))
        assert list(picks) == learner.propose(name, 5).items

    def test_it_passes_over_what_is_pending_or_skipped(self, name, learner):
        first = learner.propose(name, 6).items
        assert set(first).isdisjoint(learner.skip(first[:3]).propose(name, 6, first[3:]).items)


@pytest.mark.parametrize("name", ["random", "mmd", "uncertainty", "coreset", "design"])
class TestOnMadeUpRows:
    @given(st.integers(0, 999), st.integers(1, 26), st.integers(0, 4), st.integers(2, 4))
    def test_k_distinct_candidates_with_scores(self, name, seed, k, bought, classes):
        query = make_query(seed, k, bought, classes)
        picks = STRATEGIES[name].select(query)
        assert len(picks) == k
        assert set(picks) <= set(query.candidates)
        assert np.isfinite(list(picks.values())).all()
        (row, score), initial = next(iter(picks.items())), picks.initial_scores
        assert score == initial.max() == initial[query.candidates == row]

    def test_copies_of_two_rows_still_give_distinct_picks(self, name):
        latent = np.tile(np.random.default_rng(0).normal(size=(2, 6)), (33, 1))[:65]
        assert len(STRATEGIES[name].select(make_query(k=6, latent=latent))) == 6

    def test_ties_follow_the_seeds_order(self, name):
        query = make_query(latent=np.ones((65, 6)))
        assert list(STRATEGIES[name].select(query)) == query.candidates[:5].tolist()


def test_random_is_uniform():
    featurized = FeaturizedTask(make_task(small_rows())[0])
    picks = [
        ActiveLearner(featurized, LearnerConfig(), seed).propose("random", 10).ids
        for seed in range(300)
    ]
    counts = np.unique(picks, return_counts=True)[1]
    assert len(counts) == 100
    assert chisquare(counts).pvalue > 0.001


def test_mmd_starts_with_randoms_batch():
    query = make_query(bought=0)
    assert list(mmd.select(query).items()) == list(STRATEGIES["random"].select(query).items())


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("name", "width"), [("linear", None), ("rbf", None), ("rbf", 1.5)])
def test_mmd_solves_equation_15(seed, name, width):
    query = make_query(seed, kernel=name, width=width)
    z, k = np.vstack([query.latent, query.target_latent]), query.k
    kernel = kernel_matrix(z, None if name == "linear" else width or np.median(pdist(z)))
    pool = query.candidates
    outside_pool = np.setdiff1d(np.arange(50), pool)
    alpha = cp.Variable(len(pool))
    objective = (
        cp.quad_form(alpha, cp.psd_wrap(kernel[np.ix_(pool, pool)])) / 2
        - (50 - k) / 15 * kernel[pool, 50:].sum(axis=1) @ alpha
        + kernel[np.ix_(pool, outside_pool)].sum(axis=1) @ alpha
    )
    bounds = [alpha >= 0, alpha <= 1, cp.sum(alpha) == len(pool) - k]
    cp.Problem(cp.Minimize(objective), bounds).solve(solver="CLARABEL")

    picks = mmd.select(query)
    assert set(picks) == set(pool[np.argsort(alpha.value)[:k]])
    np.testing.assert_allclose(
        [1 - score for score in picks.values()], np.sort(alpha.value)[:k], atol=1e-3
    )


def test_uncertainty_buys_the_smallest_margins():
    query = make_query()
    z = query.latent
    svm = LinearSVC(dual=False).fit(normalize(z[:20]), np.arange(20) % 3)
    margins = np.diff(np.sort(svm.decision_function(normalize(z)))[:, -2:]).ravel()
    assert list(uncertainty.select(query)) == sorted(query.candidates, key=margins.item)[:5]


def test_coreset_buys_what_is_furthest_from_all_that_is_bought():
    query = make_query()
    z, bought = normalize(query.latent), list(query.bought)
    for row in coreset.select(query):
        _, distances = pairwise_distances_argmin_min(z, z[bought])
        assert row == max(query.candidates, key=distances.item)
        bought.append(row)


def standardize(rows):
    rows = rows[:50] - rows[20:50].mean(axis=0)
    return rows / np.sqrt(np.mean(np.sum(rows[20:] ** 2, axis=1)))


def test_design_buys_the_scores_that_a_gaussian_process_predicts_worst():
    query = make_query()
    z = standardize(query.latent)
    class_scores = (standardize(z @ query.weights.T) + standardize(query.feature_scores)) / 2
    bought_rows = list(query.bought)
    for row, score in design.select(query).items():
        process = GaussianProcessRegressor(DotProduct(0, "fixed"), alpha=3)
        mean, deviation = process.fit(z[bought_rows], class_scores[bought_rows]).predict(
            z, return_std=True
        )
        gains = np.sum((class_scores - mean) ** 2, axis=1) / (3 + deviation[:, 0] ** 2)
        assert row == max(set(query.candidates) - set(bought_rows), key=gains.__getitem__)
        assert score == pytest.approx(gains[row])
        bought_rows.append(row)


@pytest.mark.parametrize("bought", [0, 4])
def test_design_greedily_minimises_the_variance_when_both_classifiers_agree(bought):
    query = make_query(bought=bought)
    query.feature_scores = query.latent @ query.weights.T
    z = standardize(query.latent)
    weights = query.weights / np.sqrt(np.sum((z[20:] @ query.weights.T) ** 2) / 30)

    def variance(rows):
        covariance = np.linalg.inv(np.eye(z.shape[1]) + z[rows].T @ z[rows] / 3)
        return np.trace(weights @ covariance @ weights.T)

    bought_rows = list(query.bought)
    for row, score in design.select(query).items():
        variances = {
            candidate: variance([*bought_rows, candidate])
            for candidate in query.candidates
            if candidate not in bought_rows
        }
        assert row == min(variances, key=variances.get)
        assert score == pytest.approx(variance(bought_rows) - variances[row])
        bought_rows.append(row)


def test_design_carries_on_from_the_source_alone_when_the_completion_is_zero():
    start, oracle, _ = Splits(corpus_of(small_rows())).simulation(0, LearnerConfig(gamma=100))
    ((first, learner),) = start.rounds("design", [5], oracle)
    assert learner.svm is None
    assert learner.propose("design", 5) == start.propose("design", 5, pending=first.items)


def test_paying_by_the_word_buys_fewer_words():
    by_document, by_word = (
        htla.run(strategy="design", rounds=1, seeds=1, pay=unit)["words"][0]
        for unit in ("document", "word")
    )
    assert by_word < 0.9 * by_document
