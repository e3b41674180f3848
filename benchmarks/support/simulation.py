"""A learner with its translator and its scorer, for what `htla.run` does not record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from htla import datasets
from htla.active.learner import ActiveLearner
from htla.compute.splits import Splits
from htla.datasets.corpus import Row
from htla.datasets.task import Oracle, Scorer, make_task
from htla.datasets.words import lexicons
from htla.models.featurized import FeaturizedTask
from htla.models.linear import TargetLabels
from htla.settings import LearnerConfig


@dataclass(frozen=True)
class Simulation:
    learner: ActiveLearner
    oracle: Oracle
    scorer: Scorer

    @classmethod
    def of_rows(cls, rows: Sequence[Row], seed: int) -> "Simulation":
        task, oracle, scorer = make_task(rows)
        return cls(ActiveLearner(FeaturizedTask(task), LearnerConfig(), seed), oracle, scorer)

    @classmethod
    def of(cls, spec: str, seed: int, with_words: bool = False) -> "Simulation":
        """With words, the translator also has the corpus's usual lexicon."""
        splits = Splits(datasets.load(spec))
        featurized, _, scorer = splits[seed]
        oracle, known = splits.translator(
            seed, lexicons.load(splits.corpus) if with_words else None
        )
        learner = ActiveLearner(featurized, LearnerConfig(), seed, known_words=known)
        return cls(learner, oracle, scorer)

    def using(self, **settings: object) -> "Simulation":
        config = replace(self.learner.config, **settings)
        return replace(self, learner=replace(self.learner, config=config))

    def buy(self, strategy: str, k: int = 20, rounds: int = 1) -> "Simulation":
        learner = self.learner
        for _ in range(rounds):
            learner = learner.receive(self.oracle.translate(learner.propose(strategy, k).ids))
        return replace(self, learner=learner)

    def predictions(self, sample: dict[int, str] | None = None) -> np.ndarray:
        """The target documents' labels, after learning from this random sample of theirs."""
        labels = TargetLabels(sample or {}, frozenset(sample or {}))
        return self.learner.completed().predictor(labels).labels()

    def accuracy(self) -> float:
        return self.scorer.accuracy(self.predictions())


def skewed(rows: Sequence[Row], common: str, rng: np.random.Generator) -> list[Row]:
    """The rows, once every other class has lost three quarters of its target documents."""
    return [row for row in rows if row.source or row.label == common or rng.random() < 0.25]
