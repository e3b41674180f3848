"""The same problem, confined to the words' current subspace and shrunk to a few hundred rows.

With few pairs, F is almost flat along the rotations of one language's themes against the
other's. Those rotations decide the accuracy, and full sweeps crawl along them. Inside the
subspace a sweep costs only O(r³), so the solver can afford hundreds.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from htla.arrays import Floats
from htla.completion.matrix import BlockMatrix
from htla.completion.steps import Problem


class Subspace:
    """Writes `B_c = V_c C_c`, with `V_c` an orthonormal basis of each language's half of B."""

    def __init__(self, problem: Problem, b: Floats) -> None:
        matrix = problem.matrix
        halves = np.split(b, [matrix.source_columns])
        roots = [_root(half) for half in halves]
        self.coefficients = np.vstack(roots)
        # A root's rows are orthogonal, so this is its pseudo-inverse, and V_c = B_c · inverse.
        self._inverses = [root.T / np.square(root).sum(axis=1) for root in roots]
        self._halves = halves

        blocks = matrix.halves()
        projected = np.hstack([block @ half for block, half in zip(blocks, halves, strict=True)])
        tall = replace(
            matrix, values=projected @ block_diag(*self._inverses), source_columns=len(roots[0])
        )
        self._tall = replace(problem, matrix=tall)
        self.problem = replace(problem, matrix=_fewer_rows(tall))

    def lift(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The full A and B for these C."""
        parts = np.split(coefficients, [self._tall.matrix.source_columns])
        pieces = zip(self._halves, self._inverses, parts, strict=True)
        b = np.vstack([half @ (inverse @ part) for half, inverse, part in pieces])
        return self._tall.row_step(coefficients), b


def _fewer_rows(matrix: BlockMatrix) -> BlockMatrix:
    """At μ = 0, F sees each row pattern only through the Gram matrix of `[M, u]`."""
    joined = np.column_stack([matrix.values, matrix.contrast])
    roots = [_root(joined[rows]) for rows in matrix.patterns]
    first_pair, first_target, _ = np.cumsum([len(root) for root in roots])
    rows = np.vstack(roots)
    return replace(
        matrix,
        values=rows[:, :-1].copy(),
        contrast=rows[:, -1].copy(),
        source_rows=first_target,
        pairs=np.arange(first_pair, first_target),
    )


def _root(rows: Floats) -> Floats:
    """The fewest rows with the same Gram matrix. It may be singular, hence eigh."""
    weights, axes = np.linalg.eigh(rows.T @ rows)
    kept = weights > 1e-12 * weights[-1]
    return np.asarray((axes[:, kept] * np.sqrt(weights[kept])).T)
