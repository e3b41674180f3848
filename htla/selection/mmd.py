"""Algorithm 3 of Zhou et al. (2016), with a linear kernel.

It buys the documents whose removal would bring the source mean nearest to the target mean.
"""

import numpy as np

from htla.arrays import Floats
from htla.selection import random
from htla.selection.query import Picks, Query, best

MAX_STEPS = 5_000
TOLERANCE = 1e-7


def select(query: Query) -> Picks:
    """A document's score is 1 − α, so the k best are the paper's k smallest α."""
    if query.model is None:
        return random.select(query)
    source, target = np.split(query.model.latent, [query.model.source_rows])
    # With β = 1 − α, equation 15 is ½‖Z_Uᵀβ − surplus‖² up to a constant.
    surplus = source.sum(axis=0) - (len(source) - query.k) * target.mean(axis=0)
    return best(query, removal_weights(source[query.candidates], surplus, query.k))


def removal_weights(rows: Floats, surplus: Floats, k: int) -> Floats:
    """Minimise ½‖rowsᵀβ − surplus‖² over 0 ≤ β ≤ 1 with Σβ = k, by projected gradient."""
    # Σβ is fixed, so centring changes nothing but the conditioning.
    centre = rows.mean(axis=0)
    rows, surplus = rows - centre, surplus - k * centre
    weights = ahead = np.full(len(rows), k / len(rows))
    curvature = np.linalg.norm(rows.T @ rows, 2)
    if k == len(rows) or not curvature:
        return weights

    streak = 0
    for _ in range(MAX_STEPS):
        gradient = rows @ (ahead @ rows - surplus)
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
