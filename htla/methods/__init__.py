"""DMMC and the paper's five baselines. A new one is a file and a line here."""

from collections.abc import Sequence
from types import ModuleType
from typing import NamedTuple

from htla.methods import dmmc, kcca, lsi, opca, svm_sc, tsl
from htla.methods.evidence import Fit, Setting


class Method(NamedTuple):
    title: str
    about: str
    fit: Fit
    default: Setting
    grid: Sequence[Setting]  # What tuning chooses from. It includes the default.


def _method(module: ModuleType, title: str, about: str) -> Method:
    return Method(title, about, module.fit, module.DEFAULT, module.GRID)


OURS = "dmmc"
METHODS = {
    "svm-sc": _method(
        svm_sc, "SVM-SC", "Labels the pairs from their source halves, and learns from the others."
    ),
    "lsi": _method(lsi, "LSI", "Finds themes in the matrix with its missing halves left empty."),
    "opca": _method(opca, "OPCA", "Finds themes on which documents differ but translations agree."),
    "kcca": _method(kcca, "KCCA", "Finds the themes that correlate most across the pairs."),
    "tsl": _method(tsl, "TSL", "Completes the matrix, without matching the two languages."),
    "dmmc": _method(dmmc, "DMMC", "Completes the matrix, and pulls the two languages together."),
}
