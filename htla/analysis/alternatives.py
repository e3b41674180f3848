"""A strategy's cost against the alternatives to any pairs, for the same accuracy.

All three costs are resampled over the same seeds, so a difference between two is paired.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from htla.analysis.costs import CostEstimate, CostQuery, estimate_costs, leading
from htla.analysis.intervals import BootstrapInterval, bootstrap_weights
from htla.analysis.savings import RunResult, first_crossing
from htla.experiments.alternatives import LABELLING, TRANSLATING
from htla.numerics import Floats

SURE = 0.975  # The share of resamples that a 95% interval leaves on one side.


class Approach(NamedTuple):
    """One way to label the target. Where a run ended short of the goal, only bounds are known."""

    name: str  # A strategy, or one of the alternatives.
    least: Floats  # Its cost is at least this, in the real sample and then in each resample,
    most: Floats  # and at most this.
    documents: float  # That it translates or labels, at the least.
    accuracy: float
    seeds: int

    @property
    def is_known(self) -> bool:
        return bool(self.least[0] == self.most[0])

    @property
    def interval(self) -> tuple[float, float]:
        """The cost's 95% interval, which one seed leaves at NaN."""
        least, most = (BootstrapInterval.of(end, self.seeds) for end in (self.least, self.most))
        return least.low, most.high

    def is_cheaper(self, other: "Approach") -> bool:
        return bool(self.most[0] < other.least[0])

    def is_surely_cheaper(self, other: "Approach") -> bool:
        is_usual = np.mean(self.most[1:] < other.least[1:]) >= SURE
        return bool(self.seeds > 1 and self.is_cheaper(other) and is_usual)


class Approaches(NamedTuple):
    """The three ways to label `volume` target documents with an accuracy of `goal`."""

    goal: float
    volume: int
    pairs: Approach
    translating: Approach
    labelling: Approach

    @property
    def all(self) -> tuple[Approach, ...]:
        return self.pairs, self.translating, self.labelling

    @property
    def rivals(self) -> list[Approach]:
        """The alternatives that reach the goal, the cheaper first. Labelling always does."""
        rivals = [self.labelling] + [self.translating] * (self.translating.accuracy >= self.goal)
        return sorted(rivals, key=lambda rival: (not rival.is_cheaper(self.pairs), rival.least[0]))


class Costing(NamedTuple):
    """Each strategy's cost for a query, and the alternatives to the leading one."""

    query: CostQuery
    estimates: list[CostEstimate]
    approaches: Approaches


def costing_of(result: RunResult, alternatives: pd.DataFrame, query: CostQuery) -> Costing | None:
    """The answers to the query. None if no strategy has an accuracy."""
    if not (estimates := estimate_costs(result.extended, query)):
        return None
    labels = result.records["labels"].iloc[0]
    return Costing(query, estimates, compare(leading(estimates), labels, alternatives, query))


def compare(
    estimate: CostEstimate, labels: int, records: pd.DataFrame, query: CostQuery
) -> Approaches:
    """A strategy's estimate, with the target `labels` that it had, against the `alternatives`."""
    seeds, goals, least, most = estimate.resamples
    weights = bootstrap_weights(len(seeds))
    translated, labelled = (
        records[records["alternative"] == name].set_index("seed").loc[seeds]
        for name in (TRANSLATING, LABELLING)
    )
    volume = query.volume or round(translated["documents"].mean())

    least, most = (cost + labels * query.label_price for cost in (least, most))
    pairs = Approach(
        estimate.strategy, least, most, estimate.pairs, estimate.accuracy.mean, len(seeds)
    )

    lengths = (translated["words"] / translated["documents"]).to_numpy(float)
    units = weights @ lengths if query.per == "word" else np.ones(len(weights))
    cost, accuracy = query.price * volume * units, float(translated["accuracy"].mean())
    translating = Approach(TRANSLATING, cost, cost, volume, accuracy, len(seeds))

    curves = labelled.pivot(columns="documents", values="accuracy").dropna(axis=1)
    labelling = _labelling(curves, goals, volume, query.label_price)
    return Approaches(float(goals[0]), volume, pairs, translating, labelling)


def _labelling(curves: pd.DataFrame, goals: Floats, volume: int, price: float) -> Approach:
    """Past the most labels that were tried, only labelling every document is sure to be enough."""
    seeds, counts = len(curves), curves.columns.to_numpy(float)
    means = bootstrap_weights(seeds) @ curves.to_numpy(float)
    needed = first_crossing(counts, means, goals)
    most = np.minimum(np.ceil(needed.round(9)), volume)
    least = np.where(np.isinf(needed), min(counts[-1], volume), most)
    accuracy = 1.0 if least[0] == volume else float(np.interp(least[0], counts, means[0]))
    return Approach(LABELLING, price * least, price * most, float(least[0]), accuracy, seeds)
