"""A lesson's parts, and the experiment behind it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import pandas as pd

from htla import datasets
from htla.active.strategies import BASELINE
from htla.completion.solution import StepCallback
from htla.compute.experiment import Experiment, Request
from htla.compute.job import Earlier, Job, JobResult
from htla.compute.splits import Splits
from htla.datasets.words import lexicons
from htla.experiments.active_run import ActiveRunJob
from htla.experiments.comparison import MethodJob
from htla.experiments.sweep import FIELDS, SweepJob
from htla.settings import DMMC, CompletionConfig, LearnerConfig, SimulatorConfig, TuningConfig

DATA = "sim:en-de"
CHANCE = 0.2  # It has five topics.
COMMONEST = "Always the commonest topic"  # The line to beat where the topics' shares differ.
MAX_SEEDS = 10
K = 10  # For the active strategies.


@dataclass(frozen=True)
class CommonestJob(Job):
    """The accuracy of always naming the target's commonest class."""

    seed: int

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        scorer = splits[self.seed].scorer
        return JobResult([scorer.metrics(scorer.commonest()) | {"converged": True, "zero": False}])


class Condition(NamedTuple):
    """One point of a lesson's chart."""

    line: str
    x: float
    pairs: int
    config: CompletionConfig = CompletionConfig()
    simulation: SimulatorConfig = datasets.DEFAULT_SIMULATION
    strategy: str = BASELINE
    method: str | None = None  # Another than DMMC.
    labels: int = 0

    def job(self, seed: int) -> Job:
        if self.line == COMMONEST:
            return CommonestJob(seed)
        if self.method:
            return MethodJob(self.method, seed, self.pairs, TuningConfig.tuning, self.config)
        if self.strategy == "words":
            lexicon = lexicons.load(splits_of(self.simulation).corpus)
            config = LearnerConfig.paper(self.config)
            return ActiveRunJob(self.strategy, seed, self.pairs, 1, config, lexicon)
        if self.labels:
            config = LearnerConfig.on(self.config, model=DMMC, labels=self.labels)
            return ActiveRunJob(self.strategy, seed, self.pairs, 1, config)
        k = None if self.strategy == BASELINE else K
        return SweepJob(seed, self.pairs, self.config, k, self.strategy)


class Conclusion(NamedTuple):
    answer: int  # Which of the lesson's choices the result bears out.
    sentence: str


class Explore(NamedTuple):
    """Where a lesson leads. Every setting that its link does not name is at its default."""

    title: str
    page: str
    link: str = ""  # The query of a URL.


@dataclass(frozen=True)
class Lesson:
    """A lesson. `conclude` gets the accuracies, with a row a seed and a column a (line, x)."""

    title: str
    setup: str
    question: str
    choices: tuple[str, ...]
    x_title: str
    conditions: tuple[Condition, ...]
    conclude: Callable[[pd.DataFrame], Conclusion]
    explore: Explore
    seeds: int = 5
    asked: float | None = None  # The one value of x that the question is about.
    logarithmic: bool = False
    every_seed: bool = False  # Whether the chart is of single seeds, at one value of x a step.

    @property
    def steps(self) -> list[float]:
        """The values of x, of which each Step reveals one more."""
        return sorted({condition.x for condition in self.conditions})


@cache
def splits_of(simulation: SimulatorConfig) -> Splits:
    return Splits(datasets.load(DATA, simulation), keep=MAX_SEEDS)


class LessonRun:
    """A lesson's experiments, one for each condition."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.experiments = [self._experiment(condition) for condition in lesson.conditions]

    def records(self) -> pd.DataFrame:
        return pd.concat((each.records() for each in self.experiments), ignore_index=True)

    def conclusion(self) -> Conclusion:
        accuracies = self.records().pivot(index="seed", columns=["line", "x"], values="accuracy")
        return self.lesson.conclude(accuracies)

    def _experiment(self, condition: Condition) -> Experiment:
        tags, seeds = {"line": condition.line, "x": condition.x}, range(self.lesson.seeds)
        requests = [Request(condition.job(seed), tags | {"seed": seed}) for seed in seeds]
        return Experiment(splits_of(condition.simulation), requests, [*FIELDS, *tags])
