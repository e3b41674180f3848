"""The L1 term, computed from the factors in tiles so that X is never held whole.

`|x|` is smoothed to a Huber function of width δ. Its slope is `W = clip(X/δ, −1, 1)` and its
curvature is at most `1/δ` for every entry, which keeps the solver's systems r × r.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from htla.numerics import Floats, single

TILE_ROWS, TILE_COLUMNS = 256, 256  # A quarter of a megabyte: a tile stays in the cache.
NEAR_ZERO = 1e-4  # For rows of unit length. Neither solver gives exact zeros.
SAMPLED_ROWS = 200


class Norms(NamedTuple):
    l1: float
    smoothing_gap: float  # Σ|x| − ⟨W, X⟩: times μ, it bounds what the smoothing costs in F.


class Quadratic(NamedTuple):
    """A stand-in for the L1 term: `½ Σ wᵢ·yᵢᵀ H yᵢ − ⟨rhs, Y⟩ + constant`, in one factor's rows."""

    rhs: Floats
    hessian: Floats
    constant: float = 0.0
    weights: Floats | None = None  # Only B's rows may have them. None is all ones.


def majorizer(moving: Floats, fixed: Floats, mu: float, width: float) -> Quadratic:
    """`μ⟨W, X − X₀⟩ + (μ/2δ)‖X − X₀‖²` above the term's value at `X₀ = moving fixedᵀ`."""
    smoothed, gradient = huber(moving, fixed, width)
    hessian = mu / width * (fixed.T @ fixed)
    proximal = moving @ hessian
    constant = mu * smoothed + np.vdot(proximal / 2 - mu * gradient, moving)
    return Quadratic(proximal - mu * gradient, hessian, float(constant))


def tiles(left: Floats, right: Floats) -> Iterator[tuple[slice, slice, NDArray[np.float32]]]:
    left32, right32 = single(left), single(right)
    for first_row in range(0, len(left), TILE_ROWS):
        rows = slice(first_row, first_row + TILE_ROWS)
        for first_column in range(0, len(right), TILE_COLUMNS):
            columns = slice(first_column, first_column + TILE_COLUMNS)
            yield rows, columns, left32[rows] @ right32[columns].T


def huber(left: Floats, right: Floats, width: float) -> tuple[float, Floats]:
    """The smoothed L1 norm of `left rightᵀ`, and its gradient `W right` in `left`."""
    right32 = single(right)
    gradient = np.zeros_like(left)
    squared_slopes = 0.0
    for rows, columns, tile in tiles(left / width, right):
        slopes = np.clip(tile, -1, 1, out=tile)
        gradient[rows] += slopes @ right32[columns]
        squared_slopes += float(np.vdot(slopes, slopes))
    # Entry by entry, the Huber function equals w·x − δ·w²/2.
    return float(np.vdot(gradient, left)) - width * squared_slopes / 2, gradient


def norms(left: Floats, right: Floats, width: float = 1.0) -> Norms:
    l1 = gap = 0.0
    for _, _, tile in tiles(left / width, right):
        magnitudes = np.abs(tile, out=tile)
        l1 += float(magnitudes.sum())
        clipped = magnitudes.clip(0, 1, out=magnitudes)
        gap += float(np.vdot(clipped, 1 - clipped))
    return Norms(width * l1, width * gap)


def fraction_near_zero(left: Floats, right: Floats) -> float:
    """The fraction of negligible entries in `left rightᵀ`, over evenly spaced rows."""
    sample = _sample(left)
    near_zero = sum(np.count_nonzero(abs(tile) < NEAR_ZERO) for _, _, tile in tiles(sample, right))
    return float(near_zero / (len(sample) * len(right)))


def typical_magnitude(left: Floats, right: Floats) -> float:
    """The mean magnitude of the entries of `left rightᵀ`, over evenly spaced rows."""
    sample = _sample(left)
    return norms(sample, right).l1 / (len(sample) * len(right))


def _sample(rows: Floats) -> Floats:
    return rows[:: -(-len(rows) // SAMPLED_ROWS)]
