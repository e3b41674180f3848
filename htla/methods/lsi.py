"""Cross-language LSI: a truncated SVD of M, with the missing halves left at zero."""

from collections.abc import Iterator, Sequence

from htla.arrays import Floats
from htla.completion.matrix import BlockMatrix, truncated_svd
from htla.methods.evidence import Evidence, Outcome, Setting, by_rank, grid

DEFAULT = {"rank": 15, "centred": True}
GRID = grid(rank=(5, 10, 15, 20, 30, 50, 100), centred=(True, False))


def fit(evidence: Evidence, settings: Sequence[Setting]) -> Iterator[Outcome]:
    return by_rank(evidence, settings, lambda s: (latent(evidence.matrix, s["rank"]), True))


def latent(matrix: BlockMatrix, rank: int) -> Floats:
    vectors, values = truncated_svd(matrix.values, rank)
    return vectors * values
