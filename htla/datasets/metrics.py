"""A confusion matrix, and the scores that follow from it."""

from typing import NamedTuple

import numpy as np

from htla.numerics import Floats, Indices, Labels

METRICS = {"accuracy": "Accuracy", "macro_f1": "Macro-F1"}


class Confusion(NamedTuple):
    classes: Labels  # Those that are true or predicted for some document.
    counts: Indices  # A row for each true class, and a column for each predicted one.

    @classmethod
    def of(cls, truth: Labels, predictions: Labels) -> "Confusion":
        classes, codes = np.unique(np.append(truth, predictions), return_inverse=True)
        counts = np.zeros((len(classes), len(classes)), np.intp)
        np.add.at(counts, tuple(codes.reshape(2, -1)), 1)
        return cls(classes, counts)

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    @property
    def majority(self) -> float:
        """The accuracy of always giving the commonest class."""
        return float(self.counts.sum(axis=1).max() / self.counts.sum())

    @property
    def macro_f1(self) -> float:
        totals = self.counts.sum(axis=0) + self.counts.sum(axis=1)
        return float(np.mean(2 * self.counts.diagonal() / totals))

    @property
    def precision(self) -> Floats:
        """NaN for a class that is never predicted."""
        return self._share_right(self.counts.sum(axis=0))

    @property
    def recall(self) -> Floats:
        """NaN for a class that no document has."""
        return self._share_right(self.counts.sum(axis=1))

    def _share_right(self, totals: Indices) -> Floats:
        return np.asarray(self.counts.diagonal() / np.where(totals > 0, totals, np.nan))
