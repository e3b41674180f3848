"""A job: the unit that is computed, cached and counted in the progress."""

import sys
import time
from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any, NamedTuple

from threadpoolctl import ThreadpoolController

from htla.completion.solution import StepCallback
from htla.experiments.splits import Splits
from htla.numerics import BLAS_THREADS

Record = dict[str, Any]
Checkpoint = dict[str, Any] | None  # The state that the next job continues from.


class JobResult(NamedTuple):
    """What a job gives. All of it must be JSON, since the cache holds no pickles."""

    records: list[Record]
    details: Any = None  # Whatever a page shows beyond the records.
    checkpoint: Checkpoint = None
    final: bool = False  # Whether any job that continues this one would have nothing to do.
    seconds: float = 0.0


class Job(ABC):
    """A frozen dataclass whose fields, with the data, decide its result."""

    seed: int

    @property
    def previous(self) -> "Job | None":
        """The job that this one continues, and whose checkpoint it is given if that is kept."""
        return None

    @property
    def is_cacheable(self) -> bool:
        """Whether its `repr` says all that decides the result, so that the cache may keep it."""
        return True

    @abstractmethod
    def compute(self, splits: Splits, checkpoint: Checkpoint, on_step: StepCallback) -> JobResult:
        """The job's result on the split of its seed."""


def execute(
    splits: Splits, job: Job, checkpoint: Checkpoint, on_step: StepCallback = None
) -> JobResult:
    """A job's result in this process, timed, and with the same BLAS threads everywhere."""
    started = time.perf_counter()
    with _thread_pools(len(sys.modules)).limit(limits=BLAS_THREADS):
        result = job.compute(splits, checkpoint, on_step)
    return result._replace(seconds=time.perf_counter() - started)


@lru_cache(maxsize=1)
def _thread_pools(imported_modules: int) -> ThreadpoolController:
    """Finding the libraries is slow, and only an import can add one."""
    return ThreadpoolController()
