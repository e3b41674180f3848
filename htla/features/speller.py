"""Words as a corpus spells them, which may differ from a translator in accents and endings."""

import unicodedata
from collections.abc import Iterable, Sequence

import regex
from rapidfuzz import fuzz, process

from htla.features.text import is_unspaced, split_words

MIN_SIMILARITY = 80  # Of two spellings of one word: the percentage of their letters in common.
CHUNK_WORDS = 128  # Comparing many at once takes a tenth of the time.

_ACCENT = regex.compile(r"[\u0300-\u036f]")


class Speller:
    def __init__(self, commonest_first: Iterable[str]) -> None:
        self._words = list(commonest_first)
        self._spellings = dict(zip(self._words, self._words, strict=True))
        self._unaccented = list(map(_unaccented, self._words))

    def respell(self, texts: Sequence[str]) -> list[str]:
        """The texts with the corpus's nearest word in place of each that it lacks, if any is."""
        split = list(map(split_words, texts))
        words = {word for pieces in split for word in pieces[1::2] if word not in self._spellings}
        self._find_nearest([word for word in words if not is_unspaced(word)])
        for pieces in split:
            pieces[1::2] = (self._spellings.get(word, word) for word in pieces[1::2])
        return list(map("".join, split))

    def _find_nearest(self, words: list[str]) -> None:
        for start in range(0, len(words) if self._words else 0, CHUNK_WORDS):
            chunk = words[start : start + CHUNK_WORDS]
            queries = list(map(_unaccented, chunk))
            scores = process.cdist(
                queries, self._unaccented, scorer=fuzz.ratio, score_cutoff=MIN_SIMILARITY
            )
            for word, row in zip(chunk, scores, strict=True):
                self._spellings[word] = self._words[row.argmax()] if row.any() else word


def _unaccented(word: str) -> str:
    return word if word.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", word))
