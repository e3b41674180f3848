"""Algorithm 3 of Zhou et al. (2016), with a linear or an RBF kernel.

It buys the documents whose removal would bring the source mean nearest to the target mean.
"""

from collections.abc import Callable

import numpy as np

from htla import numerics
from htla.active.strategies import random
from htla.active.strategies.interface import Selection, StrategyInput, top_k
from htla.numerics import Floats, median_width, rbf

MAX_STEPS = 5_000
TOLERANCE = 1e-7
MAX_NEWTON_STEPS = 5


def select(given: StrategyInput) -> Selection:
    """Select by the score 1 − α, so that the k best are the paper's k smallest α."""
    if given.svm is None:
        return random.select(given)
    latent, k = given.svm.latent, given.k
    n_source, n_target = given.svm.source_rows, len(latent) - given.svm.source_rows
    # With β = 1 − α, equation 15 is ½‖Σ β_i φ(z_i) − surplus‖² up to a constant, where the
    # surplus is the sum of all φ(z) with these coefficients.
    coefficients = np.repeat([1, -(n_source - k) / n_target], [n_source, n_target])
    rows = latent[given.candidates]
    if given.kernel == "linear":
        # Σβ is fixed, so centring changes nothing but the conditioning.
        centre = rows.mean(axis=0)
        rows, surplus = rows - centre, coefficients @ latent - k * centre
        lipschitz = float(np.linalg.norm(rows.T @ rows, 2))
        weights = removal_weights(lambda beta: rows @ (beta @ rows), rows @ surplus, lipschitz, k)
        return top_k(given, weights)

    numerics.require_memory("The RBF kernel", len(rows), len(latent), 1, "Use the linear kernel.")
    width = given.width or median_width(latent)
    linear_term = rbf(rows, latent, width) @ coefficients
    kernel = rbf(rows, rows, width)
    means = kernel.mean(axis=0)
    kernel -= means
    kernel -= (means - means.mean())[:, None]
    lipschitz = float(np.linalg.norm(kernel))  # The Frobenius norm bounds the spectral one.
    return top_k(given, removal_weights(kernel.dot, linear_term - k * means, lipschitz, k))


def removal_weights(
    kernel_matvec: Callable[[Floats], Floats], linear_term: Floats, lipschitz: float, k: int
) -> Floats:
    """Minimise ½βᵀKβ − linear_termᵀβ over 0 ≤ β ≤ 1 with Σβ = k, by projected gradient."""
    weights = extrapolated = np.full(len(linear_term), k / len(linear_term))
    if k == len(linear_term) or lipschitz < 1e-12:
        return weights

    steps_since_restart, shift = 0, 0.0
    for _ in range(MAX_STEPS):
        point = extrapolated - (kernel_matvec(extrapolated) - linear_term) / lipschitz
        previous, (weights, shift) = weights, _project_capped_simplex(point, k, shift)
        if np.abs(weights - extrapolated).max() < TOLERANCE:
            break
        overshot = (extrapolated - weights) @ (weights - previous) > 0
        steps_since_restart = 0 if overshot else steps_since_restart + 1
        extrapolated = weights + steps_since_restart / (steps_since_restart + 3) * (
            weights - previous
        )
    return weights


def _project_capped_simplex(point: Floats, total: int, guess: float) -> tuple[Floats, float]:
    """The nearest vector with entries in [0, 1] and this sum, `clip(point − shift, 0, 1)`; and
    that shift. From a close guess, Newton's method finds it without sorting.
    """
    shift = guess
    for _ in range(MAX_NEWTON_STEPS):
        shifted = point - shift
        clipped = shifted.clip(0, 1)
        excess = float(clipped.sum()) - total
        if abs(excess) < 1e-13 * total:
            return clipped, shift
        shift += excess / max(int(np.count_nonzero(clipped == shifted)), 1)

    # The sum is piecewise linear in the shift, and bends where an entry meets 0 or 1.
    breakpoints = np.concatenate([point, point - 1])
    order = np.argsort(-breakpoints)
    breakpoints = breakpoints[order]
    slopes = np.cumsum(np.where(order < len(point), 1, -1))
    sums = np.concatenate([[0], np.cumsum(slopes[:-1] * -np.diff(breakpoints))])
    shift = float(np.interp(total, sums, breakpoints))
    return (point - shift).clip(0, 1), shift
