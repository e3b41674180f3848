"""The leading singular vectors and values of a sparse matrix."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.linalg import svds
from sklearn.utils.extmath import safe_sparse_dot

from htla.numerics import Floats

MAX_GRAM_SIZE = 1_000  # Up to it, a dense Gram matrix gives the vectors sooner than ARPACK.
MIN_VALUE = 3e-3  # As a share of the largest. Single precision cannot tell a smaller one from 0.


class Spectrum(NamedTuple):
    """Left singular vectors and their singular values, the largest first."""

    vectors: Floats
    values: Floats
    gram: Floats | None = None  # The rows' inner products, if they were formed on the way.

    @classmethod
    def of(cls, rows: sparse.csr_array, count: int) -> "Spectrum":
        """The spectrum of rows in single precision: at most `count` values, none of them zero."""
        height, gram = rows.shape[0], None
        if height <= MAX_GRAM_SIZE:
            leading = max(height - count, 0), height - 1
            gram = _short_gram(rows, wide=True)
            squares, vectors = eigh(gram, lower=False, subset_by_index=leading, check_finite=False)
            vectors, values = vectors[:, ::-1], np.sqrt(squares[::-1].clip(0))
        else:
            vectors, values = truncated_svd(rows, count, tolerance=0.03)
        count = int(np.count_nonzero(values > MIN_VALUE * values[0]))
        return cls(np.ascontiguousarray(vectors[:, :count]), values[:count], gram)


def truncated_svd(
    matrix: sparse.csr_array, rank: int, tolerance: float = 0
) -> tuple[Floats, Floats]:
    """At most `rank` singular vectors and values, in the matrix's own precision."""
    if min(matrix.shape) <= 2 * rank:
        # ARPACK needs more room than this, and the Gram matrix of the short side is small.
        wide = matrix.shape[0] <= matrix.shape[1]
        basis = np.linalg.eigh(_short_gram(matrix, wide))[1]
        left, values, _ = np.linalg.svd(
            basis * np.linalg.norm(matrix.T @ basis, axis=0) if wide else matrix @ basis,
            full_matrices=False,
        )
        return left[:, :rank], values[:rank]
    # The start vector has no bearing on the answer; fixing it makes the rounding repeatable.
    left, values, _ = svds(matrix, rank, tol=tolerance, return_singular_vectors="u", rng=0)
    order = np.argsort(-values)
    return left[:, order], values[order]


def _short_gram(matrix: sparse.csr_array, wide: bool) -> Floats:
    rows = matrix if wide else matrix.T
    return np.asarray(safe_sparse_dot(rows, rows.T, dense_output=True))
