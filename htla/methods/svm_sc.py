"""SVM-SC: label the pairs by their source halves, and learn from their target halves."""

from collections.abc import Iterator, Sequence

import numpy as np

from htla.arrays import Labels
from htla.methods.evidence import Evidence, Outcome, Setting, grid
from htla.model import word_classifier

DEFAULT = {"C": 0.3, "balanced": True}
GRID = grid(C=(0.1, 0.3, 1, 3, 10), balanced=(True, False))


def pair_labels(evidence: Evidence) -> Labels:
    pairs, (source, _) = evidence.matrix.pairs, evidence.matrix.halves()
    guessed = word_classifier(source, evidence.labels).predict(source[pairs])
    return np.where(evidence.labels[pairs] == "", guessed, evidence.labels[pairs])


def fit(evidence: Evidence, settings: Sequence[Setting]) -> Iterator[Outcome]:
    pairs, labels, (_, target) = (
        evidence.matrix.pairs,
        pair_labels(evidence),
        evidence.matrix.halves(),
    )
    documents = target[evidence.matrix.source_rows :]
    for setting in settings:
        if len(set(labels)) == 1:
            yield Outcome(np.full(documents.shape[0], labels[0]))
            continue
        weights = "balanced" if setting["balanced"] else None
        classifier = word_classifier(target[pairs], labels, C=setting["C"], class_weight=weights)
        yield Outcome(classifier.predict(documents))
