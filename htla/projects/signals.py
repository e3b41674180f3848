"""Whether more pairs are likely to help, judged with no target label."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from htla.active.learner import ActiveLearner
from htla.completion.solution import StepCallback
from htla.models.predictor import Predictor

MIN_PAIRS = 10
FOLDS = 4
ENOUGH_HELD_OUT = 100  # Once this many pairs have been held out, further folds are skipped.


class Signals(NamedTuple):
    agreement: float  # The share of held-out translations that are labelled as their sources are.
    held_out: int
    changed: float  # The share of the target labels that the later half of the pairs changed.


def measure(
    learner: ActiveLearner, predictor: Predictor, stage: Callable[[str], StepCallback]
) -> Signals | None:
    """None with too few pairs to tell. `stage` is told of each fit."""
    pairs, featurized = list(learner.translations.items()), learner.featurized
    if len(pairs) < MIN_PAIRS:
        return None

    def fitted(own: Mapping[int, str], title: str) -> Predictor | None:
        # From a cold start, since a warm one would remember the pairs that are held out.
        fresh = replace(learner, translations={}, warm_start=None)
        return fresh.refit(own, stage(title)).predictor()

    opinions = featurized.source_classifier.classes[
        featurized.source_classifier.scores.argmax(axis=1)
    ]
    opinions = np.where(featurized.labels == "", opinions, featurized.labels)
    agreed: list[bool] = []
    for fold in range(FOLDS):
        held = dict(pairs[fold::FOLDS])
        rest = {row: text for row, text in pairs if row not in held}
        if not (other := fitted(rest, f"Holding out pairs, fold {fold + 1}")):
            return None
        agreed += list(other.labels(other.scores(list(held.values()))) == opinions[list(held)])
        if len(agreed) >= ENOUGH_HELD_OUT:
            break

    if not (earlier := fitted(dict(pairs[: len(pairs) // 2]), "Fitting half of the pairs")):
        return None
    changed = np.mean(earlier.labels() != predictor.labels())
    return Signals(float(np.mean(agreed)), len(agreed), float(changed))
