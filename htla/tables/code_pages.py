"""Telling which code page some bytes are in, with or without texts that they should look like."""

import codecs
import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import chardet
import regex

# It wins with this share of the best guess's confidence, since a few words fit many code pages.
_COMMONEST, _TIE = "cp1252", 0.93
# Hardly any table is saved in these, and short Western text passes for them.
_RARE = "hp-roman8", "mac-turkish", "mac-iceland", "iso8859-3", "iso8859-4", "iso8859-10", "cp720"
_WINDOWS = (
    "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258",
    "cp874", "gb18030", "cp932", "cp949", "cp950",
)  # fmt: skip
_OTHERS = (
    "mac-roman", "cp850", "iso8859-15", "iso8859-2", "cp852", "mac-latin2", "koi8-u", "cp866",
    "mac-cyrillic", "iso8859-5", "kz1048", "iso8859-7", "mac-greek", "iso8859-6", "euc_jp",
)  # fmt: skip
_LOG_PRIORS = dict.fromkeys(_WINDOWS, 0) | dict.fromkeys(_OTHERS, -8) | {_COMMONEST: 2}
_DETECTED_LOG_PRIOR = 1  # At least, for the code page that the detector finds.
_PUNCTUATION = "‘’“”„«»–—…•€£°©®™\u00a0"  # A text in any language may have these.
# No ASCII character below @ is the second byte of another, so bytes and text split alike.
_WORD = regex.compile(r"[^\x00-\x2f\x3a-\x3f]{1,40}")
_ORDER, _SMOOTHING = 3, 10
_MODEL_WORDS, _JUDGED_WORDS, _FEW_LINES = 10_000, 300, 10


def guess(content: bytes, like: Sequence[str]) -> str | None:
    """The likeliest encoding. None if the content is in none under which it is `like` these."""
    # Our tables often open with so much English that the detector would see nothing else.
    lines = [line for line in content.splitlines() if not line.isascii()]
    # One stray byte is an error to name, and no reason to garble every other line.
    if 2 * sum(line.decode(errors="ignore").encode() == line for line in lines) >= len(lines):
        is_doubtful = bool(like) and 0 < len(lines) <= _FEW_LINES
        return (is_doubtful and _passing_for_utf8(b"\n".join(lines), like)) or "utf-8"
    if not like:
        return detect(b"\n".join(lines))
    page, words = (model := _CharacterModel(like)).best_reading(b"\n".join(lines))
    return page if 2 * sum(map(model.is_foreign, words)) <= len(words) else None


def detect(sample: bytes) -> str:
    """The likeliest encoding, for text in any language."""
    ranked = chardet.detect_all(
        sample,
        ignore_threshold=True,
        prefer_superset=True,
        compat_names=False,
        exclude_encodings=_RARE,
    )
    close = [
        each["encoding"] for each in ranked if each["confidence"] >= _TIE * ranked[0]["confidence"]
    ]
    return _COMMONEST if _COMMONEST in close else close[0] or "utf-8"


def _passing_for_utf8(sample: bytes, like: Sequence[str]) -> str | None:
    """The code page of a few words that are UTF-8 by chance, as 水 is in the Chinese one."""
    page, words = (model := _CharacterModel(like)).best_reading(sample)
    as_utf8, as_page = _beyond_ascii(sample.decode(errors="ignore")), _beyond_ascii("".join(words))
    is_plausible = any(c <= "ÿ" or model.is_usual(c) for c in as_utf8)
    return page if all(map(model.has_seen, as_page)) and not is_plausible else None


def _beyond_ascii(text: str) -> list[str]:
    return [character for character in text if not character.isascii()]


def _words(text: str, most: int) -> list[str]:
    """An even sample of the distinct words that are not ASCII."""
    words = [word for word in dict.fromkeys(_WORD.findall(text)) if not word.isascii()]
    return words[:: len(words) // most + 1]


def _script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""


class _CharacterModel:
    """Interpolated n-grams of the characters in some texts' words beyond ASCII."""

    def __init__(self, texts: Sequence[str]) -> None:
        text = "\n".join(each[:2_000] for each in texts if not each.isascii())
        words = [f" {word} " for word in _words(unicodedata.normalize("NFC", text), _MODEL_WORDS)]
        self._counts = Counter(
            word[start : start + n]
            for word in words
            for n in range(_ORDER + 1)
            for start in range(len(word) - n + 1)
        )
        scripts = Counter(map(_script, "".join(words)))
        self._scripts = {name for name, n in scripts.items() if name and n > 0.05 * scripts.total()}

    def best_reading(self, sample: bytes) -> tuple[str, list[str]]:
        """The likeliest code page, and some of the sample's words in it."""
        judged = " ".join(_words(sample.decode("latin-1"), _JUDGED_WORDS)).encode("latin-1")
        readings, scores = {}, {}
        # The detector knows other languages, which tells where these texts have few such words.
        detected = codecs.lookup(detect(sample)).name
        for page, usual in _LOG_PRIORS.items():
            is_detected = codecs.lookup(page).name == detected
            prior = max(usual, _DETECTED_LOG_PRIOR) if is_detected else usual
            with suppress(UnicodeDecodeError):
                sample.decode(page)
                words = unicodedata.normalize("NFC", judged.decode(page, "ignore")).split(" ")
                readings[page], scores[page] = words, prior + sum(map(self._log_likelihood, words))
        return (best := max(scores, key=scores.__getitem__)), readings[best]

    def has_seen(self, character: str) -> bool:
        return character in self._counts

    def is_usual(self, character: str) -> bool:
        is_common = character.isascii() or character in _PUNCTUATION or self.has_seen(character)
        return is_common or _script(character) in self._scripts - {"LATIN"}

    def is_foreign(self, word: str) -> bool:
        return not all(map(any, pairwise(map(self.is_usual, word))))

    def _log_likelihood(self, word: str) -> float:
        word, counts, total = f" {word} ", self._counts, 0.0
        for end in range(1, len(word)):
            probability = self._base_rate(word[end])
            for start in range(end, max(end - _ORDER, -1), -1):
                seen = counts[word[start : end + 1]] + _SMOOTHING * probability
                probability = seen / (counts[word[start:end]] + _SMOOTHING)
            total += math.log(probability)
        return total

    def _base_rate(self, character: str) -> float:
        if character.isascii() or character in _PUNCTUATION:
            return 2e-2
        if _script(character) in self._scripts | {"LATIN"}:
            return 1e-4 if character.isupper() else 1e-3
        return 2e-4 if "¡" <= character <= "÷" else 1e-7  # Such as ½, ² and ×.
