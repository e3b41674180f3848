"""A Dask cluster as a pool of workers."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

import dask.config
from distributed import Client, KilledWorker

from htla.compute.executors import Pool, remote_pool
from htla.errors import InputError

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10
MIN_WORKERS = 8  # Jobs are handed out for this many, so that workers that join later find some.


@contextmanager
def connect(address: str) -> Iterator[Pool]:
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}.") from None
    # A large split travels in the graph, since scattered data is lost with its worker.
    quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})
    with client, quiet:
        threads = sum(client.nthreads().values())
        if not threads:
            log.warning("The cluster has no workers yet. Waiting for one.")
        try:
            yield remote_pool(client.get_executor(pure=False), max(threads, MIN_WORKERS))
        except KilledWorker:
            raise InputError("One fit killed several workers, perhaps for memory.") from None
        except (CancelledError, OSError):
            raise InputError(f"The scheduler at {address} was lost.") from None
        except ImportError as error:
            raise InputError(f"{error} on the cluster: install htla on all of it.") from None
