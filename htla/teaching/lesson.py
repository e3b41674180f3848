"""A lesson's parts, and the experiment behind it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import pandas as pd

from htla import corpora
from htla.selection import BASELINE
from htla.settings import Parameters, Simulation, Tuning
from htla.studies.agenda import Job
from htla.studies.batch import Batch, Wanted
from htla.studies.cache import Cache
from htla.studies.comparison import Trial
from htla.studies.execution import Cell
from htla.studies.splits import Splits
from htla.studies.sweep import FIELDS, Point

DATA = "sim:en-de"
GUESSING = 0.2  # It has five topics.
MOST_SEEDS = 10
BATCH = 10  # For the active strategies.


class Arm(NamedTuple):
    """One point of a lesson's chart."""

    line: str
    x: float
    pairs: int
    parameters: Parameters = Parameters()
    simulation: Simulation = corpora.UNCHANGED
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
    arms: tuple[Arm, ...]
    conclude: Callable[[pd.DataFrame], Conclusion]
    page: str  # Where to explore further,
    state: Mapping[str, object] = field(default_factory=dict)  # and with which settings.
    seeds: int = 5
    every_seed: bool = False  # Whether the chart shows single seeds too.

    @property
    def steps(self) -> list[float]:
        """Each Step reveals the points at one more x."""
        return sorted({arm.x for arm in self.arms})


@cache
def splits_of(simulation: Simulation) -> Splits:
    return Splits(corpora.load(DATA, simulation), keep=MOST_SEEDS)


class Experiment:
    """A lesson's fits, in the order of its steps. Visitors share one."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self._batches = {arm: self._batch(arm) for arm in sorted(lesson.arms, key=lambda a: a.x)}

    def jobs(self, cache: Cache) -> Iterator[Job]:
        for batch in self._batches.values():
            yield from batch.jobs(cache)

    def share_done(self, step: int) -> float:
        """Of the fits that this many steps need."""
        arms = self._arms(step)
        done = sum(self._batches[arm].done for arm in arms)
        return done / (len(arms) * self.lesson.seeds) if arms else 1

    def records(self, step: int) -> pd.DataFrame:
        """Once `share_done` is 1."""
        frames = [self._batches[a].records().assign(line=a.line, x=a.x) for a in self._arms(step)]
        return pd.concat(frames, ignore_index=True)

    def conclusion(self) -> Conclusion:
        records = self.records(len(self.lesson.steps))
        return self.lesson.conclude(
            records.pivot(index="seed", columns=["line", "x"], values="accuracy")
        )

    def _batch(self, arm: Arm) -> Batch:
        def cell(seed: int) -> Cell:
            if arm.method:
                return Trial(arm.method, seed, arm.pairs, Tuning.tuning, arm.parameters)
            k = None if arm.strategy == BASELINE else BATCH
            return Point(seed, arm.pairs, arm.parameters, k, arm.strategy)

        wanted = [Wanted(cell(seed), {"seed": seed}, ()) for seed in range(self.lesson.seeds)]
        return Batch(splits_of(arm.simulation), wanted, FIELDS)

    def _arms(self, step: int) -> list[Arm]:
        shown = self.lesson.steps[:step]
        return [arm for arm in self.lesson.arms if arm.x in shown]
