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

from htla.arrays import Floats, Indices, Labels
from htla.features.languages import Language, Texts
from htla.features.spelling import Spelled
from htla.features.text import sentences

SOURCE_PENALTY, PAIR_PENALTY, DENSE_PENALTY, SELF_PENALTY = 0.5, 0.1, 1.0, 2.0
STRINGS = 0.9  # How much of its weight an n-gram keeps in the other language.
THEMES = 0.3  # The completion's share of the first opinion. The words have the rest.
SELF_ROUNDS, SELF_WEIGHT, SHARPNESS = 3, 3.0, 2.0
SPREAD = 0.35  # Of the final scores, against the classes' shares that are added to them.
DOUBT = 10  # With this many target documents, their mean is half believed.


class Teacher(NamedTuple):
    """A classifier on the source language's n-grams."""

    classes: Labels
    labelled: Indices
    truth: Floats  # One-hot, for the labelled rows.
    weights: Floats
    offset: Floats
    scores: Floats  # Of every source document, around zero.

    @classmethod
    def fit(cls, source: Language, labels: Labels) -> "Teacher":
        labelled, (rows, _) = np.flatnonzero(labels != ""), source.spelled()
        classes = np.unique(labels[labelled])
        truth = (labels[labelled, None] == classes).astype(float)
        weights = ridge(rows.some(labelled), truth, SOURCE_PENALTY, tolerance=1e-3)
        scores = rows.times(weights)
        offset = scores.mean(axis=0)
        return cls(classes, labelled, truth, weights, offset, scores - offset)

    @property
    def shares(self) -> Floats:
        return np.asarray(self.truth.mean(axis=0))

    def lent(self, links: Indices) -> Floats:
        """The weights of another language's n-grams, where this one has the same strings."""
        return np.asarray(self.weights[links] * (links >= 0)[:, None])


@dataclass(frozen=True)
class Refined:
    teacher: Teacher
    target: Language
    added: list[Any]  # The texts that came after the target documents, and gave columns too.
    gram_weights: Floats
    trust: float  # In the teacher's weights, for n-grams that are new in the target language.
    theme_weights: Floats
    offset: Floats
    target_scores: Floats

    def scores(self, documents: list[Any], latent: Floats) -> Floats:
        rows, links = self.target.spelled([*self.added, *documents])
        later = self.trust * self.teacher.lent(links[len(self.gram_weights) :])
        by_grams = rows.some(slice(-len(documents), None)).times(
            np.vstack([self.gram_weights, later])
        )
        return np.asarray(by_grams + normalize(latent) @ self.theme_weights + self.offset)


def refine(
    teacher: Teacher,
    languages: tuple[Language, Language],
    pairs: Mapping[int, tuple[Any, Any]],
    latent: Floats,
    without: str,
) -> Refined:
    """`pairs` has both texts by source row. `without` names a part to leave out."""
    (source, target), paired = languages, teacher.scores[list(pairs)]
    split = isinstance(source, Texts) and without != "sentences"
    pieces = [piece for pair in pairs.values() for piece in _aligned(*pair)] if split else []
    added = [translation for _, translation in (*pairs.values(), *pieces)]
    rows, links = target.spelled(added)
    count = len(latent) - len(teacher.scores)
    documents = rows.some(slice(count + len(pairs)))

    # The words: start from the shared strings, and correct them until translations score as
    # their sources do.
    trust = STRINGS * (without != "strings")
    grams, offset = trust * teacher.lent(links), np.zeros(len(teacher.classes))
    if pairs and without != "pairs":
        translations = rows.some(slice(count, None))
        wanted = np.vstack([paired, _taught(teacher, source, [text for text, _ in pieces])])
        grams += ridge(translations, wanted - translations.times(grams), PAIR_PENALTY)
        offset = (wanted - translations.times(grams)).mean(axis=0)

    # The themes.
    unit = normalize(latent)
    themes, centre = dense_ridge(unit[teacher.labelled], teacher.truth)
    share = THEMES * (without != "themes")
    themes, unit = share * themes, unit[-count:]
    grams, trust = (1 - share) * grams, (1 - share) * trust
    offset = (1 - share) * offset - centre @ themes

    first = documents.times(grams)[:count] + unit @ themes + offset
    # Like the MMD term, this takes both languages to have the classes in like shares.
    shift = first.sum(axis=0) / (count + DOUBT)
    scale = 1 / size_of(first - shift)
    scores = first = scale * (first - shift)
    grams, trust, themes = scale * grams, scale * trust, scale * themes
    offset = scale * (offset - shift)

    # The target documents teach each other: a word that goes with a class's documents joins it.
    if without != "self-training":
        taught = paired / size_of(teacher.scores)
        for _ in range(SELF_ROUNDS):
            believed = _believed(np.vstack([scores / size_of(scores), taught]), teacher.shares)
            learned = ridge(documents, believed, SELF_PENALTY)
            second = documents.times(learned)
            shift, scale = second.mean(axis=0), SELF_WEIGHT / size_of(second - second.mean(axis=0))
            scores = first + scale * (second[:count] - shift)
        grams, offset = grams + scale * learned, offset - scale * shift

    scale = SPREAD / size_of(scores)
    return Refined(
        teacher,
        target,
        added,
        scale * grams,
        scale * trust,
        scale * themes,
        scale * offset + teacher.shares,
        scale * scores + teacher.shares,
    )


def ridge(rows: Spelled, wanted: Floats, penalty: float, tolerance: float = 1e-2) -> Floats:
    """The weights of a ridge regression with an intercept, by conjugate gradients on its dual.

    Only the differences between the classes matter, and those take one column fewer.
    """
    contrasts = helmert(wanted.shape[1])
    wanted = (wanted - wanted.mean(axis=0)) @ contrasts.T

    def times_kernel(flat: Floats) -> Floats:
        shares = flat.reshape(wanted.shape)
        fitted = rows.times(rows.combined(shares))
        return np.ravel(fitted - fitted.mean(axis=0) + penalty * shares)

    kernel = LinearOperator((wanted.size, wanted.size), times_kernel, dtype=float)
    shares, _ = cg(kernel, np.ravel(wanted), rtol=tolerance, atol=1e-12)
    return rows.combined(shares.reshape(wanted.shape) @ contrasts)


def dense_ridge(rows: Floats, wanted: Floats) -> tuple[Floats, Floats]:
    """The weights, and the centre from which they are measured."""
    centred = rows - (centre := rows.mean(axis=0))
    gram = centred.T @ centred + DENSE_PENALTY * np.eye(len(centre))
    return np.linalg.solve(gram, centred.T @ wanted), centre


def _aligned(source: str, translation: str) -> list[tuple[str, str]]:
    """A pair's sentences, where both texts have as many."""
    own, other = sentences(source), sentences(translation)
    return list(zip(own, other, strict=True)) if len(own) == len(other) > 1 else []


def _taught(teacher: Teacher, source: Language, texts: list[str]) -> Floats:
    """The scores of parts of source documents, which bring no new words."""
    if not texts:
        return teacher.scores[:0]
    rows = source.spelled(texts)[0].some(slice(-len(texts), None))
    return rows.times(teacher.weights) - teacher.offset


def _believed(scores: Floats, shares: Floats) -> Floats:
    """Class probabilities, moved towards the shares that the labelled documents have."""
    chances = softmax(SHARPNESS * scores, axis=1)
    for _ in range(3):
        chances *= shares / chances.mean(axis=0)
        chances /= chances.sum(axis=1, keepdims=True)
    return np.asarray(chances)


def size_of(scores: Floats) -> float:
    return max(float(np.sqrt(np.square(scores).mean())), 1e-9)
