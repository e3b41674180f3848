"""Which encoding a file has, and whether its text was ruined before it reached us."""

import io
import json
import logging
from contextlib import suppress

import regex
from charset_normalizer import from_bytes

from htla.errors import InputError

log = logging.getLogger(__name__)

WESTERN = "windows-1252"
_HIGH_RUN = regex.compile(rb"[\x80-\xff]+")
_LOST_WORD = regex.compile(r"\?\?|\w\?\w")
# The bytes behind each character of Windows-1252, whose five gaps Windows reads as Latin-1.
_AS_BYTES = {ord(bytes([n]).decode(WESTERN, "ignore") or chr(n)): n for n in range(0x80, 0xA0)}


def encoding_of(name: str, content: bytes, given: str | None) -> str:
    """One that decodes all of it."""
    encoding: str = json.detect_encoding(content)  # By a byte-order mark or zero bytes, or UTF-8.
    if given and encoding == "utf-8":
        encoding = given
    try:
        # As the reader will decode it. Some codecs give half characters, which nothing can store.
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
        text.encode()
    except (LookupError, ValueError) as error:
        if not isinstance(error, UnicodeDecodeError):
            raise InputError(
                f"{name} is not in an encoding called {given!r}. Check --encoding."
            ) from None
        line = content.count(b"\n", 0, error.start) + 1
        if given or encoding != "utf-8" or not _is_western(content):
            raise InputError(
                f"{name}, line {line} is not {encoding.upper()} text. Save the file as CSV UTF-8, "
                f"or name its encoding with --encoding{_suggestion(content)}."
            ) from None
        log.warning("%s is read as Windows-1252. If its accents look wrong, give --encoding.", name)
        encoding, text = WESTERN, content.decode(WESTERN)
    if "\0" in text:
        raise InputError(f"{name} is not text. Save it as CSV UTF-8 or as .xlsx.")
    return encoding


def _is_western(content: bytes) -> bool:
    """Western text has its accents one or two at a time, and they are seldom valid UTF-8.

    A detector's first choice among the Latin code pages is little better than a guess.
    """
    runs = _HIGH_RUN.findall(content)
    long = sum(len(run) for run in runs if len(run) > 3)
    utf8 = sum(run.decode(errors="ignore").encode() == run for run in runs)
    decodable = "\ufffd" not in content.decode(WESTERN, "replace")
    return decodable and long <= 0.2 * sum(map(len, runs)) and utf8 <= 0.1 * len(runs)


def _suggestion(content: bytes) -> str:
    best = from_bytes(content[:1_000_000]).best()
    return f" (perhaps {best.encoding})" if best and best.encoding != "utf_8" else ""


def is_mojibake(text: str) -> bool:
    """Whether an earlier program replaced its letters, or read UTF-8 as something else."""
    if "?" in text or "\ufffd" in text:
        words = text.split()
        replaced = sum("\ufffd" in word for word in words)
        # A link may have a question mark inside, and a sentence may end in several.
        lost = [word for word in words if "/" not in word and _LOST_WORD.search(word)]
        marks, letters = sum(word.count("?") for word in lost), sum(map(str.isalpha, text))
        inside = sum(not word.endswith("?") and not word.startswith("?") for word in lost)
        if replaced > 0.02 * len(words) or marks > letters or inside > max(0.15 * len(words), 1):
            return True
    if not text.isascii():
        with suppress(UnicodeError):
            return bool(text.translate(_AS_BYTES).encode("latin-1").decode())
    return False
