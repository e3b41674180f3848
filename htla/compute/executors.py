"""Where jobs are computed: in this process, in loky's processes, or on a Dask cluster."""

import pickle
import threading
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from multiprocessing import Pipe, get_context
from typing import Any

import loky
from cachetools import LRUCache, cached

from htla.compute import launch, worker
from htla.compute.job import Earlier, Job, JobResult, execute
from htla.compute.splits import Splits
from htla.errors import InputError
from htla.settings import MAX_JOBS

TURN_SECONDS = 0.3  # Jobs that continue one another go on for so long, and then report.
IDLE_SECONDS = 300  # A command's process waits this long for another experiment.

Pending = Future[list[JobResult]]

# Kept until the exit. A queue's daemon thread would else free its semaphores, and could be cut off
# halfway, which the resource tracker reports as a leak.
_killed_queues: list[object] = []


class Worker:
    """One of a pool's workers. This kind computes at once, in the calling thread."""

    def submit(self, splits: Splits, jobs: Sequence[Job], earlier: Earlier) -> Pending:
        """The results of the first job, and perhaps of some that continue it."""
        future: Pending = Future()
        future.set_result(execute(splits, jobs, earlier, TURN_SECONDS, None))
        return future

    def cancel(self) -> None:
        """Stop the job at its next solver step."""

    def new_stage(self) -> str:
        """The title of the stage that the job has begun since the last look, if any."""
        return ""


class ProcessWorker(Worker):
    """A process with an executor of its own, so that its end costs no other worker anything.

    It starts with its first job. In the `background` it has a low priority, and never idles out.
    """

    def __init__(self, start_method: str = launch.SPAWN, *, background: bool = False) -> None:
        self._context, self._background = get_context(start_method), background
        self._executor: Any = None
        self._turn = self._cancelled_turn = 0
        self._sent: set[str] = set()  # The corpora that it should still have.

    def submit(self, splits: Splits, jobs: Sequence[Job], earlier: Earlier) -> Pending:
        if self._executor:
            with suppress(BrokenExecutor):
                return self._submit(splits, jobs, earlier)
        self._start()
        return self._submit(splits, jobs, earlier)

    def cancel(self) -> None:
        if self._cancelled_turn != self._turn:
            self._cancelled_turn = self._turn
            self._connection.send(self._turn)

    def new_stage(self) -> str:
        title = ""
        while self._connection.poll():
            title = self._connection.recv()
        return title

    def kill(self) -> None:
        if self._executor:
            _killed_queues.append(self._executor._call_queue)
            self._executor.shutdown(wait=False, kill_workers=True)

    def _start(self) -> None:
        self._connection, theirs = Pipe()
        executor = loky.ProcessPoolExecutor(
            max_workers=1,
            timeout=None if self._background else IDLE_SECONDS,
            context=self._context,
            initializer=worker.start,
            initargs=(theirs, self._background),
            env=worker.ENVIRONMENT,  # Only loky's own start method sets it before the imports.
        )
        with launch.starting():
            executor.submit(int)  # The process starts with the first call.
        self._executor, self._sent = executor, set()
        if self._background:  # Before loky's own hook, which would wait for the end of a fit.
            threading._register_atexit(self.kill)  # type: ignore[attr-defined]

    def _submit(self, splits: Splits, jobs: Sequence[Job], earlier: Earlier) -> Pending:
        def forget_corpus(done: Pending) -> None:
            if isinstance(done.exception(), worker.MissingCorpus):
                self._sent.discard(key)

        key = splits.corpus.content.key
        corpus = b"" if key in self._sent else pack(splits, level=0)
        self._sent.add(key)
        self._turn += 1
        future: Pending = self._executor.submit(
            worker.compute, self._turn, worker.VERSION, key, corpus, jobs, earlier, TURN_SECONDS
        )
        future.add_done_callback(forget_corpus)
        return future


@cached(
    LRUCache(1), key=lambda splits, level: (splits.corpus.content.key, level), lock=threading.Lock()
)
def pack(splits: Splits, level: int) -> bytes:
    """The corpus as it travels, compressed at this level. So a worker needs no data of its own."""
    return zlib.compress(pickle.dumps(splits.corpus), level)


@dataclass(frozen=True)
class Workers:
    """The workers that `jobs` and `scheduler` ask for."""

    jobs: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.jobs, int) and (self.jobs == -1 or 1 <= self.jobs <= MAX_JOBS)):
            allowed = f"from 1 to {MAX_JOBS:,}, or -1 for all cores"
            raise InputError(f"jobs must be {allowed}, not {self.jobs}.")
        if self.scheduler and self.jobs != 1:
            raise InputError("Give either jobs or a scheduler: a cluster has its own workers.")

    def open(self) -> AbstractContextManager[Sequence[Worker]]:
        """The workers. Leaving the context through an exception abandons their jobs."""
        if self.scheduler:
            try:
                from htla.compute.cluster import connect
            except ImportError:
                advice = 'A scheduler needs Dask: install the extra, "htla[cluster]".'
                raise InputError(advice) from None
            return connect(self.scheduler)
        if self.jobs == 1:
            return nullcontext([Worker()])
        return _processes(loky.cpu_count() if self.jobs == -1 else self.jobs)


IN_PROCESS = Workers()
_idle: list[ProcessWorker] = []  # From earlier experiments, since a start takes seconds.
_idle_lock = threading.Lock()


@contextmanager
def _processes(count: int) -> Iterator[Sequence[Worker]]:
    with _idle_lock:
        workers = [_idle.pop(0) if _idle else ProcessWorker(launch.SPAWN) for _ in range(count)]
    try:
        yield workers
    except BaseException as error:
        for each in workers:
            each.kill()
        if isinstance(error, BrokenExecutor):
            raise InputError(f"{error} Try fewer jobs.") from None
        raise
    with _idle_lock:
        _idle[:0] = workers
