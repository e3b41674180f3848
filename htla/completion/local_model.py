"""A model of the smoothed L1 term near one point, on which sweeps need no entry of X.

Only the entries within δ of zero are curved: most of a rare term's, and few of a common term's.
Giving each term its own curvature allows far longer steps than the majoriser's, but is no bound.
"""

import numpy as np
from scipy.linalg import get_blas_funcs

from htla.completion.objective import Problem
from htla.completion.sparsity import Quadratic, tiles
from htla.numerics import Floats, dot, identity, inverse

CURVATURE_MARGIN = 2.25  # The mean of 1 − w² is about 2/3 of the curved share; the rest is safety.
SWEEPS = 2
OVER_RELAXATION = 1.4


class LocalModel:
    """The smoothed L1 term near `a bᵀ`. Its value, gradients and curvatures take one pass."""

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
        for _ in range(SWEEPS):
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
