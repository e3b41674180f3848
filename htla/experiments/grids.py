"""The parameters that a sweep can vary, and the values that it tries."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from htla.errors import InputError
from htla.models.featurized import FeaturizedTask
from htla.numerics import Floats
from htla.settings import (
    DEFAULT_GRID,
    PAPER_GRID,
    SWEEP_PARAMETERS,
    parse_choices,
    parse_list,
)
from htla.settings.kinds import decades

Values = str | Sequence[float]


_DEFAULT_VALUES: dict[str, Sequence[float]] = {
    "gamma": (0.25, 0.5, 0.7, 0.85, 1, 1.15, 1.3, 1.6, 2),  # Times the automatic γ.
    "mu": (0, 1e-6, 1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 1e-1),
    "lam": (0, 1e-3, 1e-2, 0.03, 0.1, 0.3, 1, 10, 100),
    "rank": (2, 5, 10, 20, 30, 40, 60, 100, 200),
    "k": (5, 10, 20, 25, 50, 100),
}
_PAPER_VALUES: dict[str, Sequence[float]] = {
    "gamma": (1e-2, 1e-1, 1, 10, 100),
    "mu": (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1),
    "lam": (1e-3, 1e-2, 1e-1, 1, 10),  # On the paper's scale.
    "rank": (20, 50, 100, 200, 500),
    "k": (100,),
}


class Axis(NamedTuple):
    param: str
    values: tuple[float, ...]


def sweep_axes(
    first: tuple[str, Values], second: tuple[str | None, Values], featurized: FeaturizedTask
) -> list[Axis]:
    """A sweep's axes, each from a parameter and its values. The second parameter may be None."""
    versus, values = second
    if versus == first[0]:
        raise InputError(f"A heat map needs two different parameters, not {versus} twice.")
    if not versus and parse_list(values) != [DEFAULT_GRID]:
        raise InputError("There are values for a second parameter, but versus names none.")
    return [axis(*first, featurized), *([axis(versus, values, featurized)] if versus else [])]


def axis(param: str, values: Values, featurized: FeaturizedTask) -> Axis:
    """The axis of these numbers, or of the grid with this name, scaled to this split."""
    parse_choices("parameter", [param], SWEEP_PARAMETERS)
    texts = parse_list(values)
    if texts == [DEFAULT_GRID]:
        numbers = scaled(_DEFAULT_VALUES[param], featurized.auto_gamma if param == "gamma" else 1)
    elif texts == [PAPER_GRID]:
        numbers = scaled(_PAPER_VALUES[param], lam_scale(featurized) if param == "lam" else 1)
    else:
        numbers = [_number(param, text, featurized) for text in texts]
    for number in numbers:
        SWEEP_PARAMETERS[param].check(param, int(number) if number.is_integer() else number)
    kind = int if SWEEP_PARAMETERS[param].whole else float
    return Axis(param, tuple(dict.fromkeys(map(kind, numbers))))


def scaled(values: Sequence[float], scale: float) -> list[float]:
    return [float(f"{value * scale:.3g}") for value in values]


def gamma_ticks(spectrum: Floats, chosen: float | None = None) -> list[float | None]:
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


def _number(param: str, text: str, featurized: FeaturizedTask) -> float:
    if (param, text) == ("gamma", "auto"):
        return featurized.auto_gamma
    try:
        return float(text)
    except ValueError:
        raise InputError(
            f"The values of {param} must be numbers, or else {DEFAULT_GRID} or {PAPER_GRID}, "
            f"not {text!r}."
        ) from None


def lam_scale(featurized: FeaturizedTask) -> float:
    """Our λ for the paper's λ = 1, which is 2‖e‖²."""
    return 2 * (1 / len(featurized.task.sources) + 1 / len(featurized.task.targets))


def scale_note(param: str, featurized: FeaturizedTask) -> str:
    """How the paper's grid for this parameter maps to our scale."""
    return {
        "gamma": "The paper's γ is taken as it stands, but its scale follows the features, whose "
        f"scaling the paper does not give. Here auto is {featurized.auto_gamma:.3g}, and a γ above "
        f"about {featurized.spectrum[0]:.2g} erases everything. The paper uses 10.",
        "mu": "The paper's μ is taken as it stands. Its scale follows the features, and our rows "
        "have unit length.",
        "lam": "The paper's λ runs from 0.001 to 10. Ours is 2‖e‖² times the paper's, which is "
        f"{lam_scale(featurized):.3g} times here, and the values are on our scale.",
        "rank": "The paper's r is our rank cap. γ may keep the rank below it.",
        "k": "The paper uses only k = 100.",
    }[param]
