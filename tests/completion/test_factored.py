import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from htla.completion import factored, sparsity
from htla.completion.anderson import Anderson
from htla.completion.factored import StoppingCriteria, Subspace, solve
from htla.completion.local_model import LocalModel
from htla.completion.matrix import BlockMatrix, singular_values, starting_svd, truncated_svd
from htla.completion.objective import Problem
from htla.completion.solution import LeftSVD
from htla.datasets.task import make_task
from htla.models.featurized import FeaturizedTask
from tests.support.references import convex_problem
from tests.support.samples import block_matrix, halves, small_rows

TIGHT = StoppingCriteria(tolerance=1e-10, smoothing=1e-5, max_sweeps=20_000)


def compare_with_cvxpy(parts, gamma, mu, lam, start=None, stopping=TIGHT):
    """The relative excess over the convex optimum, and the relative distance from it.

    The distance is over the observed entries: with few pairs the others need not be unique.
    """
    x, observed, reference = convex_problem(*parts, gamma, mu, lam)
    best = reference.solve(solver="SCS", eps=1e-9)
    optimum = x.value
    completion = solve(Problem(BlockMatrix.assemble(*parts), gamma, mu, lam), 17, start, stopping)
    assert completion.converged
    x.value = completion.a @ completion.b.T
    assert completion.objective == pytest.approx(reference.objective.value, rel=1e-6)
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
    loose = StoppingCriteria(tolerance=1e-8, max_sweeps=20_000)
    excess, _ = compare_with_cvxpy(halves(1), 1e-3, mu, lam, stopping=loose)
    assert abs(excess) < 1e-3


@pytest.mark.parametrize("mu", [0, 0.03])
@pytest.mark.parametrize("pairs", [0, 4, 12])
def test_the_default_tolerance_comes_close_with_any_number_of_pairs(pairs, mu):
    excess, _ = compare_with_cvxpy(halves(2, pairs=pairs), 0.5, mu, 1, stopping=StoppingCriteria())
    assert abs(excess) < 2e-4


def test_a_warm_start_revives_columns_and_survives_a_new_vocabulary():
    earlier = solve(Problem(block_matrix(3, pairs=1, widths=(9, 8)), gamma=2.5), 17)
    assert np.count_nonzero(earlier.svd.values > 1e-3) <= 2
    excess, _ = compare_with_cvxpy(halves(3, widths=(9, 11)), 0.3, 0, 1, start=earlier.svd)
    assert abs(excess) < 1e-6


def test_the_latent_rows_are_x_times_its_right_singular_vectors():
    completion = solve(Problem(block_matrix(4), 0.5, lam=1), 10)
    x = completion.a @ completion.b.T
    np.testing.assert_allclose(completion.latent @ completion.latent.T, x @ x.T, atol=1e-8)
    np.testing.assert_allclose(completion.svd.values, np.linalg.svd(x)[1][:10], atol=1e-4)


def test_x_is_zero_exactly_when_gamma_passes_the_largest_singular_value():
    matrix = block_matrix(5)
    largest = np.linalg.norm(matrix.values.toarray(), 2)
    assert not solve(Problem(matrix, 0.95 * largest), 5).is_zero
    for gamma in (1.001 * largest, 1e6):
        completion = solve(Problem(matrix, gamma, lam=1), 5)
        assert completion.is_zero
        assert completion.converged
        assert not (completion.a @ completion.b.T).any()


@pytest.mark.parametrize("gamma", [0.5, 1e6])
def test_a_large_mu_gives_zero_too(gamma):
    completion = solve(Problem(block_matrix(5), gamma, mu=3), 5)
    assert completion.is_zero
    assert completion.converged


@pytest.mark.parametrize("mu", [0, 0.05])
def test_running_out_of_sweeps_is_reported(mu):
    completion = solve(
        Problem(block_matrix(6), 0.3, mu, 1), 10, stopping=StoppingCriteria(max_sweeps=3)
    )
    assert not completion.converged
    assert len(completion.history) == 3


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csr_array, sparse.coo_array, np.matrix])
def test_every_kind_of_array_gives_the_same_result(kind):
    source, target, pairs = halves(7)
    results = [
        solve(Problem(BlockMatrix.assemble(wrap(source), wrap(target), pairs), 0.5, lam=1), 6)
        for wrap in (kind, np.asarray)
    ]
    np.testing.assert_array_equal(results[0].latent, results[1].latent)


@given(st.integers(0, 999), st.floats(0.05, 3), st.floats(0, 30), st.integers(1, 12))
def test_no_half_step_or_subspace_step_raises_the_objective(seed, gamma, lam, rank):
    problem = Problem(block_matrix(seed, pairs=seed % 6), gamma, lam=lam)
    b, first = problem.column_step(np.random.default_rng(seed).normal(size=(19, rank)))
    subspace = Subspace(problem, b)
    coefficients, inner = subspace.problem.column_step(
        subspace.problem.row_step(subspace.coefficients)
    )
    a, b = subspace.lift(coefficients)
    factored = problem.objective(a, b, *(svd := LeftSVD.of(a, b))) - gamma * svd.values.sum()
    factored += gamma / 2 * (np.sum(a**2) + np.sum(b**2))
    _, last = problem.column_step(a)
    assert first + 1e-8 >= inner
    assert inner + 1e-8 >= factored >= last - 1e-8


def test_tiles_give_what_the_dense_matrix_gives():
    rng = np.random.default_rng(0)
    left, right, width = rng.normal(size=(300, 4)), rng.normal(size=(700, 4)), 0.8
    x = left @ right.T
    slopes = np.clip(x / width, -1, 1)
    value, gradient = sparsity.huber(left, right, width)
    expected = np.where(abs(x) < width, x**2 / (2 * width), abs(x) - width / 2).sum()
    assert value == pytest.approx(expected, rel=1e-5)
    np.testing.assert_allclose(gradient, slopes @ right, atol=1e-3)
    assert sparsity.norms(left, right, width) == pytest.approx(
        (abs(x).sum(), (abs(x) - slopes * x).sum()), rel=1e-4
    )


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
    rates, x, anderson = np.array([0.95, 0.8, -0.5]), np.zeros(3), Anderson(3)
    for _ in range(12):
        x, _ = anderson.next_input(x, rates * x + 1)
    np.testing.assert_allclose(x, 1 / (1 - rates), rtol=1e-3)


@pytest.fixture
def sparse_problem(monkeypatch):
    monkeypatch.setattr(factored, "MIN_DAMPED_ENTRIES", 0)  # Or X would be too small for them.
    task, oracle, _ = make_task(small_rows())
    featurized, bought = FeaturizedTask(task), task.pool[:10]
    texts = oracle.translate(task.ids[row] for row in bought).values()
    matrix = featurized.matrix(dict(zip(bought, texts, strict=True)))
    return Problem(matrix, featurized.auto_gamma, mu=1e-3, lam=1)


def test_local_models_end_as_low_as_the_majoriser_in_fewer_steps(sparse_problem, monkeypatch):
    steps = []
    quick = solve(sparse_problem, 60, on_step=lambda a, b: steps.append(a @ b.T))
    monkeypatch.setattr(factored, "MAX_LOCAL_MODELS", 0)
    plain = solve(sparse_problem, 60)
    best = solve(sparse_problem, 60, stopping=StoppingCriteria(1e-9, 1e-5, 5_000))
    assert quick.converged
    assert quick.objective <= plain.objective
    assert len(steps) == len(quick.history) < len(plain.history)
    x = best.a @ best.b.T
    assert np.linalg.norm(steps[-1] - x) < 0.03 * np.linalg.norm(x)


def test_the_majoriser_takes_over_if_local_models_do_not_converge(sparse_problem, monkeypatch):
    monkeypatch.setattr(factored, "MAX_LOCAL_MODELS", 0)
    plain = solve(sparse_problem, 60)
    monkeypatch.setattr(factored, "MAX_LOCAL_MODELS", 2)
    rescued = solve(sparse_problem, 60)
    assert (rescued.converged, rescued.objective) == (True, plain.objective)
    assert len(rescued.history) == len(plain.history) + 2


def test_a_kept_start_belongs_to_one_matrix_and_rank():
    first = block_matrix(1).values
    for matrix, rank in [(first, 3), (first, 4), (2 * first, 4), (first, 3)]:
        expected = np.linalg.svd(matrix.toarray(), compute_uv=False)[:rank]
        np.testing.assert_allclose(starting_svd(matrix, rank)[1], expected, rtol=0.05)


@pytest.mark.parametrize("shape", [(60, 40), (3, 40), (710, 720)])
def test_singular_values_match_the_dense_ones(shape):
    matrix = sparse.random_array(shape, density=0.2, format="csr", rng=0)
    expected = np.linalg.svd(matrix.toarray(), compute_uv=False)[:5]
    np.testing.assert_allclose(singular_values(matrix, 5), expected)


@pytest.mark.parametrize("mu", [0, 1e-4])
def test_the_dense_matrix_is_never_formed(mu):
    rng = np.random.default_rng(0)
    source, target = (
        sparse.random_array((rows, 3_000), density=0.003, rng=rng) for rows in (4_000, 1_100)
    )
    problem = Problem(BlockMatrix.assemble(source, target, range(100)), 1.0, mu, 1)
    tracemalloc.start()
    solve(problem, 8, stopping=StoppingCriteria(tolerance=1e-3))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000 * 6_000 * 4 / 10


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
    task, oracle, _ = make_task(rows)
    featurized = FeaturizedTask(task)
    bought = task.pool[:30]
    texts = oracle.translate(task.ids[row] for row in bought).values()
    matrix = featurized.matrix(dict(zip(bought, texts, strict=True)))
    problem = Problem(matrix, featurized.spectrum[-1], lam=1)
    usual, strict = (
        completion.a[matrix.source_rows :][:200] @ completion.b[: matrix.source_columns].T
        for completion in (
            solve(problem, 60, None, StoppingCriteria(limit)) for limit in (1e-6, 1e-9)
        )
    )
    assert np.linalg.norm(usual - strict) < 0.1 * np.linalg.norm(strict)
