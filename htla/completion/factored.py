"""The factored solver: alternating exact half-steps on `X = A Bᵀ`, with momentum.

It rests on `‖X‖_* = min ½(‖A‖² + ‖B‖²)`, and reaches the convex optimum whenever the rank cap
is at least that optimum's rank. See docs/method.md.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.linalg import block_diag

from htla.completion import sparsity
from htla.completion.matrix import BlockMatrix, truncated_svd
from htla.completion.objective import MajorizationPoint, Problem
from htla.completion.solution import Completion, LeftSVD, StepCallback
from htla.numerics import Floats

FIRST_WIDTH = 0.15  # The Huber width δ, as a share of the mean |X| at μ = 0.
MIN_START_VALUE = 0.01  # A column at zero is a saddle, so none starts below this share of γ.


@dataclass(frozen=True)
class Stopping:
    tolerance: float = 1e-6  # On the relative change of F in one sweep.
    smoothing: float = 1e-4  # On the share of F that smoothing the L1 term may cost.
    max_sweeps: int = 1_000


DEFAULT_STOPPING = Stopping()


def solve(
    problem: Problem,
    rank: int,
    start: LeftSVD | None = None,
    stopping: Stopping = DEFAULT_STOPPING,
    on_step: StepCallback = None,
) -> Completion:
    """Minimise F over the matrices of at most this rank.

    Only the rows of an earlier solution carry over, because they keep their places while the
    target vocabulary changes.
    """
    if start is None:
        vectors, values = truncated_svd(problem.matrix.values, rank, rough=True)
        start = LeftSVD(vectors, values - problem.gamma)
    a = start.vectors * np.sqrt(np.maximum(start.values, MIN_START_VALUE * problem.gamma))
    descent = _Descent(problem, a, *problem.column_step(a), stopping.max_sweeps, on_step)
    converged = _minimise_smooth_terms(descent, stopping)
    if problem.mu and problem.beats_zero(descent.value):
        converged = _minimise_all_terms(descent, stopping)
    return Completion.of(problem, descent.a, descent.b, descent.history, converged)


@dataclass
class _Descent:
    """The current factors, and the sweeps that improve them."""

    problem: Problem
    a: Floats
    b: Floats
    value: float
    budget: int
    on_step: StepCallback = None
    history: list[float] = field(default_factory=list)

    def sweep_until(self, tolerance: float, width: float = 0.0) -> bool:
        """Whether the tolerance was met within the budget. A Huber width adds the L1 term."""
        last_a, last_b, streak = self.a, self.b, 0
        while len(self.history) < self.budget:
            if self.on_step:
                self.on_step(self.a, self.b)
            momentum = streak / (streak + 3)
            ahead = self.b + momentum * (self.b - last_b)
            anchor = (
                MajorizationPoint(self.a + momentum * (self.a - last_a), width) if width else None
            )
            a = self.problem.row_step(ahead, anchor)
            b, value = self.problem.column_step(
                a, MajorizationPoint(ahead, width) if width else None
            )
            gain = self.value - value
            self.history.append(min(value, self.value))
            if gain < 0 and streak:
                streak = 0
                continue
            last_a, last_b, streak = self.a, self.b, streak + 1
            self.a, self.b, self.value = a, b, value
            if gain <= tolerance * value:
                return True
        return False


def _minimise_smooth_terms(descent: _Descent, stopping: Stopping) -> bool:
    """Alternate full sweeps and subspace solves, until a sweep can add nothing to a solve."""
    # The pairs' pull on F does not grow with the corpus, so this is per document.
    fine = stopping.tolerance / len(descent.a)
    descent.sweep_until(10 * stopping.tolerance)
    while True:
        subspace = Subspace(descent.problem, descent.b)
        start = subspace.coefficients
        inner = _Descent(subspace.problem, start, start, np.inf, stopping.max_sweeps)
        aligned = inner.sweep_until(fine)
        (descent.a, descent.b), descent.value = subspace.lift(inner.b), inner.value
        if not descent.sweep_until(stopping.tolerance):
            return False
        if inner.value - descent.value <= stopping.tolerance * descent.value:
            return aligned


def _minimise_all_terms(descent: _Descent, stopping: Stopping) -> bool:
    """Sweep on ever finer smoothings of the L1 term, until the smoothing is harmless."""
    entries = len(descent.a) * len(descent.b)
    width = FIRST_WIDTH * sparsity.norms(descent.a, descent.b).l1 / entries
    while True:
        descent.value = np.inf  # Each width has its own objective.
        # The majoriser damps each step, so a small gain means less here.
        if not descent.sweep_until(stopping.tolerance / 10, width):
            return False
        cost = descent.problem.mu * sparsity.norms(descent.a, descent.b, width).smoothing_gap
        if cost <= stopping.smoothing * descent.value:
            return True
        width /= 3


# The same problem, confined to the words' current subspace and shrunk to a few hundred rows.
#
# With few pairs, F is almost flat along the rotations of one language's themes against the
# other's. Those rotations decide the accuracy, and full sweeps crawl along them. Inside the
# subspace a sweep costs only O(r³), so the solver can afford hundreds.


class Subspace:
    """Writes `B_c = V_c C_c`, with `V_c` an orthonormal basis of each language's half of B."""

    def __init__(self, problem: Problem, b: Floats) -> None:
        matrix = problem.matrix
        halves = np.split(b, [matrix.source_columns])
        roots = [_root(half) for half in halves]
        self.coefficients = np.vstack(roots)
        # A root's rows are orthogonal, so this is its pseudo-inverse, and V_c = B_c · inverse.
        self._inverses = [root.T / np.square(root).sum(axis=1) for root in roots]
        self._halves = halves

        blocks = matrix.halves()
        projected = np.hstack([block @ half for block, half in zip(blocks, halves, strict=True)])
        tall = replace(
            matrix, values=projected @ block_diag(*self._inverses), source_columns=len(roots[0])
        )
        self._tall = replace(problem, matrix=tall)
        self.problem = replace(problem, matrix=_fewer_rows(tall))

    def lift(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The full A and B for these C."""
        parts = np.split(coefficients, [self._tall.matrix.source_columns])
        pieces = zip(self._halves, self._inverses, parts, strict=True)
        b = np.vstack([half @ (inverse @ part) for half, inverse, part in pieces])
        return self._tall.row_step(coefficients), b


def _fewer_rows(matrix: BlockMatrix) -> BlockMatrix:
    """At μ = 0, F sees each row pattern only through the Gram matrix of `[M, u]`."""
    joined = np.column_stack([matrix.values, matrix.contrast])
    roots = [_root(joined[rows]) for rows in matrix.patterns]
    first_pair, first_target, _ = np.cumsum([len(root) for root in roots])
    rows = np.vstack(roots)
    return replace(
        matrix,
        values=rows[:, :-1].copy(),
        contrast=rows[:, -1].copy(),
        source_rows=first_target,
        pairs=np.arange(first_pair, first_target),
    )


def _root(rows: Floats) -> Floats:
    """The fewest rows with the same Gram matrix. It may be singular, hence eigh."""
    weights, axes = np.linalg.eigh(rows.T @ rows)
    kept = weights > 1e-12 * weights[-1]
    return np.asarray((axes[:, kept] * np.sqrt(weights[kept])).T)
