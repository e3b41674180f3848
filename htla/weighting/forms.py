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
from htla.numerics import Floats, rbf
from htla.tables.files import File
from htla.tables.saving import save
from htla.weighting.statistics import WordStatistics

MAX_LANDMARKS = 120
KERNEL_WIDTH = 2.0  # Of the RBF kernel, in standard deviations of its inputs.

FORMAT, VERSION = "htla-weighting", 1


def encode_statistics(u: WordStatistics) -> Floats:
    """The inputs of φ, a row for each class and word: logarithms of counts, and ratios of sizes."""
    length = (u.class_length + 1) / (u.class_documents * u.mean_length + 1)
    columns = np.broadcast_arrays(
        np.log1p(u.occurrences / u.class_documents),
        np.sqrt(u.class_frequency / u.class_documents),
        np.log(u.total_documents / u.document_frequency),
        np.log(length),
        np.log(u.class_documents / u.total_documents),
    )
    return np.stack(columns, axis=-1).reshape(-1, len(columns))


def linear_features(points: Floats) -> Floats:
    """The linear form's φ. A feature of the word alone would cancel, so each is a product."""
    term_frequency, coverage, idf, length, prior = points.T
    presence = [term_frequency, coverage, coverage**2, coverage > 0]
    factors = [1, idf, idf**2, length, idf * length]
    return np.column_stack(
        [length, prior, *(term * factor for term in presence for factor in factors)]
    )


class NystromKernel(NamedTuple):
    """The Nyström features of an RBF kernel. They are exact if every point is a landmark."""

    landmarks: Floats
    scales: Floats

    @classmethod
    def fit(cls, points: Floats) -> "NystromKernel":
        """Choose the landmarks by farthest-point sampling, so that rare points have one too."""
        scales = np.where(points.std(axis=0) > 1e-9, points.std(axis=0), np.inf)
        scaled, chosen = points / scales, [0]
        distances = np.square(scaled - scaled[0]).sum(axis=1)
        while len(chosen) < MAX_LANDMARKS and distances.max() > 0:
            chosen.append(int(distances.argmax()))
            distances = np.minimum(distances, np.square(scaled - scaled[chosen[-1]]).sum(axis=1))
        return cls(points[chosen], 1 / scales)

    def similarity(self, points: Floats) -> Floats:
        return rbf(points * self.scales, self.landmarks * self.scales, KERNEL_WIDTH)

    def whitening(self) -> Floats:
        """The basis in which `‖β‖` is the function's norm in the kernel's Hilbert space."""
        values, axes = np.linalg.eigh(self.similarity(self.landmarks))
        nonzero = values > 1e-10 * values[-1]
        return np.asarray(axes[:, nonzero] / np.sqrt(values[nonzero]))


def normalized_counts(counts: sparse.csr_array) -> sparse.csr_array:
    """The x of `θ x`: damped counts, scaled so that long documents do not decide the fit."""
    x = counts.log1p()
    x.data /= np.repeat(np.sqrt(x.power(2).sum(axis=1)), np.diff(x.indptr))
    return x


@dataclass(frozen=True, eq=False)
class Weighting:
    """A learned weight function `g(u) = βᵀφ(u)`."""

    coefficients: Floats  # β.
    kernel: NystromKernel | None  # The features φ of the kernel form; None for the linear form.
    penalty: float  # The L2 penalty with which β was learned.
    by_ngrams: bool  # Whether its terms are character n-grams rather than words.

    def __call__(self, u: WordStatistics) -> Floats:
        """The weight of each word in each class, in the shape of `u.occurrences`."""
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
            record["landmarks"] = self.kernel.landmarks.tolist()
            record["scales"] = self.kernel.scales.tolist()
        save(Path(path), json.dumps(record).encode() + b"\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Weighting":
        content = File.from_path(Path(path)).decompressed()
        try:
            record = json.loads(content)
            if record["format"] != FORMAT or record["version"] <= VERSION:
                return cls._from_record(record)
        except (ValueError, KeyError, TypeError, IndexError, OverflowError, RecursionError):
            raise InputError(f"{path} is not a saved weighting, or is damaged.") from None
        raise InputError(
            f"{path} has format version {record['version']}, and this htla reads up to {VERSION}."
        )

    @classmethod
    def _from_record(cls, record: dict[str, Any]) -> "Weighting":
        coefficients, kernel = np.array(record["coefficients"], dtype=float), None
        if {"kernel": True, "linear": False}[record["form"]]:
            landmarks = np.array(record["landmarks"], dtype=float)
            kernel = NystromKernel(landmarks, np.array(record["scales"], dtype=float))
        weighting = cls(coefficients, kernel, float(record["penalty"]), bool(record["by_parts"]))
        one = np.ones((1, 1))
        probe = WordStatistics(one, one, one, one, 2, one, 1)  # Wrong shapes raise on it.
        if record["format"] != FORMAT or not np.isfinite(weighting(probe)):
            raise ValueError
        return weighting
