"""The ticks of the slider for γ, whose scale is the corpus's."""

import math

from htla.numerics import Floats
from htla.settings.kinds import decades


def gamma_ticks(spectrum: Floats, chosen: float | None) -> list[float | None]:
    """From 0.01 to past the largest singular value, and densest around the last, which is `auto`.

    Accuracy peaks in a range that an even logarithmic scale would cross in one tick.
    None stands for `auto`.
    """
    useful = 0.7 * spectrum[-1], spectrum[len(spectrum) // 5]
    ticks = [tick for tick in decades(-2, 2) if 0 < tick < 0.8 * useful[0]]
    # Pairs can raise the largest singular value by up to √2.
    ticks += _grid(*useful, per_decade=50) + _grid(useful[1], 1.5 * spectrum[0], per_decade=10)
    return sorted({*ticks, chosen, None}, key=lambda tick: spectrum[-1] if tick is None else tick)


def _grid(low: float, high: float, per_decade: int) -> list[float]:
    first, last = (math.ceil(per_decade * math.log10(end)) for end in (low, high))
    return [float(f"{10 ** (step / per_decade):.3g}") for step in range(first, last + 1)]
