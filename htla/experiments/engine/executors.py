"""Where a study's cells are computed: here, in other processes, or on a Dask cluster."""

import pickle
import time
import zlib
from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from htla.completion.solution import StepCallback
from htla.datasets import Corpus
from htla.datasets.corpus import CorpusContent
from htla.errors import InputError
from htla.experiments.engine.cache import code_version
from htla.experiments.splits import Splits
from htla.numerics import BLAS_THREADS

Record = dict[str, Any]


class Cell(Hashable, Protocol):
    """An independent piece of a study: a frozen dataclass whose fields decide its records."""

    @property
    def seed(self) -> int: ...

    def compute(self, splits: Splits, on_step: StepCallback) -> list[Record]: ...


class Finished(NamedTuple):
    cell: Cell
    records: list[Record]
    seconds: float


@dataclass(frozen=True)
class Execution:
    jobs: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.jobs, int) and (self.jobs == -1 or 1 <= self.jobs <= 1_000)):
            raise InputError(f"jobs must be from 1 to 1,000, or -1 for all cores, not {self.jobs}.")
        if self.scheduler and self.jobs != 1:
            raise InputError("Give either jobs or a scheduler: a cluster has its own workers.")

    def compute(
        self, splits: Splits, cells: Sequence[Cell], on_step: StepCallback
    ) -> Iterator[Finished]:
        """In the order that they finish. `on_step` reaches only cells that are computed here."""
        if self == HERE or not cells:
            yield from (_compute(splits, cell, on_step) for cell in cells)
            return

        # Each cell travels with its split, so a worker needs no data, and any can replace another.
        @lru_cache(maxsize=1)
        def parcel(seed: int) -> bytes:
            return zlib.compress(pickle.dumps(splits.corpus.content.split(seed)), level=1)

        calls = (
            delayed(_compute_elsewhere)(code_version(), parcel(splits.own(cell.seed)), cell)
            for cell in cells
        )
        with self._backend():
            yield from Parallel(return_as="generator_unordered", batch_size=1)(calls)

    def _backend(self) -> AbstractContextManager[None]:
        if not self.scheduler:
            return _processes(self.jobs)
        try:
            from htla.experiments.engine.cluster import connected
        except ImportError:
            raise InputError(
                'A scheduler needs Dask: install the extra, "htla[cluster]".'
            ) from None
        return connected(self.scheduler)


HERE = Execution()


@contextmanager
def _processes(jobs: int) -> Iterator[None]:
    try:
        with parallel_config("loky", n_jobs=jobs, inner_max_num_threads=BLAS_THREADS):
            yield
    except BrokenExecutor:
        raise InputError("A worker died, perhaps for lack of memory: try fewer jobs.") from None


def _compute(splits: Splits, cell: Cell, on_step: StepCallback) -> Finished:
    started = time.perf_counter()
    with threadpool_limits(BLAS_THREADS):
        records = cell.compute(splits, on_step)
    return Finished(cell, records, time.perf_counter() - started)


def _compute_elsewhere(version: str, parcel: bytes, cell: Cell) -> Finished:
    if version != code_version():
        raise InputError("A worker has another version of htla: install the same one everywhere.")
    return _compute(_unpacked(parcel), cell, None)


@lru_cache(maxsize=1)
def _unpacked(parcel: bytes) -> Splits:
    rows = pickle.loads(zlib.decompress(parcel))
    return Splits(
        Corpus("", "", "", ("", ""), False, CorpusContent("", lambda seed: rows, fixed=True))
    )
