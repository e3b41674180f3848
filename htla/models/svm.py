"""Linear SVMs, trained on the labelled source documents."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from htla.models.linear import LinearClassifier
from htla.numerics import Floats, Labels


@dataclass(frozen=True)
class LatentSVM:
    """A linear SVM on the latent rows, each scaled to unit length."""

    latent: Floats  # Z: the source documents' rows, then the target documents' if it has them.
    source_rows: int
    classes: Labels
    weights: Floats  # A row for each class, or one row if there are two.
    intercepts: Floats

    @classmethod
    def fit(cls, latent: Floats, labels: Labels) -> "LatentSVM":
        """Fit on the labelled rows. `labels` has an entry for each source row, "" for none."""
        labelled = np.flatnonzero(labels != "")
        classes, codes = np.unique(labels[labelled], return_inverse=True)
        # The primal solver finds the same optimum as the dual one, and draws no random numbers.
        svm = LinearSVC(dual=False).fit(unit_rows(latent[labelled]), codes)
        return cls(latent, len(labels), classes, np.ascontiguousarray(svm.coef_), svm.intercept_)

    def with_targets(self, labels: Labels, target_labels: Mapping[int, str]) -> "LatentSVM":
        """The SVM refitted on the source's `labels` and on these, which are by target row."""
        if not target_labels:
            return self
        added = [target_labels.get(row, "") for row in range(len(self.latent) - len(labels))]
        return replace(self.fit(self.latent, np.append(labels, added)), source_rows=len(labels))

    def as_linear(self) -> LinearClassifier:
        scores, offset = self.scores(self.latent[self.source_rows :]), self.intercepts[None]
        weights = _per_class(self.weights.T)
        return LinearClassifier(self.classes, scores, _per_class(offset)[0], weights)

    def scores(self, latent: Floats) -> Floats:
        return _per_class(unit_rows(latent) @ self.weights.T + self.intercepts)

    def predict_targets(self) -> Labels:
        return np.asarray(self.classes[self.scores(self.latent[self.source_rows :]).argmax(axis=1)])


def unit_rows(rows: Floats) -> Floats:
    """As scikit-learn's `normalize`, whose checks take ten times as long as the work."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.asarray(rows / np.where(lengths < 10 * np.finfo(float).eps, 1, lengths)[:, None])


def predict_targets(latent: Floats, labels: Labels) -> Labels | None:
    """The target rows' labels by an SVM on the source rows; None if the latent space is zero."""
    return LatentSVM.fit(latent, labels).predict_targets() if latent.any() else None


def fit_word_svm(rows: sparse.csr_array, labels: Labels, **options: Any) -> LinearSVC:
    """A classifier on the words themselves, from the rows that have a label."""
    labelled = np.flatnonzero(labels != "")
    rows = rows[labelled]
    rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows)  # liblinear needs 32 bits.
    return LinearSVC(dual=False, **options).fit(rows, labels[labelled])


def class_scores(classifier: LinearSVC, rows: sparse.csr_array | Floats) -> Floats:
    """The decision function with a column for each class, also where there are only two."""
    return _per_class(classifier.decision_function(rows).reshape(rows.shape[0], -1))


def _per_class(scores: Floats) -> Floats:
    return scores if scores.shape[1] > 1 else np.hstack([-scores, scores]) / 2
