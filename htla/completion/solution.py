"""A solver's result, its summary, and the fold-in of new documents."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from htla.completion import sparsity
from htla.completion.objective import Problem
from htla.numerics import Floats, pack, unpack

# Singular values only approach zero, so the rank counts those above this fraction of the largest.
RANK_THRESHOLD = 0.01

# Called with the factors of X before each sweep or step. It may raise, to abandon the solve.
StepCallback = Callable[[Floats, Floats], None] | None


class LeftSVD(NamedTuple):
    """X's left singular vectors and singular values: all that a warm start needs."""

    vectors: Floats
    values: Floats

    @classmethod
    def of(cls, a: Floats, b: Floats) -> "LeftSVD":
        # Columns vanish as γ grows, so BᵀB can be singular: eigh copes where Cholesky would not.
        eigenvalues, eigenvectors = np.linalg.eigh(b.T @ b)
        roots = np.sqrt(np.maximum(eigenvalues, 0))
        vectors, values, _ = np.linalg.svd(a @ (eigenvectors * roots), full_matrices=False)
        vectors = unpack(pack(vectors), len(values))  # So that a checkpoint loses nothing.
        return cls(vectors, np.where(values > 1e-6 * values[0], values, 0))

    @property
    def latent(self) -> Floats:
        """Z = X V: each document's row in the shared latent space."""
        return self.vectors * self.values


class CompletionSummary(NamedTuple):
    """The scalar diagnostics of a completion."""

    converged: bool
    zero: bool
    gamma: float
    lam: float  # With a bound on the MMD², the value that the search found.
    objective: float
    mmd: float
    solution_rank: int
    sparsity: float

    def record(self) -> dict[str, float]:
        """The diagnostics under their released record fields."""
        return {
            "converged": self.converged,
            "zero": self.zero,
            "gamma": self.gamma,
            "lam": self.lam,
            "objective": self.objective,
            "mmd": self.mmd,
            "solution_rank": self.solution_rank,
            "sparsity": self.sparsity,
        }


@dataclass(frozen=True)
class Completion:
    """The completed matrix `X = a bᵀ`, with its problem and the solver's history."""

    problem: Problem
    a: Floats
    b: Floats
    svd: LeftSVD
    objective: float
    history: tuple[float, ...]  # The value that the solver descends on, after each full pass.
    converged: bool

    @classmethod
    def of(
        cls, problem: Problem, a: Floats, b: Floats, history: list[float], converged: bool
    ) -> "Completion":
        svd = LeftSVD.of(a, b)
        objective = problem.objective(a, b, *svd)
        if not problem.improves_on_zero(objective):
            a, svd, objective = 0 * a, LeftSVD(svd.vectors, 0 * svd.values), problem.value_at_zero
        return cls(problem, a, b, svd, objective, tuple(history), converged)

    @property
    def latent(self) -> Floats:
        return self.svd.latent

    @property
    def is_zero(self) -> bool:
        return not self.svd.values.any()

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.svd.values > RANK_THRESHOLD * self.svd.values[0]))

    @property
    def mmd(self) -> float:
        """The unscaled MMD² in the problem's kernel, which equation 5 bounds."""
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
            sparsity=sparsity.fraction_near_zero(self.a, self.b),
        )


class FoldIn(NamedTuple):
    """One language's affine map into the latent space. At μ = 0 it reproduces the fitted rows."""

    weights: Floats
    offset: Floats

    @classmethod
    def per_language(cls, problem: Problem, svd: LeftSVD) -> tuple["FoldIn", "FoldIn"]:
        """The source language's map, and the target language's."""
        roots, u = np.sqrt(svd.values), problem.matrix.contrast
        a = svd.vectors * roots
        b, _ = problem.column_step(a)
        mmd_gradient = problem.lam * (u @ a) @ (b.T @ b)

        def fold_in(half: Floats, contrast: float) -> "FoldIn":
            inverse = np.linalg.inv(half.T @ half + problem.gamma * np.eye(len(roots))) * roots
            return cls(half @ inverse, -contrast * mmd_gradient @ inverse)

        source, target = np.split(b, [problem.matrix.source_columns])
        return fold_in(source, u[u > 0].mean()), fold_in(target, u[-1])

    def transform(self, features: sparse.csr_array) -> Floats:
        return np.asarray(features @ self.weights + self.offset)
