"""Two-step learning (Xiao and Guo, 2013): a non-negative completion with no MMD term, then `M V`.

An iteration is a gradient step of size 1, a shrinkage of the singular values by γ, and a clip at
zero. That step puts M back on the known halves, so only the missing halves of the clipped X are
needed, and they are streamed in tiles.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from htla.completion.matrix import BlockMatrix, truncated_svd
from htla.completion.solution import StepCallback
from htla.completion.sparsity import tiles
from htla.models.interface import Hyperparameters, MethodInput, MethodResult, classify_by_rank, grid
from htla.numerics import Floats

DEFAULT = {"gamma_share": 1, "rank": 20, "centred": True}
GRID = grid(gamma_share=(0.7, 1, 1.15), rank=(10, 15, 20, 30, 60), centred=(True, False))
RANK_CAP = 60
MU = 1e-6
TOLERANCE = 3e-4  # On the relative change of X in one iteration.
MAX_ITERATIONS = 500


class Factors(NamedTuple):
    """`X = a bᵀ`, before the clip."""

    a: Floats
    b: Floats

    def dot(self, other: "Factors") -> float:
        return float(np.vdot(self.a.T @ other.a, self.b.T @ other.b))


def fit(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    def represent(setting: Hyperparameters) -> tuple[Floats, bool]:
        gamma = setting["gamma_share"] * inputs.featurized.auto_gamma
        x, converged = complete(inputs.matrix, gamma, on_step=inputs.on_step)
        sizes = np.linalg.norm(x.b, axis=0)
        return inputs.matrix.values @ (x.b[:, sizes > 0] / sizes[sizes > 0]), converged

    return classify_by_rank(inputs, settings, represent)


def complete(
    matrix: BlockMatrix,
    gamma: float,
    mu: float = MU,
    tolerance: float = TOLERANCE,
    on_step: StepCallback = None,
) -> tuple[Factors, bool]:
    """X with orthogonal factors, the largest first, and whether it converged."""
    vectors, values = truncated_svd(matrix.values, RANK_CAP)
    axes = np.linalg.qr(matrix.values.T @ vectors)[0]
    rank_one = np.sqrt(values[0]) * np.eye(len(values))[0]
    x = ahead = Factors(abs(vectors) * rank_one, abs(axes) * rank_one)
    streak = 0
    for _ in range(MAX_ITERATIONS):
        if on_step:
            on_step(*x)
        last, (x, axes) = x, _shrunk_step(matrix, ahead, axes, gamma, mu)
        size = x.dot(x)
        if size + ahead.dot(ahead) - 2 * x.dot(ahead) <= tolerance**2 * size:
            return x, True
        overshot = ahead.dot(x) - ahead.dot(last) - size + x.dot(last) > 0
        streak = 0 if overshot else streak + 1
        ahead = _extrapolated(x, last, streak / (streak + 3))
    return x, False


def _shrunk_step(
    matrix: BlockMatrix, x: Factors, axes: Floats, gamma: float, mu: float
) -> tuple[Factors, Floats]:
    """The gradient step's SVD comes from one subspace iteration on the last step's axes."""
    source_only, _, target_only = matrix.patterns
    split = matrix.source_columns
    missing = (source_only, slice(split, None)), (target_only, slice(split))

    image = matrix.values @ axes - mu * axes.sum(axis=0)
    for rows, columns in missing:
        image[rows] += _clipped_product(x.a[rows], x.b[columns], axes[columns])
    basis = np.linalg.qr(image)[0]
    image = matrix.values.T @ basis - mu * basis.sum(axis=0)
    for rows, columns in missing:
        image[columns] += _clipped_product(x.b[columns], x.a[rows], basis[rows])

    axes, values, turn = np.linalg.svd(image, full_matrices=False)
    roots = np.sqrt(np.maximum(values - gamma, 0))
    return Factors(basis @ (turn.T * roots), axes * roots), axes


def _clipped_product(left: Floats, right: Floats, by: Floats) -> Floats:
    """`max(left rightᵀ, 0) · by`."""
    product, by32 = np.zeros((len(left), by.shape[1])), by.astype(np.float32)
    for rows, columns, tile in tiles(left, right):
        product[rows] += np.maximum(tile, 0, out=tile) @ by32[columns]
    return product


def _extrapolated(x: Factors, last: Factors, momentum: float) -> Factors:
    # Factors are defined only up to a rotation, so the last ones are turned to match first.
    left, _, right = np.linalg.svd(last.a.T @ x.a + last.b.T @ x.b)
    pairs = zip(x, last, strict=True)
    return Factors(*(new + momentum * (new - old @ (left @ right)) for new, old in pairs))
