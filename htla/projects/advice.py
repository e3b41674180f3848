"""A project's status in words, with the reliability of each signal.

The figures are those of `benchmarks/signals.py`, which also checks that they are still right.
"""

from collections.abc import Mapping
from typing import Any

from htla.io.records import plural
from htla.projects.signals import MIN_PAIRS
from htla.projects.state import Table

EMPTY_POOL = "The pool is empty: nothing is left to translate."
CHANGED_THRESHOLD = 0.15  # The share of changed labels from which more pairs tend to pay.
GAIN_ABOVE, GAIN_BELOW, GAIN_SPREAD = 3.3, 1.7, 2.0  # In points, from twice the pairs.
AGREEMENT_BIAS, AGREEMENT_ERROR = 13.8, 9.7  # Agreement minus accuracy, in points.
CORRELATION = 0.34


def counts_summary(status: Mapping[str, Any]) -> str:
    initial = status["pairs"] - status["bought"]
    return (
        f"Bought: {plural(status['bought'], 'pair')}, {plural(status['words'], 'word')}. "
        + f"Owned from the start: {plural(initial, 'pair')}. " * bool(initial)
        + f"Left to translate: {status['pool']:,}, of which {status['outstanding']:,} are in the "
        f"open batch. Skipped: {status['skipped']:,}. There are {status['labelled']:,} labelled "
        f"and {status['target']:,} target documents."
    )


def batch_summary(batch: Table) -> str:
    if not batch.rows:
        return EMPTY_POOL
    words = plural(sum(row[-1] for row in batch.rows), "word")
    return f"To translate: {plural(len(batch.rows), 'document')}, {words}."


def more_may_help(status: Mapping[str, Any]) -> bool | None:
    return None if status["changed"] is None else bool(status["changed"] >= CHANGED_THRESHOLD)


def status_summaries(status: Mapping[str, Any]) -> list[str]:
    sentences = []
    if status["converged"] is False:
        sentences.append("The solver did not converge, so the figures below may be off.")
    if status["accuracy"] is not None:
        sentences.append(
            f"Accuracy on the target documents that you labelled: {status['accuracy']:.1%}."
        )
    if (likely := more_may_help(status)) is None:
        if status["pairs"] >= MIN_PAIRS:
            return [*sentences, "The completion is zero: γ or μ erases every word."]
        return [*sentences, f"It takes {MIN_PAIRS} pairs to judge whether more would help."]
    verdict = "are likely to help" if likely else "are likely to add little"
    side, gain = ("over", GAIN_ABOVE) if likely else ("under", GAIN_BELOW)
    return [
        *sentences,
        f"More pairs {verdict}: the later half of yours changed {status['changed']:.0%} of the "
        f"labels. On our benchmarks, with {side} {CHANGED_THRESHOLD:.0%} changed, "
        f"twice the pairs added {gain:.1f} points of accuracy on average, give or take "
        f"{GAIN_SPREAD:.0f} in any one case.",
        f"Agreement: {status['agreement']:.0%} of {status['held_out']:,} held-out translations get "
        f"their source's label. That is not the accuracy. On our benchmarks it ran "
        f"{AGREEMENT_BIAS:.0f} points above the accuracy, give or take {AGREEMENT_ERROR:.0f} "
        f"(correlation {CORRELATION:.2f}). "
        "It did not rise with the accuracy from batch to batch, so do not read it as progress.",
    ]
