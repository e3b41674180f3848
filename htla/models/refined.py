"""Our classifier on top of the completion. It hears what a few shared themes cannot hold.

Every part is linear in a document's n-grams and its latent row, so the result is one linear rule
that labels new documents too. See docs/method.md.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import helmert
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import softmax
from sklearn.preprocessing import normalize

from htla.features.languages import Features, TextFeatures
from htla.features.ngrams import NgramMatrix
from htla.features.text import sentences
from htla.numerics import Floats, Indices, Labels

SOURCE_PENALTY, PAIR_PENALTY, DENSE_PENALTY, SELF_PENALTY = 0.5, 0.1, 1.0, 2.0
SHARED_NGRAM_WEIGHT = 0.9  # How much of its weight an n-gram keeps in the other language.
LATENT_WEIGHT = 0.3  # The completion's share of the first opinion. The words have the rest.
SELF_ROUNDS, SELF_WEIGHT, SHARPNESS = 3, 3.0, 2.0
SCORE_RMS = 0.35  # Of the final scores, against the classes' shares that are added to them.
PRIOR_DOCUMENTS = 10  # With this many target documents, their mean is half believed.


class SourceClassifier(NamedTuple):
    """A classifier on the source language's n-grams."""

    classes: Labels
    labelled: Indices
    truth: Floats  # One-hot, for the labelled rows.
    weights: Floats
    offset: Floats
    scores: Floats  # Of every source document, around zero.

    @classmethod
    def fit(cls, source: Features, labels: Labels) -> "SourceClassifier":
        labelled, (rows, _) = np.flatnonzero(labels != ""), source.ngram_matrix()
        classes = np.unique(labels[labelled])
        truth = (labels[labelled, None] == classes).astype(float)
        weights = ridge(rows.take_rows(labelled), truth, SOURCE_PENALTY, tolerance=1e-3)
        scores = rows.matmat(weights)
        offset = scores.mean(axis=0)
        return cls(classes, labelled, truth, weights, offset, scores - offset)

    @property
    def shares(self) -> Floats:
        return np.asarray(self.truth.mean(axis=0))

    def transfer_weights(self, links: Indices) -> Floats:
        """The weights of another language's n-grams, where this one has the same strings."""
        return np.asarray(self.weights[links] * (links >= 0)[:, None])


@dataclass(frozen=True)
class RefinedClassifier:
    source_classifier: SourceClassifier
    target: Features
    added: list[Any]  # The texts that came after the target documents, and gave columns too.
    ngram_weights: Floats
    trust: float  # In the teacher's weights, for n-grams that are new in the target language.
    latent_weights: Floats
    offset: Floats
    target_scores: Floats

    def scores(self, documents: list[Any], latent: Floats) -> Floats:
        rows, links = self.target.ngram_matrix([*self.added, *documents])
        later = self.trust * self.source_classifier.transfer_weights(
            links[len(self.ngram_weights) :]
        )
        by_grams = rows.take_rows(slice(-len(documents), None)).matmat(
            np.vstack([self.ngram_weights, later])
        )
        return np.asarray(by_grams + normalize(latent) @ self.latent_weights + self.offset)


def fit_refined(
    source_classifier: SourceClassifier,
    languages: tuple[Features, Features],
    pairs: Mapping[int, tuple[Any, Any]],
    latent: Floats,
    without: str,
) -> RefinedClassifier:
    """`pairs` has both texts by source row. `without` names a part to leave out."""
    (source, target), paired = languages, source_classifier.scores[list(pairs)]
    split = isinstance(source, TextFeatures) and without != "sentences"
    pieces = (
        [piece for pair in pairs.values() for piece in _aligned_sentences(*pair)] if split else []
    )
    added = [translation for _, translation in (*pairs.values(), *pieces)]
    rows, links = target.ngram_matrix(added)
    count = len(latent) - len(source_classifier.scores)
    documents = rows.take_rows(slice(count + len(pairs)))

    # The words: start from the shared strings, and correct them until translations score as
    # their sources do.
    trust = SHARED_NGRAM_WEIGHT * (without != "strings")
    grams, offset = (
        trust * source_classifier.transfer_weights(links),
        np.zeros(len(source_classifier.classes)),
    )
    if pairs and without != "pairs":
        translations = rows.take_rows(slice(count, None))
        wanted = np.vstack(
            [paired, _sentence_scores(source_classifier, source, [text for text, _ in pieces])]
        )
        grams += ridge(translations, wanted - translations.matmat(grams), PAIR_PENALTY)
        offset = (wanted - translations.matmat(grams)).mean(axis=0)

    # The themes.
    unit = normalize(latent)
    themes, centre = dense_ridge(unit[source_classifier.labelled], source_classifier.truth)
    share = LATENT_WEIGHT * (without != "themes")
    themes, unit = share * themes, unit[-count:]
    grams, trust = (1 - share) * grams, (1 - share) * trust
    offset = (1 - share) * offset - centre @ themes

    first = documents.matmat(grams)[:count] + unit @ themes + offset
    # Like the MMD term, this takes both languages to have the classes in like shares.
    shift = first.sum(axis=0) / (count + PRIOR_DOCUMENTS)
    scale = 1 / rms(first - shift)
    scores = first = scale * (first - shift)
    grams, trust, themes = scale * grams, scale * trust, scale * themes
    offset = scale * (offset - shift)

    # The target documents teach each other: a word that goes with a class's documents joins it.
    if without != "self-training":
        taught = paired / rms(source_classifier.scores)
        for _ in range(SELF_ROUNDS):
            believed = _pseudo_labels(
                np.vstack([scores / rms(scores), taught]), source_classifier.shares
            )
            learned = ridge(documents, believed, SELF_PENALTY)
            second = documents.matmat(learned)
            shift, scale = second.mean(axis=0), SELF_WEIGHT / rms(second - second.mean(axis=0))
            scores = first + scale * (second[:count] - shift)
        grams, offset = grams + scale * learned, offset - scale * shift

    scale = SCORE_RMS / rms(scores)
    return RefinedClassifier(
        source_classifier,
        target,
        added,
        scale * grams,
        scale * trust,
        scale * themes,
        scale * offset + source_classifier.shares,
        scale * scores + source_classifier.shares,
    )


def ridge(rows: NgramMatrix, wanted: Floats, penalty: float, tolerance: float = 1e-2) -> Floats:
    """The weights of a ridge regression with an intercept, by conjugate gradients on its dual.

    Only the differences between the classes matter, and those take one column fewer.
    """
    contrasts = helmert(wanted.shape[1])
    wanted = (wanted - wanted.mean(axis=0)) @ contrasts.T

    def times_kernel(flat: Floats) -> Floats:
        shares = flat.reshape(wanted.shape)
        fitted = rows.matmat(rows.rmatmat(shares))
        return np.ravel(fitted - fitted.mean(axis=0) + penalty * shares)

    kernel = LinearOperator((wanted.size, wanted.size), times_kernel, dtype=float)
    shares, _ = cg(kernel, np.ravel(wanted), rtol=tolerance, atol=1e-12)
    return rows.rmatmat(shares.reshape(wanted.shape) @ contrasts)


def dense_ridge(rows: Floats, wanted: Floats) -> tuple[Floats, Floats]:
    """The weights, and the centre from which they are measured."""
    centred = rows - (centre := rows.mean(axis=0))
    gram = centred.T @ centred + DENSE_PENALTY * np.eye(len(centre))
    return np.linalg.solve(gram, centred.T @ wanted), centre


def _aligned_sentences(source: str, translation: str) -> list[tuple[str, str]]:
    """A pair's sentences, where both texts have as many."""
    own, other = sentences(source), sentences(translation)
    return list(zip(own, other, strict=True)) if len(own) == len(other) > 1 else []


def _sentence_scores(
    source_classifier: SourceClassifier, source: Features, texts: list[str]
) -> Floats:
    """The scores of parts of source documents, which bring no new words."""
    if not texts:
        return source_classifier.scores[:0]
    rows = source.ngram_matrix(texts)[0].take_rows(slice(-len(texts), None))
    return rows.matmat(source_classifier.weights) - source_classifier.offset


def _pseudo_labels(scores: Floats, shares: Floats) -> Floats:
    """Class probabilities, moved towards the shares that the labelled documents have."""
    chances = softmax(SHARPNESS * scores, axis=1)
    for _ in range(3):
        chances *= shares / chances.mean(axis=0)
        chances /= chances.sum(axis=1, keepdims=True)
    return np.asarray(chances)


def rms(scores: Floats) -> float:
    return max(float(np.sqrt(np.square(scores).mean())), 1e-9)
