"""The queue in which visitors' workers take turns at the processor, a fit at a time."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

POLL_SECONDS = 0.25


@dataclass(eq=False)
class _Ticket:
    topic: int


class JobQueue:
    """First come, first served. Turns on one topic never overlap, so no work is done twice."""

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._changed = threading.Condition()
        self._running: set[int] = set()
        self._waiting: list[_Ticket] = []

    @contextmanager
    def turn(
        self, topic: object, on_wait: Callable[[int], None] = lambda _: None
    ) -> Iterator[None]:
        """`on_wait` hears how many other topics are ahead. It may raise, to leave the queue."""
        ticket = _Ticket(id(topic))
        with self._changed:
            self._waiting.append(ticket)
            try:
                while not self._is_next(ticket):
                    on_wait(self._ahead(ticket))
                    self._changed.wait(POLL_SECONDS)
                self._running.add(ticket.topic)
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._running.remove(ticket.topic)
                self._changed.notify_all()

    def _is_next(self, ticket: _Ticket) -> bool:
        free = (each for each in self._waiting if each.topic not in self._running)
        return len(self._running) < self.slots and next(free, None) is ticket

    def _ahead(self, ticket: _Ticket) -> int:
        if ticket.topic in self._running:
            return 0
        earlier = {each.topic for each in self._waiting[: self._waiting.index(ticket)]}
        return len((earlier | self._running) - {ticket.topic})


# Two at the least, so that one long fit cannot hold everybody up.
EXPERIMENTS = JobQueue(max(2, (os.cpu_count() or 1) - 1))
# A lesson's fits are few and short, and never wait behind a study.
LESSONS = JobQueue(1)
INSIDE = JobQueue(2)  # Likewise, for the small rounds that are taken apart.
