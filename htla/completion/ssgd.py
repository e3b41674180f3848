"""Algorithm 2 of Zhou et al. (2016): stochastic subgradient steps, each followed by a projection.

X is held as its SVD and cut back to the rank bound after every step, as in Avron et al. (2012),
whose probing matrix the paper takes. That gives the nuclear norm's subgradient `U Vᵀ` exactly.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from htla import numerics
from htla.completion.mmd import project
from htla.completion.objective import Problem
from htla.completion.solution import Completion, Factors, StepCallback
from htla.completion.spectrum import truncated_svd
from htla.numerics import Floats, Indices
from htla.settings import CompletionConfig

TOLERANCE = 1e-3  # On the relative change of F over the last tenth of the passes.


class Iterate(NamedTuple):
    """`X = latent · basisᵀ`, with an orthonormal basis, and X's singular values."""

    latent: Floats
    basis: Floats
    values: Floats

    @classmethod
    def of(cls, rows: Floats, basis: Floats) -> "Iterate":
        """The iterate with these rows in this orthonormal basis, rotated to its SVD."""
        eigenvalues, rotation = np.linalg.eigh(rows.T @ rows)
        return cls(rows @ rotation, basis @ rotation, np.sqrt(np.maximum(eigenvalues, 0)))

    @property
    def vectors(self) -> Floats:
        """The left singular vectors, and zeros where the singular value is zero."""
        return self.latent / np.where(self.values > 1e-6, self.values, np.inf)


def solve(
    problem: Problem, config: CompletionConfig, rng: np.random.Generator, on_step: StepCallback
) -> Completion:
    """Minimise F. `converged` says that F stopped changing, which is no proof of an optimum."""
    values, rank, nonnegative = problem.matrix.values, config.rank, config.nonnegative
    n_rows, n_columns = values.shape
    if nonnegative:
        remedy = "Allow negative entries, or use fewer documents."
        numerics.require_memory("A non-negative completion", n_rows, n_columns, 6, remedy)
    x, by_column = rank_approximation(values, rank), sparse.csc_array(values)
    probes = min(rank, n_columns)

    history = []
    for passes_done in range(config.passes):
        batches = probing_pass(n_columns, probes, rng)
        for index, columns in enumerate(batches):
            if on_step:
                on_step(partial(Factors.of, x.latent, x.basis))
            # The step decays to zero, or X would keep oscillating around the optimum.
            remaining = 1 - (passes_done + index / len(batches)) / config.passes
            eta = config.step * remaining**2 * probes / n_columns
            estimate = probed_subgradient(problem, x, columns, by_column)
            x = _truncated_step(x, columns, eta * estimate, rank)
            # The weight has η in it, so that the fixed point minimises F.
            x = Iterate.of(project(x.latent, problem.mmd_term, eta * problem.lam / 2), x.basis)
            if nonnegative:
                x = _clip_negative(x)
        history.append(sum(problem.terms(x.latent, x.basis, x.latent)))

    recent = history[-1 - max(config.passes // 10, 1) :]
    converged = len(recent) > 1 and np.ptp(recent) <= TOLERANCE * history[-1]
    latent, basis = _nonnegative_factors(x) if nonnegative else (x.latent, x.basis)
    objective = sum(problem.terms(latent, basis, latent))
    return Completion.of(problem, Factors.of(latent, basis), objective, bool(converged))


def rank_approximation(values: sparse.csr_array, rank: int) -> Iterate:
    vectors, singular_values = truncated_svd(values, rank)
    nonzero = singular_values > 1e-6 * singular_values[0]
    vectors, singular_values = vectors[:, nonzero], singular_values[nonzero]
    return Iterate(vectors * singular_values, values.T @ vectors / singular_values, singular_values)


def probing_pass(n_columns: int, probes: int, rng: np.random.Generator) -> Indices:
    """One pass: a row for each probing matrix Y, with the columns that it picks.

    Y scales them by √(d/p). Each row is a uniform sample, and together they cover every column,
    which cuts the noise.
    """
    return np.resize(rng.permutation(n_columns), (-(-n_columns // probes), probes))


def probed_subgradient(
    problem: Problem, x: Iterate, columns: Indices, by_column: sparse.csc_array
) -> Floats:
    """The columns of `G Y Yᵀ` that are not zero, with G from equation 6."""
    basis = x.basis[columns].T
    entries = x.latent @ basis
    residual = (entries - by_column[:, columns].toarray()) * problem.matrix.mask(columns)
    subgradient = residual + x.vectors @ (problem.gamma * basis) + problem.mu * np.sign(entries)
    return np.asarray(subgradient * (len(x.basis) / len(columns)))


def _truncated_step(x: Iterate, columns: Indices, change: Floats, rank: int) -> Iterate:
    """X with `change` subtracted from these columns, cut to its leading `rank` directions."""
    # The new rows lie in the span of the probed columns and of the basis's part outside them.
    outside = x.basis.copy()
    outside[columns] = 0
    squared_lengths, rotation = np.linalg.eigh(outside.T @ outside)
    nonzero = squared_lengths > 1e-10
    rotation, lengths = rotation[:, nonzero], np.sqrt(squared_lengths[nonzero])
    rows = np.hstack([x.latent @ (rotation * lengths), x.latent @ x.basis[columns].T - change])

    eigenvalues, leading = np.linalg.eigh(rows.T @ rows)
    eigenvalues, leading = np.maximum(eigenvalues[-rank:], 0), leading[:, -rank:]
    basis = outside @ (rotation / lengths @ leading[: len(lengths)])
    basis[columns] = leading[len(lengths) :]
    return Iterate(rows @ leading, basis, np.sqrt(eigenvalues))


def _clip_negative(x: Iterate) -> Iterate:
    """X with negative entries set to zero, and one subspace iteration back to this rank."""
    entries = x.latent @ x.basis.T
    np.maximum(entries, 0, out=entries)
    basis = np.linalg.qr(entries.T @ x.vectors)[0]
    return Iterate.of(entries @ basis, basis)


def _nonnegative_factors(x: Iterate) -> tuple[Floats, Floats]:
    """The factors of the clipped X at full rank, since truncating brings negative entries back."""
    left, values, right = np.linalg.svd(np.maximum(x.latent @ x.basis.T, 0), full_matrices=False)
    return left * values, right.T
