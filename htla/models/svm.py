"""Linear classifiers, trained on the labelled source documents."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from htla.numerics import Floats, Labels


@dataclass(frozen=True)
class LatentSVM:
    latent: Floats  # Z: the source documents' rows, then the target documents' if it has them.
    source_rows: int
    classifier: LinearSVC

    @classmethod
    def fit(cls, latent: Floats, labels: Labels) -> "LatentSVM":
        """`labels` has one entry for each source row, and "" where that row has no label."""
        labelled = np.flatnonzero(labels != "")
        # The primal solver finds the same optimum as the dual one, and draws no random numbers.
        classifier = LinearSVC(dual=False).fit(normalize(latent[labelled]), labels[labelled])
        return cls(latent, len(labels), classifier)

    @property
    def weights(self) -> Floats:
        return np.asarray(self.classifier.coef_)

    def scores(self, latent: Floats) -> Floats:
        """A column for each class, also where there are only two."""
        scores = self.classifier.decision_function(normalize(latent))
        return np.asarray(scores if scores.ndim == 2 else np.column_stack([-scores, scores]) / 2)

    def predict_targets(self) -> Labels:
        return np.asarray(self.classifier.predict(normalize(self.latent[self.source_rows :])))


def fit_word_svm(rows: sparse.csr_array, labels: Labels, **options: Any) -> LinearSVC:
    """A classifier on the words themselves, from the rows that have a label."""
    labelled = np.flatnonzero(labels != "")
    rows = rows[labelled]
    rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows)  # liblinear needs 32 bits.
    return LinearSVC(dual=False, **options).fit(rows, labels[labelled])


def word_scores(features: sparse.csr_array, labels: Labels) -> Floats:
    """Every source document's class scores, from its words."""
    return np.asarray(features @ fit_word_svm(features, labels, C=0.3).coef_.T)
