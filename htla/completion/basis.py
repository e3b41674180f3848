"""An orthonormal basis among one language's terms, made of sums of its rows."""

from dataclasses import dataclass

import numpy as np

from htla.completion.matrix import Half
from htla.completion.spectrum import Spectrum
from htla.numerics import Floats, Indices, lapack

MAX_PAIR_DIRECTIONS = 128  # More pairs' own directions cost more than a few further sweeps do.
_NO_ROWS = np.empty(0, np.intp)


@dataclass(frozen=True)
class Basis:
    """The vectors are `rowsᵀ · weights · mixing`, and are never formed."""

    half: Half
    weights: tuple[tuple[Floats, Indices], ...]  # Blocks of columns: dense ones, and single rows.
    mixing: Floats
    coordinates: Floats  # Of the rows.

    @classmethod
    def first(cls, half: Half, leading: Spectrum, mean: Floats, pairs: Indices) -> "Basis":
        """The leading singular vectors, each pair's own direction, and that of the `mean`."""
        vectors, values, kernel = leading
        pairs = pairs if len(pairs) <= MAX_PAIR_DIRECTIONS else _NO_ROWS
        mean = mean[:, None]
        if len(vectors) == len(mean) and vectors.dtype == mean.dtype:
            exact = cls(half, ((vectors, _NO_ROWS),), np.diag(1 / values), vectors * values)
            return exact.extended(mean, pairs, kernel)
        # A purchase has added rows, and reweighted the terms. The vectors are then only near.
        sums = np.zeros((len(mean), len(values) + 1), mean.dtype)
        sums[: len(vectors), :-1], sums[:, -1:] = vectors, mean
        return cls(half, (), sums[:0, :0], sums[:, :0]).extended(sums, pairs)

    @property
    def size(self) -> int:
        return int(self.coordinates.shape[1])

    def extended(
        self, sums: Floats, rows: Indices = _NO_ROWS, kernel: Floats | None = None
    ) -> "Basis":
        """The basis with these weighted sums of the rows, and these rows, after the old vectors.

        The `kernel` of the rows' inner products spares two sparse products, where it is at hand.
        """
        if kernel is None:
            weights = np.zeros((len(sums), sums.shape[1] + len(rows)), sums.dtype)
            weights[:, : sums.shape[1]] = sums
            weights[rows, sums.shape[1] + np.arange(len(rows))] = 1
            products = self.half.rows @ (self.half.transposed @ weights)
        else:
            products = np.concatenate([sums.T @ kernel, kernel[rows]]).T
        gram, shared = (np.concatenate([sums.T @ y, y[rows]]) for y in (products, self.coordinates))

        # Pivoting drops what the basis has already, such as a repeated or an empty row. Each has
        # about unit length, and the earlier more, so that singular vectors keep their turn.
        lengths = np.sqrt(gram.diagonal().clip(1e-12))
        scale = np.linspace(2, 1, len(gram), dtype=gram.dtype) / lengths
        rest = (gram - shared @ shared.T) * scale * scale[:, None]
        negligible = 2 * np.sqrt(np.finfo(gram.dtype).eps)  # A shorter one would amplify rounding.
        root, pivots, rank, _ = lapack("pstrf", gram.dtype)(rest, negligible)
        if not rank or root[0, 0] ** 2 <= negligible:
            return self
        new, kept = np.zeros((len(gram), rank), gram.dtype), pivots[:rank] - 1
        new[kept] = lapack("trtrs", gram.dtype)(root[:rank, :rank], np.eye(rank))[0]
        new *= scale[:, None]
        old, (height, size) = -shared.T @ new, self.mixing.shape
        mixing = np.zeros((height + len(new), size + rank), gram.dtype)
        mixing[:height, :size], mixing[:height, size:] = self.mixing, self.mixing @ old
        mixing[height:, size:] = new
        coordinates = np.hstack([self.coordinates, products @ new + self.coordinates @ old])
        return Basis(self.half, (*self.weights, (sums, rows)), mixing, coordinates)

    def sums(self, coordinates: Floats) -> Floats:
        """The weights of the rows in the vectors that have these coordinates, a column each."""
        mixed = self.mixing @ coordinates
        total = np.zeros((len(self.coordinates), mixed.shape[1]), mixed.dtype)
        for sums, rows in self.weights:
            first, last = sums.shape[1], sums.shape[1] + len(rows)
            total += np.dot(sums, mixed[:first])
            total[rows] += mixed[first:last]
            mixed = mixed[last:]
        return total
