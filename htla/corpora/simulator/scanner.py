"""Scanning errors, as character recognition makes them."""

import random
import unicodedata

# Model-written, from the shapes of the letters.
_LOOKALIKES = {
    "a": "oe", "b": "h", "c": "eo", "d": "a", "e": "co", "f": "t", "g": "q", "h": "bn", "i": "lj",
    "j": "i", "k": "h", "l": "it", "m": "n", "n": "mu", "o": "ce", "p": "b", "q": "g", "r": "nt",
    "s": "az", "t": "fl", "u": "nv", "v": "uy", "w": "v", "x": "k", "y": "v", "z": "s",
}  # fmt: skip


def misread(text: str, share: float, draw: random.Random) -> str:
    """Replace this share of the letters. A higher share keeps the errors of a lower one."""
    if not share:
        return text
    chances = ((letter, draw.random(), draw.random()) for letter in text)
    return "".join(
        _mistaken(letter, which) if letter.isalpha() and chance < share else letter
        for letter, chance, which in chances
    )


def _mistaken(letter: str, which: float) -> str:
    """A letter loses its accent, or becomes a lookalike, or else a neighbour in Unicode."""
    bare = unicodedata.normalize("NFD", letter)[0]
    if bare != letter:
        return bare
    choices = _LOOKALIKES.get(letter.lower()) or [chr(ord(letter) + step) for step in range(1, 9)]
    return choices[int(which * len(choices))]
