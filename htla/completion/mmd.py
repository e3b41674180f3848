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

CCCP_TOLERANCE = 0.1  # Relative to the whole step. The next projection makes up for the rest.
MAX_CCCP_STEPS = 50


class ValueAndGradient(NamedTuple):
    value: float
    gradient: Floats


@dataclass(frozen=True)
class MMDTerm:
    contrast: Floats
    source_rows: int
    kernel_width: float | None = None  # Of the RBF kernel; None is the linear one.

    def __post_init__(self) -> None:
        if self.kernel_width:
            size = max(self.source_rows, len(self.contrast) - self.source_rows)
            numerics.require_memory("The RBF kernel", size, size, 1, "Use the linear kernel.")

    @property
    def curvature(self) -> float:
        """A bound on the spectral norm of either part's Hessian."""
        halves = (abs(self.contrast[half]) for half in self._halves)
        unevenness = max(weights.max() / weights.mean() for weights in halves)
        return float(2 * unevenness / (self.kernel_width or 1) ** 2)

    def value(self, rows: Floats) -> float:
        if self.kernel_width is None:
            return float(np.square(self.contrast @ rows).sum())
        return self.within(rows).value - self.between(rows).value

    def within(self, rows: Floats) -> ValueAndGradient:
        """`tr(K L⁺)`: the kernel similarity within each language."""
        source, target = (self._block(rows, half, half) for half in self._halves)
        return ValueAndGradient(source[0] + target[0], 2 * np.vstack([source[1], target[1]]))

    def between(self, rows: Floats) -> ValueAndGradient:
        """`tr(K L⁻)`: the kernel similarity between the languages."""
        value, source, target = self._block(rows, *self._halves)
        return ValueAndGradient(2 * value, 2 * np.vstack([source, target]))

    @property
    def _halves(self) -> tuple[slice, slice]:
        return slice(self.source_rows), slice(self.source_rows, None)

    def _block(self, rows: Floats, x_rows: slice, y_rows: slice) -> tuple[float, Floats, Floats]:
        """`Σ |u_i u_j| k(x_i, y_j)` over one block of K, and its gradients in x and in y."""
        x, y = rows[x_rows], rows[y_rows]
        u, v = abs(self.contrast[x_rows]), abs(self.contrast[y_rows])
        if not self.kernel_width:
            return float((u @ x) @ (v @ y)), np.outer(u, v @ y), np.outer(v, u @ x)
        kernel, scale = rbf(x, y, self.kernel_width), self.kernel_width**-2
        kernel *= u[:, None]
        kernel *= v
        row_sums = kernel.sum(axis=1)
        x_gradient = scale * (kernel @ y - row_sums[:, None] * x)
        y_gradient = (
            x_gradient
            if x_rows == y_rows
            else scale * (kernel.T @ x - kernel.sum(axis=0)[:, None] * y)
        )
        return float(row_sums.sum()), x_gradient, y_gradient


def project(rows: Floats, mmd_term: MMDTerm, weight: float) -> Floats:
    """Equations 7 to 13: minimise `h(Z) = ½‖Z − Z₀‖² + w·(within(Z) − between(Z))`."""
    return deque(cccp_steps(rows, mmd_term, weight), maxlen=1)[0] if weight else rows


def cccp_steps(
    rows: Floats, mmd_term: MMDTerm, weight: float, tolerance: float = CCCP_TOLERANCE
) -> Iterator[Floats]:
    """The iterates of the concave-convex procedure (equation 13), along which h never rises.

    CCCP needs both parts convex, and `between` is not, even with a linear kernel. Adding
    `(c/2)‖Z‖²` to both makes them so and leaves h unchanged.
    """
    convexifier = weight * mmd_term.curvature

    def has_converged(step: Floats) -> bool:
        # The remaining distance is at most about 2c times the last step.
        remaining = 2 * convexifier * np.linalg.norm(step)
        return bool(remaining <= tolerance * np.linalg.norm(current - rows))

    current = rows
    for _ in range(MAX_CCCP_STEPS):
        previous = current
        tangent = weight * mmd_term.between(previous).gradient + convexifier * previous
        for _ in range(MAX_CCCP_STEPS):
            gradient = weight * mmd_term.within(current).gradient + convexifier * current
            step = (rows - current + tangent - gradient) / (1 + 2 * convexifier)
            current = current + step
            if has_converged(step):
                break
        yield current
        if has_converged(current - previous):
            return
