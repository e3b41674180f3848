"""A job: the unit that is computed, cached and counted in the progress."""

import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from threadpoolctl import ThreadpoolController

from htla.completion.solution import StepCallback
from htla.compute.splits import Splits
from htla.numerics import BLAS_THREADS

Record = dict[str, Any]
Earlier = Sequence[Record]  # The records of all the jobs that one continues, in order.


class JobResult(NamedTuple):
    """What a job gives. All of it must be JSON, since the cache holds no pickles."""

    records: list[Record]
    details: Any = None  # Whatever a page shows beyond the records.
    final: bool = False  # Whether any job that continues this one would have nothing to do.
    seconds: float = 0.0


class Job(ABC):
    """A frozen dataclass whose fields, with the data, decide its result."""

    seed: int

    @property
    def previous(self) -> "Job | None":
        """The job that this one continues."""
        return None

    @property
    def is_cacheable(self) -> bool:
        """Whether its `repr` says all that decides the result, so that the cache may keep it."""
        return True

    @property
    def affinity(self) -> Hashable:
        """Jobs that share it never run at once, and go to the worker that has the last one's fit.

        A job that continues another takes that one's.
        """
        return self

    @abstractmethod
    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        """The job's result on the split of its seed."""


def execute(
    splits: Splits, jobs: Sequence[Job], earlier: Earlier, seconds: float, on_step: StepCallback
) -> list[JobResult]:
    """The results of the first job, and of those that continue it within so many seconds.

    They are timed, and have the same BLAS threads everywhere.
    """
    results, earlier, deadline = [], list(earlier), time.perf_counter() + seconds
    with _thread_pools(len(sys.modules)).limit(limits=BLAS_THREADS):
        for job in jobs:
            started = time.perf_counter()
            result = job.compute(splits, earlier, on_step)
            results.append(result._replace(seconds=time.perf_counter() - started))
            earlier += result.records
            if result.final or time.perf_counter() > deadline:
                break
    return results


@lru_cache(maxsize=1)
def _thread_pools(imported_modules: int) -> ThreadpoolController:
    """Finding the libraries is slow, and only an import can add one."""
    return ThreadpoolController()
