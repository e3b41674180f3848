"""The encoder's own prediction in the target language, and how far to trust it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from htla.datasets.task import Task
from htla.models.encoder import EncoderClassifier
from htla.models.linear import UNUSED, LinearClassifier, TargetLabels, widen
from htla.models.refined import PRIOR_DOCUMENTS, SCORE_RMS, spread
from htla.models.vocabulary import evenly
from htla.numerics import Floats, centred, rms

MAX_ODDS, ODDS_POWER = 16.0, 5
MIN_EXAMPLES, MAX_WORDS = 5, 300
# What each kind of evidence counts for, in pairs of documents.
SPREAD_WEIGHT, LABEL_WEIGHT, WORD_WEIGHT = 10.0, 0.2, 0.1
WORD_GAIN = 1.25  # Out of context, words agree less than documents do.

Pairs = Sequence[tuple[str, str]]
Estimate = tuple[float, float]  # Of the fluency, and its weight.


@dataclass(frozen=True)
class ZeroShot:
    """Its fluency is the correlation between its scores of a document and of the translation."""

    encoder: EncoderClassifier
    task: Task
    documents: Pairs = ()
    words: Pairs = ()

    @cached_property
    def classifier(self) -> LinearClassifier:
        """Its scores are on the refined model's scale."""
        encoder, scores, several = self.encoder, self._scores, self.task.several
        offset = -encoder.centre @ encoder.weights
        model = LinearClassifier(
            encoder.classes, scores, offset, UNUSED, encoder_weights=encoder.weights
        )
        # A language that the encoder hardly knows has shifted embeddings, so recentre on it.
        model = model.shifted(-scores.sum(axis=0) / (len(scores) + PRIOR_DOCUMENTS))
        model = model.scaled(SCORE_RMS / spread(model.target_scores, several))
        return model.shifted(encoder.priors)

    def blended(self, refined: LinearClassifier, labels: TargetLabels) -> LinearClassifier:
        weight, own = self.weight(labels), self.classifier
        weights, offset, scores = (
            weight * widen(array, own.classes, refined.classes)
            for array in (own.encoder_weights, own.offset, own.target_scores)
        )
        rest = refined.scaled(1 - weight)
        return rest._replace(
            target_scores=rest.target_scores + scores,
            offset=rest.offset + offset,
            encoder_weights=weights,
        )

    def weight(self, labels: TargetLabels) -> float:
        """Its weight in the blend, from 0 to 1."""
        values, weights = zip(*self._label_free, self._from_labels(labels), strict=True)
        odds = MAX_ODDS * float(np.average(np.clip(values, 0, 1), weights=weights)) ** ODDS_POWER
        return odds / (1 + odds)

    @cached_property
    def _label_free(self) -> list[Estimate]:
        # Texts that the encoder cannot read all look alike to it, so their scores vary less.
        target, source = map(centred, (self._scores, self.encoder.left_out))
        estimates = [((rms(target) / rms(source)) ** 2, SPREAD_WEIGHT)]
        if len(self.documents) >= MIN_EXAMPLES:
            estimates.append((self._agreement(self.documents), len(self.documents)))
        if len(words := evenly(self.words, MAX_WORDS)) >= MIN_EXAMPLES:
            estimates.append((WORD_GAIN * self._agreement(words), WORD_WEIGHT * len(words)))
        return estimates

    def _from_labels(self, labels: TargetLabels) -> Estimate:
        """How well it predicts the random labels, beside how well it predicts the source's."""
        encoder, several = self.encoder, self.task.several
        in_source = _correlation(encoder.left_out, encoder.one_hot)
        if len(labels.sample) < MIN_EXAMPLES or in_source <= 0:
            return 0, 0
        classes = labels.classes_with(encoder.classes.tolist(), several)
        rows, truth = labels.encoded(classes, several, labels.sample)
        truth = truth[:, np.isin(classes, encoder.classes)]
        in_target = _correlation(self._scores[rows], truth.astype(float))
        return in_target / in_source, LABEL_WEIGHT * len(rows)

    def _agreement(self, pairs: Pairs) -> float:
        return _correlation(*map(self.encoder.scores, zip(*pairs, strict=True)))

    @cached_property
    def _scores(self) -> Floats:
        return self.encoder.scores(self.task.targets)


def _correlation(one: Floats, other: Floats) -> float:
    one, other = centred(one), centred(other)
    return float(np.mean(one * other) / rms(one) / rms(other))
