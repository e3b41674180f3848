"""Linear SVMs, trained on the labelled source documents."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from htla.datasets.classes import classes_in, indicators
from htla.models.linear import LinearClassifier
from htla.models.thresholds import rough_labels
from htla.numerics import Floats, Indices, Labels, identity, inverse, lapack

FULL_STEPS, MAX_NEWTON_STEPS = 30, 100


@dataclass(frozen=True)
class LatentSVM:
    """A linear SVM on the latent rows, each scaled to unit length."""

    latent: Floats  # Z: the source documents' rows, then the target documents' if it has them.
    source_rows: int
    labels: Labels  # Of the first rows, with "" for none.
    several: bool = False

    @classmethod
    def fit(cls, latent: Floats, labels: Labels, several: bool = False) -> "LatentSVM":
        """The SVM of these source labels. It is solved on first use, which may never come."""
        return cls(latent, len(labels), labels, several)

    @cached_property
    def classes(self) -> Labels:
        return _signs(self.labels.tobytes(), self.labels.dtype, self.several)[1]

    @property
    def weights(self) -> Floats:
        """A row for each class, or one row for two that exclude each other."""
        return self._solution[:, :-1]

    @property
    def intercepts(self) -> Floats:
        return self._solution[:, -1]

    @cached_property
    def _solution(self) -> Floats:
        labelled, _, signs = _signs(self.labels.tobytes(), self.labels.dtype, self.several)
        rows = np.ones((len(labelled), self.latent.shape[1] + 1))
        rows[:, :-1] = unit_rows(self.latent[labelled])
        return _one_against_rest(rows, signs)

    def with_targets(self, target_labels: Mapping[int, str]) -> "LatentSVM":
        """The SVM refitted with these labels too, which are by target row."""
        if not target_labels:
            return self
        added = [target_labels.get(row, "") for row in range(len(self.latent) - self.source_rows)]
        return replace(self, labels=np.append(self.labels, added))

    def as_linear(self) -> LinearClassifier:
        scores, several = self.scores(self.latent[self.source_rows :]), self.several
        (offset,), weights = (
            _per_class(each, several) for each in (self.intercepts[None], self.weights.T)
        )
        return LinearClassifier(self.classes, scores, offset, weights, several=several)

    def scores(self, latent: Floats) -> Floats:
        return _per_class(unit_rows(latent) @ self.weights.T + self.intercepts, self.several)

    def predict_targets(self) -> Labels:
        return rough_labels(self.scores(self.latent[self.source_rows :]), self.labels, self.several)


@lru_cache(maxsize=1)
def _signs(content: bytes, dtype: Any, several: bool) -> tuple[Indices, Labels, Floats]:
    """The labelled rows, the classes, and ±1 for each class and row. Every round has the same."""
    labels = np.frombuffer(content, dtype)
    labelled = np.flatnonzero(labels != "")
    classes = np.array(classes_in(labels.tolist(), several))
    signs = np.where(indicators(labels[labelled], classes, several).T, 1.0, -1.0)
    return labelled, classes, signs[1:] if len(classes) == 2 and not several else signs


def _one_against_rest(rows: Floats, signs: Floats) -> Floats:
    """For each row y of `signs`, the w that minimises `½‖w‖² + Σ max(1 − y·xᵀw, 0)²`.

    That is `LinearSVC`'s objective. Newton's method ends exactly, once the rows beyond the margin
    stay the same, and takes a tenth of the time.
    """
    hessian, rhs = rows.T @ rows + identity(rows) / 2, signs @ rows
    weights, beyond = rhs @ inverse(hessian), np.zeros(signs.shape, bool)
    posv = lapack("posv", rows.dtype)
    for step in range(MAX_NEWTON_STEPS):
        before, beyond = beyond, signs * (weights @ rows.T) > 1
        if not (moving := np.flatnonzero((before != beyond).any(axis=1))).size:
            break
        for index in moving:
            left_out, y = rows[beyond[index]], signs[index, beyond[index]]
            best = posv(hessian - left_out.T @ left_out, rhs[index] - y @ left_out)[1]
            # Whole steps could go round in a cycle, so late ones shorten.
            weights[index] += (best - weights[index]) / max(step - FULL_STEPS, 1)
    return np.asarray(weights)


def unit_rows(rows: Floats) -> Floats:
    """As scikit-learn's `normalize`, whose checks take ten times as long as the work."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.asarray(rows / np.where(lengths < 10 * np.finfo(float).eps, 1, lengths)[:, None])


def predict_targets(latent: Floats, labels: Labels, several: bool = False) -> Labels | None:
    """The target rows' labels by an SVM on the source rows; None if the latent space is zero."""
    return LatentSVM.fit(latent, labels, several).predict_targets() if latent.any() else None


def word_svm_scores(
    rows: sparse.csr_array, labels: Labels, several: bool, new: sparse.csr_array, **options: Any
) -> Floats:
    """The scores of `new` rows, by an SVM on the words of the `rows` that have a label."""
    labelled = np.flatnonzero(labels != "")
    rows = rows[labelled]
    rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows)  # liblinear needs 32 bits.
    svm = LinearSVC(dual=False, **options)
    if not several:
        svm.fit(rows, labels[labelled])
        return _per_class(np.asarray(new @ svm.coef_.T + svm.intercept_), several)
    *_, signs = _signs(labels.tobytes(), labels.dtype, several)
    scores = np.zeros((new.shape[0], len(signs)))
    for column in np.flatnonzero(np.ptp(signs, axis=1)):
        scores[:, column] = new @ svm.fit(rows, signs[column]).coef_[0] + svm.intercept_
    return scores


def _per_class(scores: Floats, several: bool) -> Floats:
    return scores if several or scores.shape[1] > 1 else np.hstack([-scores, scores]) / 2
