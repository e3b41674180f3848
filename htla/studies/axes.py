"""The parameters that a sweep can vary, and the values that it tries."""

from collections.abc import Sequence
from typing import NamedTuple

from htla.errors import InputError
from htla.groundwork import Groundwork
from htla.settings import Parameters, Plan, chosen, listed

Values = str | Sequence[float]

OURS, PAPER = "default", "paper"
OPTIONS = {name: Parameters.options()[name] for name in ("gamma", "mu", "lam", "rank")}
OPTIONS["k"] = Plan.options()["k"]

_OURS: dict[str, Sequence[float]] = {
    "gamma": (0.25, 0.5, 0.7, 0.85, 1, 1.15, 1.3, 1.6, 2),  # Times the automatic γ.
    "mu": (0, 1e-6, 1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 1e-1),
    "lam": (0, 1e-3, 1e-2, 0.03, 0.1, 0.3, 1, 10, 100),
    "rank": (2, 5, 10, 20, 30, 40, 60, 100, 200),
    "k": (5, 10, 20, 25, 50, 100),
}
_PAPER: dict[str, Sequence[float]] = {
    "gamma": (1e-2, 1e-1, 1, 10, 100),
    "mu": (1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1),
    "lam": (1e-3, 1e-2, 1e-1, 1, 10),  # On the paper's scale.
    "rank": (20, 50, 100, 200, 500),
    "k": (100,),
}


class Axis(NamedTuple):
    param: str
    values: tuple[float, ...]


def one_or_two(
    first: tuple[str, Values], second: tuple[str | None, Values], groundwork: Groundwork
) -> list[Axis]:
    """Each is a parameter and its values. The second parameter may be None."""
    versus, values = second
    if versus == first[0]:
        raise InputError(f"A heat map needs two different parameters, not {versus} twice.")
    if not versus and listed(values) != [OURS]:
        raise InputError("There are values for a second parameter, but versus names none.")
    return [axis(*first, groundwork), *([axis(versus, values, groundwork)] if versus else [])]


def axis(param: str, values: Values, groundwork: Groundwork) -> Axis:
    """`values` are numbers, or the name of a grid. The grids are scaled to this split."""
    chosen("parameter", [param], OPTIONS)
    texts = listed(values)
    if texts == [OURS]:
        numbers = _scaled(_OURS[param], groundwork.auto_gamma if param == "gamma" else 1)
    elif texts == [PAPER]:
        numbers = _scaled(_PAPER[param], lam_scale(groundwork) if param == "lam" else 1)
    else:
        numbers = [_number(param, text, groundwork) for text in texts]
    for number in numbers:
        OPTIONS[param].check(param, int(number) if number.is_integer() else number)
    return Axis(param, tuple(dict.fromkeys(map(int if OPTIONS[param].whole else float, numbers))))


def _scaled(values: Sequence[float], scale: float) -> list[float]:
    return [float(f"{value * scale:.3g}") for value in values]


def _number(param: str, text: str, groundwork: Groundwork) -> float:
    if (param, text) == ("gamma", "auto"):
        return groundwork.auto_gamma
    try:
        return float(text)
    except ValueError:
        raise InputError(
            f"The values of {param} must be numbers, or else {OURS} or {PAPER}, not {text!r}."
        ) from None


def lam_scale(groundwork: Groundwork) -> float:
    """Our λ for the paper's λ = 1, which is 2‖e‖²."""
    return 2 * (1 / len(groundwork.task.sources) + 1 / len(groundwork.task.targets))


def scale_note(param: str, groundwork: Groundwork) -> str:
    """How the paper's grid for this parameter maps to our scale."""
    return {
        "gamma": "The paper's γ is taken as it stands, but its scale follows the features, whose "
        f"scaling the paper does not give. Here auto is {groundwork.auto_gamma:.3g}, and a γ above "
        f"about {groundwork.spectrum[0]:.2g} erases everything. The paper uses 10.",
        "mu": "The paper's μ is taken as it stands. Its scale follows the features, and our rows "
        "have unit length.",
        "lam": "The paper's λ runs from 0.001 to 10. Ours is 2‖e‖² times the paper's, which is "
        f"{lam_scale(groundwork):.3g} times here, and the values are on our scale.",
        "rank": "The paper's r is our rank cap. γ may keep the rank below it.",
        "k": "The paper uses only k = 100.",
    }[param]
