"""The runs behind the main page, in the order in which they are computed."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import pandas as pd

from htla.analysis.intervals import learning_curves
from htla.analysis.savings import SavingRun
from htla.config import DMMC
from htla.dashboard.state import explorer, opening, shared
from htla.dashboard.state.view import RunSetting, View
from htla.experiments.active_run import ActiveRun


class ViewRuns:
    """A view's curves and savings, the refined model's curve, and the other setting's curves."""

    def __init__(self, view: View, other: RunSetting | None) -> None:
        self._view, self._chosen = replace(view), view
        self.curves, self.saving = shared.run(ActiveRun, view), shared.run(SavingRun, view)
        self.before = shared.run(ActiveRun, view.with_setting(other)) if other else None
        self.changes = view.changes_from(other, view.data) if other else ""
        refined = [opening.with_refined_model(view)] * (view.model == DMMC)
        self.refined = shared.run(ActiveRun, refined[0]) if refined else None

        pool = self.curves.on_offer()
        self.last_round = min(view.rounds, math.ceil(pool / view.k))
        self.budget = min(view.k * self.last_round, pool)

        # One seed of each comes first, so that no sentence waits for all the curves.
        first = [shared.run(ActiveRun, replace(each, seeds=1)) for each in (view, *refined)]
        self.shown = [*first, *filter(None, (self.curves, self.before, self.refined, self.saving))]
        self._explorer = explorer.requested(self.saving)
        self.works = [*self.shown, *explorer.works(self.saving)]

    @property
    def round(self) -> int:
        """The round to show. The view keeps its own, in case a smaller k reaches it again."""
        return min(self._chosen.round, self.last_round)

    def are_current(self) -> bool:
        """Whether the view is still the same, but for which of its results it shows."""
        shown = {name: getattr(self._view, name) for name in ("round", "look")}
        is_same = replace(self._chosen, **shown) == self._view
        return is_same and explorer.requested(self.saving) is self._explorer

    def has_a_point(self) -> bool:
        """Whether the strategy that the sentences are about has its first round."""
        return bool(self.works[0].rounds(self._view.strategy[-1]))

    def drawable(self) -> list[object]:
        """A value that changes whenever there is more to draw."""
        runs = list(filter(None, (self.curves, self.before, self.refined)))
        for run in runs:
            run.recall(shared.cache())  # What reached the cache through another run.
        return [*map(_drawable, runs), self.saving.complete]

    def neighbours(self) -> Iterator[ActiveRun]:
        """The runs that the next click may need: the first seed of each, and then the others."""
        views = opening.neighbours(self._view, self.curves.splits)
        for view in [replace(view, seeds=1) for view in views] + views:
            yield opening.run_of(ActiveRun, self.curves.splits, view)


class Curves(NamedTuple):
    records: pd.DataFrame
    means: pd.DataFrame


_drawn: WeakKeyDictionary[ActiveRun, dict[str, tuple[object, Curves]]] = WeakKeyDictionary()


def curves_of(run: ActiveRun, metric: str = "accuracy") -> Curves:
    """A run's finished seeds, or as much as there is of its first. All points share their seeds.

    The metric takes the place of the accuracy, which is what the analysis reads.
    """
    by_metric = _drawn.setdefault(run, {})
    drawable, (drawn, curves) = _drawable(run), by_metric.get(metric, (None, None))
    if drawable != drawn or not curves:
        records = run.records(_shown_seeds(run) or [run.plan.seed])
        records["accuracy"] = records[metric]
        curves = Curves(records, learning_curves(records))
        by_metric[metric] = drawable, curves
    return curves


def _shown_seeds(run: ActiveRun) -> list[int]:
    """Two seeds' interval would cover the chart, so the first is alone until there are three."""
    finished = run.finished_seeds()
    return finished if len(finished) >= min(run.plan.seeds, 3) else finished[:1]


def _drawable(run: ActiveRun) -> object:
    return _shown_seeds(run) or sum(job.seed == run.plan.seed for job in list(run.results))
