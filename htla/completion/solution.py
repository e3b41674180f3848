"""A solver's result, its summary, and the fold-in of new documents."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from htla.completion.objective import Problem
from htla.numerics import Floats, identity, inverse, lapack

# Singular values only approach zero, so the rank counts those above this fraction of the largest.
RANK_THRESHOLD = 0.01
NEAR_ZERO = 1e-4  # Of an entry, for rows of unit length. Neither solver gives exact zeros.
SAMPLED_ROWS, SAMPLED_COLUMNS = 100, 300
NEGLIGIBLE = 1e-5  # Below this fraction, a singular value gives Z no column.


@dataclass(frozen=True)
class Factors:
    """The completed matrix `X = a bᵀ`. The latent rows need only `bᵀb`, so b is formed lazily."""

    a: Floats
    gram: Floats
    every: Callable[[int], Floats]  # Given n, every nth row of b.

    @classmethod
    def of(cls, a: Floats, b: Floats, gram: Floats | None = None) -> "Factors":
        return cls(a, b.T @ b if gram is None else gram, partial(_every, b))

    @cached_property
    def b(self) -> Floats:
        return self.every(1)

    @cached_property
    def _svd(self) -> tuple[Floats, Floats]:
        left, right = (self.a.T @ self.a).astype(float), self.gram.astype(float)
        # Columns vanish as γ grows, so BᵀB can be singular.
        jitter = 10 * np.finfo(self.gram.dtype).eps * right.trace() + 1e-300
        root = lapack("potrf", right.dtype)(right + jitter * identity(right), lower=True)[0]
        squares, rotation, _ = lapack("syevd", root.dtype)(root.T @ left @ root)
        kept = np.flatnonzero(squares > NEGLIGIBLE**2 * squares[-1])[::-1]
        return root @ rotation[:, kept], np.sqrt(squares[kept])

    @property
    def axes(self) -> Floats:
        """`BᵀV`, which takes a row of A to the latent space."""
        return self._svd[0]

    @property
    def values(self) -> Floats:
        """X's singular values, the largest first. There are none if X is zero."""
        return self._svd[1]

    @cached_property
    def latent(self) -> Floats:
        """Z = X V: each document's row in the shared latent space."""
        return (self.a @ self.axes.astype(self.a.dtype)).astype(float)

    @property
    def themes(self) -> Floats:
        """The singular values that count towards the rank."""
        return self.values.compress(self.values > RANK_THRESHOLD * self.values.max(initial=0))


def _every(rows: Floats, stride: int) -> Floats:
    return rows[::stride]


# Called before each step of a solver, with a function that gives the current factors.
# It may raise, to abandon the solve.
StepCallback = Callable[[Callable[[], Factors]], None] | None


class CompletionSummary(NamedTuple):
    """The scalar diagnostics of a completion, under their record fields."""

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
    """The completed matrix, with its problem."""

    problem: Problem
    factors: Factors
    objective: float
    converged: bool

    @classmethod
    def of(
        cls, problem: Problem, factors: Factors, objective: float, converged: bool
    ) -> "Completion":
        """A completion of these factors, or of zero if that is no worse: iterates only near it."""
        if objective >= problem.at_zero * (1 - 1e-12):
            factors, objective = replace(factors, a=0 * factors.a), problem.at_zero
        return cls(problem, factors, objective, converged)

    @property
    def latent(self) -> Floats:
        return self.factors.latent

    @property
    def is_zero(self) -> bool:
        return not self.factors.values.size

    @property
    def rank(self) -> int:
        return len(self.factors.themes)

    @property
    def mmd(self) -> float:
        """The unscaled MMD² in the problem's kernel, which equation 5 bounds."""
        scaled = self.problem.mmd_term.value(self.latent)
        return max(scaled, 0) * self.problem.matrix.contrast_scale

    @property
    def sparsity(self) -> float:
        """The share of X's entries that are near zero, in evenly spaced rows and columns."""
        matrix = self.problem.matrix
        columns = matrix.source_columns + matrix.target.rows.shape[1]
        b = self.factors.every(-(-columns // SAMPLED_COLUMNS))
        entries = self.factors.a[:: -(-len(matrix.contrast) // SAMPLED_ROWS)] @ b.T
        return np.count_nonzero(abs(entries) < NEAR_ZERO) / entries.size

    def summary(self) -> CompletionSummary:
        return CompletionSummary(
            converged=self.converged,
            zero=self.is_zero,
            gamma=self.problem.gamma,
            lam=self.problem.lam,
            objective=self.objective,
            mmd=self.mmd,
            solution_rank=self.rank,
            sparsity=self.sparsity,
        )


class FoldIn(NamedTuple):
    """One language's affine map into the latent space. At μ = 0 it reproduces the fitted rows."""

    weights: Floats
    offset: Floats

    @classmethod
    def per_language(cls, problem: Problem, factors: Factors) -> tuple["FoldIn", "FoldIn"]:
        """The source language's map, and the target language's."""
        u, b = problem.matrix.contrast, factors.b.astype(float)
        source, target = np.split(b, [problem.matrix.source_columns])
        pull = problem.lam * (u @ factors.a) @ (b.T @ b)

        def fold_in(half: Floats, contrast: float) -> "FoldIn":
            to_latent = inverse(half.T @ half + problem.gamma * identity(b)) @ factors.axes
            return cls(half @ to_latent, -contrast * pull @ to_latent)

        return fold_in(source, u[u > 0].mean()), fold_in(target, u[-1])

    def transform(self, features: sparse.csr_array) -> Floats:
        return np.asarray(features @ self.weights + self.offset)
