"""The input and output of a compared method."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from htla.completion.matrix import BlockMatrix
from htla.completion.solution import StepCallback
from htla.models.featurized import FeaturizedTask
from htla.models.svm import predict_targets
from htla.numerics import Floats, Labels
from htla.settings import CompletionConfig

Hyperparameters = Mapping[str, Any]


@dataclass(frozen=True)
class MethodInput:
    """A method's whole input. It has no target label."""

    featurized: FeaturizedTask
    translations: Mapping[int, str]
    matrix: BlockMatrix  # Built from the two above. Tuning holds some of its pairs out.
    config: CompletionConfig
    seed: int
    on_step: StepCallback = None

    @property
    def labels(self) -> Labels:
        """The label of each source row; "" where it has none."""
        return self.featurized.labels

    @property
    def several(self) -> bool:
        return self.featurized.several

    def predict(self, latent: Floats) -> Labels | None:
        return predict_targets(latent, self.labels, self.several)


class MethodResult(NamedTuple):
    predictions: Labels | None  # For the target rows; None where the latent space is zero.
    converged: bool = True


# It takes several settings at once, so that they can share work.
FitFunction = Callable[[MethodInput, Sequence[Hyperparameters]], Iterator[MethodResult]]


def classify_by_rank(
    inputs: MethodInput,
    settings: Sequence[Hyperparameters],
    embed: Callable[..., tuple[Floats, bool]],
) -> Iterator[MethodResult]:
    """Classify on the leading `rank` columns of an embedding, for each setting.

    `embed` takes a setting's keywords but `centred`, and returns the latent rows and whether it
    converged. Consecutive settings that differ only in `rank` and `centred` share one embedding.
    """

    def shared_keywords(setting: Hyperparameters) -> Hyperparameters:
        return {name: setting[name] for name in setting.keys() - {"rank", "centred"}}

    for keywords, consecutive in groupby(settings, shared_keywords):
        group = list(consecutive)
        latent, converged = embed(**keywords, rank=max(setting["rank"] for setting in group))
        for setting in group:
            rows = latent[:, : setting["rank"]]
            if setting["centred"]:
                halves = np.split(rows, [inputs.matrix.source_rows])
                rows = np.vstack([half - half.mean(axis=0) for half in halves])
            yield MethodResult(inputs.predict(rows), converged)
