from dataclasses import replace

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
from htla.active.strategies import STRATEGIES, design, mmd, standard
from htla.active.strategies.interface import StrategyInput
from htla.datasets.task import make_task
from htla.models.featurized import FeaturizedTask
from htla.models.svm import LatentSVM
from htla.settings import LearnerConfig
from tests.support.references import kernel_matrix
from tests.support.samples import DOCUMENT_STRATEGIES, small_rows


def make_query(seed=0, k=5, bought=4, classes=3, latent=None):
    """20 labelled rows, a pool of 30, and 15 target rows."""
    rng = np.random.default_rng(seed)
    latent = rng.normal(size=(65, 6)) if latent is None else latent
    labels = np.array([f"c{row % classes}" for row in range(20)] + [""] * 30)
    pool = rng.permutation(np.arange(20, 50))
    svm = LatentSVM.fit(latent, labels) if bought else None
    source_svm = LatentSVM.fit(latent[:50, :4], labels)
    word_scores = np.tanh(latent[:50, -len(source_svm.weights) :])
    return StrategyInput(
        pool[bought:], pool[:bought], k, svm, source_svm, word_scores, np.ones(len(word_scores))
    )


@pytest.mark.parametrize("name", DOCUMENT_STRATEGIES)
class TestContract:
    @given(st.integers(0, 999), st.integers(1, 26), st.integers(0, 4), st.integers(2, 4))
    def test_k_distinct_candidates_with_scores(self, name, seed, k, bought, classes):
        query = make_query(seed, k, bought, classes)
        rows, scores, initial_scores = STRATEGIES[name].select(query)
        assert len(set(rows)) == len(rows) == len(scores) == k
        assert set(rows) <= set(query.candidates)
        assert np.isfinite(scores).all()
        assert scores[0] == initial_scores.max() == initial_scores[query.candidates == rows[0]]

    def test_it_is_repeatable_and_changes_nothing(self, name):
        query, untouched = make_query(), make_query()
        first, second = (STRATEGIES[name].select(query) for _ in range(2))
        np.testing.assert_equal(first, second)
        np.testing.assert_array_equal(query.svm.latent, untouched.svm.latent)
        np.testing.assert_array_equal(query.candidates, untouched.candidates)

    def test_copies_of_two_rows_still_give_distinct_picks(self, name):
        latent = np.tile(np.random.default_rng(0).normal(size=(2, 6)), (33, 1))[:65]
        rows, *_ = STRATEGIES[name].select(make_query(k=6, latent=latent))
        assert len(set(rows)) == 6

    def test_ties_follow_the_seeds_order(self, name):
        query = make_query(latent=np.ones((65, 6)))
        np.testing.assert_array_equal(STRATEGIES[name].select(query).rows, query.candidates[:5])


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
    np.testing.assert_equal(mmd.select(query), STRATEGIES["random"].select(query))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("name", "width"), [("linear", None), ("rbf", None), ("rbf", 1.5)])
def test_mmd_solves_equation_15(seed, name, width):
    query = replace(make_query(seed), kernel=name, width=width)
    z, k = query.svm.latent, query.k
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

    rows, scores, _ = mmd.select(query)
    assert set(rows) == set(pool[np.argsort(alpha.value)[:k]])
    np.testing.assert_allclose(1 - scores, np.sort(alpha.value)[:k], atol=1e-3)


def test_uncertainty_buys_the_smallest_margins():
    query = make_query()
    z = query.svm.latent[:50]
    svm = LinearSVC(dual=False).fit(normalize(z[:20]), np.arange(20) % 3)
    margins = np.diff(np.sort(svm.decision_function(normalize(z)))[:, -2:]).ravel()
    assert (
        standard.uncertainty(query).rows.tolist() == sorted(query.candidates, key=margins.item)[:5]
    )


def test_coreset_buys_what_is_furthest_from_all_that_is_bought():
    query = make_query()
    z, bought = normalize(query.svm.latent), list(query.bought)
    for row in standard.coreset(query).rows:
        _, distances = pairwise_distances_argmin_min(z, z[bought])
        assert row == max(query.candidates, key=distances.item)
        bought.append(row)


def standardize(rows):
    rows = rows[:50] - rows[20:50].mean(axis=0)
    return rows / np.sqrt(np.mean(np.sum(rows[20:] ** 2, axis=1)))


def test_design_buys_the_scores_that_a_gaussian_process_predicts_worst():
    query = make_query()
    z = standardize(query.svm.latent)
    class_scores = (standardize(z @ query.svm.weights.T) + standardize(query.word_scores)) / 2
    bought_rows = list(query.bought)
    for row, score in zip(*design.select(query)[:2], strict=True):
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
    svm = query.svm or query.source_svm
    query = replace(query, word_scores=svm.latent[:50] @ svm.weights.T)
    z = standardize(svm.latent)
    weights = svm.weights / np.sqrt(np.sum((z[20:] @ svm.weights.T) ** 2) / 30)

    def variance(rows):
        covariance = np.linalg.inv(np.eye(z.shape[1]) + z[rows].T @ z[rows] / 3)
        return np.trace(weights @ covariance @ weights.T)

    bought_rows = list(query.bought)
    for row, score in zip(*design.select(query)[:2], strict=True):
        variances = {
            candidate: variance([*bought_rows, candidate])
            for candidate in query.candidates
            if candidate not in bought_rows
        }
        assert row == min(variances, key=variances.get)
        assert score == pytest.approx(variance(bought_rows) - variances[row])
        bought_rows.append(row)


def test_design_carries_on_from_the_source_alone_when_the_completion_is_zero():
    query = make_query()
    np.testing.assert_equal(
        design.select(replace(query, svm=None)),
        design.select(replace(query, svm=query.source_svm)),
    )


def test_paying_by_the_word_buys_fewer_words():
    by_document, by_word = (
        htla.run(strategy="design", rounds=1, seeds=1, pay=unit)["words"][0]
        for unit in ("document", "word")
    )
    assert by_word < 0.9 * by_document
