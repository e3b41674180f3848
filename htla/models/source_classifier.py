"""A ridge classifier on the source language's n-grams."""

from typing import NamedTuple

import numpy as np

from htla.datasets.classes import classes_in, indicators
from htla.features.languages import Features
from htla.features.ngrams import NgramMatrix
from htla.models.linear import widen
from htla.models.ridge import NgramRidge
from htla.numerics import Floats, Indices, Labels

PENALTY = 0.5


class SourceClassifier(NamedTuple):
    """It is kept in its dual form, since n-grams far outnumber documents."""

    classes: Labels
    labelled: Indices
    rows: NgramMatrix  # The labelled ones, and then any with soft labels.
    one_hot: Floats  # The labelled ones' classes.
    dual: Floats
    offset: Floats
    scores: Floats  # Of every source document, centred.

    @classmethod
    def fit(
        cls,
        source: Features,
        labels: Labels,
        several: bool,
        soft: tuple[Indices, Floats] | None = None,
    ) -> "SourceClassifier":
        """`soft` has further rows to learn from, and their class scores."""
        labelled, (documents, _) = np.flatnonzero(labels != ""), source.ngram_matrix()
        classes = np.array(classes_in(labels.tolist(), several))
        one_hot = indicators(labels[labelled], classes, several).astype(float)
        further, goals = soft or (labelled[:0], one_hot[:0])
        rows, goals = documents.take_rows(np.append(labelled, further)), np.vstack([one_hot, goals])
        dual = NgramRidge(rows, PENALTY, 1e-3, several=several).fit(goals).dual()
        scores = documents.kernel_matmat(rows, dual)
        offset = scores.mean(axis=0)
        return cls(classes, labelled, rows, one_hot, dual, offset, scores - offset)

    def apply(self, rows: NgramMatrix) -> Floats:
        """The scores of rows in the source language's columns, not centred."""
        return rows.kernel_matmat(self.rows, self.dual)

    def weights(self) -> Floats:
        """A row for each n-gram."""
        return self.rows.rmatmat(self.dual)

    def widened(self, classes: Labels) -> "SourceClassifier":
        """The same classifier, with columns of zeros for classes that the source lacks."""
        arrays = (widen(array, self.classes, classes) for array in self[3:])
        return SourceClassifier(classes, self.labelled, self.rows, *arrays)
