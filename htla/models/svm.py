"""Linear SVMs, trained on the labelled source documents."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from htla.numerics import Floats, Labels


@dataclass(frozen=True)
class LatentSVM:
    """A linear SVM on the latent rows, each scaled to unit length."""

    latent: Floats  # Z: the source documents' rows, then the target documents' if it has them.
    source_rows: int
    classifier: LinearSVC

    @classmethod
    def fit(cls, latent: Floats, labels: Labels) -> "LatentSVM":
        """Fit on the labelled rows. `labels` has an entry for each source row, "" for none."""
        labelled = np.flatnonzero(labels != "")
        # The primal solver finds the same optimum as the dual one, and draws no random numbers.
        classifier = LinearSVC(dual=False).fit(normalize(latent[labelled]), labels[labelled])
        return cls(latent, len(labels), classifier)

    @property
    def weights(self) -> Floats:
        return np.asarray(self.classifier.coef_)

    def scores(self, latent: Floats) -> Floats:
        return class_scores(self.classifier, normalize(latent))

    def predict_targets(self) -> Labels:
        return np.asarray(self.classifier.predict(normalize(self.latent[self.source_rows :])))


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
    scores = classifier.decision_function(rows)
    return np.asarray(scores if scores.ndim == 2 else np.column_stack([-scores, scores]) / 2)
