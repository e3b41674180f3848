"""From one completion to a classifier, with any class shares and target labels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from htla.models import calibration, shares
from htla.models.encoder import ZeroShotClassifier
from htla.models.featurized import FeaturizedTask
from htla.models.linear import NO_LABELS, LinearClassifier, TargetLabels, widen
from htla.models.refined import fit_refined
from htla.models.svm import LatentSVM
from htla.models.word_pairs import WordPairs
from htla.numerics import Floats, Labels
from htla.settings import DMMC, LearnerConfig

# Fewer folds understate the accuracy more, and each fold costs a fit to all the documents.
FOLDS, FEW_FOLDS, MANY_DOCUMENTS = 10, 5, 5_000
# Offsets at the fitted slope would maximise accuracy, and hardly ever predict a rare class.
EXTRA_SLOPE = 0.4


@dataclass(frozen=True)
class Trainer:
    featurized: FeaturizedTask
    config: LearnerConfig
    translations: Mapping[int, Any]
    svm: LatentSVM
    words: WordPairs | None = None

    def classes(self, labels: TargetLabels) -> Labels:
        """The source's classes, and any that only target documents have."""
        return np.array(sorted({*self.svm.classes.tolist(), *labels.labels.values()}))

    def fit(self, labels: TargetLabels = NO_LABELS) -> LinearClassifier:
        if not (labels.sample or self.config.class_shares):
            return self._fit(labels) if labels.labels else self.label_free
        target_shares, slope = self.target_shares(labels)
        fitted = self._fit(labels, target_shares, min(slope / shares.SLOPE, 1))
        slope += EXTRA_SLOPE
        return fitted.shifted(shares.matching_offsets(fitted.target_scores, target_shares, slope))

    def target_shares(self, labels: TargetLabels) -> shares.ShareEstimate:
        """The given shares; else those that the sample shows; else the source's."""
        classes, given = self.classes(labels), self.config.class_shares
        of_new_classes = [each for each in labels.labels.values() if each not in self.svm.classes]
        priors = shares.resolve_shares(
            given, np.array([*self.featurized.task.labels, *of_new_classes])
        )
        if not labels.sample:
            return shares.ShareEstimate(priors, shares.SLOPE)
        scores = self.label_free.target_scores
        scores = widen(scores, self.svm.classes, classes, scores.mean())
        estimate = shares.estimate_shares(scores, priors, *labels.encoded(classes, sample=True))
        return estimate._replace(shares=priors) if given else estimate

    def calibrate(
        self,
        classifier: LinearClassifier,
        labels: TargetLabels,
        on_fold: Callable[[int, int], None] = lambda *_: None,
    ) -> tuple[Floats, float]:
        """The sample's scores, each by a fit that never saw its label; and from those, the factor
        that turns the classifier's scores into logits.
        """
        classes = classifier.classes
        rows, codes = labels.encoded(classes, sample=True)
        scores = np.empty((len(rows), len(classes)))
        folds = min(FOLDS if self.featurized.n_target < MANY_DOCUMENTS else FEW_FOLDS, len(rows))
        for fold in range(folds):
            on_fold(fold + 1, folds)
            fitted = self.fit(labels.without(rows[fold::folds]))
            held_out = fitted.target_scores[rows[fold::folds]]
            lowest = fitted.target_scores.min()
            scores[fold::folds] = widen(held_out, fitted.classes, classes, lowest)
        return scores, calibration.fit_scale(classifier.target_scores, scores, codes)

    @cached_property
    def label_free(self) -> LinearClassifier:
        return self._fit(NO_LABELS)

    def _fit(
        self, labels: TargetLabels, target_shares: Floats | None = None, score_weight: float = 1.0
    ) -> LinearClassifier:
        if self.config.model == DMMC:
            return self.svm.with_targets(self.featurized.labels, labels.labels).as_linear()
        featurized, classes = self.featurized, self.classes(labels)
        sources = featurized.task.sources
        refined = fit_refined(
            featurized.source_classifier.widened(classes),
            (featurized.source, featurized.target),
            {row: (sources[row], self.translations[row]) for row in sorted(self.translations)},
            self.words,
            self.svm.latent,
            self.config.without,
            labels.encoded(classes),
            target_shares,
            score_weight,
        )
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
