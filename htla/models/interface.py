"""What every method is given, and what it answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from typing import Any, NamedTuple

import numpy as np

from htla.completion.matrix import BlockMatrix
from htla.completion.solution import StepCallback
from htla.config import CompletionConfig
from htla.models.featurized import FeaturizedTask
from htla.models.svm import LatentSVM
from htla.numerics import Floats, Labels

Hyperparameters = Mapping[str, Any]


@dataclass(frozen=True)
class MethodInput:
    """All that a method may know."""

    featurized: FeaturizedTask
    translations: Mapping[int, str]
    matrix: BlockMatrix  # Of those two. Tuning takes some of its pairs apart.
    parameters: CompletionConfig  # DMMC's.
    seed: int
    on_step: StepCallback = None

    @property
    def labels(self) -> Labels:
        """One for each source row; "" where it has none."""
        return self.featurized.labels


class MethodResult(NamedTuple):
    predictions: Labels | None  # For the target rows; None where the method found no space at all.
    converged: bool = True


# Several settings at once, so that they can share work.
Fit = Callable[[MethodInput, Sequence[Hyperparameters]], Iterator[MethodResult]]


def grid(**values: Sequence[Any]) -> tuple[Hyperparameters, ...]:
    return tuple(dict(zip(values, each, strict=True)) for each in product(*values.values()))


def classify_by_rank(
    inputs: MethodInput,
    settings: Sequence[Hyperparameters],
    represent: Callable[[Hyperparameters], tuple[Floats, bool]],
) -> Iterator[MethodResult]:
    """Outcomes of a representation, which gives its columns best first and whether it converged.

    Neighbouring settings that differ only in `rank` and `centred` share the widest one's.
    """

    def others(setting: Hyperparameters) -> Hyperparameters:
        return {name: setting[name] for name in setting.keys() - {"rank", "centred"}}

    for _, group in groupby(settings, others):
        alike = list(group)
        latent, converged = represent(max(alike, key=lambda setting: setting["rank"]))
        for setting in alike:
            rows = latent[:, : setting["rank"]]
            if setting["centred"]:
                halves = np.split(rows, [inputs.matrix.source_rows])
                rows = np.vstack([half - half.mean(axis=0) for half in halves])
            found = LatentSVM.fit(rows, inputs.labels).predict_targets() if rows.any() else None
            yield MethodResult(found, converged)
