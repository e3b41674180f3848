"""Detecting a file's encoding, and mojibake in text that was decoded wrongly before."""

import io
import json
import logging
from contextlib import suppress

import regex
from charset_normalizer import from_bytes

from htla.errors import InputError

log = logging.getLogger(__name__)

WINDOWS_1252 = "windows-1252"
_NON_ASCII_RUN = regex.compile(rb"[\x80-\xff]+")
_REPLACED_LETTERS = regex.compile(r"\?\?|\w\?\w")
# The bytes behind each character of Windows-1252, whose five gaps Windows reads as Latin-1.
_TO_BYTE = {ord(bytes([n]).decode(WINDOWS_1252, "ignore") or chr(n)): n for n in range(0x80, 0xA0)}


def detect_encoding(name: str, content: bytes, given: str | None) -> str:
    """An encoding that decodes all of `content`: a BOM's, the given one, UTF-8 or Windows-1252."""
    encoding: str = json.detect_encoding(content)  # By a byte-order mark or zero bytes, or UTF-8.
    if given and encoding == "utf-8":
        encoding = given
    try:
        # As the reader will decode it. Some codecs give lone surrogates, which nothing can store.
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
        text.encode()
    except (LookupError, ValueError) as error:
        if not isinstance(error, UnicodeDecodeError):
            raise InputError(
                f"{name} is not in an encoding called {given!r}. Check --encoding."
            ) from None
        line = content.count(b"\n", 0, error.start) + 1
        if given or encoding != "utf-8" or not _is_windows_1252(content):
            raise InputError(
                f"{name}, line {line} is not {encoding.upper()} text. Save the file as CSV UTF-8, "
                f"or name its encoding with --encoding{_suggestion(content)}."
            ) from None
        log.warning("%s is read as Windows-1252. If its accents look wrong, give --encoding.", name)
        encoding, text = WINDOWS_1252, content.decode(WINDOWS_1252)
    if "\0" in text:
        raise InputError(f"{name} is not text. Save it as CSV UTF-8 or as .xlsx.")
    return encoding


def _is_windows_1252(content: bytes) -> bool:
    """Whether non-ASCII bytes come as Western accents do: in short runs, seldom valid UTF-8.

    A detector's first choice among the Latin code pages is little better than a guess.
    """
    runs = _NON_ASCII_RUN.findall(content)
    in_long_runs = sum(len(run) for run in runs if len(run) > 3)
    utf8_runs = sum(run.decode(errors="ignore").encode() == run for run in runs)
    decodable = "\ufffd" not in content.decode(WINDOWS_1252, "replace")
    return decodable and in_long_runs <= 0.2 * sum(map(len, runs)) and utf8_runs <= 0.1 * len(runs)


def _suggestion(content: bytes) -> str:
    best = from_bytes(content[:1_000_000]).best()
    return f" (perhaps {best.encoding})" if best and best.encoding != "utf_8" else ""


def is_mojibake(text: str) -> bool:
    """Whether an earlier program replaced the text's letters, or misread its UTF-8."""
    if "?" in text or "\ufffd" in text:
        words = text.split()
        replaced = sum("\ufffd" in word for word in words)
        # A link may have a question mark inside, and a sentence may end in several.
        damaged = [word for word in words if "/" not in word and _REPLACED_LETTERS.search(word)]
        marks, letters = sum(word.count("?") for word in damaged), sum(map(str.isalpha, text))
        inner = sum(not word.endswith("?") and not word.startswith("?") for word in damaged)
        if replaced > 0.02 * len(words) or marks > letters or inner > max(0.15 * len(words), 1):
            return True
    if not text.isascii():
        with suppress(UnicodeError):
            return bool(text.translate(_TO_BYTE).encode("latin-1").decode())
    return False
