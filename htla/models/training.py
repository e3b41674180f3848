"""From one completion to a classifier, with any class shares and target labels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from htla.completion.solution import Completion, CompletionSummary, Factors
from htla.models import shares
from htla.models.calibration import Calibration, fit_scale
from htla.models.encoder import ZeroShotClassifier
from htla.models.featurized import FeaturizedTask
from htla.models.linear import NO_LABELS, LinearClassifier, TargetLabels, widen
from htla.models.refined import Refiner
from htla.models.svm import LatentSVM
from htla.models.word_pairs import WordPairs
from htla.numerics import Floats
from htla.settings import DMMC, LearnerConfig

# Fewer folds understate the accuracy more, and each fold costs a fit to all the documents.
FOLDS, FEW_FOLDS, MANY_DOCUMENTS = 10, 5, 5_000
# Offsets at the fitted slope would maximise accuracy, and hardly ever predict a rare class.
EXTRA_SLOPE = 0.4

FoldCallback = Callable[[int, int], None]  # Called with each fold's number, and the last one's.


class Completed(NamedTuple):
    """What is kept of a completion."""

    summary: CompletionSummary
    factors: Factors | None  # Only new documents need them, and they are large.
    svm: LatentSVM | None = None  # On the documents' latent rows, unless those are zero.

    @classmethod
    def of(cls, completion: Completion, featurized: FeaturizedTask) -> "Completed":
        return cls(completion.summary(), completion.factors).with_svm(featurized)

    def with_svm(self, featurized: FeaturizedTask) -> "Completed":
        if self.svm or self.summary.zero:
            return self
        assert self.factors
        labels, latent = featurized.labels, self.factors.latent
        of_words = slice(len(labels), len(latent) - featurized.n_target)
        return self._replace(svm=LatentSVM.fit(np.delete(latent, of_words, axis=0), labels))


@dataclass(frozen=True)
class Trainer:
    featurized: FeaturizedTask
    config: LearnerConfig
    translations: Mapping[int, Any]
    svm: LatentSVM
    words: WordPairs | None = None

    def fit(self, labels: TargetLabels = NO_LABELS) -> LinearClassifier:
        if not (known := self._known_shares(labels)):
            return self._fit(labels) if labels.labels else self.label_free
        target_shares, slope = known
        fitted = self._fit(labels, target_shares, min(slope / shares.SLOPE, 1))
        slope += EXTRA_SLOPE
        return fitted.shifted(shares.matching_offsets(fitted.target_scores, target_shares, slope))

    def target_shares(self, labels: TargetLabels) -> Floats:
        """The shares that `fit` goes by."""
        known = self._known_shares(labels)
        return known.shares if known else self._priors(labels)

    def _priors(self, labels: TargetLabels) -> Floats:
        """The given shares, or else the source's."""
        of_new_classes = [each for each in labels.labels.values() if each not in self.svm.classes]
        all_labels = np.array([*self.featurized.task.labels, *of_new_classes])
        return shares.resolve_shares(self.config.class_shares, all_labels)

    def _known_shares(self, labels: TargetLabels) -> shares.ShareEstimate | None:
        """The given shares; else those that the sample shows, or other labels beyond doubt."""
        stated = self.config.class_shares
        if not (labels.sample or (labels.given and not stated)):
            return shares.ShareEstimate(self._priors(labels), shares.SLOPE) if stated else None
        classes, priors = labels.classes_with(self.svm.classes.tolist()), self._priors(labels)
        scores = self.label_free.target_scores
        scores = widen(scores, self.svm.classes, classes, scores.mean())
        if not labels.sample:
            shifted = shares.shifted_shares(scores, priors, *labels.encoded(classes, labels.given))
            return None if shifted is None else shares.ShareEstimate(shifted, shares.SLOPE)
        sample, known = labels.encoded(classes, labels.sample), labels.encoded(classes)
        estimate = shares.estimate_shares(scores, priors, *sample, known)
        return estimate._replace(shares=priors) if stated else estimate

    def calibrate(
        self, classifier: LinearClassifier, labels: TargetLabels, on_fold: FoldCallback
    ) -> Calibration:
        classes = classifier.classes
        rows, codes = labels.encoded(classes, labels.scored)
        scores = np.empty((len(rows), len(classes)))
        folds = min(FOLDS if self.featurized.n_target < MANY_DOCUMENTS else FEW_FOLDS, len(rows))
        for fold in range(folds):
            on_fold(fold + 1, folds)
            fitted = self.fit(labels.without(rows[fold::folds]))
            held_out = fitted.target_scores[rows[fold::folds]]
            lowest = fitted.target_scores.min()
            scores[fold::folds] = widen(held_out, fitted.classes, classes, lowest)
        is_drawn = np.isin(rows, list(labels.sample))
        scale = fit_scale(classifier.target_scores, scores[is_drawn], codes[is_drawn])
        return Calibration(scores, scale)

    @cached_property
    def refiner(self) -> Refiner:
        given = self.featurized, self.translations, self.words
        return Refiner(*given, self.svm.latent, self.config.without)

    @cached_property
    def label_free(self) -> LinearClassifier:
        return self._fit(NO_LABELS)

    def _fit(
        self, labels: TargetLabels, target_shares: Floats | None = None, score_weight: float = 1.0
    ) -> LinearClassifier:
        if self.config.model == DMMC:
            return self.svm.with_targets(labels.labels).as_linear()
        classes = labels.classes_with(self.svm.classes.tolist())
        refined = self.refiner.fit(classes, labels.encoded(classes), target_shares, score_weight)
        return self._blend_encoder(refined) if self.config.encoder else refined

    def _blend_encoder(self, refined: LinearClassifier) -> LinearClassifier:
        encoder, weight, target_scores = self._encoder
        weights, offset, scores = (
            weight * widen(array, encoder.classes, refined.classes)
            for array in (encoder.weights, encoder.offset, target_scores)
        )
        rest = refined.scaled(1 - weight)
        return rest._replace(
            target_scores=rest.target_scores + scores,
            offset=rest.offset + offset,
            encoder_weights=weights,
        )

    @cached_property
    def _encoder(self) -> tuple[ZeroShotClassifier, float, Floats]:
        task = self.featurized.task
        encoder = ZeroShotClassifier.of(task)
        pairs = [(task.sources[row], text) for row, text in self.translations.items()]
        pairs += self.words.first_translations() if self.words else []
        return encoder, encoder.blend_weight(pairs), encoder.scores(task.targets)
