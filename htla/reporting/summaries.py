"""Accuracies, gains and savings in words, computed from the numbers that they describe."""

import math
from typing import NamedTuple

import pandas as pd

from htla.analysis.across_tasks import AcrossTasks
from htla.analysis.intervals import (
    ACCURACY,
    MIN_SEEDS,
    Estimate,
    seed_interval,
)
from htla.analysis.savings import Saving
from htla.compute.progress import Progress
from htla.settings import DMMC
from htla.wording import plural

_UNITS = ("hour", 3_600), ("minute", 60), ("second", 1)


class Statement(NamedTuple):
    """One short sentence that can be repeated, and a second line on how sure it is."""

    headline: str
    uncertainty: str


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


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


def with_bound(saving: Saving, amount: str) -> str:
    """The amount, after "at least" or "at most" if the saving is only a bound."""
    return f"{saving.bound} {amount}" if saving.bound else amount


def saving_summary(saving: Saving) -> str:
    """How many translations random needs to match a strategy, with the interval."""
    needed = with_bound(saving, f"{saving.capped.value * saving.spent:,.0f}")
    sentence = f"Random needs {needed} {saving.unit}s to match these {saving.spent:,.0f}"
    if math.isnan(saving.low):
        return f"{sentence}."
    doubt = ", but too few seeds to be sure" * (saving.seeds < MIN_SEEDS)
    doubt = ", within the noise" if saving.within_noise else doubt
    return f"{sentence} ({saving_interval(saving)}{doubt})."


def saving_interval(saving: Saving) -> str:
    if math.isinf(saving.low):
        return f"wholly above {saving.explored:.1f}×"
    high = f"over {saving.explored:.1f}" if math.isinf(saving.high) else f"{saving.high:.1f}"
    return f"{saving.low:.1f}× to {high}×"


def across_tasks_summary(across: AcrossTasks | None) -> str:
    """The benchmarks' saving, which goes beside every one task's."""
    if not across:
        return "One task's saving swings, and we have not measured this strategy's across tasks."
    mean, low, high, tasks = across.saving
    model = "the paper's" if across.model == DMMC else "our refined"
    price = f", at {across.term_price:g} words for a single one" if across.term_price != 1 else ""
    return (
        f"One task's saving swings. Across {tasks} real tasks it was {mean:.1f}× (95% interval "
        f"{low:.1f}× to {high:.1f}×), with {model} model {across.goal}{price}."
    )


def format_gain(estimate: Estimate) -> str:
    """A paired difference in accuracy, with its 95% interval."""
    return f"{_points(estimate)} ({_uncertainty(estimate)})"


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
