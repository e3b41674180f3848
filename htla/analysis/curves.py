"""A run's learning curves, and what follows from them: means, gains, crossings and savings."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from htla.active.strategies import BASELINE, LABELS, buys_words, leading_first
from htla.analysis.intervals import ACCURACY, MULTIPLE, Interval, bootstrap, estimate, resample
from htla.analysis.means import metric_of
from htla.compute.splits import PROVENANCE
from htla.datasets.metrics import NOUNS
from htla.numerics import Floats
from htla.settings.prices import CURRENCIES, Prices
from htla.wording import counted, plural, rough_money

Value = TypeVar("Value")

AMOUNTS = "pairs", "words", "terms", "cost"  # The fields that count the translations.
_BOUGHT = *AMOUNTS, "labels", "money"
_NOUNS = {"pairs": "translation", "cost": "word", "money": "money"}
_MEAN_FIELDS = ["strategy", "round", "pairs", "words", "accuracy", "low", "high", "seeds"]
_GAIN_FIELDS = ["gain", "gain_low", "gain_high", "saved", "saved_low", "saved_high", "saved_bound"]
_MEAN_GAIN_FIELDS = ["mean_gain", "mean_gain_low", "mean_gain_high"]
RESULT_FIELDS = _MEAN_FIELDS + _GAIN_FIELDS + _MEAN_GAIN_FIELDS
WORD_FIELDS = ["terms", "cost", "saved_in", "lexicon"]
_SETTINGS = [
    "k", "mu", "lam", "rank", *PROVENANCE, "solver", "kernel", "model", "encoder", "pay", "without",
    "labels", "class_shares", *WORD_FIELDS, "term_price", "money", *Prices.settings(),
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
    noun: str  # What both count: "translation", "word" of running text, or "money".


class Change(NamedTuple):
    """A strategy's accuracy under one setting against another, paired by seed."""

    gain: Interval
    accuracy: float
    amount: float  # What both have paid.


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
        fields = {"accuracy": metric} | {name: name for name in _BOUGHT if name in records}
        values = np.full((len(names), len(fields), len(self.seeds), len(self.rounds)), np.nan)
        for place, field in enumerate(fields.values()):
            values[strategy, place, seed, round_] = records[field].to_numpy(float)
        self.tables: dict[str, dict[str, Floats]] = {
            name: dict(zip(fields, own, strict=True))
            for name, own in zip(names, values, strict=True)
        }
        self.by_cost = is_by_cost(records)
        # Only money compares a label with a translation.
        self.amount = "money" if LABELS in self.tables else "cost" if self.by_cost else "pairs"
        self.noun = _NOUNS[self.amount]
        self.symbol = CURRENCIES[next(iter(records.get("currency", ())), Prices.currency)]
        self.last_round = int(max(self.rounds[self.rounds <= rounds], default=0))

    def axis(self, by_cost: bool) -> str:
        """The field for a chart's horizontal axis, where the cost may be asked for."""
        return "cost" if by_cost and not self.by_cost else self.amount

    def paid(self, amount: float, field: str = "") -> str:
        """An amount of this field in words, by default of the one that strategies compare by."""
        field = field or self.amount
        return (
            rough_money(amount, self.symbol) if field == "money" else plural(amount, _NOUNS[field])
        )

    def with_labels(self, amount: float) -> str:
        """Likewise, with the labels that every strategy has too. Money has those in it already."""
        labels = 0 if self.amount == "money" else next(iter(self.extended.get("labels", ())), 0)
        return " and ".join(filter(None, [self.paid(amount), counted({"label": labels})]))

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
        rows, fields = [], [field for field in _BOUGHT if field in self.extended]
        for name, table in self.tables.items():
            usable = scored[name] & (shared | self._partial) & (table[self.amount] > 0)
            for column in np.flatnonzero(usable.any(axis=0)):
                point = usable[:, column], column
                amounts = (table[field][point].mean() for field in fields)
                mean = estimate(table["accuracy"][point], ACCURACY)
                rows.append((name, self.rounds[column], *amounts, *mean[:4]))
        return pd.DataFrame(rows, columns=["strategy", "round", *fields, *_MEAN_FIELDS[-4:]])

    def gains(self, strategy: str) -> pd.DataFrame:
        """A strategy's accuracy above random's, with a row for each seed and a column a round.

        By cost, random is taken at the same cost, and not beyond what it was run for.
        """
        own, random = self._table(strategy), self._table(BASELINE)
        matched = random["accuracy"].copy()
        for seed, costs in enumerate(random[self.amount] if self.by_cost else []):
            if (ran := ~np.isnan(costs)).any():
                points = costs[ran], random["accuracy"][seed, ran]
                at = own[self.amount][seed]
                matched[seed] = np.interp(at, *points, left=np.nan, right=np.nan)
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

    def changes_from(self, before: "Curves", strategy: str, field: str = "") -> dict[int, Change]:
        """For each round, the change where both runs have paid as much as this one has by then.

        That is in this field, and between rounds if need be. Nothing is extrapolated, so it may
        be the nearest amount that both have.
        """
        field, rounds = field or self.amount, np.arange(1, self.last_round + 1)
        old, new = before._points(strategy, field), self._points(strategy, field)
        rows = []
        for seed in sorted(old.keys() & new.keys()):
            (_, old_paid, old_scores), (ran, paid, scores) = old[seed], new[seed]
            low, high = max(old_paid[0], paid[0]), min(old_paid[-1], paid[-1])
            if low <= high:
                at = np.interp(rounds, ran, paid, left=np.nan).clip(low, high)
                after = np.interp(at, paid, scores)
                rows.append((after - np.interp(at, old_paid, old_scores), after, at))
        by_round = np.array(rows).reshape(-1, 3, len(rounds)).T
        return {
            int(round_): Change(estimate(table[0]), *np.nanmean(table[1:], axis=1))
            for round_, table in zip(rounds, by_round, strict=True)
            if not np.isnan(table[0]).all()
        }

    def _table(self, strategy: str) -> dict[str, Floats]:
        """A strategy's table. One that had nothing to buy has no records, and so only NaN."""
        nothing = np.full((len(self.seeds), len(self.rounds)), np.nan)
        return self.tables.get(strategy) or dict.fromkeys(["accuracy", *_BOUGHT], nothing)

    def _points(self, strategy: str, field: str) -> dict[int, tuple[Floats, Floats, Floats]]:
        """By seed, the planned rounds that have an accuracy, with this field and that accuracy."""
        table, rounds = self._table(strategy), self.rounds.astype(float)
        scored = ~np.isnan(table["accuracy"]) & (rounds >= 1) & (rounds <= self._planned)
        return {
            int(seed): (rounds[has], table[field][row, has], table["accuracy"][row, has])
            for row, (seed, has) in enumerate(zip(self.seeds, scored, strict=True))
            if has.any()
        }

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
        summary = summary.assign(**settings.drop(list(_BOUGHT), errors="ignore"))
        summary["saved_in"] = "words" if self.amount == "cost" else self.amount
        return summary.reindex(columns=_MEAN_FIELDS + _GAIN_FIELDS + _SETTINGS + _MEAN_GAIN_FIELDS)


def is_by_cost(records: pd.DataFrame) -> bool:
    """Whether strategies compare by cost. A word, a label and a document are not one purchase."""
    names = set(records["strategy"].to_numpy())
    return buys_words(names) or LABELS in names or bool(records["terms"].any())


def money_of(records: pd.DataFrame, prices: Prices) -> pd.Series:
    """The money for all that each record has bought."""
    pairs, words, terms, labels = (
        records[name].astype(float) for name in ("pairs", "words", "terms", "labels")
    )
    return prices.cost(pairs - terms, words - terms, terms, labels).round(9)


def carried_forward(by_round: Mapping[int, Value], last: int) -> dict[int, Value]:
    """For each round up to the last, its own value or else the latest before it."""
    filled: dict[int, Value] = {}
    for round_ in range(min(by_round, default=last + 1), last + 1):
        filled[round_] = by_round[round_] if round_ in by_round else filled[round_ - 1]
    return filled
