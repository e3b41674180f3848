"""A job: the unit that is computed, cached and counted in the progress."""

import math
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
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

    @abstractmethod
    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        """The job's result on the split of its seed."""


class Chain(NamedTuple):
    """Jobs of which each continues the one before. They go to a worker together."""

    jobs: Sequence[Job]
    earlier: Earlier = ()


def execute(
    splits: Splits, chain: Chain, seconds: float = math.inf, on_step: StepCallback = None
) -> list[JobResult]:
    """The results of the chain's first job, and of those that start within so many seconds.

    They are timed, and have the same BLAS threads everywhere.
    """
    results, earlier, deadline = [], list(chain.earlier), time.perf_counter() + seconds
    with _thread_pools(len(sys.modules)).limit(limits=BLAS_THREADS):
        for job in chain.jobs:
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
