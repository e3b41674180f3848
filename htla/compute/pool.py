"""The one loop that hands out jobs. Visitors take turns, and a command is the only visitor."""

import logging
import math
import threading
import time
from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from cachetools import LRUCache

from htla.compute.cache import Cache
from htla.compute.executors import Pending, Worker
from htla.compute.job import Job
from htla.compute.worker import Interruption

if TYPE_CHECKING:
    from htla.compute.experiment import Experiment

log = logging.getLogger(__name__)

LONG_SECONDS = 2  # Once every job has run for so long, they share their cores with a further one.
POLL_SECONDS = 0.2  # How soon a new stage or an expired visit is noticed.
DIED = "A worker process died, perhaps for lack of memory."


@dataclass(eq=False)
class Visit:
    """The experiments that a command or one run of a page waits for, the most urgent first."""

    cache: Cache | None
    experiments: Sequence["Experiment"] = ()
    expires: float = math.inf  # By `time.monotonic`. Its jobs are then cancelled.
    error: Exception | None = None  # It ends the visit.
    retried: list[Job] = field(default_factory=list)  # The jobs whose worker died.
    worker_seconds: float = 0.0

    @property
    def running(self) -> bool:
        return not (self.error or all(each.complete for each in self.experiments))

    @contextmanager
    def catching(self) -> Iterator[None]:
        """An error in here ends this visit alone, since the loop serves everybody."""
        try:
            yield
        except Exception as error:
            self.error = error


class _Turn(NamedTuple):
    visit: Visit
    experiment: "Experiment"
    jobs: Sequence[Job]
    future: Pending
    started: float


class Pool:
    """Workers, of which those beyond `cores` serve only visitors who would wait for long jobs."""

    def __init__(self, workers: Sequence[Worker], cores: int | None = None) -> None:
        self.workers, self._cores = workers, cores or len(workers)
        self.turns: dict[Worker, _Turn] = {}
        self.changed = threading.Condition()  # Notified whenever results may have come.
        self._visits: dict[Hashable, Visit] = {}  # By visitor.
        self._last_worker: LRUCache[Hashable, Worker] = LRUCache(1_000)  # By affinity.
        self._wakeup = threading.Event()

    def submit(self, visitor: Hashable, visit: Visit) -> None:
        """Make this the visitor's one visit. What only the last one wanted is cancelled."""
        with self.changed:
            self._visits[visitor] = visit
        self._wakeup.set()

    def running_visits(self) -> list[Visit]:
        with self.changed:
            now = time.monotonic()
            self._visits = {who: each for who, each in self._visits.items() if each.expires > now}
            return [visit for visit in self._visits.values() if visit.running]

    def step(self) -> None:
        """Hand out jobs, wait briefly, and take the results. Only one thread may call it."""
        visits = self.running_visits()
        for worker, turn in self.turns.items():
            if not any(turn.experiment in visit.experiments for visit in visits):
                worker.cancel()
        while self._start_turn(visits):
            pass
        with self.changed:
            self.changed.notify_all()
        if all(visit.running for visit in visits):
            self._wakeup.wait(POLL_SECONDS)
        self._wakeup.clear()
        for worker, turn in list(self.turns.items()):
            is_done = turn.future.done()  # First, so that no title is left for the next job.
            turn.experiment.stage = worker.new_stage() or turn.experiment.stage
            if is_done:
                self._end_turn(self.turns.pop(worker))

    def _start_turn(self, visits: list[Visit]) -> bool:
        """Start a job of the visitor who has the fewest workers, and then has used them least."""
        turns = self.turns.values()
        served = [turn.visit for turn in turns]
        if len(turns) >= self._cores:
            youngest = time.monotonic() - max(turn.started for turn in turns)
            if youngest < LONG_SECONDS or len(turns) == len(self.workers):
                return False
            visits = [visit for visit in visits if visit not in served]
        busy = {turn.experiment.affinity(turn.jobs[0]) for turn in turns}
        for visit in sorted(visits, key=lambda each: (served.count(each), each.worker_seconds)):
            with visit.catching():
                for experiment in visit.experiments if visit.running else ():
                    if jobs := experiment.next_jobs(visit.cache, busy):
                        self._submit(visit, experiment, jobs)
                        return True
        return False

    def _submit(self, visit: Visit, experiment: "Experiment", jobs: Sequence[Job]) -> None:
        affinity = experiment.affinity(jobs[0])
        choices = self._last_worker.get(affinity), *self.workers
        worker = next(each for each in choices if each and each not in self.turns)
        self._last_worker[affinity] = worker
        future = worker.submit(experiment.splits, jobs, experiment.earlier(jobs[0]))
        self.turns[worker] = _Turn(visit, experiment, jobs, future, time.monotonic())
        future.add_done_callback(lambda _: self._wakeup.set())

    def _end_turn(self, turn: _Turn) -> None:
        visit, experiment, jobs, future, started = turn
        visit.worker_seconds += time.monotonic() - started
        with visit.catching(), suppress(Interruption):
            try:
                experiment.store(dict(zip(jobs, future.result(), strict=False)), visit.cache)
            except BrokenExecutor:
                if jobs[0] in visit.retried:
                    raise BrokenExecutor(f"{DIED} So did the next one, on the same fit.") from None
                log.warning("%s Its fit is started again.", DIED)
                visit.retried.append(jobs[0])
