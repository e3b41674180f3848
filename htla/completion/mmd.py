"""The MMD between the languages, split as in equation 9 of Zhou et al. (2016).

With the contrast u, `MMD²/‖e‖² = uᵀKu = within − between`. Both kernels depend only on the
rows' inner products, so any orthonormal coordinates of X's rows will do.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from htla import numerics
from htla.numerics import Floats, rbf

CCCP_TOLERANCE = 0.1  # As a share of the whole move. The next projection makes up for the rest.
MAX_CCCP_STEPS = 50


class ValueAndGradient(NamedTuple):
    value: float
    gradient: Floats


@dataclass(frozen=True)
class MMDTerm:
    contrast: Floats
    source_rows: int
    width: float | None = None  # Of the RBF kernel; None is the linear one.

    def __post_init__(self) -> None:
        if self.width:
            side = max(self.source_rows, len(self.contrast) - self.source_rows)
            numerics.require_memory("The RBF kernel", side, side, 1, "Use the linear kernel.")

    @property
    def curvature(self) -> float:
        """No eigenvalue of either part's Hessian is larger than this in size."""
        return 2 / (self.width or 1) ** 2

    def value(self, rows: Floats) -> float:
        return self.within(rows).value - self.between(rows).value

    def within(self, rows: Floats) -> ValueAndGradient:
        """`tr(K L⁺)`: how alike each language's documents are among themselves."""
        source, target = (self._block(rows, half, half) for half in self._halves)
        return ValueAndGradient(source[0] + target[0], 2 * np.vstack([source[1], target[1]]))

    def between(self, rows: Floats) -> ValueAndGradient:
        """`tr(K L⁻)`: how alike the two languages' documents are."""
        value, source, target = self._block(rows, *self._halves)
        return ValueAndGradient(2 * value, 2 * np.vstack([source, target]))

    @property
    def _halves(self) -> tuple[slice, slice]:
        return slice(self.source_rows), slice(self.source_rows, None)

    def _block(self, rows: Floats, one: slice, other: slice) -> tuple[float, Floats, Floats]:
        """`Σ |u_i u_j| k(x_i, y_j)` over one block of K, and its gradients in x and in y."""
        x, y = rows[one], rows[other]
        weight = abs(self.contrast[one][0] * self.contrast[other][0])
        if not self.width:
            x_sum, y_sum = x.sum(axis=0), y.sum(axis=0)
            slopes = np.tile(weight * y_sum, (len(x), 1)), np.tile(weight * x_sum, (len(y), 1))
            return float(weight * x_sum @ y_sum), *slopes
        kernel, scale = rbf(x, y, self.width), weight / self.width**2
        totals = kernel.sum(axis=1)
        in_x = scale * (kernel @ y - totals[:, None] * x)
        in_y = in_x if one == other else scale * (kernel.T @ x - kernel.sum(axis=0)[:, None] * y)
        return float(weight * totals.sum()), in_x, in_y


# Equations 7 to 13 of Zhou et al. (2016): the projection, by the concave-convex procedure.
#
# It minimises `h(Z) = ½‖Z − Z₀‖² + w·(within(Z) − between(Z))`. CCCP needs both parts convex, and
# `between` is not, even with a linear kernel. Adding `(c/2)‖Z‖²` to both makes them so and leaves
# h as it was.


def project(rows: Floats, mmd_term: MMDTerm, weight: float) -> Floats:
    return deque(cccp_steps(rows, mmd_term, weight), maxlen=1)[0] if weight else rows


def cccp_steps(
    rows: Floats, mmd_term: MMDTerm, weight: float, tolerance: float = CCCP_TOLERANCE
) -> Iterator[Floats]:
    """Each iterate of equation 13. None has a higher h than the one before."""
    convexifier = weight * mmd_term.curvature

    def settled(move: Floats) -> bool:
        # What is left to go is at most about 2c times the last move.
        left = 2 * convexifier * np.linalg.norm(move)
        return bool(left <= tolerance * np.linalg.norm(current - rows))

    current = rows
    for _ in range(MAX_CCCP_STEPS):
        anchor = current
        tangent = weight * mmd_term.between(anchor).gradient + convexifier * anchor
        for _ in range(MAX_CCCP_STEPS):
            slope = weight * mmd_term.within(current).gradient + convexifier * current
            move = (rows - current + tangent - slope) / (1 + 2 * convexifier)
            current = current + move
            if settled(move):
                break
        yield current
        if settled(current - anchor):
            return
