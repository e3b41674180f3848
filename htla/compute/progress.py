"""How far an experiment has come, and how long the rest will take."""

import time
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from htla.wording import plural

MIN_TIMINGS = 3
PACE_JOBS = 30  # The pace is that of the latest jobs, since the workers are shared.
_UNITS = ("hour", 3_600), ("minute", 60), ("second", 1)


class Progress(NamedTuple):
    done: int
    total: int  # It grows when an experiment asks for more jobs.
    seconds_left: float | None  # None until enough jobs have been timed.

    @classmethod
    def sum(cls, parts: Sequence["Progress"]) -> "Progress":
        """The progress of several experiments together."""
        done, total, seconds = zip(*parts, strict=True)
        return cls(sum(done), sum(total), None if None in seconds else sum(seconds))

    @property
    def share(self) -> float:
        return self.done / self.total if self.total else 1.0

    def __str__(self) -> str:
        text, seconds = f"{self.done:,} of {self.total:,} done", self.seconds_left
        if seconds is None or self.done == self.total:
            return text
        unit, size = next((entry for entry in _UNITS if seconds >= 2 * entry[1]), _UNITS[-1])
        return f"{text}, about {plural(max(seconds / size, 1), unit)} left"


class Timings:
    """A job is expected to take as long as the same job did on other seeds."""

    def __init__(self) -> None:
        self._latest: deque[tuple[float, float]] = deque(maxlen=PACE_JOBS)  # End, and seconds.
        self._requested: Counter[Any] = Counter()
        self._done: Counter[Any] = Counter()
        self._seconds: dict[Any, float] = {}

    def expect(self, job: Any) -> None:
        self._requested[replace(job, seed=0)] += 1

    def record(self, job: Any, seconds: float, computed: bool = False) -> None:
        """Note a job's seconds. One that was `computed` just now also sets the pace."""
        if computed:
            self._latest.append((time.monotonic(), seconds))
        kind = replace(job, seed=0)
        self._done[kind] += 1
        self._seconds[kind] = self._seconds.get(kind, 0) + seconds

    def progress(self) -> Progress:
        done, total = self._done.total(), self._requested.total()
        if done < MIN_TIMINGS:
            return Progress(done, total, None)
        overall = sum(self._seconds.values()) / done
        means = {kind: seconds / self._done[kind] for kind, seconds in self._seconds.items()}
        remaining = (self._requested - self._done).items()
        seconds = sum(count * means.get(kind, overall) for kind, count in remaining)
        return Progress(done, total, seconds * self._pace())

    def _pace(self) -> float:
        """Seconds on the clock for each second of computation."""
        if len(self._latest) < MIN_TIMINGS:
            return 1.0
        ends, seconds = zip(*self._latest, strict=True)
        return float((ends[-1] - ends[0]) / max(sum(seconds[1:]), 1e-9))
