"""How worker processes are started. It imports no library, so that they can start first."""

import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import forkserver, resource_tracker
from types import ModuleType

SPAWN = "loky"  # Its kind of `spawn` is safe in any program, on any system.
OPEN_FILES = 10_000  # A worker takes nine, and macOS allows 256 unless asked for more.


def preload(modules: Sequence[str]) -> str:
    """Start importing these for workers to fork from, where that is safe. Gives the start method.

    Forked workers share their memory, and a new one is ready at once.
    """
    if sys.platform != "linux":
        return SPAWN
    forkserver.set_forkserver_preload(list(modules))
    with starting():
        forkserver.ensure_running()
    return "forkserver"


@contextmanager
def starting() -> Iterator[None]:
    """Processes started in here ignore Ctrl-C and SIGTERM, since it is this one that stops them.

    They also do not import `__main__`, which under Streamlit is a page.
    """
    with ExitStack() as undo:
        if sys.platform != "win32":
            import resource

            allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
            with suppress(ValueError, OSError):
                files = max(allowed, min(OPEN_FILES, most))
                resource.setrlimit(resource.RLIMIT_NOFILE, (files, most))
            resource_tracker.ensure_running()  # Its start would unblock the signals.
            blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, blocked)
        undo.callback(sys.modules.update, __main__=sys.modules["__main__"])
        sys.modules["__main__"] = ModuleType("__main__")
        yield
