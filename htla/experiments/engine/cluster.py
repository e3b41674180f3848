"""A joblib backend for a Dask cluster.

joblib's own waits for ever on a task that the scheduler gives up on, and scatters arguments,
which are then lost with the worker that holds them.
"""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

import dask.config
from distributed import Client, KilledWorker
from joblib import ParallelBackendBase, parallel_config

from htla.errors import InputError

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10
FEWEST_SLOTS = 8  # Cells are handed out ahead, so workers that join later find some.


class _Backend(ParallelBackendBase):  # type: ignore[misc]
    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__(nesting_level=0)
        self._client = client

    def effective_n_jobs(self, n_jobs: int) -> int:
        return n_jobs

    def submit(self, func: Callable[[], Any], callback: Callable[[Any], None]) -> Any:
        future = self._client.submit(func, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        return future.result()


@contextmanager
def connected(address: str) -> Iterator[None]:
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}.") from None
    # A split of a full corpus is large, and is meant to travel in the graph.
    quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})
    with client, quiet:
        threads = sum(client.nthreads().values())
        if not threads:
            log.warning("The cluster has no workers yet. Waiting for one.")
        try:
            with parallel_config(_Backend(client), n_jobs=max(threads, FEWEST_SLOTS)):
                yield
        except KilledWorker:
            raise InputError("One fit killed several workers, perhaps for memory.") from None
        except (CancelledError, OSError):
            raise InputError(f"The scheduler at {address} was lost.") from None
        except ImportError as error:
            raise InputError(f"{error} on the cluster: install htla on all of it.") from None
