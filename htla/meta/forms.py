"""The two forms of a learned g. Each is `βᵀφ(u)`, for its own features φ.

Saved functions depend on these definitions, so a change here needs a new format version.
"""

from typing import NamedTuple

import numpy as np

from htla.arrays import Floats
from htla.kernels import rbf
from htla.meta.statistics import U

LANDMARKS = 120
WIDTH = 2.0  # Of the RBF kernel, in standard deviations of its inputs.


def inputs(u: U) -> Floats:
    """A row for each class and word. Counts act through logarithms, and sizes through ratios."""
    length = (u.words + 1) / (u.documents * u.usual_length + 1)
    columns = np.broadcast_arrays(
        np.log1p(u.occurrences / u.documents),
        np.sqrt(u.containing / u.documents),
        np.log(u.total / u.spread),
        np.log(length),
        np.log(u.documents / u.total),
    )
    return np.stack(columns, axis=-1).reshape(-1, len(columns))


def linear(points: Floats) -> Floats:
    """A term of the word alone would add the same to every class, so each is a product."""
    often, widely, idf, length, share = points.T
    presence = [often, widely, widely**2, widely > 0]
    factors = [1, idf, idf**2, length, idf * length]
    return np.column_stack([length, share, *(own * by for own in presence for by in factors)])


class Kernel(NamedTuple):
    """The Nyström features of an RBF kernel. They are exact if every point is a landmark."""

    landmarks: Floats
    scales: Floats

    @classmethod
    def among(cls, points: Floats, count: int = LANDMARKS) -> "Kernel":
        """Each landmark is the point furthest from those before it, so rare kinds have one too."""
        scales = np.where(points.std(axis=0) > 1e-9, points.std(axis=0), np.inf)
        scaled, chosen = points / scales, [0]
        distances = np.square(scaled - scaled[0]).sum(axis=1)
        while len(chosen) < count and distances.max() > 0:
            chosen.append(int(distances.argmax()))
            distances = np.minimum(distances, np.square(scaled - scaled[chosen[-1]]).sum(axis=1))
        return cls(points[chosen], 1 / scales)

    def likeness(self, points: Floats) -> Floats:
        return rbf(points * self.scales, self.landmarks * self.scales, WIDTH)

    def whitening(self) -> Floats:
        """In these coordinates, `‖β‖` is the function's norm in the kernel's own space."""
        values, axes = np.linalg.eigh(self.likeness(self.landmarks))
        kept = values > 1e-10 * values[-1]
        return np.asarray(axes[:, kept] / np.sqrt(values[kept]))
