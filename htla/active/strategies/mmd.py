"""Algorithm 3 of Zhou et al. (2016), with a linear or an RBF kernel.

It buys the documents whose removal would bring the source mean nearest to the target mean.
"""

import numpy as np
from scipy.linalg.lapack import dpstrf

from htla import numerics
from htla.active.query import Query, Scored
from htla.active.strategies import random
from htla.active.strategy import Strategy
from htla.numerics import Floats, median_width, rbf, solve

TOLERANCE = 1e-9


def select(query: Query) -> Scored:
    """Select by the score 1 − α, so that the k best are the paper's k smallest α."""
    n_source, n_target = len(query.latent), len(query.target_latent)
    if not n_target:
        return random.select(query)
    latent, k = np.vstack([query.latent, query.target_latent]), query.k
    # With β = 1 − α, equation 15 is ½‖Σ β_i φ(z_i) − surplus‖² up to a constant, where the
    # surplus is the sum of all φ(z) with these coefficients.
    coefficients = np.repeat([1, -(n_source - k) / n_target], [n_source, n_target])
    rows = latent[query.candidates]
    if query.settings["kernel"] == "linear":
        return query.best(removal_weights(rows, rows @ (coefficients @ latent), k))

    numerics.require_memory("The RBF kernel", len(rows), len(latent), 2, "Use the linear kernel.")
    width = query.settings["width"] or median_width(latent)
    linear_term = rbf(rows, latent, width) @ coefficients
    root, pivots, rank, _ = dpstrf(rbf(rows, rows, width).T, overwrite_a=True)
    return query.best(removal_weights(np.triu(root[:rank]).T[np.argsort(pivots)], linear_term, k))


def removal_weights(rows: Floats, linear_term: Floats, k: int) -> Floats:
    """Minimise ½‖rowsᵀβ‖² − linear_termᵀβ over 0 ≤ β ≤ 1 with Σβ = k.

    Few weights end between their bounds, so an active-set method takes few steps from a corner.
    """
    weights = np.zeros(len(rows))
    weights[np.argsort(-linear_term, kind="stable")[:k]] = 1
    gradient = rows @ (weights @ rows) - linear_term
    tolerance = TOLERANCE * max(abs(linear_term).max(), np.square(rows[0]).sum(), 1e-30)
    for _ in range(10 * len(rows)):
        rising, falling = (
            np.where(weights < 1, gradient, np.inf),
            np.where(weights, gradient, -np.inf),
        )
        low, high = int(rising.argmin()), int(falling.argmax())
        if falling[high] - rising[low] <= 100 * tolerance:
            break
        free = np.flatnonzero((weights > 0) & (weights < 1))
        if not free.size:
            free = np.array([low, high])
        elif np.ptp(gradient[free]) <= 50 * tolerance:  # They are at their best, so free one more.
            level = gradient[free[0]]
            free = np.append(free, low if level - rising[low] > falling[high] - level else high)
        step = _newton_step(rows[free], gradient[free], tolerance)
        room = np.where(step > 0, 1 - weights[free], weights[free]) / np.maximum(abs(step), 1e-300)
        moved = (weights[free] + min(room.min(), 1) * step).round(12)
        gradient += rows @ ((moved - weights[free]) @ rows[free])
        weights[free] = moved
    return weights


def _newton_step(rows: Floats, gradient: Floats, ridge: float) -> Floats:
    """The best change of these rows' weights that keeps their sum, whatever their bounds."""
    system = np.ones((len(rows) + 1,) * 2)
    system[:-1, :-1], system[-1, -1] = rows @ rows.T + ridge * np.eye(len(rows)), 0
    return solve(system, np.append(-gradient, 0))[:-1]


STRATEGY = Strategy(
    "mmd",
    select,
    title="Active (paper)",
    description="Draws its first batch by lot, then translates the documents that keep the two "
    "languages' averages furthest apart. In our benchmarks it has not beaten Random.",
    score_description="how much of the document the rule would remove to match the averages "
    "(in round 1, the chance of being drawn)",
    place=2,
)
