"""Documents to sparse, unit-length rows.

How text is cut into terms is decided from the visible documents alone, so the same
documents give the same features whichever corpus or table they came from.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
import regex
from scipy import sparse
from sklearn.preprocessing import normalize

from htla.arrays import Indices
from htla.errors import InputError

MIN_DOCUMENTS = 2
MAX_TERMS = 8_000
MIN_RECURRENCE = 0.85

_IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# `regex` counts combining marks as word characters; `re` would cut Hindi at its vowel signs.
_RUN = regex.compile(
    rf"(?V1)([{_IDEOGRAPHIC}]+)|([{_UNSPACED}]+)|([\w--[{_IDEOGRAPHIC}{_UNSPACED}]]+)"
)
_BILLED = regex.compile(
    rf"(?V1)(?=[{_IDEOGRAPHIC}{_UNSPACED}])\X|\w[^\s{_IDEOGRAPHIC}{_UNSPACED}]*"
)
_BAG = regex.compile(r"(?:[^ ]*:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?(?: |$))+")

Analyzer = Callable[[str], Mapping[str, float]]


def _runs(text: str) -> list[tuple[str, str, str]]:
    return _RUN.findall(unicodedata.normalize("NFKC", text).casefold())


@lru_cache(maxsize=2**15)
def _grams(text: str, shortest: int, longest: int) -> tuple[str, ...]:
    sizes = range(shortest, longest + 1)
    return tuple(text[at : at + size] for size in sizes for at in range(len(text) - size + 1))


def _terms(text: str, cut_word: Callable[[str], Sequence[str]]) -> Counter[str]:
    terms: list[str] = []
    for ideographic, unspaced, word in _runs(text):
        if word:
            terms += cut_word(word)
        elif ideographic:
            terms += _grams(ideographic, 1, 2)
        else:
            terms += _grams(unspaced, 3, 5)
    return Counter(terms)


def words(text: str) -> Counter[str]:
    return _terms(text, lambda word: (word,))


def character_grams(text: str) -> Counter[str]:
    return _terms(text, lambda word: _grams(f" {word} ", 3, 5))


def bag(text: str) -> dict[str, float]:
    """Read a document that arrives as `term:number …`. A term may itself hold a colon."""
    entries = (entry.rpartition(":") for entry in text.split(" "))
    try:
        return {term: float(number) for term, _, number in entries if term}
    except ValueError:
        raise InputError(f"Expected `term:number` entries, but found {text[:40]!r}.") from None


def count_terms(
    sources: Sequence[str], targets: Sequence[str]
) -> tuple["TermCounts", "TermCounts"]:
    """Count words; or parts of words, where texts are so short that whole ones seldom recur."""
    source = TermCounts.of(sources, words)
    if source.recurrence() >= MIN_RECURRENCE:
        return source, TermCounts.of(targets, words)
    return TermCounts.of(sources, character_grams), TermCounts.of(targets, character_grams)


def count_words(text: str) -> int:
    """The words to pay for. Scripts without spaces are billed by the character."""
    if _BAG.fullmatch(text):
        numbers = [number for term, number in bag(text).items() if _RUN.search(term)]
        # Weights hide how often a word occurred, so each counts once.
        return int(sum(numbers)) if all(map(float.is_integer, numbers)) else len(numbers)
    return len(_BILLED.findall(text))


@dataclass(frozen=True)
class TermCounts:
    """One language's documents as counts of every term seen so far."""

    analyzer: Analyzer
    terms: Mapping[str, int]
    counts: sparse.csr_array

    @classmethod
    def of(cls, texts: Sequence[str], analyzer: Analyzer) -> "TermCounts":
        """Documents that are already bags of words are read as such, whatever the analyzer."""
        if all(_BAG.fullmatch(text) for text in texts):
            analyzer = bag
        return cls(analyzer, {}, sparse.csr_array((0, 0))).extended(texts)

    def recurrence(self) -> float:
        """The share of the documents' distinct terms that another document has too."""
        spread = np.bincount(self.counts.indices)
        return float(spread[spread >= MIN_DOCUMENTS].sum() / max(self.counts.nnz, 1))

    def extended(self, texts: Sequence[str]) -> "TermCounts":
        """These counts with more documents below, and a column for each term that is new."""
        terms = dict(self.terms)
        documents = [self.analyzer(text) for text in texts]
        columns = [terms.setdefault(term, len(terms)) for term in chain.from_iterable(documents)]
        values = np.fromiter(chain.from_iterable(each.values() for each in documents), float)
        ends = np.cumsum([len(each) for each in documents], dtype=np.intp)
        old = self.counts
        counts = sparse.csr_array(
            (
                np.concatenate([old.data, values]),
                np.concatenate([old.indices, np.array(columns, dtype=np.intp)]),
                np.concatenate([old.indptr, old.nnz + ends]),
            ),
            shape=(old.shape[0] + len(texts), len(terms)),
        )
        counts.eliminate_zeros()
        return TermCounts(self.analyzer, terms, counts)

    def features(self, language: str) -> sparse.csr_array:
        """Sublinear TF-IDF over the most frequent terms, each row of unit length."""
        kept = self._kept()
        if not kept.size:
            raise InputError(
                f"No word appears in two of the {language} documents, "
                "so there is nothing to learn from."
            )
        rows = self.counts[:, kept]
        already_weighted = np.any(rows.data != np.rint(rows.data))
        if not already_weighted:
            spread = np.bincount(rows.indices, minlength=len(kept))
            idf = 1 + np.log((1 + rows.shape[0]) / (1 + spread))
            rows.data = (1 + np.log(rows.data)) * idf[rows.indices]
        return sparse.csr_array(normalize(rows, copy=False))

    def vocabulary(self) -> list[str]:
        """The term of each column of the features."""
        terms = list(self.terms)
        return [terms[column] for column in self._kept()]

    def _kept(self) -> Indices:
        width = self.counts.shape[1]
        spread = np.bincount(self.counts.indices, minlength=width)
        totals = np.bincount(self.counts.indices, self.counts.data, minlength=width)
        shared = np.flatnonzero(spread >= MIN_DOCUMENTS)
        return shared[np.argsort(-totals[shared], kind="stable")[:MAX_TERMS]]
