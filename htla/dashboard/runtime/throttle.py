"""A limit on redrawing, which shares a processor with the computing that it shows."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from htla.dashboard.runtime.worker import Worker

REST_PER_SECOND_DRAWN = 4
MAX_REST_SECONDS = 3.0


class Throttle:
    """Rests between redraws. On a quick computer, one is over before the timer next fires."""

    def __init__(self) -> None:
        self._rested_at = 0.0

    def rest(self, worker: Worker) -> None:
        worker.finished.wait(self._rested_at - time.monotonic())

    @contextmanager
    def drawing(self, worker: Worker | None) -> Iterator[None]:
        # Nothing delays the first result.
        earns_rest, started = bool(worker and worker.drawable.is_set()), time.monotonic()
        yield
        if earns_rest:
            now = time.monotonic()
            rest = min(REST_PER_SECOND_DRAWN * (now - started), MAX_REST_SECONDS)
            self._rested_at = now + rest
