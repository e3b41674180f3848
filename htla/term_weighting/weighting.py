"""The two forms of a learned g. Each is `βᵀφ(u)`, for its own features φ.

Saved functions depend on these definitions, so a change here needs a new format version.
"""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from htla.errors import InputError
from htla.io.files import File
from htla.io.writing import save
from htla.numerics import Floats, rbf
from htla.term_weighting.statistics import WordStatistics

LANDMARKS = 120
WIDTH = 2.0  # Of the RBF kernel, in standard deviations of its inputs.

FORMAT, VERSION = "htla-weighting", 1


def encode_statistics(u: WordStatistics) -> Floats:
    """A row for each class and word. Counts act through logarithms, and sizes through ratios."""
    length = (u.words + 1) / (u.documents * u.usual_length + 1)
    columns = np.broadcast_arrays(
        np.log1p(u.occurrences / u.documents),
        np.sqrt(u.containing / u.documents),
        np.log(u.total / u.document_frequency),
        np.log(length),
        np.log(u.documents / u.total),
    )
    return np.stack(columns, axis=-1).reshape(-1, len(columns))


def linear_features(points: Floats) -> Floats:
    """A term of the word alone would add the same to every class, so each is a product."""
    often, widely, idf, length, share = points.T
    presence = [often, widely, widely**2, widely > 0]
    factors = [1, idf, idf**2, length, idf * length]
    return np.column_stack([length, share, *(own * by for own in presence for by in factors)])


class NystromKernel(NamedTuple):
    """The Nyström features of an RBF kernel. They are exact if every point is a landmark."""

    landmarks: Floats
    scales: Floats

    @classmethod
    def among(cls, points: Floats, count: int = LANDMARKS) -> "NystromKernel":
        """Each landmark is the point furthest from those before it, so rare kinds have one too."""
        scales = np.where(points.std(axis=0) > 1e-9, points.std(axis=0), np.inf)
        scaled, chosen = points / scales, [0]
        distances = np.square(scaled - scaled[0]).sum(axis=1)
        while len(chosen) < count and distances.max() > 0:
            chosen.append(int(distances.argmax()))
            distances = np.minimum(distances, np.square(scaled - scaled[chosen[-1]]).sum(axis=1))
        return cls(points[chosen], 1 / scales)

    def similarity(self, points: Floats) -> Floats:
        return rbf(points * self.scales, self.landmarks * self.scales, WIDTH)

    def whitening(self) -> Floats:
        """In these coordinates, `‖β‖` is the function's norm in the kernel's own space."""
        values, axes = np.linalg.eigh(self.similarity(self.landmarks))
        kept = values > 1e-10 * values[-1]
        return np.asarray(axes[:, kept] / np.sqrt(values[kept]))


def normalized_counts(counts: sparse.csr_array) -> sparse.csr_array:
    """The x of `θ x`: damped counts, scaled so that long documents do not decide the fit."""
    x = counts.log1p()
    x.data /= np.repeat(np.sqrt(x.power(2).sum(axis=1)), np.diff(x.indptr))
    return x


@dataclass(frozen=True, eq=False)
class Weighting:
    coefficients: Floats
    kernel: NystromKernel | None  # None is the linear form.
    penalty: float
    by_ngrams: bool  # Whether its terms were character n-grams.

    def __call__(self, u: WordStatistics) -> Floats:
        phi = self.kernel.similarity if self.kernel else linear_features
        return np.reshape(phi(encode_statistics(u)) @ self.coefficients, u.occurrences.shape)

    def save(self, path: str | os.PathLike[str]) -> None:
        record = {
            "format": FORMAT,
            "version": VERSION,
            "form": "kernel" if self.kernel else "linear",
            "penalty": self.penalty,
            "by_parts": self.by_ngrams,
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
            kernel = NystromKernel(
                *(np.array(record[n], dtype=float) for n in NystromKernel._fields)
            )
        found = cls(coefficients, kernel, float(record["penalty"]), bool(record["by_parts"]))
        one = np.ones((1, 1))
        if record["format"] != FORMAT or not np.isfinite(
            found(WordStatistics(one, one, one, one, 2, one, 1))
        ):
            raise ValueError
        return found
