"""Cross-language LSI: a truncated SVD of M, with the missing halves left at zero."""

from collections.abc import Iterator, Sequence

from htla.completion.matrix import BlockMatrix, truncated_svd
from htla.models.interface import Hyperparameters, MethodInput, MethodResult, classify_by_rank, grid
from htla.numerics import Floats

DEFAULT = {"rank": 15, "centred": True}
GRID = grid(rank=(5, 10, 15, 20, 30, 50, 100), centred=(True, False))


def fit(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    return classify_by_rank(inputs, settings, lambda s: (latent(inputs.matrix, s["rank"]), True))


def latent(matrix: BlockMatrix, rank: int) -> Floats:
    vectors, values = truncated_svd(matrix.values, rank)
    return vectors * values
