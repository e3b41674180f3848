"""The form that every fitted model has, and the target labels that it may learn from."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from htla.models.calibration import MIN_LABELS
from htla.numerics import Floats, Indices, Labels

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

    def labels(self, scores: Floats | None = None) -> Labels:
        """The predicted labels for these scores; by default, for the target documents."""
        scores = self.target_scores if scores is None else scores
        return np.asarray(self.classes[scores.argmax(axis=1)])

    def shifted(self, offsets: Floats) -> "LinearClassifier":
        scores = self.target_scores + offsets
        return self._replace(target_scores=scores, offset=self.offset + offsets)

    def scaled(self, factor: float) -> "LinearClassifier":
        return LinearClassifier(self.classes, *(factor * array for array in self[1:]))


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

    def classes_with(self, source_labels: Iterable[str]) -> Labels:
        """The source's classes, and any that only target documents have."""
        return np.array(sorted({*source_labels, *self.labels.values()} - {""}))

    def without(self, rows: Indices) -> "TargetLabels":
        kept = self.labels.keys() - set(rows.tolist())
        return TargetLabels(
            {row: self.labels[row] for row in kept}, self.sample & kept, self.given & kept
        )

    def encoded(
        self, classes: Labels, only: Iterable[int] | None = None
    ) -> tuple[Indices, Indices]:
        """The rows in order, all or `only` these, and the column of each one's class."""
        rows = sorted(self.labels if only is None else only)
        columns = {name: column for column, name in enumerate(classes.tolist())}
        return np.array(rows, np.intp), np.array([columns[self.labels[i]] for i in rows], np.intp)


NO_LABELS = TargetLabels()


def widen(values: Floats, classes: Labels, wider: Labels, fill: float = 0.0) -> Floats:
    """Values with a last axis over `classes`, as values over these sorted `wider` ones."""
    if len(classes) == len(wider):
        return values
    widened = np.full((*values.shape[:-1], len(wider)), fill)
    widened[..., np.searchsorted(wider, classes)] = values
    return widened
