"""The entries of X, computed from the factors in tiles so that X is never held whole."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from htla.numerics import Floats

TILE_ROWS, TILE_COLUMNS = 256, 256  # A quarter of a megabyte: a tile stays in the cache.


class Quadratic(NamedTuple):
    """A stand-in for the L1 term: `½ Σ wᵢ·yᵢᵀ H yᵢ − ⟨rhs, Y⟩`, in one factor's rows."""

    rhs: Floats | float
    hessian: Floats
    weights: Floats | None = None  # Only B's rows may have them. None is all ones.


def tiles(left: Floats, right: Floats) -> Iterator[tuple[slice, slice, Floats]]:
    for first_row in range(0, len(left), TILE_ROWS):
        rows = slice(first_row, first_row + TILE_ROWS)
        for first_column in range(0, len(right), TILE_COLUMNS):
            columns = slice(first_column, first_column + TILE_COLUMNS)
            yield rows, columns, left[rows] @ right[columns].T


def l1_norm(left: Floats, right: Floats) -> float:
    return sum(float(np.abs(tile, out=tile).sum()) for _, _, tile in tiles(left, right))
