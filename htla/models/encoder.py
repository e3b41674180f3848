"""A linear classifier on a pretrained multilingual encoder's embeddings."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from htla.datasets.classes import classes_in, indicators
from htla.datasets.task import Task
from htla.features.embeddings import embed
from htla.models.refined import PRIOR_DOCUMENTS, SCORE_RMS, spread
from htla.models.ridge import dense_ridge
from htla.numerics import Floats, Labels, rms

MIN_PAIRS = 5
MAX_ODDS, ODDS_POWER = 8.0, 4


class ZeroShotClassifier(NamedTuple):
    """A ridge classifier that needs no pair. Its scores are on the refined model's scale."""

    classes: Labels
    weights: Floats
    offset: Floats

    @classmethod
    def of(cls, task: Task) -> "ZeroShotClassifier":
        texts, labels = tuple(compress(task.sources, task.labels)), list(filter(None, task.labels))
        classes = np.array(classes_in(labels, task.several))
        one_hot = indicators(labels, classes, task.several).astype(float)
        weights, centre = dense_ridge(embed(texts), one_hot)
        # A language that the encoder hardly knows has shifted embeddings, so recentre on it.
        rows = embed(task.targets)
        centre = (rows.sum(axis=0) + PRIOR_DOCUMENTS * centre) / (len(rows) + PRIOR_DOCUMENTS)
        weights *= SCORE_RMS / spread((rows - centre) @ weights, task.several)
        return cls(classes, weights, one_hot.mean(axis=0) - centre @ weights)

    def scores(self, texts: Sequence[str]) -> Floats:
        return embed(texts) @ self.weights + self.offset

    def blend_weight(self, pairs: Sequence[tuple[str, str]]) -> float:
        """The encoder's weight in the blend, from 0 to 1, by how alike it scores a pair's texts."""
        if len(pairs) < MIN_PAIRS:
            return 0.0
        halves = zip(*pairs, strict=True)
        source, target = (scores - scores.mean(axis=0) for scores in map(self.scores, halves))
        correlation = np.mean(source * target) / rms(source) / rms(target)
        odds = MAX_ODDS * max(float(correlation), 0) ** ODDS_POWER
        return odds / (1 + odds)
