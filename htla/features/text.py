"""Tokenization and normalization of text, in any script."""

import unicodedata
from collections import Counter
from functools import lru_cache

import regex

from htla.errors import InputError
from htla.features.spelling import normalize

_IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_UNSPACED = r"[[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}]]"
# Punctuation that needs no space after it: Ethiopic, Tibetan, CJK, Indic, Arabic, N'Ko and others.
_SEPARATORS = r"፠-፨་-༔、-〃〈-】！（），：；？・।॥،؛؟۔߸߹։᱾᱿။၊។៕"
# A flag, or a picture without its skin tone. The first signs are more often a brand's or a bullet.
_EMOJI = r"\p{Regional_Indicator}{2}|[\p{Extended_Pictographic}--[©®™‼⁉ℹⓂ▪▫▶◀]]"
_EMOJI_TERM = regex.compile(f"(?V1){_EMOJI}")
EMOJI_WEIGHT = 3  # So that it counts about as much as a short word's nine n-grams.
# `regex` counts combining marks as word characters; `re` would cut Hindi at its vowel signs.
_TOKEN = regex.compile(
    rf"(?V1)([{_IDEOGRAPHIC}]+)|([{_UNSPACED}]+)|([\w--[{_IDEOGRAPHIC}{_UNSPACED}]]+)"
)
_UNSPACED_CHARACTER = regex.compile(rf"(?V1)[{_IDEOGRAPHIC}{_UNSPACED}]")
_BILLED_WORD = regex.compile(
    rf"(?V1)(?=[{_IDEOGRAPHIC}{_UNSPACED}])\X\p{{M}}*"  # Some Burmese vowel signs are outside \X.
    rf"|[\w--\p{{M}}--\p{{Cf}}][^\s{_IDEOGRAPHIC}{_UNSPACED}{_SEPARATORS}]*"
)
# Where words need a dictionary, a few characters stand in for one.
_SHOWN_WORD = regex.compile(
    rf"(?V1)((?={_EMOJI})\X|[{_IDEOGRAPHIC}]{{1,2}}|(?:(?=[{_UNSPACED}])\X){{1,4}}"
    rf"|[\w--[{_IDEOGRAPHIC}{_UNSPACED}]]+)"
)
_SENTENCE_END = regex.compile(r"(?<=\p{Sentence_Terminal})\s+|(?<=[。！？])(?=\w)")
_BAG = regex.compile(r"(?:[^ ]*:-?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?(?: |$))+")


def fold_text(text: str) -> str:
    """A key that is equal for texts that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _ngrams(text: str, min_n: int, max_n: int) -> list[str]:
    sizes = range(min_n, max_n + 1)
    return [text[start : start + n] for n in sizes for start in range(len(text) - n + 1)]


# Every round and seed tokenizes the same texts again. No caller may mutate a result.
@lru_cache(maxsize=2**12)
def word_counts(text: str) -> Counter[str]:
    """Count a text's words and emoji. In scripts without spaces, n-grams stand in for words."""
    terms: list[str] = [] if text.isascii() else _EMOJI_TERM.findall(text)
    for ideographic, unspaced, word in _TOKEN.findall(normalize(text)):
        if word:
            terms.append(word)
        elif ideographic:
            terms += _ngrams(ideographic, 1, 2)
        else:
            terms += _ngrams(unspaced, 2, 4) or [unspaced]
    return Counter(terms)


@lru_cache(maxsize=2**14)
def char_ngrams(term: str) -> Counter[str]:
    """The character n-grams of one of `word_counts`' terms."""
    if _EMOJI_TERM.fullmatch(term):
        return Counter({term: EMOJI_WEIGHT})
    return Counter((term,) if is_unspaced(term) else _ngrams(f" {term} ", 3, 5))


def is_unspaced(term: str) -> bool:
    return bool(_UNSPACED_CHARACTER.match(term))


def is_word(term: str) -> bool:
    """Whether a term could go to a translator, unlike a number or a few letters of Thai."""
    tokens = _TOKEN.findall(term)
    return term[:1].isalpha() and len(tokens) == 1 and term in (tokens[0][0], tokens[0][2])


def split_words(text: str) -> list[str]:
    """Pieces that join up to the text. Every second one is a word, as it was written."""
    return regex.split(r"(\S+)", text) if is_bag(text) else _SHOWN_WORD.split(text)


@lru_cache(maxsize=2**10)
def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def is_bag(text: str) -> bool:
    return bool(_BAG.fullmatch(text))


def parse_bag(text: str) -> dict[str, float]:
    """Parse a bag of words, `term:number …`. A term may itself hold a colon."""
    entries = (entry.rpartition(":") for entry in text.split(" "))
    try:
        return {term: float(number) for term, _, number in entries if term}
    except ValueError:
        raise InputError(f"Expected `term:number` entries, but found {text[:40]!r}.") from None


@lru_cache(maxsize=2**12)
def count_words(text: str) -> int:
    """The number of words to pay for. Unspaced scripts count characters, and Tibetan syllables."""
    if is_bag(text):
        numbers = [number for term, number in parse_bag(text).items() if _TOKEN.search(term)]
        # Weights hide how often a word occurred, so each counts once.
        are_counts = all(number.is_integer() and number >= 0 for number in numbers)
        return int(sum(numbers)) if are_counts else len(numbers)
    return len(_BILLED_WORD.findall(text))
