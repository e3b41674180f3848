"""Ridge regressions from documents' rows to class scores."""

from functools import cache

import numpy as np
from scipy.linalg import helmert

from htla.features.ngrams import NgramMatrix
from htla.numerics import Floats, dot, inverse

DENSE_PENALTY = 1.0
MAX_STEPS = 10_000
MAX_LEFT_OUT = 500  # Rows to leave out one by one, which takes their dense kernel.

_contrasts = cache(helmert)


class NgramRidge:
    """A regression on n-grams, by conjugate gradients on its dual. Each fit starts from the last.

    Unless a document has `several` labels, only the differences between the classes matter, and
    those take one column fewer.
    """

    def __init__(
        self,
        rows: NgramMatrix,
        penalty: float,
        tolerance: float = 1e-2,
        intercept: bool = True,
        several: bool = False,
    ) -> None:
        self._rows, self._penalty, self._tolerance = rows, penalty, tolerance
        self._basis = np.eye if several else _contrasts
        self._means = np.full(rows.words.shape[0], intercept / rows.words.shape[0])
        self._dual = self._fitted = np.zeros((len(self._means), 1))

    def fit(self, y: Floats) -> "NgramRidge":
        self._contrasts = self._basis(y.shape[1])
        y = (y - self._means @ y) @ self._contrasts.T
        self._dual, self._fitted = self._dual + 0 * y, self._fitted + 0 * y
        direction = residual = y - self._system(self._dual, self._fitted)
        size, enough = dot(residual, residual), max(self._tolerance**2 * dot(y, y), 1e-24)
        for _ in range(MAX_STEPS):
            if size <= enough:
                break
            fitted = self._rows.gram_matmat(direction)
            change = self._system(direction, fitted)
            length = size / dot(direction, change)
            self._dual += length * direction
            self._fitted += length * fitted
            residual = residual - length * change
            last_size, size = size, dot(residual, residual)
            direction = residual + size / last_size * direction
        return self

    def _system(self, dual: Floats, fitted: Floats) -> Floats:
        return np.asarray(fitted - self._means @ fitted + self._penalty * dual)

    def dual(self) -> Floats:
        """The weights, as a coefficient for each row."""
        return np.asarray(self._dual @ self._contrasts)

    def scores(self) -> Floats:
        """The rows times the weights."""
        return np.asarray(self._fitted @ self._contrasts)


def left_out_scores(rows: NgramMatrix, y: Floats, penalty: float) -> Floats:
    """Each row's prediction by the regression on all the others, in closed form."""
    count = len(y)
    centring = np.eye(count) - 1 / count
    kernel = centring @ rows.gram_matmat(centring) + penalty * np.eye(count)
    to_dual = centring @ inverse(kernel)
    return np.asarray(y - to_dual @ y / np.diag(to_dual)[:, None])


def dense_ridge(rows: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The weights of a ridge regression on centred rows, and the rows' mean."""
    centred = rows - (centre := rows.mean(axis=0))
    gram = centred.T @ centred + DENSE_PENALTY * np.eye(len(centre))
    return np.linalg.solve(gram, centred.T @ y), centre


def dense_left_out_scores(rows: Floats, y: Floats) -> Floats:
    """Each row's prediction by that regression on all the others, with the means held fixed."""
    centred = rows - rows.mean(axis=0)
    solved = centred @ inverse(centred.T @ centred + DENSE_PENALTY * np.eye(rows.shape[1]))
    leverage = np.einsum("ij,ij->i", solved, centred)[:, None]
    return np.asarray((solved @ (centred.T @ y) - leverage * y) / (1 - leverage))
