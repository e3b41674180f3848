"""The refined model: a classifier on the n-grams as well as on the completion's latent factors.

Every part is linear in a document's n-grams and its latent row, so the result is one linear rule
that labels new documents too. See docs/method.md.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from htla.features.languages import TextFeatures
from htla.features.ngrams import NgramMatrix
from htla.features.text import sentences
from htla.models import sigmoids
from htla.models.featurized import FeaturizedTask
from htla.models.linear import LinearClassifier, widen
from htla.models.ridge import MAX_LEFT_OUT, NgramRidge, dense_ridge, left_out_scores
from htla.models.shares import MIN_SHARE, matching_offsets
from htla.models.source_classifier import PENALTY, SourceClassifier
from htla.models.svm import unit_rows
from htla.models.teacher import Teacher
from htla.models.word_pairs import WordPairs
from htla.numerics import Flags, Floats, Indices, Labels, column_rms, rms

PAIR_PENALTY, SELF_TRAINING_PENALTY = 0.1, 2.0
LABEL_PENALTY, WORD_PENALTY = 0.3, 0.5
SHARED_NGRAM_WEIGHT = 0.9  # How much of its weight an n-gram keeps in the other language.
LATENT_WEIGHT = 0.3  # The completion's weight in the initial scores. The n-grams have the rest.
SELF_TRAINING_ROUNDS, SELF_TRAINING_WEIGHT, INVERSE_TEMPERATURE = 3, 3.0, 2.0
SCORE_RMS = 0.35  # Of the final scores, before the class priors are added to them.
PRIOR_DOCUMENTS = 10  # The pseudo-count that shrinks the target documents' mean.
# For several labels: the weight of a document's length, and the scores' spread
# beside that of their class's indicator.
LENGTH_WEIGHT, RELATIVE_SPREAD, PRIOR_LABELS = 2.0, 0.4, 50


@dataclass(frozen=True)
class Refiner:
    """Fits the model for any target labels. What precedes the labels is fitted once."""

    featurized: FeaturizedTask
    translations: Mapping[int, Any]  # By source row.
    words: WordPairs | None
    latent: Floats
    without: str  # A part to ablate.
    teacher: Teacher | None
    _initial: dict[tuple[str, ...], LinearClassifier] = field(default_factory=dict)  # By classes.

    def fit(
        self,
        classes: Labels,
        labels: tuple[Indices, Flags],
        target_shares: Floats | None,
        score_weight: float,
    ) -> LinearClassifier:
        """Fit the model. With no `target_shares`, the source's are assumed.

        `labels` has target rows and their classes. They correct the scores, which are first
        multiplied by `score_weight`.
        """
        source = self.teacher.student if self.teacher else self.featurized.source_classifier
        classifier, documents = source.widened(classes), self._documents
        if (key := tuple(classes)) not in self._initial:
            self._initial[key] = self._fit_initial(classifier)
        model, priors = self._initial[key], classifier.one_hot.mean(axis=0)
        several, (labelled, known) = model.several, labels

        # Target labels.
        if len(labelled):
            model = model.scaled(score_weight * _label_scale(known, priors, several))
            errors = known - model.target_scores[labelled]
            dual = np.zeros((documents.words.shape[0], len(priors)))
            ridge = NgramRidge(documents.take_rows(labelled), LABEL_PENALTY, several=several)
            dual[labelled] = ridge.fit(errors).dual()
            model = _standardized(_updated(model, dual, documents.gram_matmat(dual)))

        # Self-training: an n-gram gains weight for the class predicted for its documents.
        if self.without != "self-training":
            scores = model.target_scores
            pseudo_labels = self._pseudo_labels(classifier, target_shares)
            ridge = NgramRidge(documents, SELF_TRAINING_PENALTY, several=several)
            for _ in range(SELF_TRAINING_ROUNDS):
                goals = pseudo_labels(scores)
                goals[labelled] = known
                changes = ridge.fit(goals).scores()
                shift = changes.mean(axis=0)
                scale = SELF_TRAINING_WEIGHT / spread(changes - shift, several)
                scores = model.target_scores + scale * (changes[: len(scores)] - shift)
            model = _updated(model, scale * ridge.dual(), scale * changes).shifted(-scale * shift)

        if several and self.featurized.task.targets:
            model = _standardized(self._with_lengths(_standardized(model)))
        return model.scaled(SCORE_RMS / spread(model.target_scores, several)).shifted(priors)

    def left_out(self, scores: Floats, rows: Indices, known: Flags) -> Floats:
        """Label-free scores of these target rows, each corrected by the others' labels alone."""
        several, priors = self.featurized.several, known.mean(axis=0)
        scores = scores - scores.mean(axis=0)
        scores = (_label_scale(known, priors, several) * scores / spread(scores, several))[rows]
        documents = self._documents.take_rows(rows)
        return np.asarray(scores + left_out_scores(documents, known - scores, LABEL_PENALTY))

    def _pseudo_labels(
        self, classifier: SourceClassifier, target_shares: Floats | None
    ) -> Callable[[Floats], Floats]:
        """From the target documents' scores to their probabilities, and then the pairs'."""
        priors, pairs = classifier.one_hot.mean(axis=0), list(self._pairs)
        if not self.featurized.several:
            pair_scores = classifier.scores[pairs] / rms(classifier.scores)
            return lambda scores: _softmax_labels(scores, pair_scores, priors, target_shares)
        of_sources = _sigmoid_labels(classifier.scores, priors)
        of_sources[classifier.labelled] = classifier.one_hot
        shares = priors if target_shares is None else target_shares
        return lambda scores: np.vstack([_sigmoid_labels(scores, shares), of_sources[pairs]])

    def ngram_scores(self, model: LinearClassifier, documents: Sequence[Any]) -> Floats:
        """What the n-grams add to the scores of new target-language documents."""
        rows, links = self.featurized.target.ngram_matrix([*self._texts, *documents])
        taught = rows.take_rows(slice(len(model.dual_weights)))
        new = rows.take_rows(slice(len(model.dual_weights), None))
        transferred = new.linked(links).kernel_matmat(self._source_rows, model.transfer_weights)
        return new.kernel_matmat(taught, model.dual_weights) + transferred

    def _fit_initial(self, classifier: SourceClassifier) -> LinearClassifier:
        # N-grams: start from the shared strings, and correct them until translations score as their
        # sources do.
        (rows, links), n_target = self._rows, self.featurized.n_target
        several = self.featurized.several
        first_word = n_target + len(self._pairs) + len(self._sentence_pairs)
        transfer_weight = SHARED_NGRAM_WEIGHT * (self.without != "strings")
        scores = transfer_weight * classifier.apply(rows.linked(links))
        dual, offset = np.zeros(scores.shape), np.zeros(len(classifier.classes))
        if self.words and self.without != "pairs":
            translated = rows.take_rows(part := slice(first_word, None))
            errors = self._word_scores(classifier, self.words)[self.words.owners] - scores[part]
            ridge = NgramRidge(translated, WORD_PENALTY, intercept=False, several=several)
            dual[part] = ridge.fit(errors).dual()
            scores += rows.kernel_matmat(translated, dual[part])
        if self._pairs and self.without != "pairs":
            translated = rows.take_rows(part := slice(n_target, first_word))
            errors = self._source_scores(classifier) - scores[part]
            ridge = NgramRidge(translated, PAIR_PENALTY, several=several).fit(errors)
            dual[part], offset = ridge.dual(), (errors - ridge.scores()).mean(axis=0)
            scores += rows.kernel_matmat(translated, dual[part])
        scores = scores[:n_target] + offset

        # Latent factors.
        latent = unit_rows(self.latent)
        latent_weights, centre = dense_ridge(latent[classifier.labelled], classifier.one_hot)
        blend = LATENT_WEIGHT * (self.without != "themes")
        model = LinearClassifier(
            classifier.classes,
            (1 - blend) * scores + blend * (latent[-n_target:] - centre) @ latent_weights,
            (1 - blend) * offset - blend * centre @ latent_weights,
            blend * latent_weights,
            (1 - blend) * dual,
            (1 - blend) * transfer_weight * classifier.dual,
            several=several,
        )
        return _standardized(model)

    def _with_lengths(self, model: LinearClassifier) -> LinearClassifier:
        """A longer document names more classes, which its row of unit length cannot show."""
        weight, task = self._length_weight, self.featurized.task
        scores = model.target_scores + weight * log_lengths(task.targets)
        return model._replace(
            target_scores=scores, length_weights=np.full((1, len(model.classes)), weight)
        )

    @cached_property
    def _length_weight(self) -> float:
        """It follows what the source's lengths tell of the labels beyond their n-grams."""
        classifier, sources = self.featurized.source_classifier, self.featurized.task.sources
        count = len(classifier.labelled)
        sample = np.arange(0, count, math.ceil(count / MAX_LEFT_OUT))
        lengths = log_lengths([sources[row] for row in classifier.labelled[sample]])
        y = classifier.one_hot[sample]
        scores = left_out_scores(classifier.rows.take_rows(sample), y, PENALTY)
        y, scores, z = map(sigmoids.standardized, (y, scores, lengths))
        residuals = y - (y * scores).mean(axis=0) * scores
        (length_spread,) = column_rms(lengths - lengths.mean())
        return LENGTH_WEIGHT * float(np.mean(z * residuals) / length_spread)

    def _word_scores(self, classifier: SourceClassifier, words: WordPairs) -> Floats:
        """The class scores of the glossary's words. A teacher knows those that no document has."""
        scores = classifier.apply(words.source_rows)
        if teacher := self.teacher:
            classes = teacher.classifier.classes
            scores += widen(teacher.word_scores(words), classes, classifier.classes)
        return scores

    def _source_scores(self, classifier: SourceClassifier) -> Floats:
        """The class scores of the pairs' source texts, and then of their sentences."""
        scores = classifier.scores[list(self._pairs)]
        if not self._sentence_pairs:
            return scores
        texts = [text for text, _ in self._sentence_pairs]
        rows, _ = self.featurized.source.ngram_matrix(texts, alone=True)
        return np.vstack([scores, classifier.apply(rows) - classifier.offset])

    @cached_property
    def _pairs(self) -> dict[int, tuple[Any, Any]]:
        sources = self.featurized.task.sources
        return {row: (sources[row], self.translations[row]) for row in sorted(self.translations)}

    @cached_property
    def _sentence_pairs(self) -> list[tuple[str, str]]:
        if not isinstance(self.featurized.source, TextFeatures) or self.without == "sentences":
            return []
        return [aligned for pair in self._pairs.values() for aligned in _align_sentences(*pair)]

    @property
    def _texts(self) -> list[Any]:
        """The translations of the documents, of their sentences and of the words."""
        texts = [translation for _, translation in (*self._pairs.values(), *self._sentence_pairs)]
        return [*texts, *(self.words.translations if self.words else ())]

    @cached_property
    def _rows(self) -> tuple[NgramMatrix, Indices]:
        return self.featurized.target.ngram_matrix(self._texts)

    @cached_property
    def _documents(self) -> NgramMatrix:
        """The rows of the target documents and of the translated ones."""
        return self._rows[0].take_rows(slice(self.featurized.n_target + len(self._pairs)))

    @cached_property
    def _source_rows(self) -> NgramMatrix:
        """The source classifier's rows. A stored model needs them, and not its fit."""
        rows, _ = self.featurized.source.ngram_matrix()
        labelled = np.flatnonzero(self.featurized.labels != "")
        further = self.teacher.rows if self.teacher else labelled[:0]
        return rows.take_rows(np.append(labelled, further))


def log_lengths(texts: Sequence[str]) -> Floats:
    """A column with the logarithm of each text's length."""
    return np.log1p([[len(text)] for text in texts])


def spread(scores: Floats, several: bool) -> float | Floats:
    """Scores that compete for one label share a scale, and others each have their own."""
    return column_rms(scores) if several else rms(scores)


def _label_scale(known: Flags, priors: Floats, several: bool) -> float | Floats:
    """The spread that scores should have beside these labels."""
    if not several:
        return SCORE_RMS
    shares = (known.sum(axis=0) + PRIOR_LABELS * priors) / (len(known) + PRIOR_LABELS)
    return np.asarray(RELATIVE_SPREAD * np.sqrt((shares * (1 - shares)).clip(min=1e-3)))


def _updated(model: LinearClassifier, dual: Floats, changes: Floats) -> LinearClassifier:
    """The model with further weights of its first rows, which change their scores by so much."""
    weights, scores = model.dual_weights.copy(), model.target_scores
    weights[: len(dual)] += dual
    return model._replace(target_scores=scores + changes[: len(scores)], dual_weights=weights)


def _standardized(model: LinearClassifier) -> LinearClassifier:
    """The model with the target's scores centred, which assumes the source's class shares."""
    scores = model.target_scores
    model = model.shifted(-scores.sum(axis=0) / (len(scores) + PRIOR_DOCUMENTS))
    return model.scaled(1 / spread(model.target_scores, model.several))


def _align_sentences(source: str, translation: str) -> list[tuple[str, str]]:
    """A pair's sentences, where both texts have as many."""
    originals, translated = sentences(source), sentences(translation)
    return (
        list(zip(originals, translated, strict=True))
        if len(originals) == len(translated) > 1
        else []
    )


def _sigmoid_labels(scores: Floats, shares: Floats) -> Floats:
    logits = INVERSE_TEMPERATURE * sigmoids.standardized(scores)
    return np.asarray(expit(logits + sigmoids.offsets_for(logits, shares)))


def _softmax_labels(
    scores: Floats, pair_scores: Floats, priors: Floats, target_shares: Floats | None
) -> Floats:
    """Class probabilities for the target documents and then the pairs, in the expected shares."""
    scores = scores / rms(scores)
    if target_shares is None:
        return _towards_priors(np.vstack([scores, pair_scores]), priors)
    scores += matching_offsets(scores, target_shares, INVERSE_TEMPERATURE)
    probabilities = softmax(INVERSE_TEMPERATURE * scores, axis=1)
    if not len(pair_scores):
        return np.asarray(probabilities)
    return np.vstack([probabilities, _towards_priors(pair_scores, priors)])


def _towards_priors(scores: Floats, priors: Floats) -> Floats:
    # In Fortran's order, since NumPy is slow to sum along a few classes in C's.
    probabilities = softmax(np.asfortranarray(INVERSE_TEMPERATURE * scores), axis=1)
    for _ in range(3):
        probabilities *= np.maximum(priors, MIN_SHARE) / probabilities.mean(axis=0)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
    return np.asarray(probabilities)
