"""The solve for μ > 0, from the solution at μ = 0. See docs/method.md.

`|x|` is smoothed to a Huber function of width δ, whose slope is `W = clip(X/δ, −1, 1)`. δ narrows
until a duality gap puts the smoothing's cost under a given share of F.
"""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import get_blas_funcs

from htla.completion.objective import Problem
from htla.completion.sparsity import Quadratic, l1_norm, tiles
from htla.completion.subspace import MIN_START_VALUE
from htla.numerics import Floats, dot, identity, inverse

FIRST_WIDTH, SAMPLED_ROWS = 0.05, 100  # δ, as a share of the mean |X| at μ = 0 in so many rows.
MEAN_OVER_RMS = 0.8  # Of the magnitudes in a column of X, if its entries were Gaussian.
FIRST_SWEEPS = 6
STIFF = 10  # Of the largest curvature, μ/δ. Beyond it steps are short, and a small gain means less.
MAX_LOCAL_MODELS = 200
LOCAL_SWEEPS, OVER_RELAXATION = 2, 1.4
CURVATURE_MARGIN = 2.25  # The mean of 1 − w² is about 2/3 of the curved share; the rest is safety.
ANDERSON_MEMORY = 6
MAX_SETTLING_STEPS = 8


class Iterate(NamedTuple):
    a: Floats
    b: Floats
    width: float
    progress: float  # What the last step gained. Infinite while the smoothing is too coarse.


def descend(problem: Problem, a: Floats, b: Floats, smoothing: float) -> Iterator[Iterate]:
    """The iterate after each pass over X, without end."""
    sample = a[:: -(-len(a) // SAMPLED_ROWS)]
    width = FIRST_WIDTH * max(l1_norm(sample, b) / (len(sample) * len(b)), 1e-9)
    start = Iterate(*_group_lasso(problem, a, b, width), width, np.inf)
    reached = yield from _by_local_models(problem, start, smoothing)
    yield from _by_majorizer(problem, reached, smoothing)


def _group_lasso(problem: Problem, a: Floats, b: Floats, width: float) -> tuple[Floats, Floats]:
    """Sweeps that need no entry of X, since a column's L1 norm nearly follows its length."""
    squares, axes = np.linalg.eigh(b.T @ b)
    # The L1 term may need a factor that had vanished, and a column at zero is a saddle.
    rescaled = axes * np.sqrt(MIN_START_VALUE * problem.gamma / squares.clip(1e-30)).clip(1, 1e6)
    last_a, last_b = a, b = a @ axes, b @ rescaled
    for sweep in range(FIRST_SWEEPS):
        momentum = max(sweep - 1, 0) / (sweep + 2)
        (last_a, last_b), a, b = (a, b), a + momentum * (a - last_a), b + momentum * (b - last_b)
        rms = np.sqrt(np.einsum("ij,ij->i", b @ (a.T @ a), b).clip(0) / len(a))
        weights = problem.mu * MEAN_OVER_RMS / np.maximum(rms, width)
        a = problem.row_step(b, Quadratic(0, b.T @ (weights[:, None] * b)))
        b, _ = problem.column_step(a, Quadratic(0, a.T @ a, weights))
    return a, b


class LocalModel:
    """The smoothed L1 term near `a bᵀ`. One pass over X makes it, and its sweeps need none.

    Only the entries within δ of zero are curved: most of a rare term's, and few of a common term's.
    A curvature for each term allows far longer steps than the majoriser's, but is no bound.
    """

    def __init__(self, a: Floats, b: Floats, mu: float, width: float) -> None:
        self.a, self.b = a, b
        a_gradient, b_gradient = np.zeros_like(a), np.zeros_like(b)
        squares, magnitudes, asum = np.zeros(len(b)), 0.0, get_blas_funcs("asum", (a,))
        for rows, columns, tile in tiles(a / width, b):
            slopes = tile.clip(-1, 1, out=tile)
            a_gradient[rows] += slopes @ b[columns]
            b_gradient[columns] += slopes.T @ a[rows]
            squares[columns] += np.einsum("ij,ij->j", slopes, slopes)
            magnitudes += asum(slopes.ravel())

        # Entry by entry, the Huber function is w·x − δ·w²/2.
        self.value = mu * (dot(a_gradient, a) - width * squares.sum() / 2)
        self.smoothing_gap = mu * width * (magnitudes - squares.sum())  # A duality gap.
        self.a_gradient, self.b_gradient = mu * a_gradient, mu * b_gradient
        curved = np.clip(CURVATURE_MARGIN * (1 - squares / len(a)), 1 / len(a), 1)
        self._curvatures = (mu / width * curved).astype(a.dtype)
        gram = a.T @ a  # Near a solution it is BᵀB too.
        self._inverse = inverse(gram + (1e-3 * gram.diagonal().max() + 1e-20) * identity(a))

    def improve(self, problem: Problem) -> tuple[Floats, Floats]:
        """The factors after a few over-relaxed sweeps, with this model as the L1 term."""
        a, b = self.a, self.b
        for _ in range(LOCAL_SWEEPS):
            a = _over_relax(a, problem.row_step(b, self._in_rows(b)))
            b = _over_relax(b, problem.column_step(a, self._in_columns(a))[0])
        return a, b

    def _in_rows(self, b: Floats) -> Quadratic:
        weighted = self._curvatures[:, None] * b
        hessian = b.T @ weighted
        if b is self.b:
            return Quadratic(self.a @ hessian - self.a_gradient, hessian)
        gradient = self.a_gradient @ self._regression(self.b, b)
        return Quadratic(self.a @ (self.b.T @ weighted) - gradient, hessian)

    def _in_columns(self, a: Floats) -> Quadratic:
        rhs = self.b @ (self.a.T @ a)
        rhs *= self._curvatures[:, None]
        rhs -= self.b_gradient @ self._regression(self.a, a)
        return Quadratic(rhs, a.T @ a, self._curvatures)

    def _regression(self, old: Floats, new: Floats) -> Floats:
        """T with `new ≈ old T`. The other factor's gradient is linear in this one, so follows T."""
        return np.asarray(identity(old) + self._inverse @ (old.T @ (new - old)))


def _over_relax(old: Floats, new: Floats) -> Floats:
    new -= old
    new *= OVER_RELAXATION
    new += old
    return new


class Anderson:
    """Anderson acceleration: a mixture of the latest outputs whose steps most nearly cancel."""

    def __init__(self, like: Floats) -> None:
        self._outputs, self._steps = np.empty((2, ANDERSON_MEMORY, like.size), like.dtype)
        self._gram = np.empty((ANDERSON_MEMORY, ANDERSON_MEMORY))
        self.count = 0  # Zero restarts it.

    def next_input(self, given: Floats, output: Floats) -> tuple[Floats, float]:
        """The mixture, and the squared length of the step from `given` to `output`."""
        slot, known = self.count % ANDERSON_MEMORY, min(self.count + 1, ANDERSON_MEMORY)
        self.count += 1
        self._outputs[slot], self._steps[slot] = output.ravel(), (output - given).ravel()
        products = self._steps[:known] @ self._steps[slot]
        self._gram[slot, :known] = self._gram[:known, slot] = products
        gram = self._gram[:known, :known]
        ridge = np.diag(1e-5 * gram.diagonal() + 1e-30)  # The steps may be all but parallel.
        weights = np.linalg.solve(gram + ridge, np.ones(known))
        mixed = (weights / weights.sum()).astype(output.dtype) @ self._outputs[:known]
        return mixed.reshape(output.shape), float(products[slot])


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
    """The factor A after a few steps under the majoriser, if the L1 term is stiff.

    Local models leave the entries within δ of zero oscillating. That hardly shows in F, but a
    large μ leaves little else to tell the target's classes apart.
    """
    a, b, width, _ = iterate
    last = a
    for step in range(min(int(problem.mu / width / STIFF), MAX_SETTLING_STEPS)):
        ahead = a + step / (step + 3) * (a - last)
        last, a = a, problem.row_step(b, _majorizer(ahead, b, problem.mu, width))
    return a
