"""A run's learning curves, and what follows from them: means, gains, crossings and savings."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from htla.active.strategies import BASELINE, buys_words, leading_first
from htla.analysis.intervals import ACCURACY, MULTIPLE, Interval, bootstrap, estimate, resample
from htla.analysis.means import metric_of
from htla.compute.splits import PROVENANCE
from htla.datasets.metrics import NOUNS
from htla.numerics import Floats

Value = TypeVar("Value")

AMOUNTS = "pairs", "words", "terms", "cost"  # The fields that count what was bought.
_MEAN_FIELDS = ["strategy", "round", "pairs", "words", "accuracy", "low", "high", "seeds"]
_GAIN_FIELDS = ["gain", "gain_low", "gain_high", "saved", "saved_low", "saved_high", "saved_bound"]
_MEAN_GAIN_FIELDS = ["mean_gain", "mean_gain_low", "mean_gain_high"]
RESULT_FIELDS = _MEAN_FIELDS + _GAIN_FIELDS + _MEAN_GAIN_FIELDS
WORD_FIELDS = ["terms", "cost", "saved_in", "lexicon"]
_SETTINGS = [
    "k", "mu", "lam", "rank", *PROVENANCE, "solver", "kernel", "model", "encoder", "pay", "without",
    "labels", "class_shares", *WORD_FIELDS, "term_price",
]  # fmt: skip


class Curve(NamedTuple):
    """Accuracy and its cost, with a row for each seed and a column for each round."""

    accuracy: Floats
    cost: Floats  # Or a single row, for every seed.

    def crossing(self, goals: Floats) -> Floats:
        """For each resample, the cost at which the mean curve first reaches that one's goal.

        It lies between rounds if need be, and is infinite past the last: nothing is extrapolated.
        """
        curves, costs = map(resample, np.broadcast_arrays(*self))
        reached = curves >= goals[:, None] - 1e-12
        rows, after = np.arange(len(curves)), reached.argmax(axis=1)
        before = np.maximum(after - 1, 0)
        start, rise = curves[rows, before], curves[rows, after] - curves[rows, before]
        share = (goals - start) / np.where(after > 0, rise, np.inf)
        crossing = costs[rows, before] + share * (costs[rows, after] - costs[rows, before])
        return np.where(reached.any(axis=1), crossing, np.inf)

    def multiple(self, goals: Floats, costs: Floats) -> Interval:
        """This curve's cost for another's `goals`, as a multiple of that one's `costs`."""
        with np.errstate(invalid="ignore", divide="ignore"):
            ratios, explored = self.crossing(goals) / costs, self.cost[..., -1].mean() / costs[0]
        is_past = self.accuracy[:, 0].mean() > goals[0] + 1e-12  # Less might have done.
        bound = "at least" if np.isinf(ratios[0]) else "at most" if is_past else None
        return bootstrap(ratios, len(self.accuracy), MULTIPLE, explored, bound)


class Saving(NamedTuple):
    """What random must buy to match a strategy's `accuracy`, as a multiple of what that `spent`."""

    strategy: str
    multiple: Interval
    accuracy: float
    spent: float
    noun: str  # What both count: "translation", or "word" of running text.


class Change(NamedTuple):
    """A strategy's accuracy under one setting against another, paired by seed."""

    gain: Interval
    accuracy: float
    pairs: float
    pairs_before: float


class _Point(NamedTuple):
    seed: int
    round: int
    pairs: int
    accuracy: float


class Curves:
    """The strategies' records as one result. Every comparison in it is paired by seed.

    Random may go on past the planned `rounds`, and start before round 1 with smaller batches.
    The `metric`, by default the records' own, takes the place of accuracy throughout, and
    `references` are its levels by caption.
    While a `partial` first seed arrives, each curve is drawn as far as it has come.
    """

    def __init__(
        self,
        records: pd.DataFrame,
        rounds: float = np.inf,
        metric: str | None = None,
        references: Mapping[str, float] | None = None,
        partial: bool = False,
    ) -> None:
        metric = metric or metric_of(records)
        self.extended, self.metric, self.references = records, metric, references or {}
        self.metric_noun = NOUNS[metric]
        self._planned, self._partial = rounds, partial
        strategy, names = pd.factorize(records["strategy"].to_numpy())
        (self.seeds, seed), (self.rounds, round_) = (
            np.unique(records[name].to_numpy(int), return_inverse=True)
            for name in ("seed", "round")
        )
        # In NumPy, by strategy, field, seed and round, since a page waits for this at every redraw.
        fields = {"accuracy": metric} | {name: name for name in AMOUNTS}
        values = np.full((len(names), len(fields), len(self.seeds), len(self.rounds)), np.nan)
        for place, field in enumerate(fields.values()):
            values[strategy, place, seed, round_] = records[field].to_numpy(float)
        self.tables: dict[str, dict[str, Floats]] = {
            name: dict(zip(fields, own, strict=True))
            for name, own in zip(names, values, strict=True)
        }
        self.by_cost = is_by_cost(records)
        self.amount, self.noun = ("cost", "word") if self.by_cost else ("pairs", "translation")
        self.last_round = int(max(self.rounds[self.rounds <= rounds], default=0))

    @cached_property
    def records(self) -> pd.DataFrame:
        """The records of the planned rounds."""
        is_planned = self.extended["round"].between(1, self._planned)
        return self.extended[is_planned].reset_index(drop=True)

    @cached_property
    def means(self) -> pd.DataFrame:
        """Each strategy's mean in each round, over the seeds that every strategy has there.

        By cost, rounds need not match, so a curve goes on where another has nothing left to buy.
        """
        scored = {
            name: ~np.isnan(table["accuracy"]) & (self.rounds <= self._planned)
            for name, table in self.tables.items()
        }
        shared = np.all([each for each in scored.values() if each.any()], axis=0)
        if self.by_cost and shared.ndim:
            shared = shared[:, self.rounds == 1].any(axis=1, keepdims=True)
        rows = []
        for name, table in self.tables.items():
            usable = scored[name] & (shared | self._partial) & (table["pairs"] > 0)
            for column in np.flatnonzero(usable.any(axis=0)):
                point = usable[:, column], column
                amounts = (table[field][point].mean() for field in AMOUNTS)
                mean = estimate(table["accuracy"][point], ACCURACY)
                rows.append((name, self.rounds[column], *amounts, *mean[:4]))
        return pd.DataFrame(rows, columns=["strategy", "round", *AMOUNTS, *_MEAN_FIELDS[-4:]])

    def gains(self, strategy: str) -> pd.DataFrame:
        """A strategy's accuracy above random's, with a row for each seed and a column a round.

        By cost, random is taken at the same cost, and not beyond what it was run for.
        """
        own, random = self._table(strategy), self._table(BASELINE)
        matched = random["accuracy"].copy()
        for seed, costs in enumerate(random["cost"] if self.by_cost else []):
            if (ran := ~np.isnan(costs)).any():
                points = costs[ran], random["accuracy"][seed, ran]
                matched[seed] = np.interp(own["cost"][seed], *points, left=np.nan, right=np.nan)
        ran = ~np.isnan(own["pairs"]).all(axis=0)
        gains = (own["accuracy"] - matched)[:, ran]
        return pd.DataFrame(gains, pd.Index(self.seeds, name="seed"), self.rounds[ran])

    def gain(self, strategy: str, round_: int) -> Interval:
        """A strategy's gain over random in one round."""
        return estimate(self.gains(strategy).get(round_, []))

    def mean_gains(self, strategy: str) -> dict[int, Interval]:
        """For each round, the gain over random, averaged over the rounds up to it.

        That is the area between the two learning curves. A round that has no gain is left out.
        """
        gains = self.gains(strategy)
        counts = np.cumsum(~np.isnan(values := gains.to_numpy()), axis=1)
        means = np.nancumsum(values, axis=1) / np.where(counts, counts, np.nan)
        return {int(round_): estimate(each) for round_, each in zip(gains, means.T, strict=True)}

    def savings(self, round_: int) -> dict[str, Saving]:
        """Each strategy's saving in one round, the leading one first, if a seed has both curves."""
        random, column, savings = self._table(BASELINE), self.rounds.searchsorted(round_), {}
        # Random must have come as far on each seed, or by cost as far as its own first round.
        ran = ~np.isnan(random["pairs"]).all(axis=0)
        needed = 1 if self.by_cost else round_
        if round_ not in self.rounds or needed not in self.rounds[ran]:
            return {}
        ready = ~np.isnan(random["accuracy"][:, ran & (self.rounds <= needed)]).any(axis=1)
        for name in leading_first(name for name in self.tables if name != BASELINE):
            own = {field: values[:, column] for field, values in self.tables[name].items()}
            if (seeds := ready & ~np.isnan(own["accuracy"])).any():
                points = np.ix_(seeds, ~np.isnan(random["accuracy"][seeds]).any(axis=0))
                # The amounts are taken as given, at their means, and only accuracy is resampled.
                curve = Curve(random["accuracy"][points], random[self.amount][points].mean(axis=0))
                goals, spent = resample(own["accuracy"][seeds]), own[self.amount][seeds].mean()
                multiple = curve.multiple(goals, np.full_like(goals, spent))
                savings[name] = Saving(name, multiple, goals[0], spent, self.noun)
        return savings

    def changes_from(self, before: "Curves", strategy: str) -> dict[int, Change]:
        """For each round, the change at the most pairs that both runs have by then.

        If their batch sizes leave them no such number, it is the change at the same round.
        """
        old, new = before._points(strategy), self._points(strategy)
        changes: dict[int, Change] = {}
        for same in (attrgetter("round"), attrgetter("pairs")):  # The second overrules the first.
            partners = {(point.seed, same(point)): point for point in old}
            groups = defaultdict(list)
            for point in new:
                if partner := partners.get((point.seed, same(point))):
                    gain = point.accuracy - partner.accuracy
                    row = gain, point.accuracy, point.pairs, partner.pairs
                    groups[point.round, same(point)].append(row)
            # A pool that runs out gives a last number of pairs that not every seed has.
            most_seeds, latest = 0, {}
            for (round_, _), group in sorted(groups.items()):
                if len(group) >= most_seeds:
                    most_seeds, table = len(group), np.array(group)
                    latest[round_] = Change(estimate(table[:, 0]), *table[:, 1:].mean(axis=0))
            changes |= carried_forward(latest, self.last_round)
        return changes

    def _table(self, strategy: str) -> dict[str, Floats]:
        """A strategy's table. One that had nothing to buy has no records, and so only NaN."""
        nothing = np.full((len(self.seeds), len(self.rounds)), np.nan)
        return self.tables.get(strategy) or dict.fromkeys(["accuracy", *AMOUNTS], nothing)

    def _points(self, strategy: str) -> list[_Point]:
        records, fields = self.records, ("seed", "round", "pairs", self.metric)
        rows = ((records["strategy"] == strategy) & records[self.metric].notna()).to_numpy()
        return list(map(_Point, *(records[field].to_numpy()[rows] for field in fields)))

    def summary(self) -> pd.DataFrame:
        """For each strategy and round: its mean, its gain, its saving and the settings."""
        rows, mean_gains = [], cache(self.mean_gains)
        for round_ in range(1, self.last_round + 1):
            for name, (_, saved, *_) in self.savings(round_).items():
                high = saved.high if np.isfinite(saved.high) else np.nan
                gain, mean_gain = self.gain(name, round_)[:3], mean_gains(name)[round_][:3]
                rows.append((name, round_, *gain, *saved.capped[:2], high, saved.bound, *mean_gain))
        gains = pd.DataFrame(rows, columns=["strategy", "round", *_GAIN_FIELDS, *_MEAN_GAIN_FIELDS])
        summary = self.means.query("round > 0").merge(gains, how="left")
        settings = self.records.reindex(index=[0], columns=_SETTINGS).iloc[0]
        summary = summary.assign(**settings.drop(["terms", "cost"]))
        summary["saved_in"] = "words" if self.by_cost else "pairs"
        return summary[_MEAN_FIELDS + _GAIN_FIELDS + _SETTINGS + _MEAN_GAIN_FIELDS]


def is_by_cost(records: pd.DataFrame) -> bool:
    """Whether strategies compare by `cost`. A word and a document are not the same purchase."""
    return buys_words(set(records["strategy"].to_numpy())) or bool(records["terms"].any())


def carried_forward(by_round: Mapping[int, Value], last: int) -> dict[int, Value]:
    """For each round up to the last, its own value or else the latest before it."""
    filled: dict[int, Value] = {}
    for round_ in range(min(by_round, default=last + 1), last + 1):
        filled[round_] = by_round[round_] if round_ in by_round else filled[round_ - 1]
    return filled
