"""An experiment: a set of jobs, which can be run anywhere, stopped, cached and resumed."""

import threading
from collections.abc import Callable, Container, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from typing import Any, NamedTuple

import pandas as pd

from htla.compute.cache import Cache, job_key
from htla.compute.executors import IN_PROCESS, Executor, Pending, Pool
from htla.compute.job import Chain, Job, JobResult, Record
from htla.compute.progress import Progress, Timings
from htla.compute.splits import Splits, provenance
from htla.tables.records import to_frame

ProgressCallback = Callable[[Progress], object]


class Request(NamedTuple):
    """A job in an experiment. Equal jobs are computed once, and `tags` tell their records apart."""

    job: Job
    tags: Record
    priority: tuple[float, ...] = ()  # The lowest is computed first.


class Experiment:
    """Jobs on one corpus, and their results so far. Several threads may run and read it.

    A job that continues another needs that one to be requested too, with a lower priority.
    """

    def __init__(self, splits: Splits, requests: Iterable[Request], fields: Sequence[str]) -> None:
        self.splits, self._fields = splits, fields
        self.results: dict[Job, JobResult] = {}
        self.complete = False
        self._requests: list[Request] = []
        self._pending: dict[Job, Job | None] = {}  # By priority, each with its `previous`.
        self._following: dict[Job | None, Job] = {}
        self._timings, self._lock = Timings(), threading.RLock()
        self._add(requests)
        requested = tuple((job, *tags.items()) for job, tags, _ in self._requests)
        self.key: tuple[Any, ...] = splits.corpus.spec, splits.corpus.content.key, requested

    def follow_up(self) -> Iterable[Request]:
        """Further jobs, asked for whenever all are done, so that timing cannot change which."""
        return ()

    def run(
        self,
        executor: Executor = IN_PROCESS,
        cache: Cache | None = None,
        on_progress: ProgressCallback = lambda _: None,
    ) -> pd.DataFrame:
        """All the records, after `compute`."""
        self.compute(executor, cache, on_progress)
        return self.records()

    def compute(
        self,
        executor: Executor,
        cache: Cache | None,
        on_progress: ProgressCallback = lambda _: None,
    ) -> None:
        """Compute the jobs that have no result yet.

        Any exception stops it, from `on_progress` for example. What was finished is kept, and
        another call goes on from there.
        """
        self.recall(cache)
        on_progress(self.progress())
        if self._pending or self.next_chain(cache):
            with executor.open() as pool:
                self._compute_pending(pool, cache, on_progress)

    def recall(self, cache: Cache | None) -> None:
        """Take what the cache has of the jobs asked for so far, computing nothing."""
        with self._lock:
            for job, previous in list(self._pending.items()):
                if previous not in self._pending:
                    self._recall_job(job, cache)

    def next_chain(
        self, cache: Cache | None, is_running: Callable[[Job], bool] = lambda _: False
    ) -> Chain | None:
        """The most urgent job that can start and that the cache lacks, with those that continue it.

        It may be a follow-up.
        """
        while not self.complete:
            with self._lock:
                for job, previous in list(self._pending.items()):
                    can_start = not (previous in self._pending or is_running(job))
                    if can_start and not self._recall_job(job, cache):
                        return self._chain_from(job)
                if self._pending:
                    return None
                self._add(self.follow_up())
                self.complete = not self._pending
        return None

    def _chain_from(self, job: Job) -> Chain:
        jobs, earlier = [job], list[Record]()
        while following := self._following.get(jobs[-1]):
            jobs.append(following)
        while previous := job.previous:
            earlier[:0], job = self.results[previous].records, previous
        return Chain(jobs, earlier)

    def store(self, chain: Chain, results: Sequence[JobResult], cache: Cache | None) -> None:
        """Take the results of a chain's first jobs."""
        computed = dict(zip(chain.jobs, results, strict=False))
        if cache and chain.jobs[0].is_cacheable:
            cache.put({job_key(self.splits, job): result for job, result in computed.items()})
        with self._lock:
            for job, result in computed.items():
                self.finish(job, result, computed=True)

    def progress(self) -> Progress:
        with self._lock:
            return self._timings.progress()

    def records(self, seeds: Container[int] | None = None) -> pd.DataFrame:
        """The records that are ready, of all seeds or of these, in the order of their requests."""
        about_data = provenance(self.splits.corpus)
        with self._lock:
            rows = [
                {**record, **about_data, **tags}
                for job, tags, _ in self._requests
                if job in self.results and (seeds is None or job.seed in seeds)
                for record in self.results[job].records
            ]
        return to_frame(rows, self._fields)

    def _add(self, requests: Iterable[Request]) -> None:
        added = list(requests)
        self._requests += added
        for job, _, _ in sorted(added, key=lambda request: request.priority):
            if job not in self._pending and job not in self.results:
                previous = self._pending[job] = job.previous
                self._following[previous] = job
                self._timings.expect(job)

    def _compute_pending(
        self, pool: Pool, cache: Cache | None, on_progress: ProgressCallback
    ) -> None:
        running: dict[Pending, Chain] = {}

        def is_running(job: Job) -> bool:
            return any(job == chain.jobs[0] for chain in running.values())

        while True:
            while len(running) < pool.slots and (chain := self.next_chain(cache, is_running)):
                running[pool.submit(self.splits, chain)] = chain
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                self.store(running.pop(future), future.result(), cache)
                on_progress(self.progress())

    def _recall_job(self, job: Job, cache: Cache | None) -> bool:
        """Whether the job needs no computing."""
        if job.previous in self.results and self.results[job.previous].final:
            self.finish(job, JobResult([], final=True))
        elif cache and job.is_cacheable and (stored := cache.get(job_key(self.splits, job))):
            self.finish(job, JobResult(*stored))
        return job in self.results

    def finish(self, job: Job, result: JobResult, computed: bool = False) -> None:
        """Take a job's result, which was `computed` just now or else known."""
        with self._lock:
            if job in self._pending:
                self.results[job] = result
                del self._pending[job]
                self._timings.record(job, result.seconds, computed)
