"""The learned weighting functions against the baselines, on the same tasks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from htla.completion.solution import StepCallback
from htla.compute.experiment import Experiment, Request
from htla.compute.job import Earlier, Job, JobResult
from htla.compute.splits import Splits
from htla.errors import InputError
from htla.numerics import Stream, seeded_rng
from htla.settings import ExperimentConfig, SamplingConfig
from htla.weighting.classifiers import CLASSIFIERS, LEARNED_FORMS, accuracy
from htla.weighting.tasks import FewShotTask, TopicCorpus

FIELDS = [
    "method", "task", "accuracy", "seed", "setting", *SamplingConfig.settings(),
    "data", "simulated", "digest", "documents", "topics", "held_out",
]  # fmt: skip
SIZES = 1, 2, 5, 10
PENALTIES = 1e-8, 1e-6, 1e-4, 1e-2, 1.0, 100.0


class TaskSample(NamedTuple):
    learning: list[FewShotTask]
    testing: list[FewShotTask]
    test_corpus: TopicCorpus
    learning_corpus: TopicCorpus


def sample_tasks(
    splits: Splits, sampling: SamplingConfig, seed: int, count: int, min_documents: int = 0
) -> TaskSample:
    """One seed's learning and test tasks. Half of the topics are held out from learning.

    With another corpus to learn on, all are. Topics with under `min_documents` are left out, so
    that tasks of several sizes have the same ones.
    """
    test_corpus, other = splits.memoized("topics", lambda: _topic_corpora(splits))
    size = max(sampling.train + sampling.test, min_documents)
    if other:
        learning, testing = other.usable_topics(size, 2), test_corpus.usable_topics(size, 2)
    else:
        shuffled = seeded_rng(seed, Stream.SPLIT).permutation(test_corpus.usable_topics(size, 4))
        learning, testing = np.split(shuffled, [len(shuffled) // 2])
    # g is learned on tasks no wider than those that it will meet.
    sampling = replace(sampling, classes=min(sampling.classes, len(testing)))
    learning_corpus, rng = other or test_corpus, seeded_rng(seed, Stream.LEARNING_TASKS)
    return TaskSample(
        learning_corpus.sample(learning, sampling, sampling.learning_tasks, rng),
        test_corpus.sample(testing, sampling, count, seeded_rng(seed, Stream.TEST_TASKS)),
        test_corpus,
        learning_corpus,
    )


_latest_sample = lru_cache(maxsize=2)(sample_tasks)  # A seed's methods follow each other.


def _topic_corpora(splits: Splits) -> tuple[TopicCorpus, TopicCorpus | None]:
    rows = splits.corpus.content.split(0)
    test_corpus = [(row.source, row.label) for row in rows if row.source]
    other = [(row.target, row.label) for row in rows if not row.source]
    if not test_corpus:
        raise InputError("There are no labelled documents: no row has a text and a label.")
    return (
        TopicCorpus.of(*zip(*test_corpus, strict=True)),
        TopicCorpus.of(*zip(*other, strict=True)) if other else None,
    )


@dataclass(frozen=True)
class WeightingJob(Job):
    """One method, tuned or learned on one seed's tasks, and tested on `count` others."""

    method: str
    seed: int
    sampling: SamplingConfig
    count: int
    min_documents: int = 0

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        first = self.seed * self.count + 1
        sizes = replace(self.sampling, penalty=None)
        sample = _latest_sample(splits, sizes, self.seed, self.count, self.min_documents)
        classify, setting = CLASSIFIERS[self.method].train(sample.learning, self.sampling.penalty)
        common = {
            "method": self.method,
            "seed": self.seed,
            "setting": setting,
            **self.sampling.record(),
            "classes": len(sample.testing[0].class_names),
            "documents": len(sample.test_corpus.labels),
            "topics": len(set(sample.test_corpus.labels)),
            "held_out": "topics" if sample.learning_corpus is sample.test_corpus else "corpus",
        }
        records = [
            common | {"task": index, "accuracy": accuracy(classify, task)}
            for index, task in enumerate(sample.testing, start=first)
        ]
        return JobResult(records)


def weighting_comparison(
    splits: Splits,
    methods: Sequence[str],
    samplings: Sequence[SamplingConfig],
    plan: ExperimentConfig,
    tasks: int,
) -> Experiment:
    """Every method on `tasks` test tasks, rounded up so that each seed has as many."""
    count = -(-tasks // plan.seeds)
    min_documents = max(sampling.train + sampling.test for sampling in samplings)
    requests = []
    for name, seed, (index, sampling) in product(methods, plan.seed_range, enumerate(samplings)):
        job_sampling = sampling if name in LEARNED_FORMS else replace(sampling, penalty=None)
        job = WeightingJob(name, seed, job_sampling, count, min_documents)
        requests.append(Request(job, {"penalty": sampling.penalty}, (seed, index)))
    return Experiment(splits, requests, FIELDS)
