"""The saving: how many translations random needs to match a strategy, and the run that shows it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from htla.active.strategies import BASELINE
from htla.analysis.intervals import (
    BootstrapInterval,
    bootstrap_weights,
    by_seed,
    gain,
    is_by_cost,
    learning_curves,
    mean_gains,
)
from htla.compute.experiment import Request
from htla.compute.splits import PROVENANCE
from htla.datasets.metrics import METRICS
from htla.experiments.active_run import ActiveRun, ReferenceJob
from htla.numerics import Floats

_COMPARISON_FIELDS = [
    "strategy", "round", "gain", "gain_low", "gain_high",
    "saved", "saved_low", "saved_high", "saved_bound",
]  # fmt: skip
CURVE_FIELDS = ["strategy", "round", "pairs", "words", "accuracy", "low", "high", "seeds"]
RESULT_FIELDS = CURVE_FIELDS + _COMPARISON_FIELDS[2:]
_SETTINGS = [
    "k", "mu", "lam", "rank", *PROVENANCE, "solver", "kernel", "model", "encoder", "pay", "without",
    "labels", "class_shares",
]  # fmt: skip
MEAN_GAIN_FIELDS = ["mean_gain", "mean_gain_low", "mean_gain_high"]
WORD_FIELDS = ["terms", "cost", "saved_in", "lexicon"]
# Single words cost less than random's first round, so that is run with these fewer documents too.
LEAD_IN = 0, 1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 70, 100, 140


class Saving(NamedTuple):
    """What random must buy to match a strategy, as a multiple of what that strategy `spent`.

    A multiple is infinite where random has not matched it yet. It is then above `explored`.
    """

    ratio: float
    low: float
    high: float
    explored: float
    spent: float
    seeds: int
    at_most: bool  # Random matched it in its first round, and might have with fewer pairs.
    unit: str  # "translation", or "word" of running text.

    @property
    def capped(self) -> BootstrapInterval:
        """The multiple and its interval, none of them above what was `explored`."""
        return BootstrapInterval(*np.minimum(self[:3], self.explored))

    @property
    def bound(self) -> str | None:
        """Whether the `capped` multiple is only a bound: "at least", "at most" or None."""
        return "at least" if math.isinf(self.ratio) else "at most" if self.at_most else None

    @property
    def within_noise(self) -> bool:
        return BootstrapInterval(*self[:3]).includes(1)

    @property
    def settled(self) -> bool:
        """Whether more rounds of random could no longer change it."""
        return not np.isinf([self.ratio, self.high]).any()


def saving(records: pd.DataFrame, strategy: str, round_: int) -> Saving | None:
    """A strategy's saving, with a paired bootstrap over seeds. None if no seed has both curves."""
    active, random = by_seed(records, strategy), by_seed(records, BASELINE)
    field, unit = ("cost", "word") if is_by_cost(records) else ("pairs", "translation")
    needed = round_ if field == "pairs" else 1  # The round that random must have reached.
    if round_ not in active or needed not in random:
        return None
    seeds = active.index.intersection(random.index)
    goals, curve = active[round_].loc[seeds].to_numpy(), random.loc[seeds].to_numpy()
    usable = ~(np.isnan(goals) | np.isnan(curve[:, random.columns <= needed]).any(axis=1))
    if not usable.any():
        return None
    seeds, goals, rounds = seeds[usable], goals[usable], ~np.isnan(curve[usable]).any(axis=0)
    curve = curve[usable][:, rounds]
    budgets = by_seed(records, BASELINE, field).loc[seeds].to_numpy()[:, rounds].mean(axis=0)
    spent = float(by_seed(records, strategy, field)[round_].loc[seeds].mean())

    weights = bootstrap_weights(len(seeds))
    ratios = first_crossing(budgets, weights @ curve, weights @ goals) / spent
    ratio, low, high = BootstrapInterval.of(ratios, len(seeds))
    at_most = bool(curve[:, 0].mean() > goals.mean() + 1e-12)
    return Saving(ratio, low, high, budgets[-1] / spent, spent, len(seeds), at_most, unit)


def savings_by_strategy(records: pd.DataFrame, round_: int) -> dict[str, Saving]:
    """The saving of each active strategy that has one. Empty without random."""
    names = list(records["strategy"].unique())
    if BASELINE not in names:
        return {}
    active = (name for name in names if name != BASELINE)
    return {name: saved for name in active if (saved := saving(records, name, round_))}


def first_crossing(budgets: Floats, curves: Floats, goals: Floats) -> Floats:
    """For each curve, the budget at which it first reaches its goal, between rounds if need be."""
    budgets = np.broadcast_to(budgets, curves.shape)
    reached = curves >= goals[:, None] - 1e-12
    after = reached.argmax(axis=1)
    before = np.maximum(after - 1, 0)
    rows = np.arange(len(curves))
    start, rise = curves[rows, before], curves[rows, after] - curves[rows, before]
    share = (goals - start) / np.where(after > 0, rise, np.inf)
    crossing = budgets[rows, before] + share * (budgets[rows, after] - budgets[rows, before])
    return np.where(reached.any(axis=1), crossing, np.inf)


@dataclass(frozen=True)
class RunResult:
    """A run's records, and its reference scores by metric and caption."""

    extended: pd.DataFrame  # The records, with the further rounds of random that savings need.
    # Those before its first round, from `LEAD_IN`, have round numbers up to 0.
    rounds: int  # As planned. The pool may have run out sooner.
    reference_scores: dict[str, dict[str, float]]

    @property
    def references(self) -> dict[str, float]:
        return self.reference_scores["accuracy"]

    @property
    def records(self) -> pd.DataFrame:
        return self.extended[self.extended["round"].between(1, self.rounds)].reset_index(drop=True)

    @property
    def last_round(self) -> int:
        return int(max(self.records["round"], default=0))

    @property
    def strategies(self) -> list[str]:
        return list(self.extended["strategy"].unique())

    def curves(self, metric: str = "accuracy") -> pd.DataFrame:
        """The planned rounds' `learning_curves`, with the points of random that come before."""
        records = self.extended[self.extended["round"] <= self.rounds]
        curves = learning_curves(records.assign(accuracy=records[metric]))
        return curves[curves["pairs"] > 0]

    def savings(self, round_: int) -> dict[str, Saving]:
        return savings_by_strategy(self.extended, round_)

    def summary(self) -> pd.DataFrame:
        """For each strategy and round: its mean, its gain, its saving and the settings."""
        records = self.records
        means = {name: mean_gains(self.extended, name) for name in self.strategies}
        rows = [
            (*_comparison(self.extended, strategy, round_, saved), *means[strategy][round_][:3])
            for round_ in range(1, self.last_round + 1)
            for strategy, saved in self.savings(round_).items()
        ]
        comparisons = pd.DataFrame(rows, columns=_COMPARISON_FIELDS + MEAN_GAIN_FIELDS)
        summary = learning_curves(records).merge(comparisons, how="left")
        settings = records.reindex(index=[0], columns=[*_SETTINGS, "lexicon", "term_price"])
        summary = summary.assign(
            **settings.iloc[0], saved_in="words" if is_by_cost(records) else "pairs"
        )
        return summary[[*RESULT_FIELDS, *_SETTINGS, *WORD_FIELDS, "term_price", *MEAN_GAIN_FIELDS]]


def _comparison(records: pd.DataFrame, name: str, round_: int, saved: Saving) -> tuple[object, ...]:
    gained = gain(records, name, round_)
    ratio, low, _ = saved.capped
    high = saved.high if math.isfinite(saved.high) else np.nan
    return name, round_, gained.mean, gained.low, gained.high, ratio, low, high, saved.bound


def _is_outspent(records: pd.DataFrame) -> bool:
    """Whether a gain at the same cost still lacks its point of random."""
    if not (is_by_cost(records) and (records["strategy"] == BASELINE).any()):
        return False
    highest = records.groupby(["seed", "strategy"])["cost"].max().unstack()
    return bool((highest.max(axis=1) > highest[BASELINE]).any())


class SavingRun(ActiveRun):
    """The rounds, the reference lines, and as many more rounds of random as the savings need."""

    def _first_requests(self) -> Iterable[Request]:
        yield from super()._first_requests()
        self._random_rounds = self._rounds
        is_fixed = self.splits.corpus.content.fixed and not self.config.labels
        seeds = self.plan.seed_range[: 1 if is_fixed else None]
        self._references = [ReferenceJob(seed, self._unpriced) for seed in seeds]
        yield from (Request(job, {}, (math.inf,)) for job in self._references)
        if self.lexicon and BASELINE in self.strategies:
            sizes = [size for size in LEAD_IN if size < self.plan.k]
            for seed, (place, size) in product(self.plan.seed_range, enumerate(reversed(sizes))):
                job = replace(self.job(BASELINE, seed, 1), k=size)
                yield Request(job, self._tags | {"round": -place}, (seed, math.inf))

    def follow_up(self) -> Iterable[Request]:
        """One more round of random, until every saving is settled or every pool is empty."""
        result = self.result()
        rounds = range(result.last_round, 0, -1)
        savings = (saved for round_ in rounds for saved in result.savings(round_).values())
        if all(saved.settled for saved in savings) and not _is_outspent(result.extended):
            return ()
        latest = [self.job(BASELINE, seed, self._random_rounds) for seed in self.plan.seed_range]
        if all(self.results[job].final for job in latest):
            return ()
        self._random_rounds += 1
        return [Request(replace(job, round=self._random_rounds), self._tags) for job in latest]

    def result(self) -> RunResult:
        """The result so far. Every page draws from the final one, so that is built once."""
        return self._final_result if self.complete else self._result()

    @cached_property
    def _final_result(self) -> RunResult:
        return self._result()

    def _result(self) -> RunResult:
        references = {metric: self._reference_lines(metric) for metric in METRICS}
        return RunResult(self.records(), self.plan.rounds, references)

    def _reference_lines(self, metric: str) -> dict[str, float]:
        details = [self.results[job].details for job in self._references if job in self.results]
        if not details:
            return {}
        references = pd.json_normalize(details).astype(float)
        caveat = "" if references["converged"].all() else " (not converged)"
        lines = {
            "Always the commonest class": references[f"majority.{metric}"].mean(),
            f"Whole pool translated{caveat}": references[f"whole_pool.{metric}"].mean(),
        }
        return {caption: height for caption, height in lines.items() if pd.notna(height)}
