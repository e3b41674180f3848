"""Algorithm 2 of Zhou et al. (2016): stochastic subgradient steps, each followed by a projection.

X is held as its SVD and cut back to the rank bound after every step, as in Avron et al. (2012),
whose probing matrix the paper takes. That gives the nuclear norm's subgradient `U Vᵀ` exactly.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from htla import numerics
from htla.completion.matrix import truncated_svd
from htla.completion.mmd import project
from htla.completion.objective import Problem
from htla.completion.solution import Completion, StepCallback
from htla.numerics import Floats, Indices

TOLERANCE = 1e-3  # On the relative change of F over the last tenth of the passes.


class Schedule(NamedTuple):
    passes: int  # A pass is the d/p steps that probe every column.
    first: float  # The first η, times d/p: the share of a probed column's error that is removed.

    def size(self, done: float) -> float:
        """A constant step would leave X jittering around the optimum, so it falls to zero."""
        return self.first * (1 - done / self.passes) ** 2


class Iterate(NamedTuple):
    """`X = latent · axesᵀ`, with orthonormal axes, and X's singular values."""

    latent: Floats
    axes: Floats
    values: Floats

    @classmethod
    def of(cls, rows: Floats, basis: Floats) -> "Iterate":
        """From X's rows in any orthonormal basis."""
        squares, turn = np.linalg.eigh(rows.T @ rows)
        return cls(rows @ turn, basis @ turn, np.sqrt(np.maximum(squares, 0)))

    @property
    def vectors(self) -> Floats:
        """The left singular vectors, and zeros where the singular value is zero."""
        return self.latent / np.where(self.values > 1e-6, self.values, np.inf)


def solve(
    problem: Problem,
    rank: int,
    schedule: Schedule,
    rng: np.random.Generator,
    nonnegative: bool = False,
    on_step: StepCallback = None,
) -> Completion:
    """It has converged if F stood still towards the end, which is no proof of an optimum."""
    values = problem.matrix.values
    height, width = values.shape
    if nonnegative:
        remedy = "Allow negative entries, or use fewer documents."
        numerics.require_memory("A non-negative completion", height, width, 6, remedy)
    x, by_column = rank_approximation(values, rank), sparse.csc_array(values)
    probes = min(rank, width)

    history = []
    for done in range(schedule.passes):
        batches = probing_pass(width, probes, rng)
        for place, columns in enumerate(batches):
            if on_step:
                on_step(x.latent, x.axes)
            eta = schedule.size(done + place / len(batches)) * probes / width
            estimate = probed_subgradient(problem, x, columns, by_column)
            x = _descended(x, columns, eta * estimate, rank)
            # The weight has η in it, so that the fixed point minimises F.
            x = Iterate.of(project(x.latent, problem.mmd_term, eta * problem.lam / 2), x.axes)
            if nonnegative:
                x = _clipped(x)
        history.append(problem.objective(x.latent, x.axes, x.vectors, x.values))

    recent = history[-1 - max(schedule.passes // 10, 1) :]
    converged = len(recent) > 1 and np.ptp(recent) <= TOLERANCE * history[-1]
    a, b = _exactly_nonnegative(x) if nonnegative else (x.latent, x.axes)
    return Completion.of(problem, a, b, history, bool(converged))


def rank_approximation(values: sparse.csr_array, rank: int) -> Iterate:
    vectors, sizes = truncated_svd(values, rank)
    kept = sizes > 1e-6 * sizes[0]
    vectors, sizes = vectors[:, kept], sizes[kept]
    return Iterate(vectors * sizes, values.T @ vectors / sizes, sizes)


def probing_pass(width: int, probes: int, rng: np.random.Generator) -> Indices:
    """One row for each probing matrix Y: the columns that it picks, and scales by √(d/p).

    Each row is a uniform sample. Together they cover every column, which cuts the noise.
    """
    return np.resize(rng.permutation(width), (-(-width // probes), probes))


def probed_subgradient(
    problem: Problem, x: Iterate, columns: Indices, by_column: sparse.csc_array
) -> Floats:
    """The columns of `G Y Yᵀ` that are not zero, with G from equation 6."""
    axes = x.axes[columns].T
    entries = x.latent @ axes
    residual = (entries - by_column[:, columns].toarray()) * problem.matrix.mask(columns)
    slopes = residual + x.vectors @ (problem.gamma * axes) + problem.mu * np.sign(entries)
    return np.asarray(slopes * (len(x.axes) / len(columns)))


def _descended(x: Iterate, columns: Indices, change: Floats, rank: int) -> Iterate:
    """X with `change` subtracted from these columns, cut to its leading `rank` directions."""
    # The new rows lie in the span of the probed columns and of what the axes have outside them.
    outside = x.axes.copy()
    outside[columns] = 0
    weights, turn = np.linalg.eigh(outside.T @ outside)
    turn, lengths = turn[:, weights > 1e-10], np.sqrt(weights[weights > 1e-10])
    rows = np.hstack([x.latent @ (turn * lengths), x.latent @ x.axes[columns].T - change])

    squares, leading = np.linalg.eigh(rows.T @ rows)
    squares, leading = np.maximum(squares[-rank:], 0), leading[:, -rank:]
    axes = outside @ (turn / lengths @ leading[: len(lengths)])
    axes[columns] = leading[len(lengths) :]
    return Iterate(rows @ leading, axes, np.sqrt(squares))


def _clipped(x: Iterate) -> Iterate:
    """Negative entries set to zero, and one subspace iteration to get back to this rank."""
    entries = x.latent @ x.axes.T
    np.maximum(entries, 0, out=entries)
    axes = np.linalg.qr(entries.T @ x.vectors)[0]
    return Iterate.of(entries @ axes, axes)


def _exactly_nonnegative(x: Iterate) -> tuple[Floats, Floats]:
    """Cutting the rank brings small negative entries back, so the last clip is not cut."""
    left, values, right = np.linalg.svd(np.maximum(x.latent @ x.axes.T, 0), full_matrices=False)
    return left * values, right.T
