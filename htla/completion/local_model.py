"""A model of the smoothed L1 term near one point, on which sweeps need no entry of X.

Only the entries within δ of zero are curved: most of a rare term's, and few of a common term's.
Giving each term its own curvature allows far longer steps than the majoriser's, but is no bound.
"""

import numpy as np
from scipy.linalg.blas import sasum

from htla.completion.objective import Problem
from htla.completion.sparsity import Quadratic, tiles
from htla.numerics import Floats, single

NEGLIGIBLE = 1e-4  # Components under this fraction of the largest are left out of X's entries.
CURVATURE_MARGIN = 2.25  # The mean of 1 − w² is about 2/3 of the curved share; the rest is safety.
SWEEPS = 2
OVER_RELAXATION = 1.4


class LocalModel:
    """Its value, gradients and curvatures at `a bᵀ` take one pass. Factors are single precision."""

    def __init__(self, a: Floats, b: Floats, mu: float, width: float) -> None:
        self.a, self.b = a, b
        # Near a solution AᵀA = BᵀB, and its eigenvalues are X's singular values.
        gram = a.T @ a
        values, rotation = np.linalg.eigh(gram)
        rotation = rotation[:, values >= NEGLIGIBLE * values[-1]]
        left, right = a @ rotation, b @ rotation
        left_gradient, right_gradient = np.zeros_like(left), np.zeros_like(right)
        squares, magnitudes = np.zeros(len(b)), 0.0
        for rows, columns, tile in tiles(left / width, right):
            slopes = tile.clip(-1, 1, out=tile)
            left_gradient[rows] += slopes @ right[columns]
            right_gradient[columns] += slopes.T @ left[rows]
            squares[columns] += np.einsum("ij,ij->j", slopes, slopes)
            magnitudes += sasum(slopes.ravel())

        linear = np.sum(left_gradient * left, dtype=float)
        self.value = mu * float(linear - width * squares.sum() / 2)
        self.smoothing_gap = mu * width * float(magnitudes - squares.sum())
        self.a_gradient = left_gradient @ (mu * rotation.T)
        self.b_gradient = right_gradient @ (mu * rotation.T)
        curved = np.minimum(CURVATURE_MARGIN * (1 - squares / len(a)), 1)
        self._curvatures = single(mu / width * curved)
        self._identity = np.eye(len(gram), dtype=np.float32)
        self._inverse = np.linalg.inv(gram + 1e-3 * values[-1] * self._identity)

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
        return Quadratic(rhs, a.T @ a, weights=self._curvatures)

    def _regression(self, old: Floats, new: Floats) -> Floats:
        """T with `new ≈ old T`. The other factor's gradient is linear in this one, so follows T."""
        return np.asarray(self._identity + self._inverse @ (old.T @ (new - old)))


def _over_relax(old: Floats, new: Floats) -> Floats:
    new -= old
    new *= OVER_RELAXATION
    new += old
    return new
