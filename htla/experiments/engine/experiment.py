"""A study as a list of independent cells, which can be stopped, cached and resumed."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import pandas as pd

from htla.completion.solution import StepCallback
from htla.experiments.agenda import Job
from htla.experiments.engine.cache import Cache
from htla.experiments.engine.executors import HERE, Cell, Execution, Finished, Record
from htla.experiments.splits import Splits, provenance
from htla.io.records import to_frame

FEWEST_TIMINGS = 3


class Request(NamedTuple):
    """Equal cells are computed once, and `tags` tell their records apart."""

    cell: Cell
    tags: Record
    turn: tuple[float, ...]  # The lowest is computed first.


class Progress(NamedTuple):
    done: int
    total: int
    seconds_left: float | None  # None until enough has been timed.


class Experiment:
    """One thread may run it while others read."""

    def __init__(self, splits: Splits, wanted: Sequence[Request], fields: Sequence[str]) -> None:
        self.splits, self.wanted, self._fields = splits, tuple(wanted), fields
        in_turn = sorted(self.wanted, key=lambda each: each.turn)
        self._cells = list(dict.fromkeys(each.cell for each in in_turn))
        self._finished: dict[Cell, Finished] = {}
        self._pace = 1.0  # Seconds on the clock for each second of computation.

    def run(
        self,
        execution: Execution = HERE,
        cache: Cache | None = None,
        on_result: Callable[[], object] = lambda: None,
    ) -> pd.DataFrame:
        """Compute what is missing, and give all the records. `on_result` may raise to stop."""
        for cell in self._pending():
            self._recall(cell, cache)
        on_result()

        started, worked = time.perf_counter(), 0.0
        for finished in execution.compute(self.splits, self._pending(), None):
            worked += finished.seconds
            self._pace = (time.perf_counter() - started) / worked
            self._keep(finished, cache)
            on_result()
        return self.records()

    def jobs(self, cache: Cache | None) -> Iterator[Job]:
        """The same work in this process, a cell at a time, for workers that take turns at it."""

        def job(cell: Cell, on_step: StepCallback) -> None:
            if not self._recall(cell, cache):
                self._keep(next(HERE.compute(self.splits, [cell], on_step)), cache)

        for cell in [cell for cell in self._pending() if not self._recall(cell, cache)]:
            if cell not in self._finished:
                yield partial(job, cell)

    @property
    def done(self) -> int:
        return len(self._finished)

    def records(self) -> pd.DataFrame:
        """Those that are ready, in the order in which they are wanted."""
        about = provenance(self.splits.corpus)
        rows = [
            {**record, **about, **tags}
            for cell, tags, _ in self.wanted
            if cell in self._finished
            for record in self._finished[cell].records
        ]
        return to_frame(rows, self._fields)

    def progress(self) -> Progress:
        """A cell is expected to take as long as its like did on other seeds."""
        finished, timings = list(self._finished.values()), defaultdict(list)
        if len(finished) < FEWEST_TIMINGS:
            return Progress(len(finished), len(self._cells), None)
        for cell, _, seconds in finished:
            timings[_kind(cell)].append(seconds)
        usual = [fmean(each.seconds for each in finished)]
        left = sum(fmean(timings.get(_kind(cell), usual)) for cell in self._pending())
        return Progress(len(finished), len(self._cells), left * self._pace)

    def _recall(self, cell: Cell, cache: Cache | None) -> bool:
        """Whether it is finished, or was in the cache."""
        if cell not in self._finished and cache and (stored := cache.get(self._key(cell))):
            self._finished[cell] = Finished(cell, *stored)
        return cell in self._finished

    def _keep(self, finished: Finished, cache: Cache | None) -> None:
        if cache:
            cache.put(self._key(finished.cell), finished[1:])
        self._finished[finished.cell] = finished

    def _key(self, cell: Cell) -> str:
        return f"{self.splits.corpus.content.key} {cell!r}"

    def _pending(self) -> list[Cell]:
        return [cell for cell in self._cells if cell not in self._finished]


def _kind(cell: Any) -> Any:
    return replace(cell, seed=0)
