"""A linear classifier on the encoder's embeddings, and how far the pairs say to trust it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from htla.arrays import Floats, Labels
from htla.features.embeddings import embed
from htla.refinement import DOUBT, SPREAD, dense_ridge, size_of
from htla.task import Task

FEWEST_PAIRS = 5
MOST_TRUST, TRUST_POWER = 8.0, 4


class Opinion(NamedTuple):
    """It needs no pair. Its scores are on the refined model's scale."""

    classes: Labels
    weights: Floats
    offset: Floats

    @classmethod
    def of(cls, task: Task) -> "Opinion":
        texts, labels = zip(
            *(e for e in zip(task.sources, task.labels, strict=True) if e[1]), strict=True
        )
        classes = np.unique(labels)
        truth = (np.array(labels)[:, None] == classes).astype(float)
        weights, centre = dense_ridge(embed(texts), truth)
        # A language that the encoder hardly knows sits off to one side, so this moves it back.
        rows = embed(task.targets)
        centre = (rows.sum(axis=0) + DOUBT * centre) / (len(rows) + DOUBT)
        weights *= SPREAD / size_of((rows - centre) @ weights)
        return cls(classes, weights, truth.mean(axis=0) - centre @ weights)

    def scores(self, texts: Sequence[str]) -> Floats:
        return embed(texts) @ self.weights + self.offset

    def share(self, task: Task, translations: Mapping[int, str]) -> float:
        """Its say beside ours. An encoder that knows the language scores both halves alike."""
        if len(translations) < FEWEST_PAIRS:
            return 0.0
        halves = [task.sources[row] for row in translations], list(translations.values())
        source, target = (own - own.mean(axis=0) for own in map(self.scores, halves))
        correlation = np.mean(source * target) / size_of(source) / size_of(target)
        trust = MOST_TRUST * max(float(correlation), 0) ** TRUST_POWER
        return trust / (1 + trust)
