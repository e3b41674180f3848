"""The server's worker processes, shared fairly among its visitors.

One thread hands out the tasks, each to the visitor who has used the workers least of late. There
is a worker for each core, and a spare one for a visitor who has none. See docs/development.md.
"""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Hashable
from contextlib import suppress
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
USAGE_SECONDS = 10  # How long it takes a visitor's usage to fade to 1/e.
LONG_SECONDS = 0.5  # A task that has run this long is not about to end.
POLL_SECONDS = 0.2
DIED = "A worker process died, perhaps for lack of memory."


class _Assignment(NamedTuple):
    task: Task
    demand: Demand
    speculative: bool
    started: float


class _Worker:
    """The server's end of one worker process."""

    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        self.process = start_process(worker.serve, theirs)
        theirs.close()
        self.assignment: _Assignment | None = None
        self.interrupted = False
        self.affinities: deque[Hashable] = deque(maxlen=1_000)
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
        self.news = threading.Condition()  # Notified whenever a task has ended.
        self._demands: dict[Hashable, Demand] = {}  # By visitor.
        self._bell, self._ring = Pipe(duplex=False)
        self._rung = self._closed = False
        self._thread = threading.Thread(target=self._run, name="scheduler", daemon=True)
        self._thread.start()

    def submit(self, visitor: Hashable, demand: Demand | None) -> None:
        """Make this the visitor's one demand. What only the last one wanted is interrupted."""
        with self.news:
            if self._demands.get(visitor) is demand:
                return
            self._demands.pop(visitor, None)
            if demand:
                self._demands[visitor] = demand
            if not self._rung:
                self._rung = True
                self._ring.send(None)

    def waiting_visitors(self) -> int:
        return sum(demand.running for demand in list(self._demands.values()))

    def close(self) -> None:
        self._closed = True
        self._thread.join()
        for each in self.workers:
            each.process.kill()
            each.process.join()

    def _run(self) -> None:
        last = time.monotonic()
        while not self._closed:
            ready = wait([self._bell, *(each.connection for each in self.workers)], POLL_SECONDS)
            now = time.monotonic()
            demands = self._watched_demands()
            self._charge(demands, now - last)
            last = now
            for each in [each for each in self.workers if each.connection in ready]:
                self._receive(each)
            self._interrupt_unwanted(demands)
            while self._start_next(demands):
                pass
            with self.news:
                self.news.notify_all()

    def _watched_demands(self) -> list[Demand]:
        with self.news:
            if self._rung:
                self._rung = False
                self._bell.recv()
            self._demands = {key: d for key, d in self._demands.items() if d.is_watched()}
            return [demand for demand in self._demands.values() if not demand.error]

    @property
    def _assignments(self) -> dict[_Worker, _Assignment]:
        return {each: each.assignment for each in self.workers if each.assignment}

    def _charge(self, demands: list[Demand], seconds: float) -> None:
        for demand in demands:
            demand.usage *= math.exp(-seconds / USAGE_SECONDS)
        for assignment in self._assignments.values():
            assignment.demand.usage += seconds
            assignment.demand.speculative_seconds += seconds * assignment.speculative

    def _receive(self, sender: _Worker) -> None:
        try:
            answer = sender.connection.recv()
        except (EOFError, OSError):
            self._bury(sender)
            return
        assert sender.assignment
        task, demand, speculative, started = sender.assignment
        if isinstance(answer, Stage):
            assert isinstance(task.work, Call)
            task.work.stage = answer.title
            return
        sender.assignment, demand.task_seconds = None, time.monotonic() - started
        if not isinstance(answer, Exception):
            task.finish(answer)
        elif not isinstance(answer, Interruption):
            demand.fail(str(answer), speculative)

    def _bury(self, dead: _Worker) -> None:
        """Its task is tried once more, in a new worker."""
        self.workers.remove(dead)
        dead.process.join()
        if dead.assignment:
            task, demand, speculative, _ = dead.assignment
            log.warning(DIED)
            if speculative or task.key in demand.deaths:
                demand.fail(f"{DIED} So did the next one, on the same fit.", speculative)
            else:
                demand.deaths.append(task.key)

    def _interrupt_unwanted(self, demands: list[Demand]) -> None:
        running = [demand for demand in demands if demand.running]
        for each, (task, demand, speculative, _) in self._assignments.items():
            still_idle = speculative and demand in demands and not running
            if not (still_idle or any(task.work in other.works for other in running)):
                each.interrupt()

    def _start_next(self, demands: list[Demand]) -> bool:
        """Start the next task in turn, if there is one and a worker for it."""
        assignments = self._assignments.values()
        served = {assignment.demand for assignment in assignments}
        busy = {assignment.task.key for assignment in assignments}
        running = sorted((each for each in demands if each.running), key=lambda each: each.usage)
        unserved = [each for each in running if each not in served]
        # Long tasks get the cores' workers only, so that the spare one is soon free again.
        long_tasks = sum(each.demand.task_seconds > LONG_SECONDS for each in assignments)
        for_spare = self._quick(unserved) if long_tasks >= self.cores else unserved
        for demand in running:
            demand.queued = demand in unserved and len(assignments) >= self.cores
        if len(assignments) > self.cores:
            self._make_room(self._quick(unserved), busy)
            return False
        for demand in running if len(assignments) < self.cores else for_spare:
            if self._start(demand, busy):
                demand.queued = False
                return True
        # Speculation leaves a core free, for the next click.
        if any(each.running for each in running) or len(assignments) >= max(self.cores - 1, 1):
            return False
        by_turn = sorted(demands, key=lambda each: each.speculative_seconds)
        return any(self._start(demand, busy, speculative=True) for demand in by_turn)

    def _quick(self, demands: list[Demand]) -> list[Demand]:
        """Those whose tasks are short, or short beside every running one, so that none starves."""
        latest = max(assignment.started for assignment in self._assignments.values())
        limit = max(LONG_SECONDS, (time.monotonic() - latest) / 2)
        return [demand for demand in demands if demand.task_seconds <= limit]

    def _make_room(self, queued: list[Demand], busy: set[Hashable]) -> None:
        """If every worker is on a long task, the latest gives way. The others always finish."""
        latest, (_, holder, _, started) = max(self._assignments.items(), key=lambda a: a[1].started)
        if time.monotonic() - started > LONG_SECONDS and any(
            demand.usage < holder.usage / 2 and demand.next_task(busy) for demand in queued
        ):
            latest.interrupt()

    def _start(self, demand: Demand, busy: set[Hashable], speculative: bool = False) -> bool:
        try:
            if not (
                task := (demand.next_speculative_task if speculative else demand.next_task)(busy)
            ):
                return False
            self._idle_worker(task).assign(_Assignment(task, demand, speculative, time.monotonic()))
        except Exception as error:  # This thread serves everybody, so it must go on.
            log.exception("A task could not start.")
            demand.fail(str(error) or type(error).__name__, speculative)
            return False
        return True

    def _idle_worker(self, task: Task) -> _Worker:
        if idle := [each for each in self.workers if not each.assignment]:
            return max(idle, key=lambda each: task.affinity in each.affinities)
        self.workers.append(_Worker())
        return self.workers[-1]


@cached({}, condition=threading.Condition())
def server_scheduler() -> Scheduler:
    threadpool_limits(BLAS_THREADS)  # For the little that the pages compute themselves.
    return Scheduler()
