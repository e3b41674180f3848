"""The baselines that project both languages linearly into one space: LSI, OPCA and KCCA."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator, svds

from htla.completion.matrix import BlockMatrix
from htla.completion.spectrum import truncated_svd
from htla.models.methods.interface import (
    Hyperparameters,
    MethodInput,
    MethodResult,
    classify_by_rank,
)
from htla.numerics import Floats, gram_spectrum


def fit_lsi(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    return classify_by_rank(inputs, settings, lambda rank: (lsi(inputs.matrix, rank), True))


def fit_opca(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    matrix = inputs.matrix
    return classify_by_rank(inputs, settings, lambda ridge, rank: (opca(matrix, ridge, rank), True))


def fit_kcca(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    kcca = KernelCCA(inputs.matrix)
    return classify_by_rank(inputs, settings, lambda kappa, rank: (kcca.latent(kappa, rank), True))


def lsi(matrix: BlockMatrix, rank: int) -> Floats:
    """Cross-language LSI: a truncated SVD of M, with the missing halves left at zero."""
    vectors, values = truncated_svd(matrix.values, rank)
    return vectors * values


def opca(matrix: BlockMatrix, ridge: float, rank: int) -> Floats:
    """Oriented PCA (Platt, Toutanova and Yih, 2010): the top eigenvectors of `S v = ν N v`.

    S is the sum of the two languages' covariances, in the joint word space. `N = DᵀD + ridge·I`,
    where a row of D is one pair's source half minus its target half. Neither is ever formed.
    """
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
    d = aslinearoperator(differences)
    return aslinearoperator(sparse.eye_array(d.shape[1])) + d.T @ aslinearoperator(core) @ d


def _covariance_root(*languages: sparse.csr_array) -> LinearOperator:
    """R with `RᵀR = S`: each language's documents, centred, over the root of their number."""
    sizes = np.array([documents.shape[0] for documents in languages])
    membership = np.repeat(np.diag(sizes**-0.5), sizes, axis=0)
    scaled = sparse.diags_array(membership.sum(axis=1)) @ sparse.block_diag(languages, "csr")
    means = (scaled.T @ membership).T
    return aslinearoperator(scaled) - aslinearoperator(membership) @ aslinearoperator(means)


class KernelCCA:
    """Linear-kernel CCA on the pairs (Vinokourov, Shawe-Taylor and Cristianini, 2002).

    It maximises `αᵀK_S K_T β` subject to `αᵀ(K_S² + κK_S)α = βᵀ(K_T² + κK_T)β = 1`, in the
    eigenbasis of each language's centred kernel.
    """

    def __init__(self, matrix: BlockMatrix) -> None:
        source, target = matrix.halves()
        self._documents = source[: matrix.source_rows], target[matrix.source_rows :]
        self._pairs = source[matrix.pairs], target[matrix.pairs]
        self._spectra = [gram_spectrum(half, centred=True) for half in self._pairs]

    def latent(self, kappa: float, rank: int) -> Floats:
        whitened = [vectors * np.sqrt(d / (d + kappa)) for d, vectors in self._spectra]
        left, _, right = np.linalg.svd(whitened[0].T @ whitened[1], full_matrices=False)
        languages = zip(self._documents, self._pairs, self._spectra, (left, right.T), strict=True)
        projections = []
        for documents, pairs, (d, vectors), directions in languages:
            axes = pairs.T @ (vectors @ (directions[:, :rank] / np.sqrt(d * (d + kappa))[:, None]))
            projections.append(documents @ axes - (pairs @ axes).mean(axis=0))
        return np.vstack(projections)
