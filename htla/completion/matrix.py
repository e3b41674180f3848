"""The block matrix M, whose missing halves are to be completed."""

import hashlib
import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import svds

from htla.numerics import Floats, Indices

MAX_GRAM_SIZE = 700  # Up to it, a dense Gram matrix gives singular values sooner than ARPACK.
MAX_STARTS_BYTES = 2**24


@dataclass(frozen=True)
class BlockMatrix:
    """Rows: source documents, then target documents. Columns: source terms, then target terms.

    A zero inside a known half is an observed zero. Only the missing halves are unobserved.
    """

    values: sparse.csr_array | Floats  # Dense only for the reduced problem of `Subspace`.
    source_rows: int
    source_columns: int
    pairs: Indices  # The source rows whose target half is known too.
    contrast: Floats  # The unit vector u: `Xᵀu` is the scaled gap between the languages' means.
    contrast_scale: float  # ‖e‖², by which the MMD term is divided.
    squared_norm: float

    @classmethod
    def assemble(
        cls, source: Any, target: Any, pairs: Any, weights: Floats | None = None
    ) -> "BlockMatrix":
        """Build M. `target` has the target documents' rows, then one row for each of `pairs`.

        `weights` are those of the source rows in their mean, and add up to 1.
        """
        source, target = (sparse.csr_array(half, dtype=float) for half in (source, target))
        pairs = np.asarray(pairs, dtype=np.intp)
        source_rows, source_columns = source.shape
        height = source_rows + target.shape[0] - len(pairs)
        source = _scatter_rows(source, np.arange(source_rows), height)
        target = _scatter_rows(target, np.append(np.arange(source_rows, height), pairs), height)
        values = sparse.hstack([source, target], format="csr")
        values.sort_indices()  # Or SciPy would later, in place, and so change the rounding.
        sizes = np.array([source_rows, height - source_rows])
        contrast = np.repeat([1, -1] / sizes, sizes)
        if weights is not None:
            contrast[:source_rows] = weights
        length = float(np.linalg.norm(contrast))
        squared_norm = float(np.square(values.data).sum())
        return cls(
            values, source_rows, source_columns, pairs, contrast / length, length**2, squared_norm
        )

    @cached_property
    def patterns(self) -> tuple[Indices, Indices, Indices]:
        """The rows that observe the source half only, both halves, and the target half only."""
        source_only = np.delete(np.arange(self.source_rows), self.pairs)
        return source_only, self.pairs, np.arange(self.source_rows, self.values.shape[0])

    @cached_property
    def contrasts_by_pattern(self) -> tuple[Floats, Floats]:
        """For each pattern, u with zeros in the other patterns' rows, and its squared length."""
        contrasts = np.zeros((3, len(self.contrast)), self.contrast.dtype)
        for contrast, rows in zip(contrasts, self.patterns, strict=True):
            contrast[rows] = self.contrast[rows]
        return contrasts, np.square(contrasts, dtype=float).sum(axis=1)

    @cached_property
    def transposed(self) -> sparse.csc_array | Floats:
        return self.values.T

    @property
    def languages(self) -> tuple[slice, slice]:
        """The source language's columns, and the target language's."""
        return slice(self.source_columns), slice(self.source_columns, None)

    def mask(self, columns: Indices) -> NDArray[np.bool_]:
        """These columns of the observation mask P."""
        source_only, _, target_only = self.patterns
        in_source = columns < self.source_columns
        observed = np.ones((len(self.contrast), len(columns)), dtype=bool)
        observed[source_only], observed[target_only] = in_source, ~in_source
        return observed

    def halves(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Every row's source half, and its target half. A missing half is zero."""
        return self.values[:, : self.source_columns], self.values[:, self.source_columns :]

    def hold_out(self, rows: Indices) -> "BlockMatrix":
        """M with these pairs unpaired: their target halves become the last target documents."""
        source, target = self.halves()
        remaining = np.setdiff1d(self.pairs, rows)
        order = np.concatenate([self.patterns[2], rows, remaining])
        return self.assemble(source[: self.source_rows], target[order], remaining)


def _scatter_rows(rows: sparse.csr_array, positions: Indices, height: int) -> sparse.csr_array:
    order = np.argsort(positions)
    rows, row_ends = rows[order], np.zeros(height + 1, rows.indptr.dtype)
    row_ends[positions[order] + 1] = rows.indptr[1:]
    np.maximum.accumulate(row_ends, out=row_ends)
    return sparse.csr_array((rows.data, rows.indices, row_ends), shape=(height, rows.shape[1]))


def singular_values(matrix: sparse.csr_array, count: int) -> Floats:
    """At most `count` singular values, the largest first."""
    if min(matrix.shape) > MAX_GRAM_SIZE:
        return truncated_svd(matrix, count)[1]
    squares = np.linalg.eigvalsh(_short_gram(matrix))
    return np.asarray(np.sqrt(np.maximum(squares[::-1][:count], 0)))


def _short_gram(matrix: sparse.csr_array) -> Floats:
    wide = matrix.shape[0] <= matrix.shape[1]
    return np.asarray((matrix @ matrix.T if wide else matrix.T @ matrix).toarray())


def truncated_svd(
    matrix: sparse.csr_array, rank: int, *, approximate: bool = False
) -> tuple[Floats, Floats]:
    """At most `rank` left singular vectors and their singular values, the largest first.

    `approximate` halves the time, and is good enough for a starting point.
    """
    if min(matrix.shape) <= 2 * rank:
        # ARPACK needs more room than this, and the Gram matrix of the short side is small.
        wide = matrix.shape[0] <= matrix.shape[1]
        basis = np.linalg.eigh(_short_gram(matrix))[1]
        left, values, _ = np.linalg.svd(
            basis * np.linalg.norm(matrix.T @ basis, axis=0) if wide else matrix @ basis,
            full_matrices=False,
        )
        return left[:, :rank], values[:rank]
    # The start vector has no bearing on the answer; fixing it makes the rounding repeatable.
    operand = matrix.astype(np.float32) if approximate else matrix
    left, values, _ = svds(operand, rank, tol=0.1 * approximate, return_singular_vectors="u", rng=0)
    order = np.argsort(-values)
    return left[:, order].astype(float), values[order].astype(float)


def _content_key(matrix: sparse.csr_array, rank: int) -> tuple[object, ...]:
    arrays = matrix.data, matrix.indices, matrix.indptr
    return rank, matrix.shape, *(hashlib.sha256(array.tobytes()).digest() for array in arrays)


@cached(LRUCache(MAX_STARTS_BYTES, lambda svd: svd[0].nbytes), _content_key, threading.Lock())
def starting_svd(matrix: sparse.csr_array, rank: int) -> tuple[Floats, Floats]:
    """An approximate SVD, kept because every γ, μ and λ start from it. No caller may mutate it."""
    return truncated_svd(matrix, rank, approximate=True)
