"""A learned g, and its file."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from htla.arrays import Floats
from htla.errors import InputError
from htla.meta import forms
from htla.meta.statistics import U
from htla.tables.files import File
from htla.tables.writing import save

FORMAT, VERSION = "htla-weighting", 1


def as_asked(counts: sparse.csr_array) -> sparse.csr_array:
    """The x of `θ x`: damped counts, scaled so that long documents do not decide the fit."""
    x = counts.log1p()
    x.data /= np.repeat(np.sqrt(x.power(2).sum(axis=1)), np.diff(x.indptr))
    return x


@dataclass(frozen=True, eq=False)
class Weighting:
    coefficients: Floats
    kernel: forms.Kernel | None  # None is the linear form.
    penalty: float
    by_parts: bool  # Whether its terms were character n-grams.

    def __call__(self, u: U) -> Floats:
        phi = self.kernel.likeness if self.kernel else forms.linear
        return np.reshape(phi(forms.inputs(u)) @ self.coefficients, u.occurrences.shape)

    def save(self, path: str | os.PathLike[str]) -> None:
        record = {
            "format": FORMAT,
            "version": VERSION,
            "form": "kernel" if self.kernel else "linear",
            "penalty": self.penalty,
            "by_parts": self.by_parts,
            "coefficients": self.coefficients.tolist(),
        }
        if self.kernel:
            record |= {name: own.tolist() for name, own in self.kernel._asdict().items()}
        save(Path(path), json.dumps(record).encode() + b"\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Weighting":
        content = File.at(Path(path)).unpacked()
        try:
            record = json.loads(content)
            if record["format"] != FORMAT or record["version"] <= VERSION:
                return cls._checked(record)
        except (ValueError, KeyError, TypeError, IndexError, OverflowError, RecursionError):
            raise InputError(f"{path} is not a saved weighting, or is damaged.") from None
        raise InputError(
            f"{path} has format version {record['version']}, and this htla reads up to {VERSION}."
        )

    @classmethod
    def _checked(cls, record: dict[str, Any]) -> "Weighting":
        coefficients, kernel = np.array(record["coefficients"], dtype=float), None
        if {"kernel": True, "linear": False}[record["form"]]:
            kernel = forms.Kernel(*(np.array(record[n], dtype=float) for n in forms.Kernel._fields))
        found = cls(coefficients, kernel, float(record["penalty"]), bool(record["by_parts"]))
        one = np.ones((1, 1))
        if record["format"] != FORMAT or not np.isfinite(found(U(one, one, one, one, 2, one, 1))):
            raise ValueError
        return found
