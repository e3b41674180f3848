"""Two-step learning (Xiao and Guo, 2013): a non-negative completion with no MMD term, then `M V`.

An iteration is a gradient step of size 1, a shrinkage of the singular values by γ, and a clip at
zero. That step puts M back on the known halves, so only the missing halves of the clipped X are
needed, and they are streamed in tiles.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from htla.completion.matrix import BlockMatrix
from htla.completion.solution import Factors, StepCallback
from htla.completion.sparsity import tiles
from htla.completion.spectrum import truncated_svd
from htla.models.methods.interface import (
    Hyperparameters,
    MethodInput,
    MethodResult,
    classify_by_rank,
)
from htla.numerics import Floats, single

MAX_RANK = 60
MU = 1e-6
TOLERANCE = 3e-4  # On the relative change of X in one iteration.
MAX_ITERATIONS = 500


def fit(inputs: MethodInput, settings: Sequence[Hyperparameters]) -> Iterator[MethodResult]:
    def embed(gamma_share: float, rank: int) -> tuple[Floats, bool]:
        gamma = gamma_share * inputs.featurized.auto_gamma
        x, converged = complete(inputs.matrix, gamma, on_step=inputs.on_step)
        norms = np.linalg.norm(x.b, axis=0)
        return inputs.matrix.values @ (x.b[:, norms > 0] / norms[norms > 0]), converged

    return classify_by_rank(inputs, settings, embed)


def complete(
    matrix: BlockMatrix,
    gamma: float,
    mu: float = MU,
    tolerance: float = TOLERANCE,
    on_step: StepCallback = None,
) -> tuple[Factors, bool]:
    """X before the clip, with orthogonal factors, the largest first, and whether it converged."""
    vectors, values = truncated_svd(matrix.values, MAX_RANK)
    axes = np.linalg.qr(matrix.values.T @ vectors)[0]
    rank_one = np.sqrt(values[0]) * np.eye(len(values))[0]
    x = extrapolated = Factors.of(abs(vectors) * rank_one, abs(axes) * rank_one)
    steps_since_restart = 0
    for _ in range(MAX_ITERATIONS):
        if on_step:
            on_step(partial(Factors.of, x.a, x.b))
        previous, (x, axes) = x, _proximal_step(matrix, extrapolated, axes, gamma, mu)
        squared_norm = _dot(x, x)
        squared_change = squared_norm + _dot(extrapolated, extrapolated) - 2 * _dot(x, extrapolated)
        if squared_change <= tolerance**2 * squared_norm:
            return x, True
        overshot = (
            _dot(extrapolated, x) - _dot(extrapolated, previous) - squared_norm + _dot(x, previous)
            > 0
        )
        steps_since_restart = 0 if overshot else steps_since_restart + 1
        extrapolated = _extrapolate(x, previous, steps_since_restart / (steps_since_restart + 3))
    return x, False


def _dot(one: Factors, other: Factors) -> float:
    return float(np.vdot(one.a.T @ other.a, one.b.T @ other.b))


def _proximal_step(
    matrix: BlockMatrix, x: Factors, axes: Floats, gamma: float, mu: float
) -> tuple[Factors, Floats]:
    """One gradient step and shrinkage. Its SVD is one subspace iteration from the last `axes`."""
    source_only, _, target_only = matrix.patterns
    split = matrix.source_columns
    missing = (source_only, slice(split, None)), (target_only, slice(split))

    product = matrix.values @ axes - mu * axes.sum(axis=0)
    for rows, columns in missing:
        product[rows] += _clipped_product(x.a[rows], x.b[columns], axes[columns])
    basis = np.linalg.qr(product)[0]
    product = matrix.values.T @ basis - mu * basis.sum(axis=0)
    for rows, columns in missing:
        product[columns] += _clipped_product(x.b[columns], x.a[rows], basis[rows])

    axes, values, rotation = np.linalg.svd(product, full_matrices=False)
    roots = np.sqrt(np.maximum(values - gamma, 0))
    return Factors.of(basis @ (rotation.T * roots), axes * roots), axes


def _clipped_product(left: Floats, right: Floats, other: Floats) -> Floats:
    """`max(left rightᵀ, 0) · other`."""
    product, other32 = np.zeros((len(left), other.shape[1])), single(other)
    for rows, columns, tile in tiles(single(left), single(right)):
        product[rows] += np.maximum(tile, 0, out=tile) @ other32[columns]
    return product


def _extrapolate(x: Factors, previous: Factors, momentum: float) -> Factors:
    # Factors are defined only up to a rotation, so the previous ones are aligned first.
    left, _, right = np.linalg.svd(previous.a.T @ x.a + previous.b.T @ x.b)
    pairs = (x.a, previous.a), (x.b, previous.b)
    return Factors.of(*(new + momentum * (new - old @ (left @ right)) for new, old in pairs))
