"""What every method is given, and what it answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from typing import Any, NamedTuple

import numpy as np

from htla.arrays import Floats, Labels
from htla.completion.matrix import BlockMatrix
from htla.completion.solution import Hook
from htla.groundwork import Groundwork
from htla.model import Model
from htla.settings import Parameters

Setting = Mapping[str, Any]


@dataclass(frozen=True)
class Evidence:
    """All that a method may know."""

    groundwork: Groundwork
    translations: Mapping[int, str]
    matrix: BlockMatrix  # Of those two. Tuning takes some of its pairs apart.
    parameters: Parameters  # DMMC's.
    seed: int
    on_step: Hook = None

    @property
    def labels(self) -> Labels:
        """One for each source row; "" where it has none."""
        return self.groundwork.labels


class Outcome(NamedTuple):
    predictions: Labels | None  # For the target rows; None where the method found no space at all.
    converged: bool = True


# Several settings at once, so that they can share work.
Fit = Callable[[Evidence, Sequence[Setting]], Iterator[Outcome]]


def grid(**values: Sequence[Any]) -> tuple[Setting, ...]:
    return tuple(dict(zip(values, each, strict=True)) for each in product(*values.values()))


def by_rank(
    evidence: Evidence,
    settings: Sequence[Setting],
    represent: Callable[[Setting], tuple[Floats, bool]],
) -> Iterator[Outcome]:
    """Outcomes of a representation, which gives its columns best first and whether it converged.

    Neighbouring settings that differ only in `rank` and `centred` share the widest one's.
    """

    def others(setting: Setting) -> Setting:
        return {name: setting[name] for name in setting.keys() - {"rank", "centred"}}

    for _, group in groupby(settings, others):
        alike = list(group)
        latent, converged = represent(max(alike, key=lambda setting: setting["rank"]))
        for setting in alike:
            rows = latent[:, : setting["rank"]]
            if setting["centred"]:
                halves = np.split(rows, [evidence.matrix.source_rows])
                rows = np.vstack([half - half.mean(axis=0) for half in halves])
            found = Model.fit(rows, evidence.labels).predict_targets() if rows.any() else None
            yield Outcome(found, converged)
