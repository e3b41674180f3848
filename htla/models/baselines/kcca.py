"""Kernel CCA on the pairs (Vinokourov, Shawe-Taylor and Cristianini, 2002), with a linear kernel.

It maximises `αᵀK_S K_T β` subject to `αᵀ(K_S² + κK_S)α = βᵀ(K_T² + κK_T)β = 1`.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from htla.completion.matrix import BlockMatrix
from htla.models.interface import Hyperparameters, MethodInput, MethodResult, classify_by_rank, grid
from htla.numerics import Floats, gram_spectrum

DEFAULT = {"kappa": 0.01, "rank": 20, "centred": True}
GRID = grid(kappa=(0.01, 0.1, 1, 10, 100), rank=(10, 20, 30, 50, 100, 200), centred=(True,))


def fit(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    views = Views(inputs.matrix)
    return classify_by_rank(inputs, settings, lambda s: (views.latent(s["kappa"], s["rank"]), True))


class Views:
    """Both languages' halves of the pairs, each in the eigenbasis of its centred kernel."""

    def __init__(self, matrix: BlockMatrix) -> None:
        source, target = matrix.halves()
        self._documents = source[: matrix.source_rows], target[matrix.source_rows :]
        self._pairs = source[matrix.pairs], target[matrix.pairs]
        self._spectra = [gram_spectrum(half, centred=True) for half in self._pairs]

    def latent(self, kappa: float, rank: int) -> Floats:
        whitened = [vectors * np.sqrt(d / (d + kappa)) for d, vectors in self._spectra]
        left, _, right = np.linalg.svd(whitened[0].T @ whitened[1], full_matrices=False)
        sides = zip(self._documents, self._pairs, self._spectra, (left, right.T), strict=True)
        places = []
        for documents, pairs, (d, vectors), directions in sides:
            axes = pairs.T @ (vectors @ (directions[:, :rank] / np.sqrt(d * (d + kappa))[:, None]))
            places.append(documents @ axes - (pairs @ axes).mean(axis=0))
        return np.vstack(places)
