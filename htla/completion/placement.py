"""Latent rows for documents that were not in the matrix."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from htla.arrays import Floats
from htla.completion.solution import Rows
from htla.completion.steps import Problem


class Placement(NamedTuple):
    """One language's affine map. At μ = 0 it gives a fitted document its own row again."""

    weights: Floats
    offset: Floats

    @classmethod
    def both(cls, problem: Problem, rows: Rows) -> tuple["Placement", "Placement"]:
        """For the source language, and for the target language."""
        roots, u = np.sqrt(rows.values), problem.matrix.contrast
        a = rows.vectors * roots
        b, _ = problem.column_step(a)
        pull = problem.lam * (u @ a) @ (b.T @ b)

        def of(half: Floats, contrast: float) -> "Placement":
            inverse = np.linalg.inv(half.T @ half + problem.gamma * np.eye(len(roots))) * roots
            return cls(half @ inverse, -contrast * pull @ inverse)

        source, target = np.split(b, [problem.matrix.source_columns])
        return of(source, u[0]), of(target, u[-1])

    def latent(self, features: sparse.csr_array) -> Floats:
        return np.asarray(features @ self.weights + self.offset)
