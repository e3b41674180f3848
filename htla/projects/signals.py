"""Signals of whether more pairs are likely to help, which need no target label."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from htla.active.learner import ActiveLearner
from htla.completion.solution import StepCallback
from htla.models.predictor import Predictor
from htla.models.tuning import FOLDS, MIN_HELD_OUT

MIN_PAIRS = 10


class Signals(NamedTuple):
    agreement: float  # The share of held-out translations that are labelled as their sources are.
    held_out: int
    changed: float  # The share of the target labels that the later half of the pairs changed.


def measure(
    learner: ActiveLearner, predictor: Predictor, stage: Callable[[str], StepCallback]
) -> Signals | None:
    """Cross-validate on the pairs; None if there are too few. `stage` is called before each fit."""
    pairs, featurized = list(learner.translations.items()), learner.featurized
    if len(pairs) < MIN_PAIRS:
        return None

    def fit(translations: Mapping[int, str], title: str) -> Predictor | None:
        return replace(learner, translations={}).refit(translations, stage(title)).predictor()

    classifier = featurized.source_classifier
    predictions = classifier.classes[classifier.scores.argmax(axis=1)]
    source_labels = np.where(featurized.labels == "", predictions, featurized.labels)
    agreements: list[bool] = []
    for fold in range(FOLDS):
        held_out = dict(pairs[fold::FOLDS])
        training = {row: text for row, text in pairs if row not in held_out}
        if not (fold_model := fit(training, f"Holding out pairs, fold {fold + 1}")):
            return None
        labels = fold_model.labels(fold_model.scores(list(held_out.values())))
        agreements += list(labels == source_labels[list(held_out)])
        if len(agreements) >= MIN_HELD_OUT:
            break

    if not (half_model := fit(dict(pairs[: len(pairs) // 2]), "Fitting half of the pairs")):
        return None
    changed = np.mean(half_model.labels() != predictor.labels())
    return Signals(float(np.mean(agreements)), len(agreements), float(changed))
