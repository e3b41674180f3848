"""The problem at μ = 0, with each language's half of B held to a small subspace of its terms.

Only Gram matrices of the documents' coordinates then matter, so a step costs the same for any
number of documents and terms.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from htla.completion.matrix import Half
from htla.completion.objective import Problem
from htla.completion.solution import Factors
from htla.completion.spectrum import Spectrum
from htla.numerics import Floats, Indices, dot, lapack

# The first basis has the singular vectors down to this share of γ, and at least this many.
BASIS_SHARE, MIN_VECTORS = 0.92, 24
MIN_START_VALUE = 0.01  # A column at zero is a saddle, so none starts below this fraction of γ.
MAX_PAIR_DIRECTIONS = 128  # More pairs' own directions cost more than a few further sweeps do.
_NO_ROWS = np.empty(0, np.intp)


@dataclass(frozen=True)
class Basis:
    """An orthonormal basis among one language's terms: `rowsᵀ · weights · mixing`, never formed."""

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


class Point(NamedTuple):
    """Coordinates of B, with the value and its gradient there, and the best A."""

    x: Floats
    value: float
    gradient: Floats
    maps: list[Floats]  # For each language, from the coordinates of its other rows to A's rows.
    pairs: Floats  # The pairs' rows of A.
    inverses: Floats  # Of each pattern's system for a row of A.

    def precondition(self, gradient: Floats) -> Floats:
        """About twice the step to the best B for the same A, since AᵀA = BᵀB at a solution."""
        step, split = np.empty_like(gradient), len(self.maps[0]) - 1
        np.matmul(gradient[:split], self.inverses[0], out=step[:split])
        np.matmul(gradient[split:], self.inverses[2], out=step[split:])
        step *= 2
        return step


class Subspace:
    """The value as a function of B's coordinates x alone, with the best A for each."""

    def __init__(self, problem: Problem, source: Basis, target: Basis, is_sufficient: bool) -> None:
        self.problem, self._bases = problem, (source, target)
        self.is_sufficient = is_sufficient  # Known to hold nearly all of the solution.
        pairs, u, split = problem.matrix.pairs, problem.matrix.contrast, source.size
        n_source, n_target = len(source.coordinates), len(target.coordinates) - len(pairs)
        self._halves = slice(split), slice(split, None)
        self._pairs = np.hstack([source.coordinates[pairs], target.coordinates[n_target:]])
        self._pair_contrast = u[pairs, None]
        # The other rows have u as a last column, so that their rows of A are linear in them.
        self._others = (
            np.hstack([source.coordinates, u[:n_source, None]]),
            np.hstack([target.coordinates[:n_target], u[n_source:, None]]),
        )
        self._others[0][pairs] = 0
        self._grams = [rows.T @ rows for rows in self._others]
        self._sums = np.zeros((3, self._pairs.shape[1]), u.dtype)  # By pattern, weighted by u.
        self._sums[0, :split], self._sums[2, split:] = (gram[-1, :-1] for gram in self._grams)
        self._sums[1] = u[pairs] @ self._pairs

    @classmethod
    def first(cls, problem: Problem, spectra: list[Spectrum]) -> "Subspace":
        """The subspace of each language's leading singular vectors, its mean and its pairs."""
        matrix, leading = problem.matrix, []
        is_sufficient = len(matrix.pairs) <= MAX_PAIR_DIRECTIONS
        for vectors, values, gram in spectra:
            above = int(np.count_nonzero(values > BASIS_SHARE * problem.gamma))
            size = max(above, MIN_VECTORS)
            leading.append(Spectrum(vectors[:, :size], values[:size], gram))
            is_sufficient &= bool(
                values.size and values[-1] < (1 + BASIS_SHARE) / 2 * problem.gamma
            )
        source_mean, target_mean = (matrix.contrast[rows] for rows in matrix.observers)
        translations = np.arange(len(target_mean) - len(matrix.pairs), len(target_mean))
        source = Basis.first(matrix.source, leading[0], source_mean, matrix.pairs)
        target = Basis.first(matrix.target, leading[1], target_mean.clip(max=0), translations)
        return cls(problem, source, target, is_sufficient)

    def extended(self, a: Floats, x: Floats) -> tuple["Subspace", Floats]:
        """The subspace that holds the best B for this A too, and the coordinates x in it."""
        # With the columns of Mᵀa about orthogonal, no weak factor's is lost in rounding.
        squares, axes = np.linalg.eigh(a.T @ a)
        a = a @ axes[:, squares > 1e-5 * squares[-1]]
        halves = zip(self._bases, self.problem.matrix.observers, strict=True)
        source, target = (basis.extended(a[rows]) for basis, rows in halves)
        padded = [
            np.pad(x[half], ((0, basis.size - len(x[half])), (0, 0)))
            for basis, half in zip((source, target), self._halves, strict=True)
        ]
        return Subspace(self.problem, source, target, False), np.vstack(padded)

    @cached_property
    def _own_values(self) -> list[Floats]:
        """For each language, about the singular value of each vector of its basis."""
        in_pairs = np.einsum("ij,ij->j", self._pairs, self._pairs)
        halves = zip(self._grams, self._halves, strict=True)
        return [np.sqrt(gram.diagonal()[:-1] + in_pairs[half]) for gram, half in halves]

    def own_rank(self) -> int:
        """About how many factors the two languages would have in all, with no link."""
        return sum(int(np.count_nonzero(own > self.problem.gamma)) for own in self._own_values)

    def start(self, columns: int) -> Floats:
        """Each language's own solution, with the target's factors rotated onto the source's.

        With few pairs F has many minimisers, and this start decides which is returned. The rotation
        is the orthogonal Procrustes solution for the pairs' halves, and for the languages' means
        if λ > 0. Of several such, it is the one that moves least, so it links no other factors.
        """
        gamma, factors, rows = self.problem.gamma, [], []
        least = min(np.sort(np.concatenate(self._own_values))[-columns:][0], gamma)
        matched = self._pairs
        if self.problem.lam:
            matched = np.vstack([matched, self._sums[0] + self._sums[1] - self._sums[2]])
        for own, half in zip(self._own_values, self._halves, strict=True):
            axes = np.argsort(-own, kind="stable")[: min(np.count_nonzero(own >= least), columns)]
            roots = np.sqrt(np.maximum(own[axes] - gamma, MIN_START_VALUE * gamma))
            factors.append((axes + (half.start or 0), roots))
            rows.append(matched[:, half][:, axes] * (roots / (roots**2 + gamma)))

        # Unrotated, the target's factors take the last columns. So where there are too few for
        # both languages, it is the weakest factors that share.
        (source_axes, source_roots), (target_axes, target_roots) = factors
        agreement = 1e-4 / gamma * np.eye(len(target_axes), columns)[:, ::-1]
        agreement[:, : len(source_axes)] += rows[1].T @ rows[0]
        left, _, right = np.linalg.svd(agreement, full_matrices=False)
        x = np.zeros((self._pairs.shape[1], columns), self._pairs.dtype)
        x[source_axes, np.arange(len(source_axes))] = source_roots
        x[target_axes] = target_roots[:, None] * (left @ right)
        return x

    def evaluate(self, x: Floats) -> Point:
        problem, (source, target) = self.problem, self._halves
        inverses, gap, pull = problem.row_system(x[source], x[target], self._sums @ x)
        pull = -pull[None]
        pairs = (self._pairs @ x + self._pair_contrast * pull) @ inverses[1]
        sums, gradient, maps = self._pairs.T @ pairs, np.empty_like(x), []  # The first: MᵀA.
        shared = pairs.T @ pairs + problem.column_ridge(gap)
        for half, gram, inverse in zip(self._halves, self._grams, inverses[::2], strict=True):
            maps.append(np.concatenate([x[half], pull]) @ inverse)
            product = gram @ maps[-1]
            sums[half] += product[:-1]
            np.matmul(x[half], maps[-1].T @ product + shared, out=gradient[half])
        gradient -= sums
        value = (problem.gamma * dot(x, x) - dot(sums, x)) / 2
        return Point(x, value, gradient, maps, pairs, inverses)

    def factors(self, point: Point) -> Factors:
        halves = zip(self._others, point.maps, strict=True)
        a = np.concatenate([rows @ map_ for rows, map_ in halves])
        a[self.problem.matrix.pairs] = point.pairs
        in_halves = zip(self._bases, self._halves, strict=True)
        sums = [(basis.half, basis.sums(point.x[half])) for basis, half in in_halves]
        return Factors(a, point.x.T @ point.x, partial(_term_rows, sums))


def _term_rows(sums: list[tuple[Half, Floats]], stride: int) -> Floats:
    return np.concatenate([half.every_column(stride) @ weights for half, weights in sums])
