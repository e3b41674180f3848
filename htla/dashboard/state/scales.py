"""The ticks of the logarithmic sliders."""

import math
from collections.abc import Sequence
from typing import Any

from htla.numerics import Floats

BATCHES = 1, 2, 5, 10, 15, 20, 25, 30, 40, 50, 75, 100, 200
RANKS = 2, 5, 10, 20, 30, 40, 60, 100, 200, 500
PAIRS = 20, 50, 100, 200, 400, 800, 1_600


def ticks(name: str, value: float | None, spectrum: Floats) -> list[Any]:
    """A slider's ticks in order, with the chosen value wherever it came from. None is `auto`."""
    offered: dict[str, Sequence[float | None]] = {
        "k": BATCHES,
        "gamma": [None, *gamma_ticks(spectrum)],
        "mu": decades(-4, -1),
        "lam": decades(-3, 2),
        "rank": RANKS,
    }
    return sorted({*offered[name], value}, key=lambda tick: spectrum[-1] if tick is None else tick)


def decades(lowest: int, highest: int) -> list[float]:
    """Zero, then 1 and 3 times each power of ten."""
    ticks = [float(f"{lead}e{power}") for power in range(lowest, highest) for lead in (1, 3)]
    return [0.0, *ticks, 10.0**highest]


def gamma_ticks(spectrum: Floats) -> list[float]:
    """From 0.01 to past the largest singular value, and densest around `auto`, the last of them.

    Accuracy peaks in a range that an even logarithmic scale would cross in one tick.
    """
    useful = 0.7 * spectrum[-1], spectrum[len(spectrum) // 5]
    ticks = [tick for tick in decades(-2, 2) if 0 < tick < 0.8 * useful[0]]
    # Pairs can raise the largest singular value by up to √2.
    ticks += _grid(*useful, per_decade=50) + _grid(useful[1], 1.5 * spectrum[0], per_decade=10)
    return sorted(set(ticks))


def _grid(low: float, high: float, per_decade: int) -> list[float]:
    first, last = (math.ceil(per_decade * math.log10(end)) for end in (low, high))
    return [float(f"{10 ** (step / per_decade):.3g}") for step in range(first, last + 1)]
