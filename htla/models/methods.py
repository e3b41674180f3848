"""DMMC, the paper's five baselines, and a few others. A new one is a file and a line here."""

from collections.abc import Sequence
from types import ModuleType
from typing import NamedTuple

from htla.config import DMMC
from htla.models import dmmc
from htla.models.baselines import kcca, lsi, opca, svm_sc, tsl
from htla.models.interface import Fit, Hyperparameters


class Method(NamedTuple):
    title: str
    about: str
    fit: Fit
    default: Hyperparameters
    grid: Sequence[Hyperparameters]  # What tuning chooses from. It includes the default.


def _method(module: ModuleType, title: str, about: str) -> Method:
    return Method(title, about, module.fit, module.DEFAULT, module.GRID)


PAPER_METHODS = {
    "svm-sc": _method(
        svm_sc, "SVM-SC", "Labels the pairs from their source halves, and learns from the others."
    ),
    "lsi": _method(lsi, "LSI", "Finds themes in the matrix with its missing halves left empty."),
    "opca": _method(opca, "OPCA", "Finds themes on which documents differ but translations agree."),
    "kcca": _method(kcca, "KCCA", "Finds the themes that correlate most across the pairs."),
    "tsl": _method(tsl, "TSL", "Completes the matrix, without matching the two languages."),
    "dmmc": _method(dmmc, "DMMC", "Completes the matrix, and pulls the two languages together."),
}


def _untuned(fit: Fit, title: str, about: str, **setting: object) -> Method:
    return Method(title, about, fit, setting, [setting])


# Not the paper's. They read the texts themselves, and have one setting each.
EXTRA_METHODS = {
    "refined": _untuned(
        dmmc.fit_refined, "Refined (ours)", "DMMC, and what the words say beyond its themes."
    ),
    "svm-sc-g": _untuned(
        svm_sc.fit_with_weighting,
        "SVM-SC with a learned g",
        "Weights the pairs' words by a formula learned on the source language.",
        form="linear",
    ),
    "encoder": _untuned(
        dmmc.fit_encoder,
        "Encoder, no pairs",
        "A pretrained multilingual encoder, with no translation.",
    ),
    "refined-encoder": _untuned(
        dmmc.fit_refined,
        "Refined with encoder",
        "Both, weighed by what the pairs show.",
        encoder=True,
    ),
}
METHODS = PAPER_METHODS | EXTRA_METHODS
USES_ENCODER = "encoder", "refined-encoder"
USES_COMPLETION = DMMC, "refined", "refined-encoder"  # Those that take the user's parameters.
