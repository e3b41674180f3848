"""The compared methods. It imports none of them, so that `--help` is quick."""

from collections.abc import Sequence
from itertools import product
from pkgutil import resolve_name
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from htla.models.methods.interface import FitFunction, Hyperparameters


class Method(NamedTuple):
    title: str
    description: str
    fit: "FitFunction"
    default: "Hyperparameters" = MappingProxyType({})
    grid: Sequence["Hyperparameters"] = ()  # What tuning chooses from. It includes the default.
    uses_completion: bool = False  # Whether it takes the user's `CompletionConfig`.
    uses_encoder: bool = False
    is_stochastic: bool = False


def _lazy(name: str) -> "FitFunction":
    """The function of this package that is named as in "module:function"."""
    return lambda *given: resolve_name(f"{__package__}.{name}")(*given)


def _grid(**values: Sequence[Any]) -> tuple["Hyperparameters", ...]:
    return tuple(dict(zip(values, point, strict=True)) for point in product(*values.values()))


PAPER_METHODS = {
    "svm-sc": Method(
        "SVM-SC",
        "Labels the pairs from their source halves, and learns from the others.",
        _lazy("svm_sc:fit"),
        {"C": 0.3, "balanced": True},
        _grid(C=(0.1, 0.3, 1, 3, 10), balanced=(True, False)),
    ),
    "lsi": Method(
        "LSI",
        "Finds themes in the matrix with its missing halves left empty.",
        _lazy("projections:fit_lsi"),
        {"rank": 15, "centred": True},
        _grid(rank=(5, 10, 15, 20, 30, 50, 100), centred=(True, False)),
    ),
    "opca": Method(
        "OPCA",
        "Finds themes on which documents differ but translations agree.",
        _lazy("projections:fit_opca"),
        {"ridge": 0.01, "rank": 15, "centred": True},
        _grid(ridge=(0.01, 0.3), rank=(5, 10, 15, 20, 30, 50), centred=(True, False)),
    ),
    "kcca": Method(
        "KCCA",
        "Finds the themes that correlate most across the pairs.",
        _lazy("projections:fit_kcca"),
        {"kappa": 0.01, "rank": 20, "centred": True},
        _grid(kappa=(0.01, 0.1, 1, 10, 100), rank=(10, 20, 30, 50, 100, 200), centred=(True,)),
    ),
    "tsl": Method(
        "TSL",
        "Completes the matrix, without matching the two languages.",
        _lazy("tsl:fit"),
        {"gamma_share": 1, "rank": 20, "centred": True},
        _grid(gamma_share=(0.7, 1, 1.15), rank=(10, 15, 20, 30, 60), centred=(True, False)),
    ),
    "dmmc": Method(
        "DMMC",
        "Completes the matrix, and pulls the two languages together.",
        _lazy("dmmc:fit"),
        {"gamma_share": 1, "lam_share": 1},
        _grid(gamma_share=(0.7, 0.85, 1, 1.15), lam_share=(1, 0)),
        uses_completion=True,
    ),
}
# The methods that are not the paper's. They read the texts themselves, and have one setting each.
EXTRA_METHODS = {
    "refined": Method(
        "Refined (ours)",
        "DMMC, and what the words say beyond its themes.",
        _lazy("dmmc:fit_refined"),
        uses_completion=True,
    ),
    "svm-sc-g": Method(
        "SVM-SC with a learned g",
        "Weights the pairs' words by a formula learned on the source language.",
        _lazy("svm_sc:fit_with_weighting"),
        {"form": "linear"},
        is_stochastic=True,
    ),
    "encoder": Method(
        "Encoder, no pairs",
        "A pretrained multilingual encoder, with no translation.",
        _lazy("dmmc:fit_encoder"),
        uses_encoder=True,
    ),
    "refined-encoder": Method(
        "Refined with encoder",
        "Both, weighed by what the pairs show.",
        _lazy("dmmc:fit_refined"),
        {"encoder": True},
        uses_completion=True,
        uses_encoder=True,
    ),
}
METHODS = PAPER_METHODS | EXTRA_METHODS
USES_ENCODER = [name for name, method in METHODS.items() if method.uses_encoder]
USES_COMPLETION = [name for name, method in METHODS.items() if method.uses_completion]
