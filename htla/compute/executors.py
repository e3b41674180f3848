"""Where jobs are computed: in this process, in worker processes, or on a Dask cluster."""

import pickle
import signal
import threading
import zlib
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol

import loky
from cachetools import LRUCache, cached

from htla.compute.cache import code_version
from htla.compute.job import Chain, JobResult, execute
from htla.compute.splits import Splits
from htla.datasets import Corpus
from htla.datasets.corpus import CorpusContent
from htla.errors import InputError

REPORT_SECONDS = 0.2  # How often results reach the progress and the cache from this process.
IDLE_SECONDS = 300  # A worker waits this long for another experiment.
MAX_WORKER_DOCUMENTS = 10_000  # In the featurized splits that a worker keeps between jobs.

Pending = futures.Future[list[JobResult]]


class Pool(NamedTuple):
    """An open executor."""

    submit: Callable[[Splits, Chain], Pending]
    slots: int = 1  # How many chains to hand over at a time.


class Executor(Protocol):
    def open(self) -> AbstractContextManager[Pool]:
        """The pool. Leaving the context through an exception abandons its jobs."""


@dataclass(frozen=True)
class Workers:
    """The executor that `--jobs` and `--scheduler` ask for."""

    jobs: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.jobs, int) and (self.jobs == -1 or 1 <= self.jobs <= 1_000)):
            raise InputError(f"jobs must be from 1 to 1,000, or -1 for all cores, not {self.jobs}.")
        if self.scheduler and self.jobs != 1:
            raise InputError("Give either jobs or a scheduler: a cluster has its own workers.")

    def open(self) -> AbstractContextManager[Pool]:
        if self.scheduler:
            try:
                from htla.compute.cluster import connect
            except ImportError:
                advice = 'A scheduler needs Dask: install the extra, "htla[cluster]".'
                raise InputError(advice) from None
            return connect(self.scheduler)
        if self.jobs == 1:
            return nullcontext(Pool(_execute_here))
        return _processes(loky.cpu_count() if self.jobs == -1 else self.jobs)


IN_PROCESS = Workers()


def _execute_here(splits: Splits, chain: Chain) -> Pending:
    future: Pending = futures.Future()
    future.set_result(execute(splits, chain, REPORT_SECONDS))
    return future


@contextmanager
def _processes(count: int) -> Iterator[Pool]:
    executor = loky.get_reusable_executor(
        count,
        timeout=IDLE_SECONDS,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),  # On Ctrl-C, it is this process that stops them.
        env={
            "OMP_NUM_THREADS": "1",  # For the encoder, which is loaded after BLAS is limited.
            "LOKY_MAX_MEMORY_LEAK_SIZE": "4e9",  # The splits that a worker keeps are no leak.
        },
    )
    try:
        yield remote_pool(executor, count)
    except futures.BrokenExecutor:
        raise InputError("A worker died, perhaps for lack of memory: try fewer jobs.") from None
    except BaseException:
        executor.shutdown(kill_workers=True)
        raise


def remote_pool(executor: futures.Executor, workers: int) -> Pool:
    """Each chain travels with its split, so a worker needs no data, and any can replace another."""

    @lru_cache(maxsize=2 * workers)
    def pack(splits: Splits, seed: int) -> bytes:
        return zlib.compress(pickle.dumps(splits.corpus.content.split(seed)), level=1)

    def submit(splits: Splits, chain: Chain) -> Pending:
        rows = pack(splits, splits.split_seed(chain.jobs[0].seed))
        return executor.submit(_execute_remotely, code_version(), rows, chain)

    return Pool(submit, slots=2 * workers)  # So that no worker waits for its next job.


def _execute_remotely(version: str, rows: bytes, chain: Chain) -> list[JobResult]:
    if version != code_version():
        raise InputError("A worker has another version of htla: install the same one everywhere.")
    return execute(_unpack(rows), chain)


def _documents(splits: Splits) -> int:
    return min(len(splits.corpus.content.split(0)), MAX_WORKER_DOCUMENTS)


@cached(LRUCache(MAX_WORKER_DOCUMENTS, getsizeof=_documents), lock=threading.Lock())
def _unpack(packed: bytes) -> Splits:
    rows = pickle.loads(zlib.decompress(packed))
    content = CorpusContent("", lambda seed: rows, fixed=True)
    return Splits(Corpus("", "", "", ("", ""), False, content))
