"""One language's documents, as text or as the user's own features, behind one interface."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from htla.arrays import Indices
from htla.features.counts import TermCounts
from htla.features.spelling import Spelled, Spelling
from htla.features.text import character_grams, words

MIN_RECURRENCE = 0.85


@dataclass(frozen=True)
class Texts:
    name: str
    words: TermCounts
    terms: TermCounts  # For the matrix: the words again, or their parts.
    other: "Texts | None" = None  # The language whose strings it may share.

    def features(self, added: Sequence[str] = (), new: Any = None) -> sparse.csr_array:
        """Its documents' rows and then those `added`; or only the rows of `new` documents."""
        return (self.terms.extended(added) if added else self.terms).features(self.name, new)

    def vocabulary(self, added: Sequence[str] = ()) -> list[str]:
        return self.terms.extended(added).vocabulary()

    def spelled(self, added: Sequence[str] = ()) -> tuple[Spelled, Indices]:
        """With each column's place in the other language, or −1."""
        spelling = self._spelling.extended(added) if added else self._spelling
        return spelling.rows(), spelling.links

    @cached_property
    def _spelling(self) -> Spelling:
        return Spelling.of(self.words, self.other._spelling if self.other else None)


@dataclass(frozen=True)
class Vectors:
    """A document is one sparse row here. Its columns mean nothing in the other language."""

    rows: sparse.csr_array

    def features(self, added: Sequence[Any] = (), new: Any = None) -> sparse.csr_array:
        rows = sparse.vstack([self.rows, *added] if new is None else new, format="csr")
        return sparse.csr_array(normalize(rows))

    def vocabulary(self, added: Sequence[Any] = ()) -> list[str]:
        return [str(column) for column in range(self.rows.shape[1])]

    def spelled(self, added: Sequence[Any] = ()) -> tuple[Spelled, Indices]:
        width = self.rows.shape[1]
        rows = Spelled(self.features(added), sparse.eye_array(width, format="csr"))
        return rows, np.full(width, -1)


Language = Texts | Vectors


def read_texts(sources: Sequence[str], targets: Sequence[str]) -> tuple[Texts, Texts]:
    """By words; or by parts of words, where texts are so short that whole ones seldom recur."""
    counted = TermCounts.of(sources, words), TermCounts.of(targets, words)
    terms = counted
    if counted[0].recurrence() < MIN_RECURRENCE:
        terms = TermCounts.of(sources, character_grams), TermCounts.of(targets, character_grams)
    source = Texts("source", counted[0], terms[0])
    return source, Texts("target", counted[1], terms[1], source)
