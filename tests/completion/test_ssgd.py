"""The paper's solver, its projection, and the two forms of the MMD term."""

import itertools
import tracemalloc
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

from htla import InputError, numerics
from htla.completion import ssgd
from htla.completion.matrix import BlockMatrix
from htla.completion.mmd import cccp_steps
from htla.completion.objective import Problem
from htla.completion.solvers import complete, solve_with_mmd_bound
from htla.settings import CompletionConfig
from tests.support.references import (
    convex_problem,
    finite_differences,
    mmd_squared,
    observed_matrix,
)
from tests.support.samples import block_matrix, halves

SCALE = 1 / 12 + 1 / 7  # ‖e‖² for the sample's 12 source and 7 target rows.
SSGD = CompletionConfig(gamma=0.5, rank=17, solver="ssgd", passes=400)


def objective_without_mmd(x, parts, gamma, mu):
    error = np.nan_to_num(x - observed_matrix(*parts))
    return np.sum(error**2) / 2 + gamma * np.linalg.norm(x, "nuc") + mu * abs(x).sum()


def subgradient_at(x, problem, columns):
    iterate = ssgd.Iterate.of(x, np.eye(x.shape[1]))
    estimate = np.zeros_like(x)
    by_column = sparse.csc_array(problem.matrix.values)
    estimate[:, columns] = ssgd.probed_subgradient(problem, iterate, columns, by_column)
    return estimate


def test_the_subgradient_matches_finite_differences():
    x = np.random.default_rng(0).normal(size=(19, 17))
    expected = finite_differences(lambda x: objective_without_mmd(x, halves(1), 0.7, 0.2), x)
    actual = subgradient_at(x, Problem(block_matrix(1), 0.7, 0.2), np.arange(17))
    np.testing.assert_allclose(actual, expected, atol=1e-6)


@pytest.mark.parametrize("index", [0, -1])
def test_the_probing_estimate_is_unbiased(index):
    """Five does not divide 17, so the last probe of a pass wraps around."""
    rng, problem = np.random.default_rng(0), Problem(block_matrix(1), 0.7, 0.2)
    x = rng.normal(size=(19, 17))
    draws = np.array(
        [subgradient_at(x, problem, ssgd.probing_pass(17, 5, rng)[index]) for _ in range(2_000)]
    )
    error = draws.mean(axis=0) - subgradient_at(x, problem, np.arange(17))
    assert (abs(error) < 4 * draws.std(axis=0) / np.sqrt(len(draws))).all()


def test_a_step_is_the_dense_step_cut_to_the_rank():
    rng, columns = np.random.default_rng(0), np.array([3, 16, 8])
    x = ssgd.rank_approximation(block_matrix(1).values, 4)
    change, dense = rng.normal(size=(19, 3)), x.latent @ x.basis.T
    dense[:, columns] -= change
    left, values, right = np.linalg.svd(dense)
    stepped = ssgd._truncated_step(x, columns, change, 4)
    np.testing.assert_allclose(
        stepped.latent @ stepped.basis.T, left[:, :4] * values[:4] @ right[:4]
    )


@pytest.mark.parametrize("width", [None, 1.3])
def test_the_mmd_and_its_gradient_match_their_definitions(width):
    rows = np.random.default_rng(0).normal(size=(19, 4))
    mmd_term = Problem(block_matrix(1), 1, kernel_width=width).mmd_term
    assert mmd_term.value(rows) == pytest.approx(mmd_squared(rows, 12, width) / SCALE)
    for part in (mmd_term.within, mmd_term.between):
        expected = finite_differences(lambda rows, part=part: part(rows).value, rows)
        np.testing.assert_allclose(part(rows).gradient, expected, atol=1e-6)


def projection_objective(z, start, weight, width):
    z = z.reshape(start.shape)
    return np.sum((z - start) ** 2) / 2 + weight * mmd_squared(z, 12, width) / SCALE


@given(st.integers(0, 999), st.floats(0.01, 30), st.none() | st.floats(0.2, 5))
def test_no_cccp_step_raises_its_objective(seed, weight, width):
    start = np.random.default_rng(seed).normal(size=(19, 3))
    mmd_term = Problem(block_matrix(1), 1, kernel_width=width).mmd_term
    steps = [start, *cccp_steps(start, mmd_term, weight, tolerance=0.01)]
    values = [projection_objective(z, start, weight, width) for z in steps]
    assert (np.diff(values) <= 1e-12).all()
    assert values[-1] < values[0]


@pytest.mark.parametrize("width", [None, 1.3])
def test_cccp_ends_where_a_general_optimiser_does(width):
    start = np.random.default_rng(0).normal(size=(19, 3))
    mmd_term = Problem(block_matrix(1), 1, kernel_width=width).mmd_term
    *_, projected = cccp_steps(start, mmd_term, 0.4, tolerance=1e-6)
    expected = minimize(projection_objective, start.ravel(), (start, 0.4, width)).x
    np.testing.assert_allclose(projected.ravel(), expected, atol=1e-4)


@pytest.mark.parametrize(("mu", "lam"), list(itertools.product([0, 0.05], [0, 3])))
def test_both_solvers_approach_the_convex_optimum(mu, lam):
    x, _, reference = convex_problem(*halves(1), 0.5, mu, lam)
    best, paper = reference.solve(solver="SCS", eps=1e-8), replace(SSGD, mu=mu, lam=lam)
    excesses = []
    for config in (replace(paper, passes=20), paper, replace(paper, solver="factored")):
        completion = complete(block_matrix(1), config, seed=0)
        x.value = completion.factors.a @ completion.factors.b.T
        assert completion.objective == pytest.approx(reference.objective.value, rel=1e-5)
        excesses.append(completion.objective / best - 1)
    assert excesses[1] < excesses[0] / 5
    assert excesses[1:] == pytest.approx([0, 0], abs=5e-4)


@pytest.mark.slow
def test_it_comes_close_when_a_step_probes_only_some_columns():
    config = replace(SSGD, gamma=1.5, rank=6)
    completions = [complete(block_matrix(1), config, seed) for seed in (0, 0, 1)]
    best = convex_problem(*halves(1), 1.5, 0, 1)[2].solve(solver="SCS", eps=1e-8)
    assert completions[0].objective == completions[1].objective != completions[2].objective
    assert [completion.objective for completion in completions] == pytest.approx(
        [best] * 3, rel=1e-3
    )
    assert completions[0].converged
    assert not complete(block_matrix(1), replace(config, passes=3), 0).converged


@pytest.mark.slow
def test_non_negative_entries():
    source, target, pairs = halves(1)
    parts = source * (source > 0.4), target * (target > 0.4), pairs
    matrix, config = BlockMatrix.assemble(*parts), replace(SSGD, gamma=0.3)
    free, completion = (complete(matrix, replace(config, nonnegative=n), 0) for n in (False, True))
    assert (free.factors.a @ free.factors.b.T).min() < -0.05
    assert (completion.factors.a @ completion.factors.b.T).min() > -1e-12
    best = convex_problem(*parts, 0.3, 0, 1, nonnegative=True)[2].solve(solver="CLARABEL")
    assert completion.objective == pytest.approx(best, rel=3e-4)
    assert free.objective < 0.999 * best


def test_the_rbf_term_takes_the_median_width_and_pulls_the_languages_together():
    config = replace(SSGD, kernel="rbf", lam=5, passes=100)
    completion, loose = (complete(block_matrix(1), replace(config, lam=lam), 0) for lam in (5, 0))
    width = np.median(pdist(np.nan_to_num(observed_matrix(*halves(1)))))

    def objective(x):
        return (
            objective_without_mmd(x, halves(1), 0.5, 0) + 5 / 2 * mmd_squared(x, 12, width) / SCALE
        )

    assert completion.objective == pytest.approx(
        objective(completion.factors.a @ completion.factors.b.T), rel=1e-6
    )
    assert completion.mmd == pytest.approx(
        mmd_squared(completion.factors.a @ completion.factors.b.T, 12, width), rel=1e-5
    )
    assert completion.mmd < loose.mmd / 2
    linear = complete(block_matrix(1), replace(config, kernel="linear"), 0)
    assert completion.objective < min(
        objective(other.factors.a @ other.factors.b.T) for other in (loose, linear)
    )


@pytest.mark.parametrize("solver", ["factored", "ssgd"])
def test_the_search_on_the_penalty_solves_equation_5(solver):
    config = replace(SSGD, solver=solver, lam=0, passes=200)
    bound = complete(block_matrix(1), config, 0).mmd / 4
    completion = complete(block_matrix(1), replace(config, mmd_bound=bound), 0)
    x, _, free = convex_problem(*halves(1), 0.5, 0, 0)
    gap = cp.sum_squares(cp.mean(x[:12], axis=0) - cp.mean(x[12:], axis=0))
    constrained = cp.Problem(free.objective, [gap <= bound])
    best = constrained.solve(solver="SCS", eps=1e-8)
    x.value = completion.factors.a @ completion.factors.b.T
    assert 0.97 * bound < gap.value <= bound * (1 + 1e-9)
    assert free.objective.value == pytest.approx(best, rel=1e-3)
    if solver == "factored":
        multiplier = constrained.constraints[0].dual_value
        assert completion.summary().lam == pytest.approx(2 * SCALE * multiplier, rel=0.1)


def test_a_loose_bound_needs_no_penalty_and_one_out_of_reach_is_named():
    loose = complete(block_matrix(1), CompletionConfig(0.5, mmd_bound=100), 0)
    assert loose.summary().lam == 0
    with pytest.raises(InputError, match="Raise the bound"):
        solve_with_mmd_bound(lambda lam: loose, loose.mmd / 2)


@pytest.mark.parametrize("dense", [{"kernel": "rbf", "width": 1}, {"nonnegative": True}])
def test_what_would_not_fit_is_refused_before_it_is_allocated(dense, monkeypatch):
    rng = np.random.default_rng(0)
    source, target = (sparse.random_array((4_000, 2_000), density=0.002, rng=rng) for _ in "st")
    matrix = BlockMatrix.assemble(source, target, range(100))
    monkeypatch.setattr(numerics, "available_memory", lambda: 100_000_000)
    tracemalloc.start()
    with pytest.raises(InputError, match=r"needs about [\d.]+ GB .* 0.1 GB are free"):
        complete(matrix, replace(SSGD, rank=4, **dense), 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def test_the_summary_describes_the_dense_matrix():
    completion = complete(block_matrix(1), CompletionConfig(1.2, mu=0.1, rank=17), 0)
    x, summary = completion.factors.a @ completion.factors.b.T, completion.summary()
    assert summary.mmd == pytest.approx(mmd_squared(x, 12), rel=1e-4)
    assert summary.sparsity == pytest.approx(np.mean(abs(x) < 1e-4), abs=0.01)
    assert summary.solution_rank == np.linalg.matrix_rank(x, rtol=0.01) < 17
