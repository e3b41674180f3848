import itertools
import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import rosen, rosen_der

from htla import datasets
from htla.completion import l1_solver, lbfgs, sparsity, subspace
from htla.completion.factored import StoppingCriteria, solve
from htla.completion.l1_solver import Anderson, LocalModel
from htla.completion.matrix import BlockMatrix, Half
from htla.completion.objective import Problem
from htla.completion.spectrum import Spectrum, truncated_svd
from htla.completion.subspace import Basis, Subspace
from htla.datasets.task import make_task
from htla.models.featurized import FeaturizedTask
from tests.support.references import convex_problem, finite_differences
from tests.support.samples import block_matrix, halves, small_rows

TIGHT = StoppingCriteria(1e-12, 1e-10, True, 1e-10, 1e-5, 20_000)


def dense(completion):
    return completion.factors.a.astype(float) @ completion.factors.b.T


def problem_of(rows, pairs, share=1.0, **terms):
    """The problem with the pool's first pairs, at this share of the automatic γ."""
    task, oracle, _ = make_task(rows)
    featurized, bought = FeaturizedTask(task), task.pool[:pairs]
    texts = oracle.translate(task.ids[row] for row in bought).values()
    matrix = featurized.matrix(dict(zip(bought, texts, strict=True)))
    return Problem(matrix, share * featurized.auto_gamma, **terms)


def compare_with_cvxpy(parts, gamma, mu, lam, stopping=TIGHT):
    """The relative excess over the convex optimum, and the relative distance from it.

    The distance is over the observed entries: with few pairs the others need not be unique.
    """
    x, observed, reference = convex_problem(*parts, gamma, mu, lam)
    best = reference.solve(solver="SCS", eps=1e-9)
    optimum = x.value
    completion = solve(Problem(BlockMatrix.assemble(*parts), gamma, mu, lam), 17, stopping)
    assert completion.converged
    x.value = dense(completion)
    assert completion.objective == pytest.approx(reference.objective.value, rel=1e-5)
    distance = np.linalg.norm((x.value - optimum)[observed]) / np.linalg.norm(optimum)
    return reference.objective.value / best - 1, distance


@pytest.mark.parametrize(
    ("gamma", "mu", "lam"), list(itertools.product([0.3, 1.2], [0, 0.01, 0.1], [0, 3]))
)
def test_it_finds_the_convex_optimum_with_each_term_on_and_off(gamma, mu, lam):
    excess, distance = compare_with_cvxpy(halves(1), gamma, mu, lam)
    assert abs(excess) < (2e-5 if mu else 1e-6)
    assert distance < 2e-3


@pytest.mark.parametrize(("mu", "lam"), [(0, 0), (0, 3), (0.1, 0), (0.1, 3)])
def test_it_finds_the_optimum_with_the_nuclear_norm_all_but_off(mu, lam):
    loose = replace(TIGHT, tolerance=1e-10, per_pair=1e-6, l1_tolerance=1e-8, smoothing=1e-4)
    excess, _ = compare_with_cvxpy(halves(1), 1e-3, mu, lam, stopping=loose)
    assert abs(excess) < 1e-3


@pytest.mark.parametrize("mu", [0, 0.03])
@pytest.mark.parametrize("pairs", [0, 4, 12])
def test_the_default_tolerance_comes_close_with_any_number_of_pairs(pairs, mu):
    excess, _ = compare_with_cvxpy(halves(2, pairs=pairs), 0.5, mu, 1, stopping=StoppingCriteria())
    assert abs(excess) < 2e-4


def test_a_subspace_without_the_pairs_widens_to_the_optimum(monkeypatch):
    monkeypatch.setattr(subspace, "MAX_PAIR_DIRECTIONS", 0)
    monkeypatch.setattr(subspace, "MIN_VECTORS", 1)
    excess, _ = compare_with_cvxpy(halves(3, pairs=8), 1.0, 0, 1)
    assert abs(excess) < 1e-6


def test_more_factors_than_were_expected_get_their_columns(monkeypatch):
    problem = problem_of(small_rows(), 30, 0.7, lam=1)
    expected = solve(problem, 100)
    monkeypatch.setattr(Subspace, "own_rank", lambda _: 0)
    completion = solve(problem, 100)
    assert expected.rank > 32
    assert completion.objective == pytest.approx(expected.objective, rel=1e-4)


@pytest.mark.parametrize("share", [1.2, 1, 0.5])
@pytest.mark.parametrize("pairs", [5, 60, 300])
def test_a_solution_in_its_subspace_is_nearly_one_of_the_whole_problem(pairs, share):
    """Plain sweeps over all the terms, which know nothing of the subspace, gain next to nothing."""
    problem = problem_of(datasets.load("sim:en-de").content.split(0), pairs, share, lam=1)
    completion = solve(problem, 60)
    b = completion.factors.b.astype(float)
    for _ in range(30):
        b, value = problem.column_step(problem.row_step(b))
    assert completion.converged
    assert completion.objective < (problem.at_zero + value) * (1 + (1e-4 if share >= 1 else 1e-3))


@pytest.mark.parametrize("lam", [0, 1])
def test_of_equal_optima_it_returns_one_of_lower_rank_that_links_the_pairs(lam):
    problem = problem_of(datasets.load("sim:en-de").content.split(0), 3, 0.95, lam=lam)
    completion = solve(problem, 100, TIGHT)

    left, values, _ = np.linalg.svd(problem.matrix.values.toarray(), full_matrices=False)
    a = left[:, :70] * np.sqrt(np.maximum(values[:70] - problem.gamma, 0.02))
    for _ in range(1_500):  # The same problem, from the SVD of M.
        b, value = problem.column_step(a)
        a = problem.row_step(b)
    values = np.linalg.svd(a @ b.T, compute_uv=False)
    assert completion.objective == pytest.approx(problem.at_zero + value, rel=1e-6)
    assert np.count_nonzero(completion.factors.values > 0.01) < np.count_nonzero(values > 0.01)


def test_with_no_pairs_and_no_matching_nothing_links_the_languages():
    problem = problem_of(small_rows(), 0)
    x, rows, columns = dense(solve(problem, 60)), *problem.matrix.source.rows.shape
    assert abs(x[:rows, columns:]).max() + abs(x[rows:, :columns]).max() < 1e-3 * abs(x).max()


def test_the_latent_rows_are_x_times_its_right_singular_vectors():
    completion = solve(Problem(block_matrix(4), 0.5, lam=1), 10)
    x, values = dense(completion), completion.factors.values
    np.testing.assert_allclose(completion.latent @ completion.latent.T, x @ x.T, atol=1e-4)
    np.testing.assert_allclose(values, np.linalg.svd(x)[1][: len(values)], atol=1e-3)


def test_the_sparsity_is_near_the_share_of_all_entries():
    completion = solve(problem_of(small_rows(), 20, mu=0.01), 60)
    assert 0.05 < (expected := np.mean(abs(dense(completion)) < 1e-4)) < 0.95
    assert completion.sparsity == pytest.approx(expected, abs=0.03)


def test_x_is_zero_exactly_when_gamma_passes_the_largest_singular_value():
    matrix = block_matrix(5)
    largest = np.linalg.norm(matrix.values.toarray(), 2)
    assert not solve(Problem(matrix, 0.95 * largest), 5).is_zero
    for gamma in (1.001 * largest, 1e6):
        completion = solve(Problem(matrix, gamma, lam=1), 5)
        assert completion.is_zero
        assert completion.converged
        assert not dense(completion).any()


@pytest.mark.parametrize("gamma", [0.5, 1e6])
def test_a_large_mu_gives_zero_too(gamma):
    completion = solve(Problem(block_matrix(5), gamma, mu=3), 5)
    assert completion.is_zero
    assert completion.converged


@pytest.mark.filterwarnings("error")
@given(
    st.integers(0, 999),
    st.sampled_from([1e-6, 0.01, 0.5, 3, 1e6]),
    st.sampled_from([0, 0, 1e-6, 0.01, 0.3, 1_000]),
    st.sampled_from([0, 1, 1e6]),
    st.sampled_from([1, 4, 1_000]),
)
@example(0, 1e-6, 0.3, 1, 1_000)  # A local model's step is a million times too long.
@example(3, 0.01, 0, 1, 1_000)  # F is under a hundredth of F(0).
def test_any_setting_ends_with_its_true_objective_at_or_below_that_of_zero(
    seed, gamma, mu, lam, rank
):
    problem = Problem(block_matrix(seed, pairs=seed % 6), gamma, mu, lam)
    completion = solve(problem, rank)
    x = completion.factors
    terms = problem.terms(x.a.astype(float), x.b.astype(float), x.latent)
    assert completion.objective == pytest.approx(sum(terms), rel=1e-4, abs=1e-5)
    assert completion.objective <= problem.at_zero
    assert completion.rank <= rank
    assert json.loads(json.dumps(completion.summary())) == list(completion.summary())


@pytest.mark.parametrize("mu", [0, 0.05])
def test_running_out_of_steps_is_reported(mu):
    steps = []
    problem, stopping = Problem(block_matrix(6), 0.3, mu, 1), replace(TIGHT, max_steps=3)
    assert not solve(problem, 4, stopping, steps.append).converged
    assert len(steps) == (6 if mu else 3)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csr_array, sparse.coo_array, np.matrix])
def test_every_kind_of_array_gives_the_same_result(kind):
    source, target, pairs = halves(7)
    results = [
        solve(Problem(BlockMatrix.assemble(wrap(source), wrap(target), pairs), 0.5, lam=1), 6)
        for wrap in (kind, np.asarray)
    ]
    np.testing.assert_array_equal(results[0].latent, results[1].latent)


def test_repeated_and_empty_pairs_add_nothing_to_a_basis():
    source, target, pairs = halves(8)
    source[pairs[1]], target[-3], target[-1] = source[pairs[0]], target[-4], 0
    excess, _ = compare_with_cvxpy((source, target, pairs), 0.5, 0, 1, StoppingCriteria())
    assert abs(excess) < 2e-4


@given(st.integers(0, 999), st.floats(0.05, 3), st.floats(0, 30), st.integers(1, 5))
def test_a_subspace_has_the_whole_problems_value_and_gradient(seed, gamma, lam, rank):
    problem = Problem(matrix := block_matrix(seed, pairs=seed % 6), gamma, lam=lam)
    subspace = Subspace.first(
        problem, [half.spectrum(2) for half in (matrix.source, matrix.target)]
    )
    x = np.random.default_rng(seed).normal(size=subspace.start(rank).shape)
    point = subspace.evaluate(x)
    factors = subspace.factors(point)
    np.testing.assert_allclose(factors.a, problem.row_step(factors.b), atol=1e-6)
    assert point.value == pytest.approx(problem.smooth_value(factors.a, factors.b), abs=1e-6)
    expected = finite_differences(lambda near: subspace.evaluate(near).value, x)
    np.testing.assert_allclose(point.gradient, expected, atol=1e-5)


@pytest.mark.parametrize("pairs", [5, 100])
def test_single_precision_holds_where_a_low_gamma_needs_nearly_every_term(pairs):
    problem = problem_of(small_rows(), pairs, 0.041, lam=1)  # Just inside MAX_SINGLE_FALL.
    completion, best = solve(problem, 200), solve(problem, 200, replace(TIGHT, tolerance=1e-9))
    x = completion.factors
    assert x.a.dtype == np.float32
    terms = problem.terms(x.a.astype(float), x.b.astype(float), x.latent)
    assert sum(terms) == pytest.approx(completion.objective, rel=2e-5)
    assert sum(terms) == pytest.approx(best.objective, rel=1e-3)


def test_a_basis_stays_orthonormal_until_it_has_every_term():
    rows = problem_of(small_rows(), 0).matrix.source.rows.astype(float)
    half, rng, mean = Half(rows), np.random.default_rng(0), np.ones(rows.shape[0])
    grown = Basis.first(half, half.spectrum(20), mean, np.arange(60))
    for _ in range(6):
        grown = grown.extended(rng.normal(size=(len(mean), 50)))
    vectors = rows.T @ grown.sums(np.eye(grown.size))
    assert 0.9 * min(rows.shape) < grown.size <= min(rows.shape)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(grown.size), atol=0.02)
    np.testing.assert_allclose(rows @ vectors, grown.coordinates, atol=1e-3)


def test_lbfgs_never_rises_and_ends_at_the_minimum_of_a_valley():
    class Rosenbrock:
        def __init__(self, x):
            self.x, self.value = x, rosen(x)
            self.gradient, self.precondition = rosen_der(x), np.copy

    points = [p for p, _ in itertools.islice(lbfgs.descend(Rosenbrock, np.array([0.0, 1])), 150)]
    assert max(np.diff([point.value for point in points])) < 1e-12
    np.testing.assert_allclose(points[-1].x, 1, atol=1e-4)


def test_a_local_model_has_the_dense_value_and_gradients():
    rng = np.random.default_rng(0)
    a, b = (rng.normal(size=(rows, 4)).astype(np.float32) for rows in (300, 700))
    x, mu, width = a.astype(float) @ b.T, 0.1, 0.8
    slopes, model = np.clip(x / width, -1, 1), LocalModel(a, b, mu, width)
    huber = np.where(abs(x) < width, x**2 / (2 * width), abs(x) - width / 2).sum()
    assert model.value == pytest.approx(mu * huber, rel=1e-5)
    assert model.smoothing_gap == pytest.approx(mu * (abs(x) - slopes * x).sum(), rel=1e-4)
    np.testing.assert_allclose(model.a_gradient, mu * slopes @ b, atol=1e-3)
    np.testing.assert_allclose(model.b_gradient, mu * slopes.T @ a, atol=1e-3)
    assert sparsity.l1_norm(a, b) == pytest.approx(abs(x).sum(), rel=1e-5)


def test_a_column_step_gives_each_term_its_own_curvature():
    rng, matrix = np.random.default_rng(0), block_matrix(1)
    values, width = matrix.values.toarray(), matrix.values.shape[1]
    a, rhs, weights = rng.normal(size=(19, 3)), rng.normal(size=(width, 3)), rng.random(width)
    l1 = sparsity.Quadratic(rhs, a.T @ a, weights=weights)
    b, _ = Problem(matrix, 0.5, lam=2).column_step(a, l1)
    x, u = a @ b.T, matrix.contrast
    in_x = matrix.mask(np.arange(width)) * (x - values) + 2 * np.outer(u, u @ x) + weights * x
    np.testing.assert_allclose(in_x.T @ a + 0.5 * b, rhs, atol=1e-10)


def test_anderson_mixing_solves_a_slow_linear_iteration():
    rates, x = np.array([0.95, 0.8, -0.5]), np.zeros(3)
    anderson = Anderson(x)
    for _ in range(12):
        x, _ = anderson.next_input(x, rates * x + 1)
    np.testing.assert_allclose(x, 1 / (1 - rates), rtol=1e-3)


def test_local_models_and_the_majoriser_end_at_the_same_solution(monkeypatch):
    problem, quick_steps, sure_steps = problem_of(small_rows(), 20, mu=1e-3, lam=1), [], []
    quick, best = solve(problem, 60, on_step=quick_steps.append), solve(problem, 60, TIGHT)
    monkeypatch.setattr(l1_solver, "MAX_LOCAL_MODELS", 0)
    sure = solve(problem, 60, on_step=sure_steps.append)
    assert len(quick_steps) < len(sure_steps)
    for completion in (quick, sure):
        assert completion.converged
        assert completion.objective == pytest.approx(best.objective, rel=1e-4)
        assert np.linalg.norm(dense(completion) - dense(best)) < 0.05 * np.linalg.norm(dense(best))


@pytest.mark.parametrize("shape", [(60, 40), (3, 40), (1_010, 720)])
def test_a_spectrum_matches_the_dense_one(shape):
    matrix = sparse.random_array(shape, density=0.2, format="csr", rng=0, dtype=np.float32)
    vectors, values, _ = Spectrum.of(matrix, 5)
    expected = np.linalg.svd(matrix.toarray(), compute_uv=False)[:5]
    np.testing.assert_allclose(values, expected, rtol=1e-4)
    np.testing.assert_allclose(np.linalg.norm(matrix.T @ vectors, axis=0), expected, rtol=1e-4)


@pytest.mark.parametrize("mu", [0, 1e-4])
def test_the_dense_matrix_is_never_formed(mu):
    rng = np.random.default_rng(0)
    source, target = (
        sparse.random_array((rows, 8_000), density=0.001, rng=rng) for rows in (8_000, 2_100)
    )
    problem = Problem(BlockMatrix.assemble(source, target, range(100)), 1.0, mu, 1)
    tracemalloc.start()
    solve(problem, 8, StoppingCriteria(tolerance=1e-3, max_steps=3))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000 * 16_000 * 4 / 10


@pytest.mark.parametrize("shape", [(60, 40), (8, 40), (40, 8), (3, 40)])
def test_truncated_svd_matches_the_dense_one(shape):
    dense = np.random.default_rng(0).random(shape)
    vectors, values = truncated_svd(sparse.csr_array(dense), 5)
    expected_vectors, expected_values, _ = np.linalg.svd(dense, full_matrices=False)
    np.testing.assert_allclose(values, expected_values[:5])
    np.testing.assert_allclose(abs(vectors), abs(expected_vectors[:, :5]), atol=1e-6)


@pytest.mark.parametrize("spec", ["sample", "cls:books-de"])
def test_the_missing_halves_have_settled_when_it_stops(spec, real):
    """With few pairs F is nearly flat, and stopping early there flatters active selection."""
    rows = small_rows() if spec == "sample" else real(spec).content.split(0)
    problem = problem_of(rows, 30, lam=1)
    source_rows, source_columns = problem.matrix.source.rows.shape
    usual, strict = (
        x.a[source_rows:][:200] @ x.b[:source_columns].T
        for stopping in (StoppingCriteria(), StoppingCriteria(1e-9, 1e-6, True))
        for x in [solve(problem, 60, stopping).factors]
    )
    assert np.linalg.norm(usual - strict) < 0.1 * np.linalg.norm(strict)
