"""Cutting text into terms, in any script."""

import unicodedata
from collections import Counter
from functools import lru_cache

import regex

from htla.errors import InputError

_IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# `regex` counts combining marks as word characters; `re` would cut Hindi at its vowel signs.
_RUN = regex.compile(
    rf"(?V1)([{_IDEOGRAPHIC}]+)|([{_UNSPACED}]+)|([\w--[{_IDEOGRAPHIC}{_UNSPACED}]]+)"
)
_ALREADY_CUT = regex.compile(rf"[{_IDEOGRAPHIC}{_UNSPACED}]")
_BILLED = regex.compile(
    rf"(?V1)(?=[{_IDEOGRAPHIC}{_UNSPACED}])\X|\w[^\s{_IDEOGRAPHIC}{_UNSPACED}]*"
)
_SENTENCE_END = regex.compile(r"(?<=\p{Sentence_Terminal})\s+|(?<=[。！？])(?=\w)")
_BAG = regex.compile(r"(?:[^ ]*:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?(?: |$))+")


def fold_text(text: str) -> str:
    """Equal for texts that differ only in case, spacing or the form of their accents."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _grams(text: str, shortest: int, longest: int) -> list[str]:
    sizes = range(shortest, longest + 1)
    return [text[at : at + size] for size in sizes for at in range(len(text) - size + 1)]


# Every round and every seed meets the same texts again. No caller may change a result.
@lru_cache(maxsize=2**12)
def word_counts(text: str) -> Counter[str]:
    """In scripts without spaces, character n-grams stand in for them."""
    terms: list[str] = []
    for ideographic, unspaced, word in _RUN.findall(unicodedata.normalize("NFKC", text).casefold()):
        if word:
            terms.append(word)
        else:
            terms += _grams(ideographic, 1, 2) if ideographic else _grams(unspaced, 3, 5)
    return Counter(terms)


@lru_cache(maxsize=2**14)
def char_ngrams(term: str) -> Counter[str]:
    """The character n-grams of one of `word_counts`' terms."""
    return Counter((term,) if _ALREADY_CUT.match(term) else _grams(f" {term} ", 3, 5))


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def is_bag(text: str) -> bool:
    return bool(_BAG.fullmatch(text))


def parse_bag(text: str) -> dict[str, float]:
    """Read a document that arrives as `term:number …`. A term may itself hold a colon."""
    entries = (entry.rpartition(":") for entry in text.split(" "))
    try:
        return {term: float(number) for term, _, number in entries if term}
    except ValueError:
        raise InputError(f"Expected `term:number` entries, but found {text[:40]!r}.") from None


def count_words(text: str) -> int:
    """The words to pay for. Scripts without spaces are billed by the character."""
    if is_bag(text):
        numbers = [number for term, number in parse_bag(text).items() if _RUN.search(term)]
        # Weights hide how often a word occurred, so each counts once.
        return int(sum(numbers)) if all(map(float.is_integer, numbers)) else len(numbers)
    return len(_BILLED.findall(text))
