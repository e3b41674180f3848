"""Computing in the background. A worker only fills a study; it never draws."""

import logging
import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from threadpoolctl import threadpool_limits

from htla.errors import InputError
from htla.studies.agenda import Agenda, Job
from htla.studies.batch import Batch
from htla.studies.cache import Cache
from htla.studies.execution import BLAS_THREADS

log = logging.getLogger(__name__)


class _UnwantedError(Exception):
    """The view has changed, or nobody is watching."""


class Worker:
    patience = 20  # With no word from the page for this many seconds, its visitor has left.

    def __init__(self) -> None:
        self.error: str | None = None
        self.drawable, self.finished = threading.Event(), threading.Event()
        self._stopped = False
        self._heard = time.monotonic()
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._stopped = True

    def carry_on(self) -> bool:
        """Tell it that it is still wanted. False if it has already given up."""
        self._heard = time.monotonic()
        return self.finished.is_set() or not self._stopped

    def _work(self) -> None:
        raise NotImplementedError

    def _run(self) -> None:
        threadpool_limits(BLAS_THREADS)
        try:
            self._work()
        except _UnwantedError:
            return
        except Exception as error:
            if not isinstance(error, InputError):
                log.exception("A fit failed.")
            self.error = str(error) or type(error).__name__
        self.drawable.set()
        self.finished.set()

    def _check_wanted(self, *_: object) -> None:
        if self._stopped or time.monotonic() - self._heard > self.patience:
            self.stop()
            raise _UnwantedError


class RoundsWorker(Worker):
    def __init__(self, agenda: Agenda, last_round: int) -> None:
        self.agenda, self._last_round = agenda, last_round
        super().__init__()

    def _work(self) -> None:
        agenda = self.agenda
        self._perform(replace(agenda, seeds=agenda.seeds[:1]).round_jobs())
        self.drawable.set()
        self._perform(islice(agenda.reference_jobs(), 1))
        self._perform(agenda.round_jobs())
        self._perform(agenda.reference_jobs())
        self._perform(agenda.saving_jobs())
        self.finished.set()
        # Ahead of the visitor, so that the next Step is instant.
        self._perform(replace(agenda, round=min(agenda.round + 1, self._last_round)).round_jobs())

    def _perform(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            job(self._check_wanted)


class BatchWorker(Worker):
    patience = 90  # A browser runs the timers of a hidden tab only once a minute.

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        super().__init__()

    def _work(self) -> None:
        self.batch.run(cache=Cache(), on_step=self._check_wanted, on_result=self._took_result)

    def _took_result(self) -> None:
        if self.batch.progress().done:
            self.drawable.set()
        self._check_wanted()
