"""The refined model: a classifier on the n-grams as well as on the completion's latent factors.

Every part is linear in a document's n-grams and its latent row, so the result is one linear rule
that labels new documents too. See docs/method.md.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from htla.features.languages import Features, TextFeatures
from htla.features.text import sentences
from htla.models.linear import LinearClassifier, widen
from htla.models.ridge import NgramRidge, dense_ridge
from htla.models.shares import MIN_SHARE, matching_offsets
from htla.models.svm import unit_rows
from htla.models.word_pairs import WordPairs
from htla.numerics import Floats, Indices, Labels, rms

SOURCE_PENALTY, PAIR_PENALTY, SELF_TRAINING_PENALTY = 0.5, 0.1, 2.0
LABEL_PENALTY, WORD_PENALTY = 0.3, 0.5
SHARED_NGRAM_WEIGHT = 0.9  # How much of its weight an n-gram keeps in the other language.
LATENT_WEIGHT = 0.3  # The completion's weight in the initial scores. The n-grams have the rest.
SELF_TRAINING_ROUNDS, SELF_TRAINING_WEIGHT, INVERSE_TEMPERATURE = 3, 3.0, 2.0
SCORE_RMS = 0.35  # Of the final scores, before the class priors are added to them.
PRIOR_DOCUMENTS = 10  # The pseudo-count that shrinks the target documents' mean.


class SourceClassifier(NamedTuple):
    """A ridge classifier on the source language's n-grams."""

    classes: Labels
    labelled: Indices
    one_hot: Floats  # The labelled rows' classes.
    weights: Floats
    offset: Floats
    scores: Floats  # Of every source document, centred.

    @classmethod
    def fit(cls, source: Features, labels: Labels) -> "SourceClassifier":
        labelled, (rows, _) = np.flatnonzero(labels != ""), source.ngram_matrix()
        classes = np.unique(labels[labelled])
        one_hot = (labels[labelled, None] == classes).astype(float)
        weights = NgramRidge(rows.take_rows(labelled), SOURCE_PENALTY, 1e-3).fit(one_hot).weights()
        scores = rows.matmat(weights)
        offset = scores.mean(axis=0)
        return cls(classes, labelled, one_hot, weights, offset, scores - offset)

    def widened(self, classes: Labels) -> "SourceClassifier":
        """The same classifier, with columns of zeros for classes that the source lacks."""
        arrays = (widen(array, self.classes, classes) for array in self[2:])
        return SourceClassifier(classes, self.labelled, *arrays)


def linked_weights(weights: Floats, links: Indices) -> Floats:
    """The weights of another language's n-grams, where the source has the same strings."""
    linked = np.zeros((len(links), weights.shape[1]))
    shared = np.flatnonzero(links >= 0)
    linked[shared] = weights[links[shared]]
    return linked


def fit_refined(
    source_classifier: SourceClassifier,
    languages: tuple[Features, Features],
    pairs: Mapping[int, tuple[Any, Any]],
    words: WordPairs | None,
    latent: Floats,
    without: str,
    labels: tuple[Indices, Indices],
    target_shares: Floats | None,
    score_weight: float,
) -> LinearClassifier:
    """Fit the model. `pairs` has both texts by source row, and `without` names a part to ablate.

    `labels` has target rows and their classes. They correct the scores, which are first
    multiplied by `score_weight`. With no `target_shares`, the source's are assumed.
    """
    source, target = languages
    pair_scores, one_hot = source_classifier.scores[list(pairs)], source_classifier.one_hot
    priors, n_target = one_hot.mean(axis=0), len(latent) - len(source_classifier.scores)
    sentence_pairs = []
    if isinstance(source, TextFeatures) and without != "sentences":
        sentence_pairs = [aligned for pair in pairs.values() for aligned in _align_sentences(*pair)]
    translations = [translation for _, translation in (*pairs.values(), *sentence_pairs)]
    rows, links = target.ngram_matrix([*translations, *(words.translations if words else ())])
    first_word = n_target + len(translations)
    documents = rows.take_rows(slice(n_target + len(pairs)))

    # N-grams: start from the shared strings, and correct them until translations score as their
    # sources do.
    transfer_weights = SHARED_NGRAM_WEIGHT * (without != "strings") * source_classifier.weights
    ngram_weights, offset = linked_weights(transfer_weights, links), np.zeros(len(priors))
    if words and without != "pairs":
        translated = rows.take_rows(slice(first_word, None))
        errors = words.scores(source_classifier.weights) - translated.matmat(ngram_weights)
        ngram_weights += NgramRidge(translated, WORD_PENALTY, intercept=False).fit(errors).weights()
    if pairs and without != "pairs":
        translated = rows.take_rows(slice(n_target, first_word))
        texts = [text for text, _ in sentence_pairs]
        y = np.vstack([pair_scores, _sentence_scores(source_classifier, source, texts)])
        errors = y - translated.matmat(ngram_weights)
        ridge = NgramRidge(translated, PAIR_PENALTY).fit(errors)
        ngram_weights += ridge.weights()
        offset = (errors - ridge.scores()).mean(axis=0)
    scores = documents.matmat(ngram_weights)[:n_target] + offset

    # Latent factors.
    latent = unit_rows(latent)
    latent_weights, centre = dense_ridge(latent[source_classifier.labelled], one_hot)
    blend = LATENT_WEIGHT * (without != "themes")
    model = LinearClassifier(
        source_classifier.classes,
        (1 - blend) * scores + blend * (latent[-n_target:] - centre) @ latent_weights,
        (1 - blend) * offset - blend * centre @ latent_weights,
        blend * latent_weights,
        (1 - blend) * ngram_weights,
        (1 - blend) * transfer_weights,
    )
    model = _standardized(model)

    # Target labels.
    labelled, known = labels[0], np.eye(len(priors))[labels[1]]
    if len(labelled):
        model = model.scaled(score_weight * SCORE_RMS)
        errors = known - model.target_scores[labelled]
        update = NgramRidge(documents.take_rows(labelled), LABEL_PENALTY).fit(errors).weights()
        scores = model.target_scores + documents.matmat(update)[:n_target]
        model = model._replace(target_scores=scores, ngram_weights=model.ngram_weights + update)
        model = _standardized(model)

    # Self-training: an n-gram gains weight for the class predicted for its documents.
    if without != "self-training":
        scores, pair_scores = model.target_scores, pair_scores / rms(source_classifier.scores)
        ridge = NgramRidge(documents, SELF_TRAINING_PENALTY)
        for _ in range(SELF_TRAINING_ROUNDS):
            pseudo_labels = _pseudo_labels(scores, pair_scores, priors, target_shares)
            pseudo_labels[labelled] = known
            changes = ridge.fit(pseudo_labels).scores()
            shift = changes.mean(axis=0)
            scale = SELF_TRAINING_WEIGHT / rms(changes - shift)
            scores = model.target_scores + scale * (changes[:n_target] - shift)
        model = model._replace(
            target_scores=scores,
            offset=model.offset - scale * shift,
            ngram_weights=model.ngram_weights + scale * ridge.weights(),
        )

    return model.scaled(SCORE_RMS / rms(model.target_scores)).shifted(priors)


def _standardized(model: LinearClassifier) -> LinearClassifier:
    """The model with the target's scores centred, which assumes the source's class shares."""
    scores = model.target_scores
    model = model.shifted(-scores.sum(axis=0) / (len(scores) + PRIOR_DOCUMENTS))
    return model.scaled(1 / rms(model.target_scores))


def _align_sentences(source: str, translation: str) -> list[tuple[str, str]]:
    """A pair's sentences, where both texts have as many."""
    originals, translated = sentences(source), sentences(translation)
    return (
        list(zip(originals, translated, strict=True))
        if len(originals) == len(translated) > 1
        else []
    )


def _sentence_scores(
    source_classifier: SourceClassifier, source: Features, texts: list[str]
) -> Floats:
    """The class scores of sentences of source documents, which bring no new words."""
    if not texts:
        return source_classifier.scores[:0]
    rows = source.ngram_matrix(texts, alone=True)[0]
    return rows.matmat(source_classifier.weights) - source_classifier.offset


def _pseudo_labels(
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
