"""In words, what a recall that was asked for costs, and whether the sample can promise it."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from typing import Any

from htla.datasets.labels import shortened
from htla.errors import Message, Remedy
from htla.wording import first_few, plural

CLASSES_SHOWN = 8

Status = Mapping[str, Any]


def examples_needed(recall: float) -> float:
    """So many examples, if all are caught, show that recall at the 5% level."""
    return math.ceil(math.log(0.05) / math.log(recall)) if recall < 1 else math.inf


def routed_summary(status: Status, n_target: int) -> str:
    """How many documents the recall routes, as a clause. Empty if none is asked for."""
    names: dict[float, list[str]] = defaultdict(list)
    for name, share in (status["asked_recall"] or {}).items():
        names[share].append(shortened(name))
    if not names:
        return ""
    goals = " and ".join(f"{share:.0%} of {first_few(own)}" for share, own in names.items())
    return f"To catch {goals}, {status['routed']:,} of {plural(n_target, 'document')} are routed"


def cost_summary(status: Status, n_target: int) -> str:
    """That as a sentence, with each class's documents and precision."""
    if not (routed := routed_summary(status, n_target)):
        return ""
    rows = (row for row in status["by_class"] or () if row["class"] in status["asked_recall"])
    costs = "; ".join(
        f"{row['predicted']:,} to {shortened(row['class'])}, at a precision of "
        f"{with_interval(row, 'precision')}"
        for row in islice(rows, CLASSES_SHOWN)
    )
    return f"{routed}: {costs}." if costs else f"{routed}."


def with_interval(row: Status, measure: str) -> str:
    """A class's recall or precision, as in "53% (31 to 74)"."""
    if row[measure] is None:
        return "unknown"
    low, high = (100 * row[f"{measure}_{end}"] for end in ("low", "high"))
    return f"{row[measure]:.0%} ({low:.0f} to {high:.0f})"


def doubts(status: Status) -> list[str]:
    """Where the sample shows the recall to fall short, or is too small to show that it holds."""
    asked, rows = status["asked_recall"] or {}, {r["class"]: r for r in status["by_class"] or ()}
    counts = {name: rows[name]["documents"] if name in rows else 0 for name in asked}
    short = [n for n in asked if counts[n] and rows[n]["recall_high"] < asked[n] < 1]
    few = [n for n in asked if counts[n] < examples_needed(asked[n]) < math.inf]
    messages: list[str] = []
    if short:
        found = [f"{shortened(name)} {with_interval(rows[name], 'recall')}" for name in short]
        messages.append(f"On the sample, the recall falls short: {first_few(found)}.")
    if few:
        found = [
            f"{shortened(n)} has {counts[n]} and needs {examples_needed(asked[n])}" for n in few
        ]
        cause = f"The sample has too few examples to promise that recall: {first_few(found)}. "
        messages.append(Message(cause, "Label more with ", Remedy("sample"), "."))
    return messages
