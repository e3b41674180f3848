"""A linear classifier on a pretrained multilingual encoder's embeddings."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from htla.datasets.classes import classes_in, indicators
from htla.datasets.task import Task
from htla.features.embeddings import embed
from htla.models.ridge import dense_left_out_scores, dense_ridge
from htla.numerics import Floats, Labels


class EncoderClassifier(NamedTuple):
    """A ridge regression on the labelled source documents. Its scores leave the priors out."""

    classes: Labels
    one_hot: Floats
    weights: Floats
    centre: Floats
    left_out: Floats  # Those documents' scores, each without its own label.

    @classmethod
    def fit(cls, task: Task) -> "EncoderClassifier":
        labels = list(filter(None, task.labels))
        classes = np.array(classes_in(labels, task.several))
        one_hot = indicators(labels, classes, task.several).astype(float)
        rows = embed(tuple(compress(task.sources, task.labels)))
        left_out = dense_left_out_scores(rows, one_hot - one_hot.mean(axis=0))
        return cls(classes, one_hot, *dense_ridge(rows, one_hot), left_out)

    @property
    def priors(self) -> Floats:
        return np.asarray(self.one_hot.mean(axis=0))

    def scores(self, texts: Sequence[str]) -> Floats:
        return np.asarray((embed(texts) - self.centre) @ self.weights)
