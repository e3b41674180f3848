"""The runs behind the main page, and what it draws of them."""

import math
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from htla.analysis.curves import Curves
from htla.dashboard.state import opening, registry
from htla.dashboard.state.view import RunSetting, View
from htla.experiments.active_run import ActiveRun
from htla.experiments.saving_run import SavingRun
from htla.reporting import round_text, warnings
from htla.reporting.charts.accuracy import accuracy_spec
from htla.reporting.charts.style import Spec
from htla.settings import DMMC

MIN_SHOWN_SEEDS = 3  # Two seeds' interval would cover the chart, so the first stays alone.


class Drawing(NamedTuple):
    figure: Spec
    texts: list[dict[str, str]]  # For each round.
    warnings: list[str]


class ViewRuns:
    """A view's curves, the other setting's, the refined model's, and the view's savings."""

    def __init__(self, view: View, other: RunSetting | None) -> None:
        self._view, self.curves = view, registry.run(ActiveRun, view)
        self.own_metric = self.curves.splits.corpus.content.metric
        self.metric: str = view.metric or self.own_metric
        self.before = registry.run(ActiveRun, view.with_setting(other)) if other else None
        self.changes = view.changes_from(other, view.data) if other else ""
        pool = self.curves.on_offer()
        self.last_round = min(view.rounds, math.ceil(pool / view.k))
        self._budget = min(view.k * self.last_round, pool)
        self.works = list(filter(None, (self.curves, self.before)))

    @cached_property
    def saving(self) -> SavingRun:
        return registry.run(SavingRun, self._view)

    @cached_property
    def refined(self) -> ActiveRun | None:
        if self._view.model != DMMC:
            return None
        return registry.run(ActiveRun, opening.with_refined_model(self._view))

    def version(self) -> tuple[object, bool, bool]:
        """A value that changes whenever there is more to draw."""
        seeds = _shown_seeds(self.curves)
        # Curves of other seeds would differ by more than most settings do.
        has_before = self.before and {*(seeds or [0])} <= {*self.before.finished_seeds()}
        has_saving = self.curves.complete and self.saving.complete
        return seeds or len(self.curves.results), bool(has_before), has_saving

    def drawing(self) -> Drawing:
        """The chart and the sentences as they stand. A class that looks at one run shares them."""
        view, version = self._view, self.version()
        key = (version, self.before and self.before.key, self.metric, view.axis, view.pin_a)
        with _locks.setdefault(self.curves, threading.Lock()):
            if (last := _drawings.get(self.curves)) is None or last[0] != key:
                last = _drawings[self.curves] = key, self._draw(*version[1:])
        return last[1]

    def _draw(self, has_before: bool, has_saving: bool) -> Drawing:
        view, seeds, by_cost = self._view, _shown_seeds(self.curves), self._view.axis == "cost"
        if has_saving:  # It has the references, and random's points for a gain at the same cost.
            curves = self.saving.curves(self.metric)
        else:
            curves = _curves_of(self.curves, self.metric, seeds)
        before = _curves_of(self.before, self.metric, seeds) if self.before and has_before else None
        figure = accuracy_spec(
            curves,
            budget=self._budget,
            before=before,
            before_name="Pinned setting" if view.pin_a else "Previous setting",
            by_cost=by_cost,
        )
        readings = round_text.readings(curves, self.last_round)
        effects = round_text.change_summaries(before, curves, by_cost) if before else {}
        nothing = round_text.Reading("No round has an accuracy yet.", "", "")
        texts = [
            readings.get(round_, nothing)._asdict() | {"effect": effects.get(round_, "")}
            for round_ in range(1, self.last_round + 1)
        ]
        messages = [] if curves.records.empty else warnings.of_rounds(curves.records, view.rounds)
        return Drawing(figure, texts, messages)


_drawings: WeakKeyDictionary[ActiveRun, tuple[object, Drawing]] = WeakKeyDictionary()
_locks: WeakKeyDictionary[ActiveRun, threading.Lock] = WeakKeyDictionary()


def _curves_of(run: ActiveRun, metric: str, seeds: Sequence[int]) -> Curves:
    """A run's curves on these seeds. With none, as much as there is of the first."""
    return Curves(run.records(seeds or [run.plan.seed]), metric=metric, partial=not seeds)


def _shown_seeds(run: ActiveRun) -> tuple[int, ...]:
    finished = tuple(run.finished_seeds())
    return finished if len(finished) >= min(run.plan.seeds, MIN_SHOWN_SEEDS) else finished[:1]
