"""Algorithm 3 of Zhou et al. (2016), with a linear or an RBF kernel.

It buys the documents whose removal would bring the source mean nearest to the target mean.
"""

from collections.abc import Callable

import numpy as np

from htla import numerics
from htla.active.strategies import random
from htla.active.strategies.query import Query, Selection, top_k
from htla.numerics import Floats, median_width, rbf

MAX_STEPS = 5_000
TOLERANCE = 1e-7


def select(query: Query) -> Selection:
    """A document's score is 1 − α, so the k best are the paper's k smallest α."""
    if query.model is None:
        return random.select(query)
    latent, k = query.model.latent, query.k
    sources, targets = query.model.source_rows, len(latent) - query.model.source_rows
    # With β = 1 − α, equation 15 is ½‖Σ β_i φ(z_i) − surplus‖² up to a constant, where the
    # surplus is the sum of all φ(z) with these weights.
    shares = np.repeat([1, -(sources - k) / targets], [sources, targets])
    rows = latent[query.candidates]
    if query.kernel == "linear":
        # Σβ is fixed, so centring changes nothing but the conditioning.
        centre = rows.mean(axis=0)
        rows, surplus = rows - centre, shares @ latent - k * centre
        curvature = float(np.linalg.norm(rows.T @ rows, 2))
        weights = removal_weights(lambda beta: rows @ (beta @ rows), rows @ surplus, curvature, k)
        return top_k(query, weights)

    numerics.require_memory("The RBF kernel", len(rows), len(latent), 1, "Use the linear kernel.")
    width = query.width or median_width(latent)
    pull = rbf(rows, latent, width) @ shares
    kernel = rbf(rows, rows, width)
    means = kernel.mean(axis=0)
    kernel -= means
    kernel -= (means - means.mean())[:, None]
    curvature = float(np.linalg.norm(kernel))  # The Frobenius norm bounds the spectral one.
    return top_k(query, removal_weights(kernel.dot, pull - k * means, curvature, k))


def removal_weights(
    times_kernel: Callable[[Floats], Floats], pull: Floats, curvature: float, k: int
) -> Floats:
    """Minimise ½βᵀKβ − pullᵀβ over 0 ≤ β ≤ 1 with Σβ = k, by projected gradient."""
    weights = ahead = np.full(len(pull), k / len(pull))
    if k == len(pull) or curvature < 1e-12:
        return weights

    streak = 0
    for _ in range(MAX_STEPS):
        gradient = times_kernel(ahead) - pull
        last, weights = weights, _project(ahead - gradient / curvature, k)
        if np.abs(weights - ahead).max() < TOLERANCE:
            break
        overshot = (ahead - weights) @ (weights - last) > 0
        streak = 0 if overshot else streak + 1
        ahead = weights + streak / (streak + 3) * (weights - last)
    return weights


def _project(point: Floats, total: int) -> Floats:
    """The nearest vector with entries in [0, 1] and this sum: `clip(point − shift, 0, 1)`."""
    # The sum is piecewise linear in the shift, and bends where an entry meets 0 or 1.
    bends = np.concatenate([point, point - 1])
    order = np.argsort(-bends)
    bends = bends[order]
    slopes = np.cumsum(np.where(order < len(point), 1, -1))
    sums = np.concatenate([[0], np.cumsum(slopes[:-1] * -np.diff(bends))])
    return np.asarray(np.clip(point - np.interp(total, sums, bends), 0, 1))
