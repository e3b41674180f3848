"""Oriented PCA (Platt, Toutanova and Yih, 2010): the top eigenvectors of `S v = ν N v`.

S is the sum of the two languages' covariances, in the joint word space. `N = DᵀD + ridge·I`,
where a row of D is one pair's source half minus its target half. Neither is ever formed.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator, svds

from htla.completion.matrix import BlockMatrix
from htla.models.interface import Hyperparameters, MethodInput, MethodResult, classify_by_rank, grid
from htla.numerics import Floats, gram_spectrum

DEFAULT = {"ridge": 0.01, "rank": 15, "centred": True}
GRID = grid(ridge=(0.01, 0.3), rank=(5, 10, 15, 20, 30, 50), centred=(True, False))


def fit(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    matrix = inputs.matrix
    return classify_by_rank(
        inputs, settings, lambda s: (latent(matrix, s["ridge"], s["rank"]), True)
    )


def latent(matrix: BlockMatrix, ridge: float, rank: int) -> Floats:
    source, target = matrix.halves()
    pairs, sources = matrix.pairs, source[: matrix.source_rows]
    targets = target[matrix.source_rows :]
    whitener = _whitener(sparse.hstack([source[pairs], -target[pairs]], format="csr"), ridge)
    signal = _covariance_root(sources, sparse.vstack([targets, target[pairs]])) @ whitener
    # The start vector has no bearing on the answer; fixing it makes the rounding repeatable.
    _, values, axes = svds(signal, min(rank, min(signal.shape) - 1), rng=0)
    order = np.argsort(-values)[: np.count_nonzero(values > 1e-6 * values.max())]
    return np.asarray(sparse.block_diag([sources, targets]) @ (whitener @ axes[order].T))


def _whitener(differences: sparse.csr_array, ridge: float) -> LinearOperator:
    """`N^(−½)`, up to scale: the identity, but for a correction in the span of the differences."""
    values, vectors = gram_spectrum(differences, centred=False)
    core = (vectors * (((1 + values / ridge) ** -0.5 - 1) / values)) @ vectors.T
    spread = aslinearoperator(differences)
    identity = aslinearoperator(sparse.eye_array(differences.shape[1]))
    return identity + spread.T @ aslinearoperator(core) @ spread


def _covariance_root(*languages: sparse.csr_array) -> LinearOperator:
    """R with `RᵀR = S`: each language's documents, centred, over the root of their number."""
    sizes = np.array([documents.shape[0] for documents in languages])
    membership = np.repeat(np.diag(sizes**-0.5), sizes, axis=0)
    scaled = sparse.diags_array(membership.sum(axis=1)) @ sparse.block_diag(languages, "csr")
    means = (scaled.T @ membership).T
    return aslinearoperator(scaled) - aslinearoperator(membership) @ aslinearoperator(means)
