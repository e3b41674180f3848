"""English for messages and sentences."""

from collections.abc import Sequence
from typing import NamedTuple


class Statement(NamedTuple):
    """One short sentence that can be repeated, and a second line on how sure it is."""

    headline: str
    uncertainty: str


def plural(count: float, noun: str) -> str:
    """A count with its noun: "1 pair", "1,200 words"."""
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"


def first_few(items: Sequence[str], count: int = 5) -> str:
    """A list cut short: "a, b and 3 more"."""
    more = f" and {len(items) - count:,} more" if len(items) > count else ""
    return ", ".join(items[:count]) + more


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(clause: str) -> str:
    return f"{capitalized(clause)}."
