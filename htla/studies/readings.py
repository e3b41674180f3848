"""Results in words. Every sentence is computed from the numbers that it describes."""

import math

import pandas as pd

from htla.selection import BASELINE, STRATEGIES
from htla.studies.statistics import Estimate, Saving, curves, gain


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"


def points(share: float) -> str:
    return f"{100 * share:+.1f}".replace("-", "−")


def gain_interval(found: Estimate) -> str:
    if found.seeds < 2:
        return "one seed, so no interval"
    if found.low == found.high == 0:
        return f"the same on all {found.seeds} seeds"
    span = f"95% interval {points(found.low)} to {points(found.high)}, {found.seeds} seeds"
    return f"{span}: within the noise" if found.within_noise else span


def multiple(found: Saving) -> str:
    if math.isinf(found.ratio):
        return f"at least {found.explored:.1f}×"
    return f"{'at most ' if found.at_most else ''}{found.ratio:.1f}×"


def saving_interval(found: Saving) -> str:
    if math.isnan(found.low):
        return "one seed, so no interval"
    if math.isinf(found.low):
        return f"95% interval wholly above {found.explored:.1f}×"
    high = f"over {found.explored:.1f}" if math.isinf(found.high) else f"{found.high:.1f}"
    span = f"95% interval {found.low:.1f}× to {high}×"
    if round(found.low, 6) <= 1 <= round(found.high, 6):
        return f"{span}: within the noise"
    # A bootstrap over a handful of values is known to come out too narrow.
    return f"{span}, too narrow with only {found.seeds} seeds" if found.seeds < 5 else span


def saving_reading(found: Saving) -> str:
    if math.isinf(found.ratio):
        needs = f"has not matched it with {found.explored * found.pairs:,.0f}"
    else:
        needs = f"needs {'at most ' if found.at_most else ''}{found.ratio * found.pairs:,.0f}"
    return (
        f"This took {counted(found.pairs, 'translation')}; "
        f"Random {needs} ({saving_interval(found)})."
    )


def curve_reading(records: pd.DataFrame) -> str:
    """The chart's last round in one sentence, or "" where nothing has an accuracy."""
    means = curves(records)
    if means.empty:
        return ""
    round_ = int(means["round"].max())
    last = means[means["round"] == round_].set_index("strategy")
    parts = []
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


def notices(records: pd.DataFrame, rounds: int) -> list[str]:
    """What a reader must know before trusting these records, of a run planned for `rounds`."""
    if records.empty:
        return ["The pool is empty: no source document has a translation to buy."]
    found = []
    total = counted(len(records), "fit")
    if zero := records["zero"].sum():
        found.append(
            f"The completion is zero in {zero:,} of {total}, so those have no accuracy. "
            "γ or μ is large enough to erase every word: lower it."
        )
    if stalled := (~records["converged"]).sum():
        found.append(
            f"The solver did not converge in {stalled:,} of {total}, so their accuracy may be off. "
            "Very small γ, or large μ or λ, slows it down."
        )
    emptied = records[
        (records["pairs"] == records["pool"]) & (records["pool"] < records["k"] * rounds)
    ]
    if not emptied.empty:
        first = emptied.iloc[0]
        found.append(
            f"The pool is empty after round {first['round']}: "
            f"all {counted(first['pool'], 'document')} in it are translated, so the run ends there."
        )
    return found
