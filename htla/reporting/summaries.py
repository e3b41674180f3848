"""Accuracies, gains and savings in words, computed from the numbers that they describe."""

import math

import pandas as pd

from htla.active.strategies import BASELINE, STRATEGIES
from htla.analysis.intervals import Estimate, gain, learning_curves, seed_interval
from htla.analysis.savings import Saving
from htla.experiments.engine.progress import Progress
from htla.io.records import plural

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
        needed = f"at least {saving.explored * saving.pairs:,.0f}"
    else:
        needed = f"{'at most ' * saving.at_most}{saving.ratio * saving.pairs:,.0f}"
    return (
        f"Random needs {needed} translations to match {subject} {saving.pairs:,.0f}"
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


def curve_summary(records: pd.DataFrame) -> str:
    """The learning curves' last round in one sentence, or "" if nothing has an accuracy."""
    curves = learning_curves(records)
    if curves.empty:
        return ""
    round_ = int(curves["round"].max())
    last = curves[curves["round"] == round_].set_index("strategy")
    parts: list[str] = []
    for name, accuracy in last["accuracy"].sort_values(ascending=False).items():
        part = f"{STRATEGIES[name].title} {'is at ' if parts else 'labels '}{accuracy:.1%}"
        part += "" if parts else " correctly"
        if name != BASELINE and BASELINE in last.index:
            part += f" ({_verdict(gain(records, name, round_))})"
        parts.append(part)
    return f"With {plural(last['pairs'].iloc[0], 'translation')}, {'; '.join(parts)}."


def _verdict(estimate: Estimate) -> str:
    if estimate.seeds < 2:
        return "one seed cannot rank it"
    if estimate.within_noise:
        return "within the noise of Random"
    return f"{'ahead of' if estimate.mean > 0 else 'behind'} Random"


def progress_summary(progress: Progress) -> str:
    done, total, seconds = progress
    text = f"{done:,} of {total:,} done"
    if seconds is None or done == total:
        return text
    unit, size = next(entry for entry in _UNITS if seconds >= 2 * entry[1] or entry[1] == 1)
    return f"{text}, about {plural(max(seconds / size, 1), unit)} left"


def format_mean(estimate: Estimate) -> str:
    """A mean accuracy in %, with its margin where there is one."""
    if not estimate.seeds:
        return "-"
    margin = "" if math.isnan(estimate.high) else f" ± {100 * (estimate.high - estimate.mean):.1f}"
    return f"{100 * estimate.mean:.1f}{margin}"


def format_difference(differences: pd.Series, other: str) -> str:
    """The mean of paired differences in accuracy from `other`, with its 95% interval."""
    estimate = seed_interval(differences)
    if math.isnan(estimate.low):
        uncertainty = (
            f"{'one seed' if estimate.seeds < 2 else 'the same on every seed'}, so no interval"
        )
    else:
        noise = ", within the noise" * estimate.within_noise
        uncertainty = (
            f"95% interval {format_points(estimate.low)} to {format_points(estimate.high)}{noise}"
        )
    return f"{format_points(estimate.mean)} points against {other} ({uncertainty})"
