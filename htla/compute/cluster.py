"""A Dask cluster as the workers of a pool."""

import logging
import math
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from functools import partial
from typing import Any

import dask.config
from distributed import Client, KilledWorker

from htla.compute import worker
from htla.compute.executors import Pending, Worker, pack
from htla.compute.job import Earlier, Job
from htla.compute.splits import Splits
from htla.errors import InputError

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10
MIN_WORKERS = 8  # Jobs are handed out for this many, so that workers that join later find some.


class _DaskWorker(Worker):
    """Whichever worker the cluster chooses. So the corpus goes along, and all the jobs are done."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def submit(self, splits: Splits, jobs: Sequence[Job], earlier: Earlier) -> Pending:
        corpus = splits.corpus.content.key, pack(splits, level=1)
        # Bound here, or Dask would search the jobs and the records for tasks of its own.
        compute = partial(worker.compute, 0, worker.VERSION, *corpus, jobs, earlier, math.inf)
        return self._executor.submit(compute)


@contextmanager
def connect(address: str) -> Iterator[Sequence[Worker]]:
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}.") from None
    # A large corpus travels in the graph, since scattered data is lost with its worker.
    quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})
    with client, quiet:
        threads = sum(client.nthreads().values())
        if not threads:
            log.warning("The cluster has no workers yet. Waiting for one.")
        executor = client.get_executor(pure=False)
        try:  # Two a thread, so that none waits for its next job.
            yield [_DaskWorker(executor) for _ in range(2 * max(threads, MIN_WORKERS))]
        except KilledWorker:
            raise InputError("One fit killed several workers, perhaps for memory.") from None
        except (CancelledError, OSError):
            raise InputError(f"The scheduler at {address} was lost.") from None
        except ImportError as error:
            raise InputError(f"{error} on the cluster: install htla on all of it.") from None
