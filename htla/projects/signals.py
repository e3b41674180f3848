"""Signals of whether more pairs are likely to help, which need no target label."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from htla.active.learner import ActiveLearner
from htla.completion.solution import StepCallback
from htla.models.linear import NO_LABELS
from htla.models.methods.tuning import FOLDS, MIN_HELD_OUT

MIN_PAIRS = 10


class Signals(NamedTuple):
    agreement: float  # The share of held-out translations that are labelled as their sources are.
    held_out: int
    changed: float  # The share of the target labels that the later half of the pairs changed.


def measure(learner: ActiveLearner, stage: Callable[[str], StepCallback]) -> Signals | None:
    """Cross-validate on the pairs; None if there are too few. `stage` is called before each fit."""
    rows, featurized = list(learner.translations), learner.featurized
    if len(rows) < MIN_PAIRS:
        return None

    def fit(left_out: Collection[int], title: str) -> ActiveLearner | None:
        part = learner.without(left_out).with_labels(NO_LABELS)
        return part if part.completed(stage(title)).svm else None

    classifier = featurized.source_classifier
    predictions = classifier.classes[classifier.scores.argmax(axis=1)]
    source_labels = np.where(featurized.labels == "", predictions, featurized.labels)
    agreements: list[bool] = []
    for fold in range(FOLDS):
        held_out = rows[fold::FOLDS]
        if not (part := fit(held_out, f"Holding out pairs, fold {fold + 1}")):
            return None
        scores = part.predictor().scores([learner.translations[row] for row in held_out])
        agreements += list(part.classifier().labels(scores) == source_labels[held_out])
        if len(agreements) >= MIN_HELD_OUT:
            break

    if not (half := fit(rows[len(rows) // 2 :], "Fitting half of the pairs")):
        return None
    changed = np.mean(half.trainer().label_free.labels() != learner.trainer().label_free.labels())
    return Signals(float(np.mean(agreements)), len(agreements), float(changed))
