"""Computing in the background. A worker only fills what visitors share; it never draws."""

import logging
import threading
from collections.abc import Callable, Iterable

from htla.dashboard.runtime.job_queue import JobQueue
from htla.errors import InputError
from htla.experiments.agenda import Job

log = logging.getLogger(__name__)


class _UnwantedError(Exception):
    """The view has changed, or the visitor has left."""


class Worker:
    def __init__(
        self, work: Callable[["Worker"], None], turns: JobQueue, watched: Callable[[], bool]
    ) -> None:
        """`work` calls `perform`. It may set `drawable` and `finished` before it ends."""
        self.error: str | None = None
        self.ahead = 0  # In the queue.
        self.drawable, self.finished = threading.Event(), threading.Event()
        self.drawn = threading.Event()
        self._turns, self._watched, self._stopped = turns, watched, False
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def stop(self) -> None:
        self._stopped = True

    @property
    def gave_up(self) -> bool:
        return self._stopped and not self.finished.is_set()

    def perform(self, topic: object, jobs: Iterable[Job]) -> None:
        for job in jobs:
            with self._turns.turn(topic, self._wait):
                self._wait(0)
                job(self._check_wanted)

    def _run(self, work: Callable[["Worker"], None]) -> None:
        try:
            work(self)
        except _UnwantedError:
            return
        except Exception as error:
            if not isinstance(error, InputError):
                log.exception("A fit failed.")
            self.error = str(error) or type(error).__name__
        self.drawable.set()
        self.finished.set()

    def _wait(self, ahead: int) -> None:
        self.ahead = ahead
        self._check_wanted()

    def _check_wanted(self, *_: object) -> None:
        if self._stopped or not self._watched():
            self.stop()
            raise _UnwantedError
