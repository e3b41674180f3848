"""The queue in which visitors' workers take turns at the processor, a job at a time."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

POLL_SECONDS = 0.25


@dataclass(eq=False)
class _Ticket:
    key: Hashable


class JobQueue:
    """A queue for a few slots, first come first served. Turns with the same key never overlap."""

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._changed = threading.Condition()
        self._running: set[Hashable] = set()
        self._waiting: list[_Ticket] = []

    @contextmanager
    def turn(
        self, key: Hashable, on_wait: Callable[[int], None] = lambda _: None
    ) -> Iterator[None]:
        """Wait for a slot. `on_wait` hears how many jobs are ahead, and may raise to leave."""
        ticket = _Ticket(key)
        with self._changed:
            self._waiting.append(ticket)
            try:
                while not self._is_next(ticket):
                    on_wait(self._ahead(ticket))
                    self._changed.wait(POLL_SECONDS)
                self._running.add(ticket.key)
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._running.remove(ticket.key)
                self._changed.notify_all()

    def _is_next(self, ticket: _Ticket) -> bool:
        free = (other for other in self._waiting if other.key not in self._running)
        return len(self._running) < self.slots and next(free, None) is ticket

    def _ahead(self, ticket: _Ticket) -> int:
        if ticket.key in self._running:
            return 0
        earlier = {other.key for other in self._waiting[: self._waiting.index(ticket)]}
        return len((earlier | self._running) - {ticket.key})


# Two at the least, so that one long fit cannot hold everybody up.
EXPERIMENTS = JobQueue(max(2, (os.cpu_count() or 1) - 1))
# A lesson's fits are few and short, and never wait behind another experiment.
LESSONS = JobQueue(1)
INSIDE = JobQueue(2)  # Likewise, for the small rounds that are taken apart.
