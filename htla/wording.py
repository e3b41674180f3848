"""English for messages and sentences."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple


class Statement(NamedTuple):
    """One short sentence that can be repeated, and a second line on how sure it is."""

    headline: str
    uncertainty: str


def plural(count: float, noun: str) -> str:
    """A count with its noun: "1 pair", "1,200 words"."""
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"


def money(amount: float, symbol: str) -> str:
    """An amount with its cents, unless it is whole: "$30", "$8.50", "$0.004"."""
    digits = f"{amount:,.{2 if amount >= 1 else 6}f}".rstrip("0")
    whole, _, cents = digits.partition(".")
    return f"{symbol}{whole}.{cents:0<2}" if cents else f"{symbol}{whole}"


def rough_money(amount: float, symbol: str) -> str:
    """An estimated amount, to two digits or to whole units: "$8.40", "$24", "$613"."""
    rounded = round(amount) if amount >= 10 else float(f"{amount:.2g}")
    is_round = amount < 100 and amount % 0.25 == 0  # Such as 50 labels' price, which is exact.
    return money(amount if is_round else rounded, symbol)


def listed(items: Iterable[str]) -> str:
    """A list as in a sentence: "a, b and c"."""
    *others, last = [*items] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def counted(counts: Mapping[str, float]) -> str:
    """The nouns that there are any of: "30 single words and 1 label"."""
    return listed(plural(count, noun) for noun, count in counts.items() if round(count))


def first_few(items: Sequence[str], count: int = 5) -> str:
    """A list cut short: "a, b and 3 more"."""
    more = f" and {len(items) - count:,} more" if len(items) > count else ""
    return ", ".join(items[:count]) + more


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(clause: str) -> str:
    return f"{capitalized(clause)}."
