"""Turning bytes into text, and recognizing text that an earlier program's encoding ruined."""

import codecs
from contextlib import suppress
from typing import NamedTuple

import chardet
import ftfy
import regex
from ftfy.badness import is_bad

from htla.errors import InputError, Message, Remedy

# It wins with this share of the best guess's confidence, since a few words fit many code pages.
_COMMONEST, _TIE = "cp1252", 0.93
# Hardly any table is saved in these, and short Western text passes for them.
_RARE = "hp-roman8", "mac-turkish", "mac-iceland", "iso8859-3", "iso8859-4", "iso8859-10", "cp720"
_QUOTED_CHARACTERS = 60
_WHOLE_TEXT = ftfy.TextFixerConfig(decode_inconsistent_utf8=False, fix_c1_controls=False)
_SEQUENCE = regex.compile(r"[^\x00-\x7f]{2}")
_REPLACED_LETTERS = regex.compile(r"\?\?|\w\?\w")
_FINAL_MARKS = regex.compile(r"(?<=[\p{L}\p{M}])\?++(?!\w)")
_LOST_LETTER = regex.compile(r"\ufffd|\p{L}\?+\p{Ll}|^\?+\p{L}|^\?{4}")


class Decoding(NamedTuple):
    """The encoding that a file was read in, and the one that it seemed to have."""

    used: str
    guessed: str

    def corrects(self, earlier: str, text: str) -> bool:
        """Whether `earlier` is this very text, as a wrong guess of the encoding read it."""
        for wrong in (self.guessed, _COMMONEST):  # Stored projects have text that was read so.
            with suppress(UnicodeError):
                if earlier.encode(wrong) == text.encode(self.used):
                    return True
        return False


def decode(name: str, content: bytes, given: str | None) -> tuple[str, Decoding, list[str]]:
    """The text, its encoding, and a notice if that was a guess. A BOM outranks the `given` one."""
    guessed = _guess(content)
    encoding = guessed if guessed.startswith(("utf-8-", "utf-16", "utf-32")) else given or guessed
    try:
        text = content.decode(encoding)
        text.encode()  # Some codecs give lone surrogates, which nothing can store.
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line} is not {encoding.upper().removesuffix('-SIG')} text. "
            "Save the file as CSV UTF-8, or name its encoding with ",
            Remedy("encoding"),
            ".",
        ) from None
    except (LookupError, ValueError):
        raise InputError(
            f"{name} is not in an encoding called {given!r}. Check ", Remedy("encoding"), "."
        ) from None
    if "\0" in text:
        raise InputError(f"{name} is not text. Save it as CSV UTF-8 or as .xlsx.")
    is_guess = not (given or encoding.startswith("utf") or text.isascii())
    return text, Decoding(encoding, guessed), [_quote(name, text, encoding)] if is_guess else []


def _guess(content: bytes) -> str:
    # Our tables often open with so much English that the detector would see nothing else.
    lines = [line for line in content.splitlines() if not line.isascii()]
    if b"\0" in content:  # UTF-16 has no lines of bytes.
        sample = content
    elif 2 * sum(line.decode(errors="ignore").encode() == line for line in lines) >= len(lines):
        # One stray byte is an error to name, and no reason to garble every other line.
        return "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
    else:
        sample = b"\n".join(lines)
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


def _quote(name: str, text: str, encoding: str) -> str:
    lines = enumerate(regex.split(r"\r\n?|\n", text), start=1)
    number, line = next(entry for entry in lines if not entry[1].isascii())
    first = next(index for index, character in enumerate(line) if not character.isascii())
    start = max(min(first - 20, len(line) - _QUOTED_CHARACTERS), 0)
    return Message(
        f"{name} is read as {encoding}, which is a guess. Line {number} then has "
        f"{line[start : start + _QUOTED_CHARACTERS]!r}. If that is wrong, give ",
        Remedy("encoding"),
        ".",
    )


def is_mojibake(text: str) -> bool:
    """Whether an earlier program replaced many of the text's letters, or misread its UTF-8."""
    if "?" in text or "\ufffd" in text:
        letters = sum(map(str.isalpha, text))
        # A sentence may end in any number of question marks.
        words = _words(_FINAL_MARKS.sub("", text).rstrip("?!. " if letters else ""))
        replaced = sum("\ufffd" in word for word in words)
        damaged = [word for word in words if _REPLACED_LETTERS.search(word)]
        marks = sum(word.count("?") for word in damaged)
        inner = sum(not word.startswith("?") for word in damaged)
        if replaced > 0.02 * len(words) or marks > letters or inner > max(0.15 * len(words), 1):
            return True
    # ftfy is slow, and misread UTF-8 shows from its first sequence of bytes on.
    if text.isascii() or not (first := _SEQUENCE.search(text)):
        return False
    sample = text[max(first.start() - 5, 0) : first.end() + 80]
    return is_bad(sample) and ftfy.fix_encoding(text, _WHOLE_TEXT) != text


def has_lost_letters(text: str) -> bool:
    """Whether question marks stand where letters would, as after saving in a narrow encoding."""
    return ("?" in text or "\ufffd" in text) and any(map(_LOST_LETTER.search, _words(text)))


def _words(text: str) -> list[str]:
    return [word for word in text.split() if "/" not in word]  # A link may have a question mark.
