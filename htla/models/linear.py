"""The form that every fitted model has, and the target labels that it may learn from."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from htla.datasets.classes import classes_in, indicators, labels_of
from htla.models.calibration import MIN_LABELS, probabilities
from htla.numerics import Flags, Floats, Indices, Labels

UNUSED = np.empty((0, 0))


class LinearClassifier(NamedTuple):
    """Plain arrays with a column for each class. A model leaves the weights that it lacks empty."""

    classes: Labels
    target_scores: Floats
    offset: Floats
    latent_weights: Floats  # For a latent row of unit length.
    # The n-grams' weights, as coefficients of documents' rows, which are far fewer.
    dual_weights: Floats = UNUSED  # Of the target documents, and then of the translations.
    transfer_weights: Floats = UNUSED  # Of the labelled source documents, for shared n-grams.
    encoder_weights: Floats = UNUSED
    length_weights: Floats = UNUSED  # One row, for the logarithm of a document's length.
    # What was taken off the scores so that they give the labels. Probabilities need it back.
    thresholds: Floats = np.zeros(1)
    several: bool = False

    def labels(self, scores: Floats | None = None) -> Labels:
        """The predicted labels for these scores; by default, for the target documents."""
        scores = self.target_scores if scores is None else scores
        return labels_of(scores, self.classes, self.several)

    def probabilities(self, scores: Floats, scale: float) -> Floats:
        return probabilities(scale * (scores + self.thresholds), self.several)

    def shifted(self, offsets: Floats) -> "LinearClassifier":
        scores = self.target_scores + offsets
        return self._replace(target_scores=scores, offset=self.offset + offsets)

    def scaled(self, factor: float | Floats) -> "LinearClassifier":
        """The classifier with its scores multiplied, by one factor or by one for each class."""
        arrays = zip(self._fields[1:-1], self[1:-1], strict=True)
        scaled: dict[str, Any] = {name: factor * array for name, array in arrays if array.size}
        return self._replace(**scaled)


class TargetLabels(NamedTuple):
    """The labels that were bought, by target row."""

    labels: Mapping[int, str] = {}
    sample: frozenset[int] = frozenset()  # The rows among them that were drawn at random.
    given: frozenset[int] = frozenset()  # Those that came with the documents.

    @property
    def scored(self) -> frozenset[int]:
        """The rows to cross-validate on. A sample that is large enough needs no others."""
        return self.sample if len(self.sample) >= MIN_LABELS else self.sample | self.given

    def added(self, labels: Mapping[int, str], *, random: bool = True) -> "TargetLabels":
        sample = self.sample.union(labels if random else ())
        return self._replace(labels={**self.labels, **labels}, sample=sample)

    def classes_with(self, source_labels: Iterable[str], several: bool) -> Labels:
        """The source's classes, and any that only target documents have."""
        return np.array(classes_in([*source_labels, *self.labels.values()], several))

    def without(self, rows: Indices) -> "TargetLabels":
        kept = self.labels.keys() - set(rows.tolist())
        return TargetLabels(
            {row: self.labels[row] for row in kept}, self.sample & kept, self.given & kept
        )

    def encoded(
        self, classes: Labels, several: bool, only: Iterable[int] | None = None
    ) -> tuple[Indices, Flags]:
        """The rows in order, all or `only` these, and which classes each has."""
        rows = sorted(self.labels if only is None else only)
        return np.array(rows, np.intp), indicators([self.labels[i] for i in rows], classes, several)


NO_LABELS = TargetLabels()


def widen(values: Floats, classes: Labels, wider: Labels, fill: float = 0.0) -> Floats:
    """Values with a last axis over `classes`, as values over these sorted `wider` ones."""
    if len(classes) == len(wider):
        return values
    widened = np.full((*values.shape[:-1], len(wider)), fill)
    widened[..., np.searchsorted(wider, classes)] = values
    return widened
