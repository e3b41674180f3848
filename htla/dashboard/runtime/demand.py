"""What a visitor is waiting for, as tasks that workers can take."""

import time
from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from htla.compute.cache import Cache, job_key
from htla.compute.experiment import Experiment
from htla.dashboard.runtime.worker import compute_chain
from htla.datasets import Corpus

ABANDONED_SECONDS = 5  # A page that waits looks many times a second, until its visitor leaves.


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
    """A chain of jobs or a call, ready for a worker."""

    key: Hashable  # Tasks with the same key never run at once.
    work: Work
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    corpus: Corpus | None
    affinity: Hashable  # The worker that had the same one last has its fit to go on from.
    finish: Callable[[Any], None]


class Demand:
    """The works that one run of a page needs, the most urgent first."""

    def __init__(self, cache: Cache) -> None:
        self.works: Sequence[Work] = ()
        self.error: str | None = None  # It ends the demand.
        self.deaths: list[Hashable] = []  # The keys of the tasks whose worker died.
        self.usage = 0.0  # The workers' seconds.
        self.seen = time.monotonic()  # When its page last looked at it.
        self._cache = cache

    @property
    def running(self) -> bool:
        return not (self.error or all(work.complete for work in self.works))

    @property
    def is_abandoned(self) -> bool:
        return time.monotonic() - self.seen > ABANDONED_SECONDS

    def next_task(self, busy: Container[Hashable]) -> Task | None:
        return next(filter(None, (self._task(work, busy) for work in self.works)), None)

    def _task(self, work: Work, busy: Container[Hashable]) -> Task | None:
        if isinstance(work, Call):
            if work.complete or (key := work.affinity or work) in busy:
                return None
            return Task(key, work, work.function, work.arguments, work.corpus, key, work.finish)
        splits, cache = work.splits, self._cache
        if not (chain := work.next_chain(cache, lambda job: job_key(splits, job) in busy)):
            return None
        key, store = job_key(splits, chain.jobs[0]), partial(work.store, chain, cache=cache)
        affinity = splits.corpus.content.key, chain.jobs[-1]
        return Task(key, work, compute_chain, (chain,), splits.corpus, affinity, store)
