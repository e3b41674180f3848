"""A learner with its translator and its scorer, for what `htla.run` does not record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from htla import datasets
from htla.active.learner import ActiveLearner
from htla.compute.splits import Splits
from htla.datasets.corpus import CorpusContent, Row
from htla.datasets.task import Oracle, Scorer, make_task
from htla.datasets.words import lexicons
from htla.models.featurized import FeaturizedTask
from htla.models.linear import NO_LABELS
from htla.settings import LearnerConfig


@dataclass(frozen=True)
class Trial:
    learner: ActiveLearner
    oracle: Oracle
    scorer: Scorer

    @classmethod
    def of_rows(cls, rows: Sequence[Row], seed: int, several: bool = False) -> "Trial":
        task, oracle, scorer = make_task(rows, several)
        return cls(ActiveLearner(FeaturizedTask(task), LearnerConfig(), seed), oracle, scorer)

    @classmethod
    def of(cls, spec: str, seed: int, with_words: bool = False, name: str | None = None) -> "Trial":
        """With words, the translator also has the lexicon of this name, or the usual one."""
        splits = Splits(datasets.load(spec))
        lexicon = lexicons.load(splits.corpus, name) if with_words else None
        return cls(*splits.simulation(seed, LearnerConfig(), lexicon))

    def using(self, **settings: object) -> "Trial":
        config = replace(self.learner.config, **settings)
        return replace(self, learner=self.learner.with_config(config))

    def buy(self, strategy: str, k: int = 20, rounds: int = 1) -> "Trial":
        learners = [each for _, each in self.learner.rounds(strategy, [k] * rounds, self.oracle)]
        return replace(self, learner=learners[-1]) if learners else self

    def with_sample(self, labels: dict[int, str]) -> ActiveLearner:
        """The learner with these random labels of target documents."""
        return self.learner.with_labels(NO_LABELS.added(labels))

    def accuracy(self) -> float:
        return self.scorer.accuracy(self.learner.predictions())


def with_larger_target(content: CorpusContent, seed: int) -> list[Row]:
    """A split of parallel texts in which half of the pool joins the target, to leave enough."""
    rows, whole = content.split(seed), {row.id: row for row in content.split.args[0]}
    moved = [row for row in rows if row.source and not row.label][::2]
    kept = sorted((row for row in rows if row not in moved), key=lambda row: not row.source)
    return kept + [whole[row.id]._replace(source="") for row in moved]


def skewed(rows: Sequence[Row], common: str, rng: np.random.Generator) -> list[Row]:
    """The rows, once every other class has lost three quarters of its target documents."""
    return [row for row in rows if row.source or row.label == common or rng.random() < 0.25]
