"""Where to cut each class's logits: for the highest macro-F1, or for a recall that is asked for.

Both are expectations under the documents' own probabilities, and so need no further labels.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import logit

from htla.datasets.classes import classes_in, labels_of
from htla.datasets.labels import class_columns, unknown_class
from htla.datasets.metrics import is_dominated
from htla.errors import InputError
from htla.models import sigmoids
from htla.models.calibration import probabilities
from htla.models.shares import resolve_shares, to_logits
from htla.numerics import Floats, Labels
from htla.settings import EVERY_CLASS, ClassShares

DAMPING = 0.6  # Where several rare classes also compete with each other for the one label.
RECALL_PASSES = 8  # With one label, each class's threshold moves the others' recall.


def check_recall(asked: ClassShares, classes: Iterable[str]) -> None:
    names = sorted(set(classes))
    named = [name for name, _ in asked if name != EVERY_CLASS]
    for name, column in zip(named, class_columns(named, names), strict=True):
        if column is None:
            raise InputError(f"The recall is wrong: {unknown_class(name, names)}.")


def resolve_recall(
    asked: ClassShares, classes: Sequence[str], shares: Floats, several: bool
) -> Floats:
    """The recall that is asked of each class, or NaN. With one label, the commonest gives way."""
    recall = np.full(len(classes), dict(asked).get(EVERY_CLASS, np.nan))
    if not several:
        recall[shares.argmax()] = np.nan
    columns = class_columns([name for name, _ in asked], classes)
    for (_, share), column in zip(asked, columns, strict=True):
        if column is not None:
            recall[column] = share
    return recall


def rough_labels(scores: Floats, source_labels: Labels, several: bool) -> Labels:
    """The labels that any method's scores give, where only the source's labels are known."""
    classes = np.array(classes_in(source_labels.tolist(), several))
    if several:
        shares = resolve_shares((), source_labels, several)
        factors, offsets = to_logits(scores, shares, sigmoids.SLOPE, several)
        scores = factors * scores + offsets
        scores -= best_thresholds(scores, np.full(len(classes), np.nan), several)
    return labels_of(scores, classes, several)


def best_thresholds(logits: Floats, recall: Floats, several: bool) -> Floats:
    """What to take off each class's logits, so that they give the labels."""
    chances, is_asked = probabilities(logits, several), ~np.isnan(recall)
    thresholds, shares = _for_f1(chances), chances.mean(axis=0)
    if not several:  # Each class stands against the dominant one, if there is any.
        thresholds *= (shares < shares.max()) & is_dominated(shares)
        thresholds *= DAMPING if len(shares) > 2 else 1
    for _ in range((1 if several else RECALL_PASSES) if is_asked.any() else 0):
        cuts = _cuts(leads(logits - thresholds, several), chances, recall)
        thresholds[is_asked] += cuts[is_asked]
    return thresholds


def leads(scores: Floats, several: bool) -> Floats:
    """How far each document is on the side of having each class."""
    if several:
        return scores
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T[..., None]
    return np.asarray(scores - np.where(scores == best, second, best))


def expected_recall(margins: Floats, chances: Floats) -> Floats:
    """For each class, the share of it in its first, first two, … documents by these margins."""
    caught = np.take_along_axis(chances, np.argsort(-margins, axis=0), axis=0).cumsum(axis=0)
    return np.asarray(caught / np.maximum(caught[-1], 1e-300))


def _cuts(margins: Floats, chances: Floats, recall: Floats) -> Floats:
    """The margins halfway between the last document that each recall needs and the next."""
    last = (expected_recall(margins, chances) >= recall).argmax(axis=0)
    ranked = -np.sort(-margins.T)
    ranked, classes = np.column_stack([ranked, ranked[:, -1] - 1]), np.arange(len(recall))
    return np.asarray((ranked[classes, last] + ranked[classes, last + 1]) / 2)


def _for_f1(chances: Floats) -> Floats:
    """For each class, the logit of a little under half of its best expected F1.

    Half is the optimum (Lipton, Elkan and Narayanaswamy, 2014). The lower a class's F1, the flatter
    it is there, and the further down the threshold can go to catch more at little cost.
    """
    hits = np.sort(chances, axis=0)[::-1].cumsum(axis=0)
    best = (2 * hits / (np.arange(1, len(hits) + 1)[:, None] + hits[-1])).max(axis=0)
    return np.asarray(logit((best / 2 * (1 + best.clip(min=0.5)) / 2).clip(min=1e-9)))
