"""The learned weighting functions against their rivals, on the same tasks."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from htla.arrays import Stream, generator
from htla.completion.solution import Hook
from htla.errors import InputError
from htla.meta.classifiers import CLASSIFIERS, LEARNED, accuracy
from htla.meta.tasks import Task, Topics
from htla.settings import Plan, Sampling
from htla.studies.batch import Batch, Wanted
from htla.studies.execution import Record
from htla.studies.splits import Splits

FIELDS = [
    "method", "task", "accuracy", "seed", "setting", *Sampling.options(),
    "data", "simulated", "digest", "documents", "topics", "held_out",
]  # fmt: skip
TASKS = 300
SIZES = 1, 2, 5, 10
PENALTIES = 1e-8, 1e-6, 1e-4, 1e-2, 1.0, 100.0


class Drawn(NamedTuple):
    learning: list[Task]
    testing: list[Task]
    tested: Topics
    taught: Topics


def draw(splits: Splits, sampling: Sampling, seed: int, count: int, fewest: int = 0) -> Drawn:
    """Half of the topics are held out by seed, unless there is another corpus to learn on.

    A topic needs at least `fewest` documents, so that tasks of several sizes have the same ones.
    """
    tested, other = splits.once("topics", lambda: _topics(splits))
    size = max(sampling.train + sampling.test, fewest)
    if other:
        learning, testing = other.usable(size, 2), tested.usable(size, 2)
    else:
        shuffled = generator(seed, Stream.SPLIT).permutation(tested.usable(size, 4))
        learning, testing = np.split(shuffled, [len(shuffled) // 2])
    # g is learned on tasks no wider than those that it will meet.
    sampling = replace(sampling, classes=min(sampling.classes, len(testing)))
    taught, rng = other or tested, generator(seed, Stream.LEARNING_TASKS)
    return Drawn(
        taught.sample(learning, sampling, sampling.learning_tasks, rng),
        tested.sample(testing, sampling, count, generator(seed, Stream.TEST_TASKS)),
        tested,
        taught,
    )


_latest_draw = lru_cache(maxsize=2)(draw)  # A seed's methods follow each other.


def _topics(splits: Splits) -> tuple[Topics, Topics | None]:
    rows = splits.corpus.content.split(0)
    tested = [(row.source, row.label) for row in rows if row.source]
    other = [(row.target, row.label) for row in rows if not row.source]
    if not tested:
        raise InputError("There are no labelled documents: no row has a text and a label.")
    own, others = (
        Topics.of(*zip(*each, strict=True)) if each else None for each in (tested, other)
    )
    assert own
    return own, others


@dataclass(frozen=True)
class Examination:
    """One method, tuned or learned on one seed's tasks, and tested on `count` others."""

    method: str
    seed: int
    sampling: Sampling
    count: int
    fewest: int = 0

    def compute(self, splits: Splits, on_step: Hook) -> list[Record]:
        first = self.seed * self.count + 1
        sizes = replace(self.sampling, penalty=None)
        drawn = _latest_draw(splits, sizes, self.seed, self.count, self.fewest)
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


def examinations(
    splits: Splits, methods: Sequence[str], samplings: Sequence[Sampling], plan: Plan, tasks: int
) -> Batch:
    """`tasks` are shared out among the seeds, and rounded up so that each has as many."""
    count, fewest = -(-tasks // plan.seeds), max(each.train + each.test for each in samplings)
    wanted = []
    for name in methods:
        for seed in plan.seed_range:
            for place, sampling in enumerate(samplings):
                own = sampling if name in LEARNED else replace(sampling, penalty=None)
                cell = Examination(name, seed, own, count, fewest)
                wanted.append(Wanted(cell, {"penalty": sampling.penalty}, (seed, place)))
    return Batch(splits, wanted, FIELDS)
