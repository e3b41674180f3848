"""The objective, and its two exact half-steps for `X = A Bᵀ`."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from htla.completion import sparsity
from htla.completion.matrix import BlockMatrix
from htla.completion.mmd import MMDTerm
from htla.numerics import Floats


class MajorizationPoint(NamedTuple):
    """Where the smoothed L1 term is majorised: the last value of the factor being replaced."""

    factor: Floats
    huber_width: float


class ObjectiveTerms(NamedTuple):
    error: float
    low_rank: float
    sparsity: float
    matching: float


@dataclass(frozen=True)
class Problem:
    """F(X) = ½‖P∘(X − M)‖² + γ‖X‖_* + μ‖X‖₁ + (λ/2)·uᵀKu.

    The half-steps take the kernel to be linear, so that the last term is `(λ/2)‖Xᵀu‖²`. They
    include the L1 term only when they are given a majorisation point.
    """

    matrix: BlockMatrix
    gamma: float
    mu: float = 0.0
    lam: float = 0.0
    kernel_width: float | None = None  # Of the RBF kernel; None is the linear one.

    @cached_property
    def mmd_term(self) -> MMDTerm:
        return MMDTerm(self.matrix.contrast, self.matrix.source_rows, self.kernel_width)

    @property
    def value_at_zero(self) -> float:
        return self.matrix.squared_norm / 2

    def improves_on_zero(self, value: float) -> bool:
        """Whether `value` is below F(0): the test for a zero optimum, which iterates only near."""
        return value < self.value_at_zero * (1 - 1e-12)

    def terms(self, a: Floats, b: Floats, vectors: Floats, values: Floats) -> ObjectiveTerms:
        """F's terms at `a bᵀ`, which has these left singular vectors and singular values."""
        error = self.value_at_zero - np.vdot(self.matrix.values @ b, a)
        halves = np.split(b, [self.matrix.source_columns])
        for half, gram in zip(halves, self._observed_grams(a), strict=True):
            error += np.vdot(gram, half.T @ half) / 2
        return ObjectiveTerms(
            float(error),
            float(self.gamma * values.sum()),
            self.mu and self.mu * sparsity.norms(a, b).l1,
            self.lam / 2 * self.mmd_term.value(vectors * values),
        )

    def objective(self, a: Floats, b: Floats, vectors: Floats, values: Floats) -> float:
        return sum(self.terms(a, b, vectors, values))

    def row_step(self, b: Floats, point: MajorizationPoint | None = None) -> Floats:
        """The best A for this B."""
        source, target = (half.T @ half for half in np.split(b, [self.matrix.source_columns]))
        gram = source + target
        identity = np.eye(len(gram))
        rhs = self.matrix.values @ b
        ridge = self.gamma * identity
        if point:
            self._add_majorizer(rhs, ridge, b, gram, point)

        # The MMD term couples the rows only through Aᵀu, so solve for that vector first.
        u = self.matrix.contrast
        patterns = self.matrix.patterns
        inverses = [_inverse(observed_gram + ridge) for observed_gram in (source, gram, target)]
        uncoupled_gap, coupling = np.zeros(len(gram)), np.zeros_like(gram)
        for rows, inverse in zip(patterns, inverses, strict=True):
            uncoupled_gap += u[rows] @ rhs[rows] @ inverse
            coupling += (u[rows] @ u[rows]) * inverse
        gap = np.linalg.solve(identity + self.lam * coupling @ gram, uncoupled_gap)
        rhs -= np.outer(u, self.lam * gap @ gram)
        for rows, inverse in zip(patterns, inverses, strict=True):
            rhs[rows] = rhs[rows] @ inverse
        return np.asarray(rhs)

    def column_step(
        self, a: Floats, point: MajorizationPoint | None = None
    ) -> tuple[Floats, float]:
        """The best B for this A, and the factored objective there (with a point, its majoriser)."""
        gram = a.T @ a
        rhs = self.matrix.values.T @ a
        ridge = self.gamma * np.eye(len(gram))
        value = (self.matrix.squared_norm + self.gamma * np.trace(gram)) / 2
        if point:
            value += self._add_majorizer(rhs, ridge, a, gram, point)

        gap = self.matrix.contrast @ a
        ridge += self.lam * np.outer(gap, gap)
        b = np.empty_like(rhs)
        halves = slice(self.matrix.source_columns), slice(self.matrix.source_columns, None)
        for half, observed_gram in zip(halves, self._observed_grams(a), strict=True):
            np.matmul(rhs[half], _inverse(observed_gram + ridge), out=b[half])
        return b, float(value - np.vdot(rhs, b) / 2)

    def _add_majorizer(
        self, rhs: Floats, ridge: Floats, fixed: Floats, gram: Floats, point: MajorizationPoint
    ) -> float:
        """Add `μ⟨W, X − X₀⟩ + (ρ/2)‖X − X₀‖²` to a step's system, and return its constant part."""
        rho = self.mu / point.huber_width
        smoothed, gradient = sparsity.huber(point.factor, fixed, point.huber_width)
        proximal = rho * (point.factor @ gram)
        rhs += proximal - self.mu * gradient
        ridge += rho * gram
        return float(self.mu * smoothed + np.vdot(proximal / 2 - self.mu * gradient, point.factor))

    def _observed_grams(self, a: Floats) -> tuple[Floats, Floats]:
        """`A_cᵀA_c` for each language c, over the rows that observe it."""
        source, target = np.split(a, [self.matrix.source_rows])
        pairs = a[self.matrix.pairs]
        return source.T @ source, target.T @ target + pairs.T @ pairs


def _inverse(matrix: Floats) -> Floats:
    """By Cholesky, which halves the time. With γI added, only rounding can make that fail."""
    root, failed = dpotrf(matrix)
    if failed:
        return np.asarray(np.linalg.inv(matrix))
    inverse = dtrtri(root, overwrite_c=True)[0]
    return np.asarray(inverse @ inverse.T)
