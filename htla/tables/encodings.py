"""Turning bytes into text, and recognizing text that an earlier program's encoding ruined."""

import codecs
from collections.abc import Sequence

import ftfy
import regex
from ftfy.badness import is_bad

from htla.errors import InputError, Message, Remedy
from htla.tables import code_pages

_QUOTED_CHARACTERS = 60
_WHOLE_TEXT = ftfy.TextFixerConfig(decode_inconsistent_utf8=False, fix_c1_controls=False)
_SEQUENCE = regex.compile(r"[^\x00-\x7f]{2}")
_REPLACED_LETTERS = regex.compile(r"\?\?|\w\?\w")
_FINAL_MARKS = regex.compile(r"(?<=[\p{L}\p{M}])\?++(?!\w)")
_LOST_LETTER = regex.compile(r"\ufffd|\p{L}\?+\p{Ll}|^\?+\p{L}|^\?{4}")


def decode(
    name: str, content: bytes, given: str | None, like: Sequence[str] = ()
) -> tuple[str, str, list[str]]:
    """The text, its encoding, and a notice if that was a guess. A BOM outranks the `given` one."""
    if not (encoding := _unicode_form(content) or given or code_pages.guess(content, like)):
        raise InputError(
            f"{name} is not Unicode, and in no code page does it read like the project's texts. "
            "Save the file as CSV UTF-8, or name its encoding with ",
            Remedy("encoding"),
            ".",
        )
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
    return text, encoding, [_quote(name, text, encoding)] if is_guess else []


def _unicode_form(content: bytes) -> str | None:
    if content.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    is_wide = b"\0" in content or content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    found = code_pages.detect(content) if is_wide else ""
    return found if found.startswith(("utf-16", "utf-32")) else None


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
