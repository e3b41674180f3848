"""The compared methods. A new one is a `fit` function, and an entry here."""

from collections.abc import Sequence
from typing import NamedTuple

from htla.models import dmmc
from htla.models.baselines import projections, svm_sc, tsl
from htla.models.interface import FitFunction, Hyperparameters, grid
from htla.settings import DMMC


class Method(NamedTuple):
    title: str
    description: str
    fit: FitFunction
    default: Hyperparameters
    grid: Sequence[Hyperparameters]  # What tuning chooses from. It includes the default.


PAPER_METHODS = {
    "svm-sc": Method(
        "SVM-SC",
        "Labels the pairs from their source halves, and learns from the others.",
        svm_sc.fit,
        {"C": 0.3, "balanced": True},
        grid(C=(0.1, 0.3, 1, 3, 10), balanced=(True, False)),
    ),
    "lsi": Method(
        "LSI",
        "Finds themes in the matrix with its missing halves left empty.",
        projections.fit_lsi,
        {"rank": 15, "centred": True},
        grid(rank=(5, 10, 15, 20, 30, 50, 100), centred=(True, False)),
    ),
    "opca": Method(
        "OPCA",
        "Finds themes on which documents differ but translations agree.",
        projections.fit_opca,
        {"ridge": 0.01, "rank": 15, "centred": True},
        grid(ridge=(0.01, 0.3), rank=(5, 10, 15, 20, 30, 50), centred=(True, False)),
    ),
    "kcca": Method(
        "KCCA",
        "Finds the themes that correlate most across the pairs.",
        projections.fit_kcca,
        {"kappa": 0.01, "rank": 20, "centred": True},
        grid(kappa=(0.01, 0.1, 1, 10, 100), rank=(10, 20, 30, 50, 100, 200), centred=(True,)),
    ),
    "tsl": Method(
        "TSL",
        "Completes the matrix, without matching the two languages.",
        tsl.fit,
        {"gamma_share": 1, "rank": 20, "centred": True},
        grid(gamma_share=(0.7, 1, 1.15), rank=(10, 15, 20, 30, 60), centred=(True, False)),
    ),
    "dmmc": Method(
        "DMMC",
        "Completes the matrix, and pulls the two languages together.",
        dmmc.fit,
        {"gamma_share": 1, "lam_share": 1},
        grid(gamma_share=(0.7, 0.85, 1, 1.15), lam_share=(1, 0)),
    ),
}


def _untuned(title: str, description: str, fit: FitFunction, **setting: object) -> Method:
    return Method(title, description, fit, setting, [setting])


# The methods that are not the paper's. They read the texts themselves, and have one setting each.
EXTRA_METHODS = {
    "refined": _untuned(
        "Refined (ours)", "DMMC, and what the words say beyond its themes.", dmmc.fit_refined
    ),
    "svm-sc-g": _untuned(
        "SVM-SC with a learned g",
        "Weights the pairs' words by a formula learned on the source language.",
        svm_sc.fit_with_weighting,
        form="linear",
    ),
    "encoder": _untuned(
        "Encoder, no pairs",
        "A pretrained multilingual encoder, with no translation.",
        dmmc.fit_encoder,
    ),
    "refined-encoder": _untuned(
        "Refined with encoder",
        "Both, weighed by what the pairs show.",
        dmmc.fit_refined,
        encoder=True,
    ),
}
METHODS = PAPER_METHODS | EXTRA_METHODS
USES_ENCODER = "encoder", "refined-encoder"
USES_COMPLETION = DMMC, "refined", "refined-encoder"  # Those that take the user's CompletionConfig.
