"""The measures of a round's predictions."""

import numpy as np

from htla.datasets.classes import paired_indicators
from htla.numerics import Flags, Floats, Labels

METRICS = {"accuracy": "Accuracy", "macro_f1": "Macro-F1"}
NOUNS = {"accuracy": "accuracy", "macro_f1": "macro-F1"}  # Within a sentence.
DOMINANT_SHARE, RARE_RATIO = 2 / 3, 5


def is_dominated(shares: Floats) -> bool:
    """Whether one class has most of the documents."""
    return bool(shares.max() >= DOMINANT_SHARE * shares.sum())


def leading_metric(shares: Floats, several: bool) -> str:
    """Macro-F1 wherever accuracy would hide a class."""
    has_rare = shares.max() >= RARE_RATIO * shares.min()
    return "macro_f1" if several or has_rare or is_dominated(shares) else "accuracy"


def measure(truth: Labels, predictions: Labels, several: bool = False) -> dict[str, float]:
    """Each of `METRICS`. scikit-learn's checks of its input would add a fifth to a round.

    With several labels, a document counts as correct only if all of its classes are.
    """
    _, true, predicted = paired_indicators(truth, predictions, several)
    return {
        "accuracy": float(np.mean(truth == predictions)),
        "macro_f1": float(macro_f1(np.ones(len(truth)), true, predicted)),
    }


def macro_f1(weights: Floats, true: Flags, predicted: Flags) -> Floats:
    """The mean F1 of the classes that are true or predicted, for each row of documents' weights."""
    hits, totals = weights @ (true & predicted), weights @ true + weights @ predicted
    scores = 2 * hits / np.where(totals > 0, totals, 1)
    return np.asarray(scores.sum(axis=-1) / np.maximum(np.count_nonzero(totals, axis=-1), 1))
