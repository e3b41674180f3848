"""Accuracies, gains and savings in words, computed from the numbers that they describe."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from htla.active.strategies import BASELINE, leading_first, title_of
from htla.analysis.intervals import (
    ACCURACY,
    Change,
    Estimate,
    gain,
    is_by_cost,
    learning_curves,
    paired_change,
    seed_interval,
)
from htla.analysis.savings import Saving
from htla.experiments.engine.progress import Progress
from htla.io.records import plural

_ACHIEVES = {"accuracy": "labels {} correctly", "macro_f1": "has a macro-F1 of {}"}
_UNITS = ("hour", 3_600), ("minute", 60), ("second", 1)


def format_points(difference: float) -> str:
    """A difference in accuracy, in percentage points with its sign."""
    return f"{100 * difference:+z.1f}".replace("-", "−")


def format_multiple(saving: Saving) -> str:
    """A saving as a multiple, marked where it is only a bound."""
    if math.isinf(saving.ratio):
        return f"≥ {saving.explored:.1f}×"
    return f"{'≤ ' if saving.at_most else ''}{saving.ratio:.1f}×"


def gain_summary(estimate: Estimate, saving: Saving | None) -> str:
    """The intervals of a gain and of a saving, and the saving in translations."""
    if estimate.mean == estimate.low == estimate.high == 0:
        return f"The same as Random on all {estimate.seeds} seeds."
    if estimate.seeds < 2:
        gain_text = "One seed gives no interval."
    else:
        noise = ", within the noise" * estimate.within_noise
        span = f"{format_points(estimate.low)} to {format_points(estimate.high)}"
        gain_text = f"The gain's 95% interval is {span}{noise}."
    return f"{gain_text} {saving_summary(saving)}" if saving else gain_text


def saving_summary(saving: Saving, subject: str = "these") -> str:
    """How many translations random needs to match a strategy, with the interval."""
    if math.isinf(saving.ratio):
        needed = f"at least {saving.explored * saving.spent:,.0f}"
    else:
        needed = f"{'at most ' * saving.at_most}{saving.ratio * saving.spent:,.0f}"
    return (
        f"Random needs {needed} {saving.unit}s to match {subject} {saving.spent:,.0f}"
        f"{_saving_interval(saving)}."
    )


def _saving_interval(saving: Saving) -> str:
    if math.isnan(saving.low):
        return ""
    if math.isinf(saving.low):
        return f" (all of its interval is above {saving.explored:.1f}×)"
    high = f"over {saving.explored:.1f}" if math.isinf(saving.high) else f"{saving.high:.1f}"
    span = f"{saving.low:.1f}× to {high}×"
    if round(saving.low, 6) <= 1 <= round(saving.high, 6):
        return f" ({span}, within the noise)"
    # A bootstrap over a handful of values is known to come out too narrow.
    return f" ({span}, but too few seeds to be sure)" if saving.seeds < 5 else f" ({span})"


def curve_summary(
    records: pd.DataFrame, metric: str = "accuracy", savings: Mapping[str, Saving] = {}
) -> str:
    """The learning curves' last round in a sentence, or "" if nothing has an accuracy.

    By cost, the curves end far apart, and one of the round's `savings` says more than their ends.
    """
    if (curves := learning_curves(records)).empty:
        return ""
    if is_by_cost(records):
        return _cost_summary(curves, metric, savings)
    round_ = int(curves["round"].max())
    last = curves[curves["round"] == round_].set_index("strategy")
    pairs = plural(last["pairs"].iloc[0], "translation")
    lead, *others = leading_first(last.index)
    accuracy = last["accuracy"].map("{:.1%}".format)
    sentence = f"With {pairs}, {title_of(lead)} {_ACHIEVES[metric].format(accuracy[lead])}"
    if BASELINE in others:
        others.remove(BASELINE)
        gained = gain(records, lead, round_)
        sentence += f" and Random {accuracy[BASELINE]}: {_points(gained)} ({_uncertainty(gained)})"
    sentence += "".join(f"; {title_of(name)} is at {accuracy[name]}" for name in others)
    return f"{sentence}."


def _cost_summary(curves: pd.DataFrame, metric: str, savings: Mapping[str, Saving]) -> str:
    last = curves.groupby("strategy").last()
    lead, *others = leading_first(last.index)
    accuracy = last["accuracy"].map("{:.1%}".format)
    paid = {name: plural(cost, "word") for name, cost in last["cost"].items()}
    sentence = f"For {paid[lead]}, {title_of(lead)} {_ACHIEVES[metric].format(accuracy[lead])}"
    if saved := savings.get(lead):
        return f"{sentence}. {saving_summary(saved)}"
    ends = (f"; {title_of(name)} pays {paid[name]} for {accuracy[name]}" for name in others)
    return f"{sentence}{''.join(ends)}."


def change_summary(
    before: pd.DataFrame, after: pd.DataFrame, strategies: Sequence[str], round_: int
) -> str:
    """What a change of setting did to these strategies' accuracies, or "" if nothing shows it."""
    changes = {name: paired_change(before, after, name, round_) for name in strategies}
    effects = [
        f"{title_of(name)} {_points(change.estimate)} ({_uncertainty(change.estimate)})"
        for name, change in changes.items()
        if change
    ]
    if not (change := next(filter(None, changes.values()), None)):
        return ""
    return f"{_budget(change)}: {', and '.join(effects)}."


def refined_summary(
    paper: pd.DataFrame, refined: pd.DataFrame, strategy: str, round_: int, metric: str = "accuracy"
) -> str:
    """The refined model against the paper's on the same pairs, or "" if nothing shows it."""
    if not (change := paired_change(paper, refined, strategy, round_)):
        return ""
    verb = "labels" if metric == "accuracy" else "has a macro-F1 of"
    return (
        f"With the same {plural(change.pairs, 'translation')}, our refined one {verb} "
        f"{change.accuracy:.1%}: {_points(change.estimate)} ({_uncertainty(change.estimate)})."
    )


def _budget(change: Change) -> str:
    other = f" in place of {change.pairs_before:,.0f}" * (change.pairs_before != change.pairs)
    return f"With {plural(change.pairs, 'translation')}{other}"


def _points(estimate: Estimate) -> str:
    return f"{format_points(estimate.mean)} points"


def _uncertainty(estimate: Estimate) -> str:
    if not estimate.high - estimate.low > 1e-9:
        return f"{'one seed' if estimate.seeds < 2 else 'the same on every seed'}, so no interval"
    span = f"{format_points(estimate.low)} to {format_points(estimate.high)}"
    return f"95% interval {span}{', within the noise' * estimate.within_noise}"


def progress_summary(progress: Progress) -> str:
    done, total, seconds = progress
    text = f"{done:,} of {total:,} done"
    if seconds is None or done == total:
        return text
    unit, size = next(entry for entry in _UNITS if seconds >= 2 * entry[1] or entry[1] == 1)
    return f"{text}, about {plural(max(seconds / size, 1), unit)} left"


def format_mean(accuracies: pd.Series) -> str:
    """The mean accuracy in %, with its margin, or with its bounds if one of them is cut."""
    mean, low, high, seeds = seed_interval(accuracies, ACCURACY)
    if math.isnan(high):
        return f"{100 * mean:.1f}" if seeds else "-"
    if low in ACCURACY or high in ACCURACY:
        return f"{100 * mean:.1f} ({100 * low:.1f} to {100 * high:.1f})"
    return f"{100 * mean:.1f} ± {100 * (high - mean):.1f}"


def format_difference(differences: pd.Series, other: str) -> str:
    """The mean of paired differences in accuracy from `other`, with its 95% interval."""
    estimate = seed_interval(differences)
    return f"{_points(estimate)} against {other} ({_uncertainty(estimate)})"
