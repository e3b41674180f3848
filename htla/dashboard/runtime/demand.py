"""What a visitor is waiting for, as tasks that workers can take."""

import math
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from htla.dashboard.runtime.worker import compute_job
from htla.datasets import Corpus
from htla.experiments.engine.cache import Cache, job_key
from htla.experiments.engine.experiment import Experiment

MAX_SPECULATIVE_SECONDS = 300  # Of the workers' time, so that a tab left open lets them rest.


@dataclass(eq=False)
class Call:
    """One call of a function of `calls.py`, and its result once it is `complete`."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    corpus: Corpus | None = None
    affinity: Hashable = None
    stage: str = "Computing"
    complete: bool = False
    result: Any = None

    def finish(self, result: Any) -> None:
        self.result, self.complete = result, True


Work = Experiment | Call


class Task(NamedTuple):
    """A job or a call, ready for a worker."""

    key: Hashable  # Tasks with the same key never run at once.
    work: Work
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    corpus: Corpus | None
    affinity: Hashable  # A worker that had the same one lately has less to prepare.
    finish: Callable[[Any], None]


class Demand:
    """A page's works, the most urgent first, and those that its next click may need."""

    def __init__(
        self,
        works: Sequence[Work],
        cache: Cache,
        is_watched: Callable[[], bool] = lambda: True,
        speculative: Iterable[Experiment] = (),
    ) -> None:
        self.works, self.is_watched, self._cache = works, is_watched, cache
        self.error: str | None = None  # It ends the demand.
        self.deaths: list[Hashable] = []  # The keys of the tasks whose worker died.
        self.usage = 0.0  # The workers' seconds, of which older ones count less.
        self.speculative_seconds = 0.0
        self.task_seconds = 0.0  # How long its last task ran.
        self.queued = False  # Whether it has a task ready, and no worker.
        self._speculative, self._started = iter(speculative), list[Experiment]()

    @property
    def running(self) -> bool:
        return not (self.error or all(work.complete for work in self.works))

    def fail(self, message: str, speculative: bool = False) -> None:
        """End the demand, or only its speculation, which nobody has asked for."""
        if speculative:
            self.speculative_seconds = math.inf
        else:
            self.error = message

    def next_task(self, busy: Container[Hashable]) -> Task | None:
        return next(filter(None, (self._task(work, busy) for work in self.works)), None)

    def next_speculative_task(self, busy: Container[Hashable]) -> Task | None:
        if self.running or self.speculative_seconds > MAX_SPECULATIVE_SECONDS:
            return None
        while True:
            self._started = [each for each in self._started if not each.complete]
            for experiment in self._started:
                if task := self._task(experiment, busy):
                    return task
            if not (following := next(self._speculative, None)):
                return None
            self._started.append(following)

    def _task(self, work: Work, busy: Container[Hashable]) -> Task | None:
        if isinstance(work, Call):
            if work.complete or (key := work.affinity or work) in busy:
                return None
            return Task(key, work, work.function, work.arguments, work.corpus, key, work.finish)
        splits, cache = work.splits, self._cache
        if not (job := work.next_job(cache, lambda job: job_key(splits, job) in busy)):
            return None
        affinity = splits.corpus.content.key, splits.split_seed(job.seed)
        store = partial(work.store, job, cache=cache)
        return Task(
            job_key(splits, job),
            work,
            compute_job,
            (job, cache.folder),
            splits.corpus,
            affinity,
            store,
        )
