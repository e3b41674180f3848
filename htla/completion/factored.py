"""The factored solver: alternating exact half-steps on `X = A Bᵀ`, with momentum.

It rests on `‖X‖_* = min ½(‖A‖² + ‖B‖²)`, and reaches the convex optimum whenever the rank cap
is at least that optimum's rank. See docs/method.md.
"""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy.linalg.lapack import dpstrf

from htla.completion import sparsity
from htla.completion.anderson import Anderson
from htla.completion.local_model import LocalModel
from htla.completion.matrix import BlockMatrix, starting_svd
from htla.completion.objective import Problem
from htla.completion.solution import Completion, LeftSVD, StepCallback
from htla.numerics import Floats, single

INITIAL_HUBER_WIDTH = 0.15  # The Huber width δ, as a fraction of the mean |X| at μ = 0.
MIN_START_VALUE = 0.01  # A column at zero is a saddle, so none starts below this fraction of γ.
SINGLE_PRECISION_TOLERANCE = 1e-5  # A smaller change of F needs double precision to be seen.
MAX_SINGLE_CONDITION = 1e3  # So do steps whose systems may be worse conditioned than this.
# Local models spare the passes over X that the majoriser's damping μ/δ costs, but add work for
# each row of the factors. They pay where the damping, times X's entries for each row, is this high.
MIN_DAMPED_ENTRIES = 400
MAX_DAMPING = 8  # Beyond it, the L1 term changes X too much for them.
MAX_L1_PULL = 4  # On `μ‖W‖/γ`. The steps of a local model may grow by this factor.
MAX_LOCAL_MODELS = 50


@dataclass(frozen=True)
class StoppingCriteria:
    tolerance: float = 1e-6  # On the relative change of F in one sweep.
    smoothing: float = 1e-4  # On the fraction of F that smoothing the L1 term may cost.
    max_sweeps: int = 1_000


DEFAULT_STOPPING = StoppingCriteria()


def solve(
    problem: Problem,
    rank: int,
    start: LeftSVD | None = None,
    stopping: StoppingCriteria = DEFAULT_STOPPING,
    on_step: StepCallback = None,
) -> Completion:
    """Minimise F over the matrices of at most this rank.

    A warm start takes only the left factor, because the rows stay the same while the target
    vocabulary changes.
    """
    if start is None:
        vectors, values = starting_svd(problem.matrix.values, rank)
        start = LeftSVD(vectors, values - problem.gamma)
    a = start.vectors * np.sqrt(np.maximum(start.values, MIN_START_VALUE * problem.gamma))
    rough = problem
    if (1 + problem.lam) * start.values.max() < MAX_SINGLE_CONDITION * problem.gamma:
        rough, a = problem.in_single_precision(), single(a)
    minimizer = _Minimizer(rough, a, *rough.column_step(a), stopping.max_sweeps, on_step)
    converged = rough is not problem and _minimize_by_local_models(minimizer, problem, stopping)
    if not converged:
        minimizer.sweep_until(max(10 * stopping.tolerance, SINGLE_PRECISION_TOLERANCE))
        minimizer.problem, minimizer.b = problem, minimizer.b.astype(float)
        converged = _minimize_smooth_terms(minimizer, stopping)
        if problem.mu and problem.improves_on_zero(minimizer.value):
            converged = _minimize_all_terms(minimizer, stopping)
    return Completion.of(problem, minimizer.a, minimizer.b, minimizer.history, converged)


@dataclass
class _Minimizer:
    """The current factors, and the sweeps that improve them."""

    problem: Problem
    a: Floats
    b: Floats
    value: float
    max_sweeps: int
    on_step: StepCallback = None
    history: list[float] = field(default_factory=list)

    def sweep_until(self, tolerance: float, huber_width: float = 0.0) -> bool:
        """Sweep, and return whether the tolerance was met. A Huber width adds the L1 term."""
        last_a, last_b, steps_since_restart = self.a, self.b, 0
        while len(self.history) < self.max_sweeps:
            if self.on_step:
                self.on_step(np.asarray(self.a, float), np.asarray(self.b, float))
            momentum = steps_since_restart / (steps_since_restart + 3)
            extrapolated_b = self.b + momentum * (self.b - last_b)
            if huber_width:
                extrapolated_a = self.a + momentum * (self.a - last_a)
                l1 = partial(sparsity.majorizer, mu=self.problem.mu, width=huber_width)
                a = self.problem.row_step(extrapolated_b, l1(extrapolated_a, extrapolated_b))
                b, value = self.problem.column_step(a, l1(extrapolated_b, a))
            else:
                a = self.problem.row_step(extrapolated_b)
                b, value = self.problem.column_step(a)
            decrease = self.value - value
            self.history.append(min(value, self.value))
            if decrease < 0 and steps_since_restart:
                steps_since_restart = 0
                continue
            last_a, last_b, steps_since_restart = self.a, self.b, steps_since_restart + 1
            self.a, self.b, self.value = a, b, value
            if decrease <= tolerance * value:
                return True
        return False


def _minimize_smooth_terms(minimizer: _Minimizer, stopping: StoppingCriteria) -> bool:
    """Alternate full sweeps and subspace solves, until a sweep can add nothing to a solve."""
    # The pairs' contribution to F does not grow with the corpus, so this is per document.
    inner_tolerance = stopping.tolerance / len(minimizer.a)
    while True:
        subspace = Subspace(minimizer.problem, minimizer.b)
        start = subspace.coefficients
        inner = _Minimizer(subspace.problem, start, start, np.inf, stopping.max_sweeps)
        inner_converged = inner.sweep_until(inner_tolerance)
        (minimizer.a, minimizer.b), minimizer.value = subspace.lift(inner.b), inner.value
        if not minimizer.sweep_until(stopping.tolerance):
            return False
        if inner.value - minimizer.value <= stopping.tolerance * minimizer.value:
            return inner_converged


def _minimize_all_terms(minimizer: _Minimizer, stopping: StoppingCriteria) -> bool:
    """Sweep on ever finer smoothings of the L1 term, until the smoothing is harmless."""
    entries = len(minimizer.a) * len(minimizer.b)
    huber_width = INITIAL_HUBER_WIDTH * sparsity.norms(minimizer.a, minimizer.b).l1 / entries
    while True:
        minimizer.value = np.inf  # Each width has its own objective.
        # The majoriser damps each step, so a small decrease means less here.
        if not minimizer.sweep_until(stopping.tolerance / 10, huber_width):
            return False
        gap = sparsity.norms(minimizer.a, minimizer.b, huber_width).smoothing_gap
        if minimizer.problem.mu * gap <= stopping.smoothing * minimizer.value:
            return True
        huber_width /= 3


def _minimize_by_local_models(
    minimizer: _Minimizer, problem: Problem, stopping: StoppingCriteria
) -> bool:
    """Minimise all the terms at once, with one pass over X for each accelerated step.

    Nothing guarantees that this converges. If it does not, the minimizer keeps its factors.
    """
    rows, columns = len(minimizer.a), len(minimizer.b)
    pull = problem.mu * np.sqrt(rows * columns) / problem.gamma
    if not (0 < pull < MAX_L1_PULL and problem.improves_on_zero(minimizer.value)):
        return False
    huber_width = INITIAL_HUBER_WIDTH * sparsity.typical_magnitude(minimizer.a, minimizer.b)
    min_damping = MIN_DAMPED_ENTRIES * (rows + columns) / (rows * columns)
    if not min_damping * huber_width < problem.mu < MAX_DAMPING * huber_width:
        return False

    huber_width /= 3  # A finer smoothing hardly slows these steps, so the first is skipped.
    factors = np.vstack([minimizer.a, minimizer.b])
    anderson, last_value, last_step = Anderson(factors.size), np.inf, np.inf
    for _ in range(min(MAX_LOCAL_MODELS, minimizer.max_sweeps)):
        a, b = np.split(factors.astype(float), [rows])
        if minimizer.on_step:
            minimizer.on_step(a, b)
        trial = LocalModel(factors[:rows], factors[rows:], problem.mu, huber_width)
        value = problem.smooth_value(a, b) + trial.value
        decrease, tolerance = last_value - value, stopping.tolerance / 10 * value
        minimizer.history.append(min(value, last_value))
        if decrease >= -tolerance:
            model, accepted, last_value = trial, factors, value
            too_smooth = model.smoothing_gap > stopping.smoothing * value
            # A long step can end at the same height by chance, so it must be short too.
            if not too_smooth and max(decrease, problem.gamma * last_step / 16) <= tolerance:
                minimizer.a, minimizer.b = a, b
                return True
        elif anderson.count > 1:
            anderson.count = 0  # The mixture overshot, so take the plain step.
        else:
            return False

        improved = np.vstack(model.improve(minimizer.problem))
        factors, last_step = anderson.next_input(accepted, improved)
        if too_smooth and 0 <= decrease < model.smoothing_gap:
            huber_width, last_value, anderson.count = huber_width / 3, np.inf, 0
    return False


class Subspace:
    """The problem restricted to `B_c = V_c C_c`, with `V_c` a basis of each language's half of B.

    With few pairs, F is almost flat along the rotations of one language's latent factors against
    the other's. Those rotations decide the accuracy, and full sweeps are slow along them. In the
    subspace a sweep costs only O(r³), so the solver can afford hundreds.
    """

    def __init__(self, problem: Problem, b: Floats) -> None:
        matrix = problem.matrix
        self._halves = np.split(b, [matrix.source_columns])
        roots = [_gram_root(half) for half in self._halves]
        self.coefficients = np.vstack(roots)
        # A root's rows are orthogonal, so this is its pseudo-inverse, and V_c = B_c · inverse.
        self._inverses = [root.T / np.square(root).sum(axis=1) for root in roots]

        blocks = zip(matrix.halves(), self._halves, self._inverses, strict=True)
        values = np.hstack([block @ half @ inverse for block, half, inverse in blocks])
        projected = replace(matrix, values=values, source_columns=len(roots[0]))
        self._projected = replace(problem, matrix=projected)
        self.problem = replace(problem, matrix=_compress_rows(projected))

    def lift(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The full A and B for these C."""
        parts = np.split(coefficients, [self._projected.matrix.source_columns])
        pieces = zip(self._halves, self._inverses, parts, strict=True)
        b = np.vstack([half @ (inverse @ part) for half, inverse, part in pieces])
        return self._projected.row_step(coefficients), b


def _compress_rows(matrix: BlockMatrix) -> BlockMatrix:
    """The equivalent small matrix: at μ = 0, only each row pattern's Gram matrix matters."""
    joined = np.column_stack([matrix.values, matrix.contrast])
    roots = [_fewest_rows(joined[rows]) for rows in matrix.patterns]
    first_pair, first_target, _ = np.cumsum([len(root) for root in roots])
    rows = np.vstack(roots)
    return replace(
        matrix,
        values=rows[:, :-1].copy(),
        contrast=rows[:, -1].copy(),
        source_rows=first_target,
        pairs=np.arange(first_pair, first_target),
    )


def _fewest_rows(rows: Floats) -> Floats:
    """Rows with the same Gram matrix, by pivoted Cholesky, since it may be singular."""
    root, pivots, rank, _ = dpstrf(rows.T @ rows)
    return np.asarray(np.triu(root[:rank])[:, np.argsort(pivots)])


def _gram_root(rows: Floats) -> Floats:
    """Orthogonal rows with the same Gram matrix, but for its negligible directions."""
    eigenvalues, eigenvectors = np.linalg.eigh(rows.T @ rows)
    nonzero = eigenvalues > 1e-12 * eigenvalues[-1]
    return np.asarray((eigenvectors[:, nonzero] * np.sqrt(eigenvalues[nonzero])).T)
