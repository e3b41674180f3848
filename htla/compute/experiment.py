"""An experiment: a set of jobs, which can be run anywhere, stopped, cached and resumed."""

import threading
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from htla.compute.cache import Cache
from htla.compute.executors import IN_PROCESS, Workers
from htla.compute.job import Earlier, Job, JobResult, Record
from htla.compute.pool import Pool, Visit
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
        self.stage = ""  # The title of what a job is doing, where jobs tell.
        self._requests: list[Request] = []
        self._pending: dict[Job, Job | None] = {}  # By priority, each with its `previous`.
        self._series: dict[Job | None, list[Job]] = {}  # Each job among those that it continues.
        self._timings, self._lock = Timings(), threading.RLock()
        self._add(requests)
        requested = tuple((job, *tags.items()) for job, tags, _ in self._requests)
        self.key: tuple[Any, ...] = splits.corpus.spec, splits.corpus.content.key, requested

    def follow_up(self) -> Iterable[Request]:
        """Further jobs, asked for whenever all are done, so that timing cannot change which."""
        return ()

    def run(
        self,
        workers: Workers = IN_PROCESS,
        cache: Cache | None = None,
        on_progress: ProgressCallback = lambda _: None,
    ) -> pd.DataFrame:
        """Compute the jobs that have no result yet, and give all the records.

        Any exception stops it, from `on_progress` for example. What was finished is kept, and
        another call goes on from there.
        """
        self.recall(cache)
        on_progress(self.progress())
        if self._pending or self.next_jobs(cache):
            with workers.open() as opened:
                (pool := Pool(opened)).submit(None, visit := Visit(cache, [self]))
                while visit.running:
                    pool.step()
                    on_progress(self.progress())
                if visit.error:
                    raise visit.error
        return self.records()

    def recall(self, cache: Cache | None) -> None:
        """Take what the cache has of the jobs asked for so far, computing nothing."""
        with self._lock:
            for job, previous in list(self._pending.items()):
                if previous not in self._pending:
                    self._recall_job(job, cache)

    def next_jobs(self, cache: Cache | None, busy: Container[Hashable] = ()) -> list[Job]:
        """The most urgent job that can start and that the cache lacks, and those that continue it.

        It may be a follow-up, and its affinity is not `busy`.
        """
        while not self.complete:
            with self._lock:
                for job, previous in list(self._pending.items()):
                    can_start = previous not in self._pending and self.affinity(job) not in busy
                    if can_start and not self._recall_job(job, cache):
                        return self._series[job][self._series[job].index(job) :]
                if self._pending:
                    break
                self._follow_up_if_done()
        return []

    def affinity(self, job: Job) -> Hashable:
        return self.splits.corpus.content.key, self._series[job][0].affinity

    def earlier(self, job: Job) -> Earlier:
        before = self._series[job][: self._series[job].index(job)]
        return [record for each in before for record in self.results[each].records]

    def store(self, results: Mapping[Job, JobResult], cache: Cache | None = None) -> None:
        """Take results that were computed just now."""
        if cache:
            cache.put(self.splits, results)
        with self._lock:
            for job, result in results.items():
                self.finish(job, result, computed=True)
            self._follow_up_if_done()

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
                self._series[job] = self._series.get(previous, [])
                self._series[job].append(job)
                self._timings.expect(job)

    def _follow_up_if_done(self) -> None:
        if not (self._pending or self.complete):
            self._add(self.follow_up())
            self.complete = not self._pending

    def _recall_job(self, job: Job, cache: Cache | None) -> bool:
        """Whether the job needs no computing."""
        if job.previous in self.results and self.results[job.previous].final:
            self.finish(job, JobResult([], final=True))
        elif cache and (stored := cache.get(self.splits, job)):
            self.finish(job, stored)
        return job in self.results

    def finish(self, job: Job, result: JobResult, computed: bool = False) -> None:
        """Take a job's result, which was `computed` just now or else known."""
        with self._lock:
            if job in self._pending:
                self.results[job] = result
                del self._pending[job]
                self._timings.record(job, result.seconds, computed)
