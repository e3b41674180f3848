"""A visitor's background thread. It only fills what visitors share, and never draws."""

import logging
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TypeVar

from cachetools import LRUCache, cached

from htla.completion.solution import StepCallback
from htla.dashboard.runtime.job_queue import JobQueue
from htla.errors import InputError
from htla.experiments.engine.executors import Pool, completed
from htla.experiments.engine.job import Checkpoint, Job, JobResult, execute
from htla.experiments.splits import Splits

log = logging.getLogger(__name__)

Result = TypeVar("Result")

DRAWING_SECONDS = 0.4


class _CancelledError(Exception):
    """The view has changed, or the visitor has left."""


def _job_key(splits: Splits, job: Job, *_: object) -> Hashable:
    return splits.corpus.content.key, job


# Visitors who queued for the same job get the first one's result.
_execute_once = cached(LRUCache(16), _job_key, threading.Lock())(execute)


class Worker:
    """Calls `work` in a thread, and is the executor of the experiments that `work` runs."""

    def __init__(
        self, work: Callable[["Worker"], object], queue: JobQueue, is_watched: Callable[[], bool]
    ) -> None:
        """Start the thread. `work` may set `drawable` and `finished` before it ends."""
        self.error: str | None = None
        self.jobs_ahead = 0  # In the queue.
        self.drawable, self.finished = threading.Event(), threading.Event()
        self.drawn = threading.Event()
        self._queue, self._is_watched, self._stopped = queue, is_watched, False
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def stop(self) -> None:
        self._stopped = True

    @property
    def cancelled(self) -> bool:
        return self._stopped and not self.finished.is_set()

    def if_running(self) -> "Worker | None":
        return None if self.finished.is_set() else self

    def offer_drawing(self, has_results: bool) -> None:
        """Let the page draw the first results, which computing on would slow by half."""
        if has_results and not self.drawable.is_set():
            self.drawable.set()
            self.drawn.wait(DRAWING_SECONDS)

    def open(self) -> AbstractContextManager[Pool]:
        return nullcontext(Pool(self._submit))

    def call(self, key: Hashable, function: Callable[[StepCallback], Result]) -> Result:
        """The function's result, in its turn. Its callback raises once the work is unwanted."""
        with self._queue.turn(key, self._note_position):
            self._note_position(0)
            return function(self._check_wanted)

    def _submit(self, splits: Splits, job: Job, checkpoint: Checkpoint) -> Future[JobResult]:
        compute = partial(_execute_once, splits, job, checkpoint)
        return completed(self.call(_job_key(splits, job), compute))

    def _run(self, work: Callable[["Worker"], object]) -> None:
        try:
            work(self)
        except _CancelledError:
            return
        except Exception as error:
            if not isinstance(error, InputError):
                log.exception("A fit failed.")
            self.error = str(error) or type(error).__name__
        self.drawable.set()
        self.finished.set()

    def _note_position(self, jobs_ahead: int) -> None:
        self.jobs_ahead = jobs_ahead
        self._check_wanted()

    def _check_wanted(self, *_: object) -> None:
        if self._stopped or not self._is_watched():
            self.stop()
            raise _CancelledError
