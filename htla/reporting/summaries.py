"""Results in words. Every sentence is computed from the numbers that it describes."""

import math

import numpy as np
import pandas as pd

from htla.active.strategies import BASELINE, STRATEGIES
from htla.analysis.intervals import Estimate, gain, learning_curves, seed_interval
from htla.analysis.savings import Saving
from htla.experiments.engine.progress import Progress
from htla.io.records import counted

_UNITS = ("hour", 3_600), ("minute", 60), ("second", 1)


def format_points(share: float) -> str:
    return f"{100 * share:+z.1f}".replace("-", "−")


def format_multiple(saved: Saving) -> str:
    if math.isinf(saved.ratio):
        return f"≥ {saved.explored:.1f}×"
    return f"{'≤ ' if saved.at_most else ''}{saved.ratio:.1f}×"


def gain_summary(gained: Estimate, saved: Saving | None) -> str:
    """The intervals of a gain and of a saving, and the saving in translations."""
    if gained.mean == gained.low == gained.high == 0:
        return f"The same as Random on all {gained.seeds} seeds."
    if gained.seeds < 2:
        gain_text = "One seed gives no interval."
    else:
        noise = ", within the noise" * gained.within_noise
        span = f"{format_points(gained.low)} to {format_points(gained.high)}"
        gain_text = f"The gain's 95% interval is {span}{noise}."
    return f"{gain_text} {saving_summary(saved)}" if saved else gain_text


def saving_summary(saved: Saving, whose: str = "these") -> str:
    if math.isinf(saved.ratio):
        needs = f"at least {saved.explored * saved.pairs:,.0f}"
    else:
        needs = f"{'at most ' * saved.at_most}{saved.ratio * saved.pairs:,.0f}"
    return (
        f"Random needs {needs} translations to match {whose} {saved.pairs:,.0f}"
        f"{_saving_interval(saved)}."
    )


def _saving_interval(saved: Saving) -> str:
    if math.isnan(saved.low):
        return ""
    if math.isinf(saved.low):
        return f" (all of its interval is above {saved.explored:.1f}×)"
    high = f"over {saved.explored:.1f}" if math.isinf(saved.high) else f"{saved.high:.1f}"
    span = f"{saved.low:.1f}× to {high}×"
    if round(saved.low, 6) <= 1 <= round(saved.high, 6):
        return f" ({span}, within the noise)"
    # A bootstrap over a handful of values is known to come out too narrow.
    return f" ({span}, but too few seeds to be sure)" if saved.seeds < 5 else f" ({span})"


def curve_summary(records: pd.DataFrame) -> str:
    """The chart's last round in one sentence, or "" where nothing has an accuracy."""
    means = learning_curves(records)
    if means.empty:
        return ""
    round_ = int(means["round"].max())
    last = means[means["round"] == round_].set_index("strategy")
    parts: list[str] = []
    for name, accuracy in last["accuracy"].sort_values(ascending=False).items():
        part = f"{STRATEGIES[name].title} {'is at ' if parts else 'labels '}{accuracy:.1%}"
        part += "" if parts else " correctly"
        if name != BASELINE and BASELINE in last.index:
            part += f" ({_verdict(gain(records, name, round_))})"
        parts.append(part)
    return f"With {counted(last['pairs'].iloc[0], 'translation')}, {'; '.join(parts)}."


def _verdict(found: Estimate) -> str:
    if found.seeds < 2:
        return "one seed cannot rank it"
    if found.within_noise:
        return "within the noise of Random"
    return f"{'ahead of' if found.mean > 0 else 'behind'} Random"


def progress_summary(progress: Progress) -> str:
    done, total, seconds = progress
    text = f"{done:,} of {total:,} done"
    if seconds is None or done == total:
        return text
    unit, size = next(each for each in _UNITS if seconds >= 2 * each[1] or each[1] == 1)
    return f"{text}, about {counted(max(seconds / size, 1), unit)} left"


def format_mean(found: Estimate) -> str:
    """In %, with the interval where there is one."""
    if not found.seeds:
        return "-"
    margin = "" if np.isnan(found.high) else f" ± {100 * (found.high - found.mean):.1f}"
    return f"{100 * found.mean:.1f}{margin}"


def format_difference(differences: pd.Series, other: str) -> str:
    """Paired differences in accuracy, with how far they can be trusted."""
    found = seed_interval(differences)
    if np.isnan(found.low):
        doubt = f"{'one seed' if found.seeds < 2 else 'the same on every seed'}, so no interval"
    else:
        noise = ", within the noise" * found.within_noise
        doubt = f"95% interval {format_points(found.low)} to {format_points(found.high)}{noise}"
    return f"{format_points(found.mean)} points against {other} ({doubt})"
