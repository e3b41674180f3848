"""From one completion to a classifier, with any class shares and target labels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from htla.completion.solution import Completion, CompletionSummary, Factors
from htla.datasets.classes import members
from htla.datasets.labels import class_columns
from htla.datasets.metrics import is_dominated
from htla.models import shares, sigmoids
from htla.models.calibration import Calibration, fit_scale
from htla.models.featurized import FeaturizedTask
from htla.models.linear import NO_LABELS, LinearClassifier, TargetLabels, widen
from htla.models.refined import Refiner
from htla.models.ridge import MAX_LEFT_OUT
from htla.models.shares import ShareEstimate
from htla.models.svm import LatentSVM
from htla.models.thresholds import best_thresholds, resolve_recall
from htla.models.word_pairs import WordPairs
from htla.models.zero_shot import ZeroShot
from htla.numerics import Floats, Labels
from htla.settings import DMMC, LearnerConfig

# Fewer folds understate the accuracy more, and each fold costs a fit to all the documents.
FOLDS, FEW_FOLDS, MANY_DOCUMENTS = 10, 5, 5_000
# Offsets at the fitted slope would maximise accuracy, and hardly ever predict a rare class.
EXTRA_SLOPE = 0.4
SELF_TRAINING_GAIN = 1.1  # In the slope, which is measured before self-training.
MIN_UNLABELLED, HELD_OUT_EVERY = 100, 5
MIN_LEFT = 0.25  # Of a class's share, among the documents that have no label.

FoldCallback = Callable[[int, int], None]  # Called with each fold's number, and the last one's.


def fold_count(n_target: int) -> int:
    return FOLDS if n_target < MANY_DOCUMENTS else FEW_FOLDS


def has_teacher(config: LearnerConfig) -> bool:
    return config.encoder and config.without != "teacher"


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
        latent = np.delete(latent, of_words, axis=0)
        return self._replace(svm=LatentSVM.fit(latent, labels, featurized.several))


@dataclass(frozen=True)
class Trainer:
    featurized: FeaturizedTask
    config: LearnerConfig
    translations: Mapping[int, Any]
    svm: LatentSVM
    words: WordPairs | None = None

    def fit(self, labels: TargetLabels = NO_LABELS) -> LinearClassifier:
        known = self._known_shares(labels)
        if self._several or self.config.recall or (known and is_dominated(known.shares)):
            return self._with_thresholds(labels, known)
        fitted = self._fit_to(labels, known)
        if not known:
            return fitted
        slope = known.slope + EXTRA_SLOPE
        return fitted.shifted(shares.matching_offsets(fitted.target_scores, known.shares, slope))

    def _with_thresholds(
        self, labels: TargetLabels, known: ShareEstimate | None
    ) -> LinearClassifier:
        """The fit, with each class cut where the documents that have no label call for it."""
        fitted, several = self._fit_to(labels, known), self._several
        classes, total = fitted.classes, len(fitted.target_scores)
        scores, taught = self._unseen_scores(fitted, labels, known)
        _, truth = taught.encoded(classes, several)
        overall = known.shares if known else self._priors(labels)
        left = np.maximum((total * overall - truth.sum(axis=0)) / len(scores), MIN_LEFT * overall)
        slope = self._slope(labels, classes)
        factor, offsets = shares.to_logits(scores, left, slope, several)
        recall = resolve_recall(self.config.recall, classes.tolist(), overall, several)
        cuts = best_thresholds(factor * scores + offsets, recall, several)
        fitted = fitted.scaled(factor).shifted(offsets - cuts)._replace(thresholds=cuts)
        # With one label, the folds' scores must compare with those of fits that have no thresholds.
        return fitted if several else fitted.scaled(1 / factor)

    def _unseen_scores(
        self, fitted: LinearClassifier, labels: TargetLabels, known: ShareEstimate | None
    ) -> tuple[Floats, TargetLabels]:
        """The scores of documents that a fit has no label of, and the labels of all the others.

        A fit is too sure of its own labels. If few documents lack one, some are held out.
        """
        total = len(fitted.target_scores)
        if total - len(labels.labels) < min(MIN_UNLABELLED, len(labels.labels) / HELD_OUT_EVERY):
            kept = {label: row for row, label in labels.labels.items()}  # So no class is lost.
            spare = sorted(labels.labels.keys() - kept.values())[::HELD_OUT_EVERY]
            labels = labels.without(np.array(spare, np.intp))
            fitted = self._fit_to(labels, known)
        labels = labels if len(labels.labels) < total - 1 else NO_LABELS
        return np.delete(fitted.target_scores, list(labels.labels), axis=0), labels

    def _slope(self, labels: TargetLabels, classes: Labels) -> Any:
        """How well the sample is told apart, each of its documents by the others' labels."""
        count, several = len(classes), self._several
        if len(labels.sample) < 2:  # Our usual slope would promise a recall too readily.
            return sigmoids.SLOPE * (1 if several else 1 - 1 / count)
        rows, truth = labels.encoded(classes, several, sorted(labels.sample)[:MAX_LEFT_OUT])
        scores = self._free_scores(classes)
        is_refined = self.config.model != DMMC
        scores = self.refiner.left_out(scores, rows, truth) if is_refined else scores[rows]
        gain = SELF_TRAINING_GAIN if is_refined else 1
        sample, priors = (np.arange(len(rows)), truth), self._priors(labels)
        if count == 2 and not several:  # Each has half of the slope of their difference.
            return gain * sigmoids.fit(scores - scores[:, ::-1], priors, *sample)[0][0] / 2
        return gain * shares.estimate_shares(scores, priors, sample, sample, several).slope

    def target_shares(self, labels: TargetLabels) -> Floats:
        """The shares that `fit` goes by."""
        known = self._known_shares(labels)
        return known.shares if known else self._priors(labels)

    def _priors(self, labels: TargetLabels) -> Floats:
        """The given shares, or else the source's."""
        several, classes = self._several, set(self.svm.classes.tolist())
        new = [each for each in labels.labels.values() if set(members(each, several)) - classes]
        all_labels = np.array([*self.featurized.task.labels, *new])
        return shares.resolve_shares(self.config.class_shares, all_labels, several)

    def _known_shares(self, labels: TargetLabels) -> ShareEstimate | None:
        """The given shares; else those that the sample shows, or other labels beyond doubt."""
        stated, several = self.config.class_shares, self._several
        if not (labels.sample or (labels.given and not stated and not several)):
            return ShareEstimate(self._priors(labels), shares.SLOPE) if stated else None
        classes, priors = self._classes(labels), self._priors(labels)
        scores, encoded = self._free_scores(classes), partial(labels.encoded, classes, several)
        if not labels.sample:
            shifted = shares.shifted_shares(scores, priors, *encoded(labels.given))
            return None if shifted is None else ShareEstimate(shifted, shares.SLOPE)
        estimate = shares.estimate_shares(
            scores, priors, encoded(labels.sample), encoded(), several
        )
        if stated and several:  # A share that is given says nothing of the other classes'.
            named = class_columns((name for name, _ in stated), classes.tolist())
            is_named = [column in named for column in range(len(classes))]
            priors = np.where(is_named, priors, estimate.shares)
        return estimate._replace(shares=priors) if stated else estimate

    def calibrate(
        self, classifier: LinearClassifier, labels: TargetLabels, on_fold: FoldCallback
    ) -> Calibration:
        classes = classifier.classes
        rows, truth = labels.encoded(classes, self._several, labels.scored)
        scores, cuts = np.empty((2, *truth.shape))
        folds = min(fold_count(self.featurized.n_target), len(rows))
        for fold in range(folds):
            on_fold(fold + 1, folds)
            fitted = self.fit(labels.without(rows[fold::folds]))
            held_out = fitted.target_scores[rows[fold::folds]]
            lowest = min(fitted.target_scores.min(), 0 if self._several else np.inf)
            scores[fold::folds] = widen(held_out, fitted.classes, classes, lowest)
            cuts[fold::folds] = widen(fitted.thresholds, fitted.classes, classes)
        if self._several:  # Each fit's scores are logits already.
            return Calibration(scores, cuts, 1.0)
        is_drawn = np.isin(rows, list(labels.sample))
        sample = (scores + cuts)[is_drawn], truth[is_drawn].argmax(axis=1)
        return Calibration(scores, cuts, fit_scale(classifier.target_scores, *sample))

    @property
    def _several(self) -> bool:
        return self.featurized.several

    def _classes(self, labels: TargetLabels) -> Labels:
        return labels.classes_with(self.svm.classes.tolist(), self._several)

    def _free_scores(self, classes: Labels) -> Floats:
        scores = self.label_free.target_scores
        return widen(scores, self.svm.classes, classes, scores.mean())

    @cached_property
    def refiner(self) -> Refiner:
        given = self.featurized, self.translations, self.words
        teacher = self.featurized.teacher if has_teacher(self.config) else None
        return Refiner(*given, self.svm.latent, self.config.without, teacher)

    @cached_property
    def label_free(self) -> LinearClassifier:
        return self._fit(NO_LABELS)

    def _fit_to(self, labels: TargetLabels, known: ShareEstimate | None) -> LinearClassifier:
        """The fit before any offsets. Labels weigh more where the label-free scores do badly."""
        if not known:
            return self._fit(labels) if labels.labels else self.label_free
        weight = 1 if self._several else min(known.slope / shares.SLOPE, 1)
        return self._fit(labels, known.shares, weight)

    def _fit(
        self, labels: TargetLabels, target_shares: Floats | None = None, score_weight: float = 1.0
    ) -> LinearClassifier:
        if self.config.model == DMMC:
            return self.svm.with_targets(labels.labels).as_linear()
        classes = self._classes(labels)
        encoded = labels.encoded(classes, self._several)
        refined = self.refiner.fit(classes, encoded, target_shares, score_weight)
        return self._zero_shot.blended(refined, labels) if self.config.encoder else refined

    @cached_property
    def _zero_shot(self) -> ZeroShot:
        task = self.featurized.task
        documents = [(task.sources[row], text) for row, text in self.translations.items()]
        words = self.words.first_translations() if self.words else []
        return ZeroShot(self.featurized.teacher.classifier, task, documents, words)
