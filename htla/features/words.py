"""Single words as things to translate: their ids, their translations, and example sentences."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import regex
from rapidfuzz import fuzz, process

from htla.features.spelling import normalize
from htla.features.text import is_bag, is_unspaced, sentences, split_words, word_counts

WORD_PREFIX = "word:"
MIN_SIMILARITY = 80  # Of two spellings of one word: the percentage of their letters in common.
MAX_EXAMPLE_LENGTH = 200

_NOTE = regex.compile(r"\([^()]*\)|\[[^\[\]]*\]|（[^（）]*）")
_SEPARATOR = regex.compile(r"[;,/|\n，；、،؛]")
_NO_TRANSLATION = regex.compile(r"\W*|N/A|n/a")
_ACCENT = regex.compile(r"[\u0300-\u036f]")
_FRAGMENT = regex.compile(r"\w+(?=['’]\w)|(?<=\w['’])\w{1,2}\b")


def word_id(word: str) -> str:
    return WORD_PREFIX + word


def word_key(text: str) -> str:
    """A key that is equal for a word or a phrase in any case and spacing."""
    return " ".join(normalize(text).split())


def split_translations(cell: str) -> list[str]:
    """The distinct translations in a cell, without notes in brackets. A dash is none."""
    text = _NOTE.sub(" ", cell).strip() or cell
    parts = [] if _NO_TRANSLATION.fullmatch(text) else _SEPARATOR.split(text)
    return list(dict.fromkeys(word_key(part) for part in parts if word_counts(part)))


def join_translations(cells: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, cells)))


def fragments(texts: Sequence[str]) -> set[str]:
    """The terms that are mostly one side of an apostrophe, as "doesn" is."""
    counts = Counter(_FRAGMENT.findall(normalize(" ".join(texts))))
    totals = Counter[str]()
    for text in texts if counts else ():
        totals.update(word_counts(text))
    return {term for term, count in counts.items() if 2 * count > totals[term]}


def example_sentence(word: str, texts: Sequence[str]) -> str:
    """A sentence of middling length that has the word, cut around it if it is long."""
    candidates = (each for text in texts if not is_bag(text) for each in sentences(text))
    matching = sorted((each for each in candidates if word in word_counts(each)), key=len)
    if not matching:
        return ""
    sentence = " ".join(matching[(len(matching) - 1) // 2].split())
    if len(sentence) <= MAX_EXAMPLE_LENGTH:
        return sentence
    match = regex.search(rf"\b{regex.escape(word)}\b", folded := normalize(sentence))
    start = max((match.start() if match else folded.find(word)) - MAX_EXAMPLE_LENGTH // 2, 0)
    end = start + MAX_EXAMPLE_LENGTH
    return ("…" if start else "") + sentence[start:end].strip() + ("…" if sentence[end:] else "")


class Speller:
    """Spells words as a corpus does, which may differ from a translator in accents and endings."""

    def __init__(self, commonest_first: Iterable[str]) -> None:
        self._words = list(commonest_first)
        self._spellings = dict(zip(self._words, self._words, strict=True))
        self._unaccented = list(map(_unaccented, self._words))

    def respell(self, text: str) -> str:
        """The text with the corpus's nearest word in place of each that it lacks, if any is."""
        pieces = split_words(text)
        pieces[1::2] = map(self._nearest, pieces[1::2])
        return "".join(pieces)

    def _nearest(self, word: str) -> str:
        if word not in self._spellings and not is_unspaced(word):
            match = process.extractOne(
                _unaccented(word), self._unaccented, scorer=fuzz.ratio, score_cutoff=MIN_SIMILARITY
            )
            self._spellings[word] = self._words[match[2]] if match else word
        return self._spellings.get(word, word)


def _unaccented(word: str) -> str:
    return word if word.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", word))
