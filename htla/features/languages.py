"""One language's documents, as text or as the user's own features, behind one interface."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from htla.arrays import Indices
from htla.features.counts import TermCounts
from htla.features.spelling import Spelled, Spelling
from htla.features.text import bag, words

MIN_RECURRENCE = 0.85


@dataclass(frozen=True)
class Texts:
    name: str
    words: TermCounts
    by_parts: bool  # Whether the matrix has the words' n-grams in their place.
    other: "Texts | None" = None  # The language whose strings it may share.

    def features(self, added: Sequence[str] = (), new: Sequence[str] = ()) -> sparse.csr_array:
        """Its documents' rows and then those `added`; or only the rows of `new` documents."""
        return self.terms([*added, *new]).features(self.name, len(new))

    def vocabulary(self, added: Sequence[str] = ()) -> list[str]:
        return self.terms(added).vocabulary()

    def spelled(self, added: Sequence[str] = ()) -> tuple[Spelled, Indices]:
        """With each column's place in the other language, or −1."""
        spelling = self._spelling.extended(added)
        return spelling.rows(), spelling.links

    def terms(self, added: Sequence[str] = ()) -> TermCounts:
        if not self.by_parts or self.words.analyzer is bag:
            return self.words.extended(added)
        words, grams = self._spelling.counts(added)
        return replace(grams, counts=words.counts @ grams.counts)

    @cached_property
    def _spelling(self) -> Spelling:
        return Spelling.of(self.words, self.other._spelling if self.other else None)


@dataclass(frozen=True)
class Vectors:
    """A document is one sparse row here. Its columns mean nothing in the other language."""

    rows: sparse.csr_array

    def features(self, added: Sequence[Any] = (), new: Sequence[Any] = ()) -> sparse.csr_array:
        rows = sparse.vstack(new or [self.rows, *added], format="csr")
        return sparse.csr_array(normalize(rows))

    def vocabulary(self, added: Sequence[Any] = ()) -> list[str]:
        return [str(column) for column in range(self.rows.shape[1])]

    def spelled(self, added: Sequence[Any] = ()) -> tuple[Spelled, Indices]:
        width = self.rows.shape[1]
        rows = Spelled(self.features(added), sparse.eye_array(width, format="csr"))
        return rows, np.full(width, -1)


Language = Texts | Vectors


def counted_texts(texts: Sequence[str], by_parts: bool | None = None) -> Texts:
    """By words; or by parts of words, where texts are so short that whole ones seldom recur."""
    counted = TermCounts.of(texts, words)
    short = counted.recurrence() < MIN_RECURRENCE
    return Texts("source", counted, short if by_parts is None else by_parts)


def read_texts(sources: Sequence[str], targets: Sequence[str]) -> tuple[Texts, Texts]:
    source = counted_texts(sources)
    return source, Texts("target", TermCounts.of(targets, words), source.by_parts, source)
