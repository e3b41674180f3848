"""Single words as things to translate: their ids, their translations, and example sentences."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from htla.features.spelling import normalize
from htla.features.text import count_words, is_bag, sentences, word_counts

WORD_PREFIX = "word:"
MAX_EXAMPLE_LENGTH = 200

_NOTE = regex.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>|（[^（）]*）")
_GRAMMAR = regex.compile(r"(?<=\w),? (?:[mfn]|v|adj|adv|pl|sg)\.(?= *(?:[;,/]|$))|, [mfn]$")
_SEPARATOR = regex.compile(r"[;,/|\n，；、،؛]")
# As in enfermo/a, Lehrer*in and "bueno, -a". The list is model-written.
_ENDING = (
    r"[aeo]s?|[irs]|in(?:nen)?|[nlstv]es?|[rsk]a|ère|euse|t?rice|ive|esse|[áé]"
    r"|[аы]|ая|ое|ые|ка|[ηοα]|[ةהת]"
)
_WITH_ENDINGS = regex.compile(
    rf"(?<![\w-])(\p{{L}}{{3,}})(?:(?:/-?|,? -|[*:·])(?!(?<=a/)a\b)({_ENDING})\b(?![-'’]))+"
)
_REPLACED_ENDING = regex.compile(r"(?:[oaeyý]|[ыио]й|ος|ός)$")
_NO_TRANSLATION = regex.compile(r"\W*|N/A|n/a")
_FRAGMENT = regex.compile(r"\w+(?=['’]\w)|(?<=\w['’])\w{1,2}\b")


def word_id(word: str) -> str:
    return WORD_PREFIX + word


def word_key(text: str) -> str:
    """A key that is equal for a word or a phrase in any case and spacing."""
    return " ".join(normalize(text).split())


def split_translations(cell: str) -> list[str]:
    """The distinct translations in a cell, without notes in brackets. A dash is none."""
    text = _without_notes(cell)
    parts = [] if _NO_TRANSLATION.fullmatch(text) else _SEPARATOR.split(_spell_endings(text))
    return list(dict.fromkeys(word_key(part) for part in parts if count_words(part)))


def split_headwords(cell: str, translation: str) -> list[str]:
    """The keys of the words that a glossary's row is about. A phrase keeps its punctuation."""
    text, parts = _without_notes(cell), split_translations(cell)
    sizes = {count_words(part) for part in parts}
    is_sentence = "," in text and ("," in translation or sizes != {1})
    is_list = ";" in text or (len(sizes) == 1 and min(map(len, parts)) > 1 and not is_sentence)
    return parts if is_list or not parts else [word_key(text)]


def notes(cell: str) -> list[str]:
    return [note[1:-1].strip() for note in _NOTE.findall(cell)]


def _without_notes(cell: str) -> str:
    def gap(note: regex.Match[str]) -> str:
        return "" if len(note[0]) <= 4 and " " not in note[0] else " "  # As in colo(u)r.

    return _GRAMMAR.sub("", _NOTE.sub(gap, cell).strip()) or cell


def _spell_endings(text: str) -> str:
    """The text with its words' first forms, and then with their second."""

    def second_form(match: regex.Match[str]) -> str:
        word, ending = match[1], match.captures(2)[0]
        if regex.match("[aeiouáéаоыηοα]", ending):
            stem = word.removesuffix("s") if ending.endswith("s") else word
            return _REPLACED_ENDING.sub("", stem) + ending
        # Which letters a longer ending replaces depends on the language.
        return word + ending if len(ending) == 1 or ending[0] == word[-1] else word

    first = _WITH_ENDINGS.sub(r"\1", text)
    return text if first == text else f"{first};{_WITH_ENDINGS.sub(second_form, text)}"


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
