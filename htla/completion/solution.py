"""What either solver returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from htla.arrays import Floats
from htla.completion import sparsity
from htla.completion.steps import Problem

# A dying theme only nears zero, so the rank counts those above this share of the first.
LIVE = 0.01

# Called with the factors of X before each sweep or step. It may raise, to abandon the solve.
Hook = Callable[[Floats, Floats], None] | None


class Rows(NamedTuple):
    """X's left singular vectors and singular values: all that a warm start needs."""

    vectors: Floats
    values: Floats

    @classmethod
    def of(cls, a: Floats, b: Floats) -> "Rows":
        # Columns die as γ grows, so BᵀB can be singular: eigh copes where Cholesky would not.
        weights, axes = np.linalg.eigh(b.T @ b)
        roots = np.sqrt(np.maximum(weights, 0))
        vectors, values, _ = np.linalg.svd(a @ (axes * roots), full_matrices=False)
        return cls(vectors, np.where(values > 1e-6 * values[0], values, 0))

    @property
    def latent(self) -> Floats:
        """Z = X V: each document in the space that both languages share."""
        return self.vectors * self.values


class Summary(NamedTuple):
    """A completion in a few numbers, named as in the records."""

    converged: bool
    zero: bool
    gamma: float
    lam: float  # With a bound on the MMD², the value that the search found.
    objective: float
    mmd: float
    solution_rank: int
    sparsity: float


@dataclass(frozen=True)
class Completion:
    """`X = a bᵀ`, and how it was reached."""

    problem: Problem
    a: Floats
    b: Floats
    rows: Rows
    objective: float
    history: tuple[float, ...]  # The value that the solver descends on, after each full pass.
    converged: bool

    @classmethod
    def of(
        cls, problem: Problem, a: Floats, b: Floats, history: list[float], converged: bool
    ) -> "Completion":
        rows = Rows.of(a, b)
        objective = problem.objective(a, b, *rows)
        if not problem.beats_zero(objective):
            a, rows, objective = 0 * a, Rows(rows.vectors, 0 * rows.values), problem.at_zero
        return cls(problem, a, b, rows, objective, tuple(history), converged)

    @property
    def latent(self) -> Floats:
        return self.rows.latent

    @property
    def is_zero(self) -> bool:
        return not self.rows.values.any()

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.rows.values > LIVE * self.rows.values[0]))

    @property
    def mmd(self) -> float:
        """MMD² itself, in the problem's kernel, as equation 5 bounds it."""
        scaled = self.problem.discrepancy.value(self.latent)
        return max(scaled, 0) * self.problem.matrix.contrast_scale

    def summary(self) -> Summary:
        return Summary(
            converged=self.converged,
            zero=self.is_zero,
            gamma=self.problem.gamma,
            lam=self.problem.lam,
            objective=self.objective,
            mmd=self.mmd,
            solution_rank=self.rank,
            sparsity=sparsity.share_near_zero(self.a, self.b),
        )
