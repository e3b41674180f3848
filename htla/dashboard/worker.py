"""Computes one agenda in the background. It only fills the study; it never draws."""

import logging
import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from threadpoolctl import threadpool_limits

from htla.errors import InputError
from htla.studies.agenda import Agenda, Job
from htla.studies.runs import BLAS_THREADS

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 20  # With no word from the page for this long, its visitor has left.


class _UnwantedError(Exception):
    """The agenda has changed, or nobody is watching."""


class Worker:
    def __init__(self, agenda: Agenda, last_round: int) -> None:
        self.agenda = agenda
        self.error: str | None = None
        self.first_seed, self.finished = threading.Event(), threading.Event()
        self._stopped = False
        self._heard = time.monotonic()
        threading.Thread(target=self._run, args=[last_round], daemon=True).start()

    def continued(self, agenda: Agenda, last_round: int) -> "Worker":
        """This worker, told that it is still wanted; or a new one in its place."""
        self._heard = time.monotonic()
        if agenda == self.agenda and (self.finished.is_set() or not self._stopped):
            return self
        self._stopped = True
        return Worker(agenda, last_round)

    def _run(self, last_round: int) -> None:
        agenda = self.agenda
        threadpool_limits(BLAS_THREADS)
        try:
            self._perform(replace(agenda, seeds=agenda.seeds[:1]).round_jobs())
            self.first_seed.set()
            self._perform(islice(agenda.reference_jobs(), 1))
            self._perform(agenda.round_jobs())
            self._perform(agenda.reference_jobs())
            self._perform(agenda.saving_jobs())
            self.finished.set()
            # Ahead of the visitor, so that the next Step is instant.
            self._perform(replace(agenda, round=min(agenda.round + 1, last_round)).round_jobs())
        except _UnwantedError:
            pass
        except Exception as error:
            if not isinstance(error, InputError):
                log.exception("A round failed.")
            self.error = str(error) or type(error).__name__
            self.first_seed.set()
            self.finished.set()

    def _perform(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            job(self._check_wanted)

    def _check_wanted(self, *_: object) -> None:
        if self._stopped or time.monotonic() - self._heard > PATIENCE_SECONDS:
            self._stopped = True
            raise _UnwantedError
