"""A strategy's cost against the alternatives to any pairs, for the same accuracy.

All three costs are resampled over the same seeds, so a difference between two is paired.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from htla.analysis.costs import Costs
from htla.analysis.curves import Curve
from htla.analysis.intervals import Interval, Unit, bootstrap, resample
from htla.numerics import Floats

TRANSLATING, LABELLING = "translating", "labelling"
SURE = 0.975  # The share of resamples that a 95% interval leaves on one side.


class Approach(NamedTuple):
    """One way to label the target. Where a run ended short of the goal, only bounds are known."""

    name: str  # A strategy, or one of the alternatives.
    least: Floats  # Its cost is at least this, in the real sample and then in each resample,
    most: Floats  # and at most this.
    cost: Interval  # The least, with an interval that covers both.
    documents: float  # That it translates or labels, at the least.
    accuracy: float

    @property
    def is_known(self) -> bool:
        return bool(self.least[0] == self.most[0])

    def is_cheaper(self, other: "Approach") -> bool:
        return bool(self.most[0] < other.least[0])

    def is_surely_cheaper(self, other: "Approach") -> bool:
        is_usual = np.mean(self.most[1:] < other.least[1:]) >= SURE
        return bool(self.cost.seeds > 1 and self.is_cheaper(other) and is_usual)


class Approaches:
    """The three ways to label `volume` target documents as well as the leading strategy must."""

    def __init__(self, costs: Costs, alternatives: pd.DataFrame) -> None:
        query, answer = costs.query, costs.leading
        translated, labelled = (
            alternatives[alternatives["alternative"] == name].set_index("seed").loc[costs.seeds]
            for name in (TRANSLATING, LABELLING)
        )
        self.costs, self.goal = costs, float(answer.goals[0])
        self.volume = query.volume or round(translated["documents"].mean())

        labels = costs.curves.records["labels"].iloc[0] * query.label_price
        last = resample(costs.priced[answer.strategy].cost[:, -1])
        least, most = np.where(np.isinf(answer.costs), last, answer.costs), answer.costs
        pairs, accuracy = answer.bought["pairs"], answer.accuracy.value
        self.pairs = self._approach(answer.strategy, least + labels, most + labels, pairs, accuracy)

        lengths = resample((translated["words"] / translated["documents"]).to_numpy(float))
        cost = query.price * self.volume * (lengths if query.per == "word" else np.ones_like(last))
        accuracy = translated["accuracy"].mean()
        self.translating = self._approach(TRANSLATING, cost, cost, self.volume, accuracy)

        self.labelling = self._labelling(labelled)
        self.all = self.pairs, self.translating, self.labelling

    @property
    def alternatives(self) -> list[Approach]:
        """The alternatives that reach the goal, the cheaper first. Labelling always does."""
        reaching = [self.labelling]
        if self.translating.accuracy >= self.goal:
            reaching.append(self.translating)
        return sorted(reaching, key=lambda each: (not each.is_cheaper(self.pairs), each.least[0]))

    def _labelling(self, records: pd.DataFrame) -> Approach:
        """Past the most labels that were tried, only labelling every document is sure to do."""
        table = records.pivot(columns="documents", values="accuracy").dropna(axis=1)
        counts, price = table.columns.to_numpy(float), self.costs.query.label_price
        needed = Curve(table.to_numpy(float), counts).crossing(self.costs.leading.goals)
        most = np.minimum(np.ceil(needed.round(9)), self.volume)
        least = np.where(np.isinf(needed), min(counts[-1], self.volume), most)
        accuracy = 1 if least[0] == self.volume else np.interp(least[0], counts, table.mean())
        return self._approach(LABELLING, price * least, price * most, least[0], accuracy)

    def _approach(
        self, name: str, least: Floats, most: Floats, documents: float, accuracy: float
    ) -> Approach:
        seeds, money = len(self.costs.seeds), Unit(self.costs.query.money)
        cost = bootstrap(least, seeds, money, least[0], "over" if np.isinf(most[0]) else None)
        cost = cost._replace(high=bootstrap(most, seeds, money).high)
        return Approach(name, least, most, cost, documents, float(accuracy))
