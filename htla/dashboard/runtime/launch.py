"""How worker processes are started. It imports no library, so that they can start first."""

import multiprocessing
import sys
from functools import cache
from multiprocessing import forkserver
from typing import Any


@cache
def process_context() -> Any:
    """On Linux, workers are forked from one process, which starts its imports now.

    They then share its memory, and a new one is ready at once. Elsewhere a fork is unsafe.
    """
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    forkserver.set_forkserver_preload(["htla.dashboard.runtime.calls"])
    forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")
