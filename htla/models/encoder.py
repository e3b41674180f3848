"""A linear classifier on the encoder's embeddings, and how far the pairs say to trust it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from htla.datasets.task import Task
from htla.features.embeddings import embed
from htla.models.refined import PRIOR_DOCUMENTS, SCORE_RMS, dense_ridge, rms
from htla.numerics import Floats, Labels

MIN_PAIRS = 5
MAX_ODDS, ODDS_POWER = 8.0, 4


class ZeroShotClassifier(NamedTuple):
    """It needs no pair. Its scores are on the refined model's scale."""

    classes: Labels
    weights: Floats
    offset: Floats

    @classmethod
    def of(cls, task: Task) -> "ZeroShotClassifier":
        texts, labels = zip(
            *(e for e in zip(task.sources, task.labels, strict=True) if e[1]), strict=True
        )
        classes = np.unique(labels)
        truth = (np.array(labels)[:, None] == classes).astype(float)
        weights, centre = dense_ridge(embed(texts), truth)
        # A language that the encoder hardly knows sits off to one side, so this moves it back.
        rows = embed(task.targets)
        centre = (rows.sum(axis=0) + PRIOR_DOCUMENTS * centre) / (len(rows) + PRIOR_DOCUMENTS)
        weights *= SCORE_RMS / rms((rows - centre) @ weights)
        return cls(classes, weights, truth.mean(axis=0) - centre @ weights)

    def scores(self, texts: Sequence[str]) -> Floats:
        return embed(texts) @ self.weights + self.offset

    def share(self, task: Task, translations: Mapping[int, str]) -> float:
        """Its say beside ours. An encoder that knows the language scores both halves alike."""
        if len(translations) < MIN_PAIRS:
            return 0.0
        halves = [task.sources[row] for row in translations], list(translations.values())
        source, target = (own - own.mean(axis=0) for own in map(self.scores, halves))
        correlation = np.mean(source * target) / rms(source) / rms(target)
        trust = MAX_ODDS * max(float(correlation), 0) ** ODDS_POWER
        return trust / (1 + trust)
