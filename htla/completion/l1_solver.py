"""The solve for μ > 0, from the solution at μ = 0. See docs/method.md.

`|x|` is smoothed to a Huber function of width δ, whose slope is `W = clip(X/δ, −1, 1)`. δ narrows
until a duality gap puts the smoothing's cost under a given share of F.
"""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from htla.completion.anderson import Anderson
from htla.completion.local_model import LocalModel
from htla.completion.objective import Problem
from htla.completion.sparsity import Quadratic, l1_norm, tiles
from htla.completion.subspace import MIN_START_VALUE
from htla.numerics import Floats

FIRST_WIDTH, SAMPLED_ROWS = 0.05, 100  # δ, as a share of the mean |X| at μ = 0 in so many rows.
MEAN_OVER_RMS = 0.8  # Of the magnitudes in a column of X, if its entries were Gaussian.
FIRST_SWEEPS = 6
STIFF = 10  # Of the largest curvature, μ/δ. Beyond it steps are short, and a small gain means less.
MAX_LOCAL_MODELS = 200
MAX_SETTLING_STEPS = 8


class Iterate(NamedTuple):
    a: Floats
    b: Floats
    width: float
    progress: float  # What the last step gained. Infinite while the smoothing is too coarse.


def descend(problem: Problem, a: Floats, b: Floats, smoothing: float) -> Iterator[Iterate]:
    """Without end, the iterate after each pass over X."""
    sample = a[:: -(-len(a) // SAMPLED_ROWS)]
    width = FIRST_WIDTH * max(l1_norm(sample, b) / (len(sample) * len(b)), 1e-9)
    start = Iterate(*_group_lasso(problem, a, b, width), width, np.inf)
    reached = yield from _by_local_models(problem, start, smoothing)
    yield from _by_majorizer(problem, reached, smoothing)


def _group_lasso(problem: Problem, a: Floats, b: Floats, width: float) -> tuple[Floats, Floats]:
    """Sweeps that need no entry of X, since a column's L1 norm nearly follows its length."""
    squares, axes = np.linalg.eigh(b.T @ b)
    # The L1 term may need a factor that had vanished, and a column at zero is a saddle.
    revived = axes * np.sqrt(MIN_START_VALUE * problem.gamma / squares.clip(1e-30)).clip(1, 1e6)
    last_a, last_b = a, b = a @ axes, b @ revived
    for sweep in range(FIRST_SWEEPS):
        momentum = max(sweep - 1, 0) / (sweep + 2)
        (last_a, last_b), a, b = (a, b), a + momentum * (a - last_a), b + momentum * (b - last_b)
        rms = np.sqrt(np.einsum("ij,ij->i", b @ (a.T @ a), b).clip(0) / len(a))
        weights = problem.mu * MEAN_OVER_RMS / np.maximum(rms, width)
        a = problem.row_step(b, Quadratic(0, b.T @ (weights[:, None] * b)))
        b, _ = problem.column_step(a, Quadratic(0, a.T @ a, weights))
    return a, b


def _by_local_models(
    problem: Problem, start: Iterate, smoothing: float
) -> Generator[Iterate, None, Iterate]:
    """Accelerated steps on local models, for as long as they descend. Returns the lowest point."""
    factors, rows, width = np.vstack(start[:2]), len(start.a), start.width
    anderson, last_value, last_step = Anderson(factors), np.inf, np.inf
    for _ in range(MAX_LOCAL_MODELS):
        trial = LocalModel(factors[:rows], factors[rows:], problem.mu, width)
        value = problem.smooth_value(trial.a, trial.b) + trial.value
        decrease, progress, stiffness = last_value - value, np.inf, problem.mu / width / STIFF
        if decrease >= -100 * np.finfo(factors.dtype).eps * abs(value):
            model, accepted, last_value = trial, factors, value
            start = Iterate(model.a, model.b, width, np.inf)
            too_smooth = model.smoothing_gap > smoothing * (problem.at_zero + value)
            if not too_smooth:  # A long step can end at the same height by chance.
                progress = max(decrease, problem.gamma * last_step / 16) * max(stiffness, 1)
        elif anderson.count > 1:
            anderson.count = 0  # The mixture overshot, so take the plain step.
        else:
            break

        try:
            improved = np.vstack(model.improve(problem))
        except np.linalg.LinAlgError:  # A model is no bound, and this step ran far out of it.
            break
        best = improved if stiffness < 1 else accepted  # A stiff term makes a step overshoot.
        yield Iterate(best[:rows], best[rows:], width, progress)
        factors, last_step = anderson.next_input(accepted, improved)
        if too_smooth and 0 <= decrease < model.smoothing_gap:
            width, last_value, anderson.count = width / 3, np.inf, 0
    return start


def _by_majorizer(problem: Problem, start: Iterate, smoothing: float) -> Iterator[Iterate]:
    """Sweeps with restarted momentum, which are short but sure to descend."""
    a, b, width, _ = start
    last_a, last_b, last_value, streak = a, b, np.inf, 0
    while True:
        momentum = streak / (streak + 3)
        ahead_a, ahead_b = a + momentum * (a - last_a), b + momentum * (b - last_b)
        new_a = problem.row_step(ahead_b, _majorizer(ahead_a, ahead_b, problem.mu, width))
        new_b, _ = problem.column_step(new_a, _majorizer(ahead_b, new_a, problem.mu, width))
        reached = LocalModel(new_a, new_b, problem.mu, width)
        value = problem.smooth_value(new_a, new_b) + reached.value
        if (decrease := last_value - value) < 0 and streak:
            streak = 0
            continue
        last_a, last_b, a, b, last_value, streak = a, b, new_a, new_b, value, streak + 1
        too_smooth = reached.smoothing_gap > smoothing * (problem.at_zero + value)
        damping = STIFF * max(problem.mu / width / STIFF, 1)
        yield Iterate(a, b, width, np.inf if too_smooth else damping * decrease)
        if too_smooth and damping * decrease < reached.smoothing_gap:
            width, last_value, streak = width / 3, np.inf, 0


def _majorizer(moving: Floats, fixed: Floats, mu: float, width: float) -> Quadratic:
    """`μ⟨W, X − X₀⟩ + (μ/2δ)‖X − X₀‖²`, a bound on the term's change from `X₀ = moving fixedᵀ`."""
    gradient, hessian = np.zeros_like(moving), mu / width * (fixed.T @ fixed)
    for rows, columns, tile in tiles(moving / width, fixed):
        gradient[rows] += tile.clip(-1, 1, out=tile) @ fixed[columns]
    return Quadratic(moving @ hessian - mu * gradient, hessian)


def settled_rows(problem: Problem, iterate: Iterate) -> Floats:
    """A after a few steps under the majoriser, if the L1 term is stiff.

    Local models leave the entries within δ of zero swinging. That hardly shows in F, but a large μ
    leaves little else to tell the target's classes apart.
    """
    a, b, width, _ = iterate
    last = a
    for step in range(min(int(problem.mu / width / STIFF), MAX_SETTLING_STEPS)):
        ahead = a + step / (step + 3) * (a - last)
        last, a = a, problem.row_step(b, _majorizer(ahead, b, problem.mu, width))
    return a
