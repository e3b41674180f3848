"""The RBF kernel, for the MMD term and for the paper's selection rule."""

import numpy as np
from scipy.spatial.distance import pdist

from htla.arrays import Floats

MOST_WIDTH_ROWS = 1_000


def rbf(left: Floats, right: Floats, width: float) -> Floats:
    """`exp(−‖x − y‖² / 2σ²)` for each row x of `left` and y of `right`, in one allocation."""
    left, right = left / width, right / width
    exponents = left @ right.T
    exponents -= np.square(left).sum(axis=1)[:, None] / 2
    exponents -= np.square(right).sum(axis=1) / 2
    return np.asarray(np.exp(exponents, out=exponents))


def median_width(rows: Floats) -> float:
    """The median distance between distinct rows. Many rows are thinned evenly first."""
    distances = pdist(rows[:: -(-len(rows) // MOST_WIDTH_ROWS)])
    distances = distances[distances > 1e-9 * distances.max(initial=0)]
    return float(np.median(distances)) if distances.size else 1.0
