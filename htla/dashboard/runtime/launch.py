"""How worker processes are started. It imports no library, so that they can start first."""

import multiprocessing
import sys
from collections.abc import Callable
from functools import cache
from multiprocessing import forkserver
from types import ModuleType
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


def start_process(target: Callable[..., None], *arguments: Any) -> Any:
    """A running process, which has not imported the page that Streamlit made `__main__`."""
    process = process_context().Process(target=target, args=arguments, daemon=True)
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        process.start()
    finally:
        sys.modules["__main__"] = main
    return process
