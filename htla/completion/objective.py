"""The objective, and its two exact half-steps for `X = A Bᵀ`."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.lapack import dgesv, dpotrf, dtrtri

from htla.completion import sparsity
from htla.completion.matrix import BlockMatrix
from htla.completion.mmd import MMDTerm
from htla.completion.sparsity import Quadratic
from htla.numerics import Floats, single


class ObjectiveTerms(NamedTuple):
    error: float
    low_rank: float
    sparsity: float
    matching: float


@dataclass(frozen=True)
class Problem:
    """F(X) = ½‖P∘(X − M)‖² + γ‖X‖_* + μ‖X‖₁ + (λ/2)·uᵀKu.

    The half-steps take the kernel to be linear, so that the last term is `(λ/2)‖Xᵀu‖²`. They
    include the L1 term only when they are given a quadratic to stand in for it. Their large
    products have the matrix's precision, and their small systems are always solved in double.
    """

    matrix: BlockMatrix
    gamma: float
    mu: float = 0.0
    lam: float = 0.0
    kernel_width: float | None = None  # Of the RBF kernel; None is the linear one.

    @cached_property
    def mmd_term(self) -> MMDTerm:
        return MMDTerm(self.matrix.contrast, self.matrix.source_rows, self.kernel_width)

    def in_single_precision(self) -> "Problem":
        """The problem for float32 factors, whose sweeps take half the time."""
        values, contrast = self.matrix.values, self.matrix.contrast
        matrix = replace(self.matrix, values=single(values), contrast=single(contrast))
        return replace(self, matrix=matrix)

    @property
    def value_at_zero(self) -> float:
        return self.matrix.squared_norm / 2

    def improves_on_zero(self, value: float) -> bool:
        """Whether `value` is below F(0): the test for a zero optimum, which iterates only near."""
        return value < self.value_at_zero * (1 - 1e-12)

    def terms(self, a: Floats, b: Floats, vectors: Floats, values: Floats) -> ObjectiveTerms:
        """F's terms at `a bᵀ`, which has these left singular vectors and singular values."""
        return ObjectiveTerms(
            self._error(a, b),
            float(self.gamma * values.sum()),
            self.mu and self.mu * sparsity.norms(a, b).l1,
            self.lam / 2 * self.mmd_term.value(vectors * values),
        )

    def objective(self, a: Floats, b: Floats, vectors: Floats, values: Floats) -> float:
        return sum(self.terms(a, b, vectors, values))

    def smooth_value(self, a: Floats, b: Floats) -> float:
        """The factored objective without its L1 term."""
        gap = b @ (self.matrix.contrast @ a)
        penalties = self.gamma * (np.vdot(a, a) + np.vdot(b, b)) + self.lam * gap @ gap
        return self._error(a, b) + float(penalties) / 2

    def row_step(self, b: Floats, l1: Quadratic | None = None) -> Floats:
        """The best A for this B."""
        matrix = self.matrix
        source, target = (_gram(b[half]) for half in matrix.languages)
        gram = source + target
        rhs, ridge = matrix.values @ b, self.gamma * _identity(len(gram))
        if l1:
            rhs += l1.rhs
            ridge += l1.hessian
        inverses = np.array([_inverse(observed + ridge) for observed in (source, gram, target)])

        if self.lam:
            # The MMD term couples the rows only through Aᵀu, so solve for that vector first.
            contrasts, weights = matrix.contrasts_by_pattern
            stacked = inverses.reshape(-1, len(gram))
            uncoupled_gap = (contrasts @ rhs).ravel() @ stacked
            coupling = (self.lam * weights @ inverses.reshape(3, -1)).reshape(gram.shape)
            gap = dgesv(_identity(len(gram)) + coupling @ gram, uncoupled_gap)[2]
            rhs -= matrix.contrast[:, None] * (self.lam * gap @ gram).astype(rhs.dtype)

        a, first_target = np.empty_like(rhs), matrix.source_rows
        for_source, for_pairs, for_target = inverses.astype(rhs.dtype, copy=False)
        np.matmul(rhs[:first_target], for_source, out=a[:first_target])
        np.matmul(rhs[first_target:], for_target, out=a[first_target:])
        a[matrix.pairs] = rhs[matrix.pairs] @ for_pairs
        return np.asarray(a)

    def column_step(self, a: Floats, l1: Quadratic | None = None) -> tuple[Floats, float]:
        """The best B for this A, and the factored objective there."""
        matrix = self.matrix
        rhs, gap = matrix.transposed @ a, (matrix.contrast @ a).astype(float)
        ridge = self.gamma * _identity(len(gap)) + self.lam * gap[:, None] * gap
        value = (matrix.squared_norm + self.gamma * float(np.vdot(a, a))) / 2
        if l1:
            rhs += l1.rhs
            value += l1.constant

        b = np.empty_like(rhs)
        for half, observed in zip(matrix.languages, self._observed_grams(a), strict=True):
            system = observed + ridge
            if l1 and l1.weights is not None:
                # Each term has its own system, but one basis diagonalises them all.
                values, basis = (x.astype(rhs.dtype) for x in eigh(l1.hessian, system))
                coordinates = rhs[half] @ basis / (1 + l1.weights[half, None] * values)
                np.matmul(coordinates, basis.T, out=b[half])
            else:
                inverse = _inverse(system + l1.hessian if l1 else system)
                np.matmul(rhs[half], inverse.astype(rhs.dtype, copy=False), out=b[half])
        return b, value - float(np.vdot(rhs, b)) / 2

    def _error(self, a: Floats, b: Floats) -> float:
        error = self.value_at_zero - np.vdot(self.matrix.values @ b, a)
        for half, gram in zip(self.matrix.languages, self._observed_grams(a), strict=True):
            error += np.vdot(gram, _gram(b[half])) / 2
        return float(error)

    def _observed_grams(self, a: Floats) -> tuple[Floats, Floats]:
        """`A_cᵀA_c` for each language c, over the rows that observe it."""
        first_target = self.matrix.source_rows
        return _gram(a[:first_target]), _gram(a[first_target:]) + _gram(a[self.matrix.pairs])


def _gram(rows: Floats) -> Floats:
    return (rows.T @ rows).astype(float, copy=False)


@lru_cache(maxsize=1)
def _identity(size: int) -> Floats:
    return np.eye(size)


def _inverse(matrix: Floats) -> Floats:
    """By Cholesky, which halves the time. With γI added, only rounding can make that fail."""
    root, failed = dpotrf(matrix.T)  # The same matrix, in LAPACK's memory order.
    if failed:
        return np.asarray(np.linalg.inv(matrix))
    inverse = dtrtri(root, overwrite_c=True)[0]
    return np.asarray(inverse @ inverse.T)
