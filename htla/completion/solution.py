"""What either solver returns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from htla.completion import sparsity
from htla.completion.objective import Problem
from htla.numerics import Floats

# A dying theme only nears zero, so the rank counts those above this share of the first.
RANK_THRESHOLD = 0.01

# Called with the factors of X before each sweep or step. It may raise, to abandon the solve.
StepCallback = Callable[[Floats, Floats], None] | None


class LeftSVD(NamedTuple):
    """X's left singular vectors and singular values: all that a warm start needs."""

    vectors: Floats
    values: Floats

    @classmethod
    def of(cls, a: Floats, b: Floats) -> "LeftSVD":
        # Columns die as γ grows, so BᵀB can be singular: eigh copes where Cholesky would not.
        weights, axes = np.linalg.eigh(b.T @ b)
        roots = np.sqrt(np.maximum(weights, 0))
        vectors, values, _ = np.linalg.svd(a @ (axes * roots), full_matrices=False)
        return cls(vectors, np.where(values > 1e-6 * values[0], values, 0))

    @property
    def latent(self) -> Floats:
        """Z = X V: each document in the space that both languages share."""
        return self.vectors * self.values


class CompletionSummary(NamedTuple):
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
    rows: LeftSVD
    objective: float
    history: tuple[float, ...]  # The value that the solver descends on, after each full pass.
    converged: bool

    @classmethod
    def of(
        cls, problem: Problem, a: Floats, b: Floats, history: list[float], converged: bool
    ) -> "Completion":
        rows = LeftSVD.of(a, b)
        objective = problem.objective(a, b, *rows)
        if not problem.beats_zero(objective):
            a, rows, objective = 0 * a, LeftSVD(rows.vectors, 0 * rows.values), problem.at_zero
        return cls(problem, a, b, rows, objective, tuple(history), converged)

    @property
    def latent(self) -> Floats:
        return self.rows.latent

    @property
    def is_zero(self) -> bool:
        return not self.rows.values.any()

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.rows.values > RANK_THRESHOLD * self.rows.values[0]))

    @property
    def mmd(self) -> float:
        """MMD² itself, in the problem's kernel, as equation 5 bounds it."""
        scaled = self.problem.mmd_term.value(self.latent)
        return max(scaled, 0) * self.problem.matrix.contrast_scale

    def summary(self) -> CompletionSummary:
        return CompletionSummary(
            converged=self.converged,
            zero=self.is_zero,
            gamma=self.problem.gamma,
            lam=self.problem.lam,
            objective=self.objective,
            mmd=self.mmd,
            solution_rank=self.rank,
            sparsity=sparsity.share_near_zero(self.a, self.b),
        )


class FoldIn(NamedTuple):
    """One language's affine map. At μ = 0 it gives a fitted document its own row again."""

    weights: Floats
    offset: Floats

    @classmethod
    def both(cls, problem: Problem, rows: LeftSVD) -> tuple["FoldIn", "FoldIn"]:
        """For the source language, and for the target language."""
        roots, u = np.sqrt(rows.values), problem.matrix.contrast
        a = rows.vectors * roots
        b, _ = problem.column_step(a)
        pull = problem.lam * (u @ a) @ (b.T @ b)

        def of(half: Floats, contrast: float) -> "FoldIn":
            inverse = np.linalg.inv(half.T @ half + problem.gamma * np.eye(len(roots))) * roots
            return cls(half @ inverse, -contrast * pull @ inverse)

        source, target = np.split(b, [problem.matrix.source_columns])
        return of(source, u[0]), of(target, u[-1])

    def latent(self, features: sparse.csr_array) -> Floats:
        return np.asarray(features @ self.weights + self.offset)
