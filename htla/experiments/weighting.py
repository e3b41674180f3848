"""The learned weighting functions against their rivals, on the same tasks."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from htla.completion.solution import StepCallback
from htla.config import ExperimentConfig, SamplingConfig
from htla.errors import InputError
from htla.experiments.engine.executors import Record
from htla.experiments.engine.experiment import Experiment, Request
from htla.experiments.splits import Splits
from htla.numerics import Stream, seeded_rng
from htla.term_weighting.classifiers import CLASSIFIERS, LEARNED_FORMS, accuracy
from htla.term_weighting.tasks import FewShotTask, TopicCorpus

FIELDS = [
    "method", "task", "accuracy", "seed", "setting", *SamplingConfig.options(),
    "data", "simulated", "digest", "documents", "topics", "held_out",
]  # fmt: skip
TASKS = 300
SIZES = 1, 2, 5, 10
PENALTIES = 1e-8, 1e-6, 1e-4, 1e-2, 1.0, 100.0


class TaskSample(NamedTuple):
    learning: list[FewShotTask]
    testing: list[FewShotTask]
    tested: TopicCorpus
    taught: TopicCorpus


def sample_tasks(
    splits: Splits, sampling: SamplingConfig, seed: int, count: int, fewest: int = 0
) -> TaskSample:
    """Half of the topics are held out by seed, unless there is another corpus to learn on.

    A topic needs at least `fewest` documents, so that tasks of several sizes have the same ones.
    """
    tested, other = splits.once("topics", lambda: _topics(splits))
    size = max(sampling.train + sampling.test, fewest)
    if other:
        learning, testing = other.usable(size, 2), tested.usable(size, 2)
    else:
        shuffled = seeded_rng(seed, Stream.SPLIT).permutation(tested.usable(size, 4))
        learning, testing = np.split(shuffled, [len(shuffled) // 2])
    # g is learned on tasks no wider than those that it will meet.
    sampling = replace(sampling, classes=min(sampling.classes, len(testing)))
    taught, rng = other or tested, seeded_rng(seed, Stream.LEARNING_TASKS)
    return TaskSample(
        taught.sample(learning, sampling, sampling.learning_tasks, rng),
        tested.sample(testing, sampling, count, seeded_rng(seed, Stream.TEST_TASKS)),
        tested,
        taught,
    )


_latest_sample = lru_cache(maxsize=2)(sample_tasks)  # A seed's methods follow each other.


def _topics(splits: Splits) -> tuple[TopicCorpus, TopicCorpus | None]:
    rows = splits.corpus.content.split(0)
    tested = [(row.source, row.label) for row in rows if row.source]
    other = [(row.target, row.label) for row in rows if not row.source]
    if not tested:
        raise InputError("There are no labelled documents: no row has a text and a label.")
    own, others = (
        TopicCorpus.of(*zip(*each, strict=True)) if each else None for each in (tested, other)
    )
    assert own
    return own, others


@dataclass(frozen=True)
class WeightingJob:
    """One method, tuned or learned on one seed's tasks, and tested on `count` others."""

    method: str
    seed: int
    sampling: SamplingConfig
    count: int
    fewest: int = 0

    def compute(self, splits: Splits, on_step: StepCallback) -> list[Record]:
        first = self.seed * self.count + 1
        sizes = replace(self.sampling, penalty=None)
        drawn = _latest_sample(splits, sizes, self.seed, self.count, self.fewest)
        classify, setting = CLASSIFIERS[self.method].train(drawn.learning, self.sampling.penalty)
        about = {
            "method": self.method,
            "seed": self.seed,
            "setting": setting,
            **asdict(self.sampling),
            "classes": len(drawn.testing[0].names),
            "documents": len(drawn.tested.labels),
            "topics": len(set(drawn.tested.labels)),
            "held_out": "topics" if drawn.taught is drawn.tested else "corpus",
        }
        return [
            about | {"task": place, "accuracy": accuracy(classify, task)}
            for place, task in enumerate(drawn.testing, start=first)
        ]


def weighting_comparison(
    splits: Splits,
    methods: Sequence[str],
    samplings: Sequence[SamplingConfig],
    plan: ExperimentConfig,
    tasks: int,
) -> Experiment:
    """`tasks` are shared out among the seeds, and rounded up so that each has as many."""
    count, fewest = -(-tasks // plan.seeds), max(each.train + each.test for each in samplings)
    wanted = []
    for name in methods:
        for seed in plan.seed_range:
            for place, sampling in enumerate(samplings):
                own = sampling if name in LEARNED_FORMS else replace(sampling, penalty=None)
                cell = WeightingJob(name, seed, own, count, fewest)
                wanted.append(Request(cell, {"penalty": sampling.penalty}, (seed, place)))
    return Experiment(splits, wanted, FIELDS)
