"""A lesson's parts, and the experiment behind it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import pandas as pd

from htla import datasets
from htla.active.strategies import BASELINE
from htla.config import CompletionConfig, SimulatorConfig, TuningConfig
from htla.experiments.agenda import Job
from htla.experiments.comparison import MethodJob
from htla.experiments.engine.cache import Cache
from htla.experiments.engine.executors import Cell
from htla.experiments.engine.experiment import Experiment, Request
from htla.experiments.splits import Splits
from htla.experiments.sweep import FIELDS, SweepJob

DATA = "sim:en-de"
CHANCE = 0.2  # It has five topics.
MAX_SEEDS = 10
K = 10  # For the active strategies.


class Condition(NamedTuple):
    """One point of a lesson's chart."""

    line: str
    x: float
    pairs: int
    parameters: CompletionConfig = CompletionConfig()
    simulation: SimulatorConfig = datasets.DEFAULT_SIMULATION
    strategy: str = BASELINE
    method: str | None = None  # Another than DMMC.


class Conclusion(NamedTuple):
    answer: int  # Which of the lesson's choices the result bears out.
    sentence: str


@dataclass(frozen=True)
class Lesson:
    """`conclude` gets the accuracies, with a row for each seed and a column for each (line, x)."""

    title: str
    setup: str
    question: str
    choices: tuple[str, ...]
    x_title: str
    conditions: tuple[Condition, ...]
    conclude: Callable[[pd.DataFrame], Conclusion]
    page: str  # Where to explore further,
    state: Mapping[str, object] = field(default_factory=dict)  # and with which settings.
    seeds: int = 5
    every_seed: bool = False  # Whether the chart shows single seeds too.

    @property
    def steps(self) -> list[float]:
        """Each Step reveals the points at one more x."""
        return sorted({condition.x for condition in self.conditions})


@cache
def splits_of(simulation: SimulatorConfig) -> Splits:
    return Splits(datasets.load(DATA, simulation), keep=MAX_SEEDS)


class LessonRun:
    """A lesson's fits, in the order of its steps. Visitors share one."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self._batches = {
            condition: self._batch(condition)
            for condition in sorted(lesson.conditions, key=lambda a: a.x)
        }

    def jobs(self, cache: Cache) -> Iterator[Job]:
        for batch in self._batches.values():
            yield from batch.jobs(cache)

    def share_done(self, step: int) -> float:
        """Of the fits that this many steps need."""
        conditions = self._conditions(step)
        done = sum(self._batches[condition].done for condition in conditions)
        return done / (len(conditions) * self.lesson.seeds) if conditions else 1

    def records(self, step: int) -> pd.DataFrame:
        """Once `share_done` is 1."""
        frames = [
            self._batches[a].records().assign(line=a.line, x=a.x) for a in self._conditions(step)
        ]
        return pd.concat(frames, ignore_index=True)

    def conclusion(self) -> Conclusion:
        records = self.records(len(self.lesson.steps))
        return self.lesson.conclude(
            records.pivot(index="seed", columns=["line", "x"], values="accuracy")
        )

    def _batch(self, condition: Condition) -> Experiment:
        def cell(seed: int) -> Cell:
            if condition.method:
                return MethodJob(
                    condition.method,
                    seed,
                    condition.pairs,
                    TuningConfig.tuning,
                    condition.parameters,
                )
            k = None if condition.strategy == BASELINE else K
            return SweepJob(seed, condition.pairs, condition.parameters, k, condition.strategy)

        wanted = [Request(cell(seed), {"seed": seed}, ()) for seed in range(self.lesson.seeds)]
        return Experiment(splits_of(condition.simulation), wanted, FIELDS)

    def _conditions(self, step: int) -> list[Condition]:
        shown = self.lesson.steps[:step]
        return [condition for condition in self.lesson.conditions if condition.x in shown]
