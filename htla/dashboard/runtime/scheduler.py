"""The server's worker processes, shared fairly among its visitors.

One thread hands out the tasks, each to the visitor who has used the workers least.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import wait
from typing import NamedTuple

import loky
from cachetools import LRUCache, cached
from threadpoolctl import threadpool_limits

from htla.dashboard.runtime import worker
from htla.dashboard.runtime.demand import Call, Demand, Task
from htla.dashboard.runtime.launch import start_process
from htla.dashboard.runtime.worker import Interruption, Order, Stage
from htla.numerics import BLAS_THREADS

log = logging.getLogger(__name__)

MAX_CORES = 8  # One thread cannot keep more workers busy.
LONG_SECONDS = 2  # Once every task has run for so long, they share their cores with a further one.
MAX_SHARING = 6  # Tasks beyond the cores.
POLL_SECONDS = 0.5  # How soon an abandoned demand is noticed.
DIED = "A worker process died, perhaps for lack of memory."


class _Assignment(NamedTuple):
    task: Task
    demand: Demand
    started: float


class _Worker:
    """The server's end of one worker process."""

    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        self.process = start_process(worker.serve, theirs)
        theirs.close()
        self.assignment: _Assignment | None = None
        self.interrupted = False
        self.affinities: deque[Hashable] = deque(maxlen=100)
        self._corpora: LRUCache[str, bool] = LRUCache(worker.MAX_CORPORA)  # As in the process.

    def assign(self, assignment: _Assignment) -> None:
        task = assignment.task
        key = task.corpus.content.key if task.corpus else None
        known = key is None or self._corpora.get(key)
        with suppress(OSError):  # Its death is noticed when its answer is read.
            corpus = None if known else task.corpus
            self.connection.send(Order(task.function, task.arguments, key, corpus))
        self.assignment, self.interrupted = assignment, False
        self.affinities.append(task.affinity)
        if key:
            self._corpora[key] = True

    def interrupt(self) -> None:
        if not self.interrupted:
            self.interrupted = True
            with suppress(OSError):
                self.connection.send(None)


class Scheduler:
    def __init__(self, cores: int | None = None) -> None:
        self.cores = cores or min(loky.cpu_count(), MAX_CORES)
        self.workers: list[_Worker] = []
        self.changed = threading.Condition()  # Notified whenever a task has ended.
        self._demands: dict[Hashable, Demand] = {}  # By visitor.
        self._wakeups, self._wake = Pipe(duplex=False)
        self._is_woken = self._closed = False
        self._thread = threading.Thread(target=self._run, name="scheduler", daemon=True)
        self._thread.start()

    def submit(self, visitor: Hashable, demand: Demand) -> None:
        """Make this the visitor's one demand. What only the last one wanted is interrupted."""
        with self.changed:
            demand.seen, self._demands[visitor] = time.monotonic(), demand
            if not self._is_woken:
                self._is_woken = True
                self._wake.send(None)

    def waiting_visitors(self) -> int:
        return sum(demand.running for demand in list(self._demands.values()))

    def close(self) -> None:
        self._closed = True
        self._thread.join()
        for each in self.workers:
            each.process.kill()
            each.process.join()

    def _run(self) -> None:
        while not self._closed:
            ready = wait([self._wakeups, *(each.connection for each in self.workers)], POLL_SECONDS)
            for each in [each for each in self.workers if each.connection in ready]:
                self._receive(each)
            demands = self._running_demands()
            for each, (task, _, _) in self._assignments.items():
                if not any(task.work in demand.works for demand in demands):
                    each.interrupt()
            while self._start_next(demands):
                pass
            with self.changed:
                self.changed.notify_all()

    def _running_demands(self) -> list[Demand]:
        with self.changed:
            if self._is_woken:
                self._is_woken = False
                self._wakeups.recv()
            self._demands = {key: d for key, d in self._demands.items() if not d.is_abandoned}
            return [demand for demand in self._demands.values() if demand.running]

    @property
    def _assignments(self) -> dict[_Worker, _Assignment]:
        return {each: each.assignment for each in self.workers if each.assignment}

    def _receive(self, sender: _Worker) -> None:
        try:
            answer = sender.connection.recv()
        except (EOFError, OSError):
            self._replace(sender)
            return
        assert sender.assignment
        task, demand, started = sender.assignment
        if isinstance(answer, Stage):
            assert isinstance(task.work, Call)
            task.work.stage = answer.title
            return
        sender.assignment = None
        demand.usage += time.monotonic() - started
        if not isinstance(answer, Exception):
            with _failing(demand):
                task.finish(answer)
        elif not isinstance(answer, Interruption):
            demand.error = str(answer)

    def _replace(self, dead: _Worker) -> None:
        """Its task is tried once more, in a new worker."""
        self.workers.remove(dead)
        dead.process.join()
        if dead.assignment:
            task, demand, _ = dead.assignment
            log.warning(DIED)
            if task.key in demand.deaths:
                demand.error = f"{DIED} So did the next one, on the same fit."
            demand.deaths.append(task.key)

    def _start_next(self, demands: list[Demand]) -> bool:
        """Start the next task in turn, if there is one. A visitor with no worker comes first."""
        assignments = self._assignments.values()
        served = [assignment.demand for assignment in assignments]
        if len(assignments) >= self.cores:
            youngest = time.monotonic() - max(assignment.started for assignment in assignments)
            if youngest < LONG_SECONDS or len(assignments) >= self.cores + MAX_SHARING:
                return False
            demands = [demand for demand in demands if demand not in served]
        busy = {assignment.task.key for assignment in assignments}
        for demand in sorted(demands, key=lambda each: (served.count(each), each.usage)):
            with _failing(demand):
                if demand.running and (task := demand.next_task(busy)):
                    self._idle_worker(task).assign(_Assignment(task, demand, time.monotonic()))
                    return True
        return False

    def _idle_worker(self, task: Task) -> _Worker:
        if idle := [each for each in self.workers if not each.assignment]:
            return max(idle, key=lambda each: task.affinity in each.affinities)
        self.workers.append(_Worker())
        return self.workers[-1]


@contextmanager
def _failing(demand: Demand) -> Iterator[None]:
    """An error ends this demand alone, since the scheduler's thread serves everybody."""
    try:
        yield
    except Exception as error:
        log.exception("A task failed in the server.")
        demand.error = str(error) or type(error).__name__


@cached({}, condition=threading.Condition())
def server_scheduler() -> Scheduler:
    threadpool_limits(BLAS_THREADS)  # For the little that the pages compute themselves.
    return Scheduler()
