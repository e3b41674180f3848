"""The objective, and its two exact half-steps for `X = A Bᵀ`."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from htla.completion import sparsity
from htla.completion.matrix import BlockMatrix
from htla.completion.mmd import MMDTerm
from htla.completion.sparsity import Quadratic
from htla.numerics import Floats, dot, identity, inverse, solve


class ObjectiveTerms(NamedTuple):
    error: float
    low_rank: float
    sparsity: float
    matching: float


@dataclass(frozen=True)
class Problem:
    """F(X) = ½‖P∘(X − M)‖² + γ‖X‖_* + μ‖X‖₁ + (λ/2)·uᵀKu.

    The half-steps take the kernel to be linear, so that the last term is `(λ/2)‖Xᵀu‖²`. They
    include the L1 term only when they are given a quadratic to stand in for it.

    A `value` is that of the factored objective, with `(γ/2)(‖A‖² + ‖B‖²)` for the nuclear norm,
    less F(0). That constant is most of F, and would cost single precision its digits.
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
    def at_zero(self) -> float:
        """F(0)."""
        return self.matrix.squared_norm / 2

    def terms(self, a: Floats, b: Floats, latent: Floats) -> ObjectiveTerms:
        """F's terms at `a bᵀ`, whose left singular vectors times their values are `latent`."""
        return ObjectiveTerms(
            self.at_zero + self._error(a, b),
            self.gamma * float(np.linalg.norm(latent, axis=0).sum()),
            self.mu and self.mu * sparsity.l1_norm(a, b),
            self.lam / 2 * self.mmd_term.value(latent),
        )

    def penalty(self, *factors: Floats) -> float:
        """`(γ/2)‖factor‖²` summed over these factors, which stands for the nuclear norm."""
        return self.gamma / 2 * sum(dot(factor, factor) for factor in factors)

    def smooth_value(self, a: Floats, b: Floats) -> float:
        """The value without its L1 term."""
        gap = b @ (self.matrix.contrast @ a)
        return self._error(a, b) + self.penalty(a, b) + self.lam / 2 * dot(gap, gap)

    def row_step(self, b: Floats, l1: Quadratic | None = None) -> Floats:
        """The best A for this B."""
        matrix, rhs = self.matrix, self.matrix.matmat(b)
        if l1:
            rhs += l1.rhs
        source, target = (b[half] for half in matrix.languages)
        inverses, _, pull = self.row_system(source, target, matrix.contrasts_by_pattern @ rhs, l1)
        rhs -= matrix.contrast[:, None] * pull
        a, first_target = np.empty_like(rhs), matrix.source_rows
        np.matmul(rhs[:first_target], inverses[0], out=a[:first_target])
        np.matmul(rhs[first_target:], inverses[2], out=a[first_target:])
        a[matrix.pairs] = rhs[matrix.pairs] @ inverses[1]
        return np.asarray(a)

    def row_system(
        self, source: Floats, target: Floats, sums: Floats, l1: Quadratic | None = None
    ) -> tuple[Floats, Floats, Floats]:
        """For the B with these halves: each pattern's inverse system for a row of A; the best A's
        `Aᵀu`; and `λ·BᵀB·Aᵀu`, the pull through which alone the MMD term couples the rows.

        `sums` has each pattern's right-hand sides, summed with the weights u.
        """
        in_source, in_target, eye = source.T @ source, target.T @ target, identity(source)
        gram, ridge = in_source + in_target, self.gamma * eye
        if l1:
            ridge += l1.hessian
        inverses = np.array([inverse(each + ridge) for each in (in_source, gram, in_target)])
        gap = sums.ravel() @ inverses.reshape(-1, len(eye))
        if self.lam:
            coupling = (self._pattern_weights @ inverses.reshape(3, -1)).reshape(eye.shape)
            gap = solve(eye + coupling @ gram, gap)
        return inverses, gap, self.lam * (gram @ gap)

    @cached_property
    def _pattern_weights(self) -> Floats:
        return np.asarray(self.lam * np.square(self.matrix.contrasts_by_pattern).sum(axis=1))

    def column_step(self, a: Floats, l1: Quadratic | None = None) -> tuple[Floats, float]:
        """The best B for this A, and the value there if there is no L1 term."""
        matrix = self.matrix
        rhs, ridge = matrix.rmatmat(a), self.column_ridge(matrix.contrast @ a)
        if l1:
            rhs += l1.rhs

        b = np.empty_like(rhs)
        for half, observed in zip(matrix.languages, self._observed_grams(a), strict=True):
            if l1 and l1.weights is not None:
                # Each term has its own system, but one basis diagonalises them all.
                values, basis = eigh(l1.hessian, observed + ridge, check_finite=False)
                coordinates = rhs[half] @ basis
                coordinates /= 1 + l1.weights[half, None] * values.clip(0)
                np.matmul(coordinates, basis.T, out=b[half])
            else:
                system = observed + ridge + (l1.hessian if l1 else 0)
                np.matmul(rhs[half], inverse(system), out=b[half])
        return b, self.penalty(a) - dot(rhs, b) / 2

    def column_ridge(self, gap: Floats) -> Floats:
        """What γ and λ add to the system of a row of B, given `Aᵀu`."""
        ridge = (self.lam * gap)[:, None] * gap
        ridge.ravel()[:: len(gap) + 1] += self.gamma
        return ridge

    def _error(self, a: Floats, b: Floats) -> float:
        """The first term of F, less F(0)."""
        halves = zip(self.matrix.languages, self._observed_grams(a), strict=True)
        squares = sum(dot(gram, b[half].T @ b[half]) for half, gram in halves)
        return squares / 2 - dot(self.matrix.matmat(b), a)

    def _observed_grams(self, a: Floats) -> list[Floats]:
        """`A_cᵀA_c` for each language c, over the rows that observe it."""
        return [(seen := a[rows]).T @ seen for rows in self.matrix.observers]
