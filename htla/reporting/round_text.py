"""The sentences about the strategies' curves, for each round that they can be shown up to."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from htla.active.strategies import BASELINE, leading_first, title_of
from htla.analysis.intervals import (
    Change,
    Estimate,
    is_by_cost,
    learning_curves,
    mean_gains,
    paired_changes,
)
from htla.reporting.summaries import format_gain, format_points
from htla.wording import plural

_ONE_SEED = "One seed gives no interval."
_ACHIEVES = {"accuracy": "labels {:.1%} correctly", "macro_f1": "has a macro-F1 of {:.1%}"}
_COMPARES = {
    "accuracy": ("points more accurate than", "points less accurate than", "as accurate as"),
    "macro_f1": ("points of macro-F1 above", "points of macro-F1 below", "level with"),
}


class Reading(NamedTuple):
    """What the curves say up to one round."""

    headline: str
    uncertainty: str
    levels: str  # Where each curve stands in that round.


class _End(NamedTuple):
    """A curve's point."""

    paid: str
    accuracy: float
    low: float
    high: float


def readings(
    records: pd.DataFrame, curves: pd.DataFrame, metric: str = "accuracy"
) -> dict[int, Reading]:
    """The reading of the records' `learning_curves` in each round that has an accuracy."""
    by_cost, names = is_by_cost(records), leading_first(set(curves["strategy"]))
    amount, noun = ("cost", "word") if by_cost else ("pairs", "translation")
    points: dict[int, dict[str, _End]] = defaultdict(dict)
    columns = (curves[name] for name in ("round", "strategy", amount, "accuracy", "low", "high"))
    for round_, name, paid, *level in zip(*columns, strict=True):
        points[round_][name] = _End(plural(paid, noun), *level)
    gains = mean_gains(records, names[0]) if BASELINE in names[1:] else {}

    result, latest = {}, dict[str, _End]()
    for round_ in sorted(points):
        latest |= points[round_]  # By cost, a curve may have ended already.
        if round_ < 1:
            continue
        ends = {name: latest[name] for name in names if name in latest}
        (lead, end), gain = next(iter(ends.items())), gains.get(round_)
        if lead == names[0] and gain and gain.seeds:
            headline = _gain_headline(lead, end, gain, metric, by_cost)
            uncertainty = _uncertainty(gain, round_)
        else:
            achieves = _ACHIEVES[metric].format(end.accuracy)
            headline = f"With {end.paid}, {title_of(lead)} {achieves}."
            interval = f"Its 95% interval is {end.low:.1%} to {end.high:.1%}."
            uncertainty = _ONE_SEED if math.isnan(end.low) else interval
        result[round_] = Reading(headline, uncertainty, _levels(ends))
    return result


def _gain_headline(lead: str, end: _End, gain: Estimate, metric: str, by_cost: bool) -> str:
    above, below, level = _COMPARES[metric]
    size = format_points(abs(gain.mean)).removeprefix("+")
    compared = level if not float(size) else f"{size} {above if gain.mean > 0 else below}"
    same = " at the same cost" if by_cost else ""
    noise = ", which could be chance" if gain.seeds > 1 and gain.within_noise else ""
    return (
        f"Up to {end.paid}, {title_of(lead)} is on average {compared} Random{same}"
        f"{noise if float(size) else ''}."
    )


def _uncertainty(gain: Estimate, round_: int) -> str:
    basis = "in round 1" if round_ == 1 else f"averaged over rounds 1 to {round_}"
    if gain.seeds < 2:
        return f"That is the gain {basis}. {_ONE_SEED}"
    span = f"{format_points(gain.low)} to {format_points(gain.high)}"
    return f"That is the gain {basis}. Its 95% interval is {span}, over {gain.seeds} seeds."


def _levels(ends: Mapping[str, _End]) -> str:
    if len(paid := {end.paid for end in ends.values()}) == 1:
        levels = (f"{title_of(name)} {end.accuracy:.1%}" for name, end in ends.items())
        return f"With {paid.pop()}: {', '.join(levels)}."
    levels = (f"{title_of(name)} {end.accuracy:.1%} for {end.paid}" for name, end in ends.items())
    return f"{', '.join(levels)}."


def run_summary(records: pd.DataFrame, rounds: int) -> str:
    """The reading after these rounds as a paragraph, or "" if nothing has an accuracy."""
    by_round = readings(records, learning_curves(records[records["round"] <= rounds]))
    return " ".join(filter(None, by_round[max(by_round)])) if by_round else ""


def change_summaries(before: pd.DataFrame, after: pd.DataFrame) -> dict[int, str]:
    """By round, what a change of setting did to the leading strategy and to the last."""
    names = leading_first(set(after["strategy"]))
    changes = {name: paired_changes(before, after, name) for name in (*names[:1], *names[-1:])}
    effects: dict[int, list[str]] = defaultdict(list)
    budgets: dict[int, str] = {}
    for name, by_round in changes.items():
        for round_, change in by_round.items():
            effects[round_].append(f"{title_of(name)} {format_gain(change.estimate)}")
            budgets.setdefault(round_, _budget(change))
    return {round_: f"{budgets[round_]}: {', and '.join(effects[round_])}." for round_ in effects}


def refined_summary(
    paper: pd.DataFrame, refined: pd.DataFrame, strategy: str, round_: int, metric: str = "accuracy"
) -> str:
    """The refined model against the paper's on the same pairs, or "" if nothing shows it."""
    if not (change := paired_changes(paper, refined, strategy).get(round_)):
        return ""
    verb = "labels" if metric == "accuracy" else "has a macro-F1 of"
    return (
        f"With the same {plural(change.pairs, 'translation')}, our refined one {verb} "
        f"{change.accuracy:.1%}: {format_gain(change.estimate)}."
    )


def _budget(change: Change) -> str:
    other = (
        f" in place of {change.pairs_before:,.0f}" if change.pairs_before != change.pairs else ""
    )
    return f"With {plural(change.pairs, 'translation')}{other}"
