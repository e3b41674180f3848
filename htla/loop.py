"""One round at a time: propose, receive translations, refit.

Asking and answering are separate calls on stable ids, so that an oracle or a person can sit
between them. A `Loop` is immutable: `receive` returns the next one, and a round that is
interrupted leaves nothing half done.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from htla.arrays import Floats, Indices, Stream, generator
from htla.completion.factored import Hook, Rows, solve
from htla.completion.matrix import BlockMatrix, truncated_svd
from htla.completion.steps import Problem
from htla.errors import InputError
from htla.features import count_terms
from htla.model import Model
from htla.selection import STRATEGIES
from htla.selection.query import Query
from htla.settings import Parameters
from htla.task import Task

AUTO_INDEX = 50
DOCUMENTS_PER_THEME = 10


class Groundwork:
    """What can be computed from a task before any purchase. Every strategy shares it."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.labels = np.array(task.labels)
        source_counts, self.target_counts = count_terms(task.sources, task.targets)
        self.source_features = source_counts.features("source")
        self._source_models: dict[int, Model] = {}

    def matrix(self, translations: Mapping[int, str]) -> BlockMatrix:
        pairs = sorted(translations)
        counts = self.target_counts.extended([translations[row] for row in pairs])
        return BlockMatrix.assemble(self.source_features, counts.features("target"), pairs)

    @cached_property
    def spectrum(self) -> Floats:
        """The leading singular values of M with no pairs, down to the one that `auto` takes."""
        values = self.matrix({}).values
        index = min(AUTO_INDEX, max(min(values.shape) // DOCUMENTS_PER_THEME, 4))
        spectrum = truncated_svd(values, index)[1]
        return spectrum[: np.count_nonzero(spectrum > 1e-6 * spectrum[0])]

    def gamma(self, parameters: Parameters) -> float:
        return float(self.spectrum[-1]) if parameters.gamma is None else parameters.gamma

    def source_model(self, rank: int) -> Model:
        if rank not in self._source_models:
            left, values = truncated_svd(self.source_features, rank)
            self._source_models[rank] = Model.fit(left * values, self.labels)
        return self._source_models[rank]


class Proposal(NamedTuple):
    ids: tuple[str, ...]
    scores: tuple[float, ...]


@dataclass(frozen=True)
class Loop:
    groundwork: Groundwork
    parameters: Parameters
    seed: int
    translations: Mapping[int, str] = field(default_factory=dict)  # By source row.
    model: Model | None = None  # None before the first pairs, and while the completion is zero.
    converged: bool = True
    warm_start: Rows | None = None

    def candidates(self) -> Indices:
        """The pool rows not yet bought, in the one order that the seed gives them."""
        pool = np.array(self.groundwork.task.pool, dtype=np.intp)
        shuffled = generator(self.seed, Stream.PICKS).permutation(pool)
        return shuffled[~np.isin(shuffled, list(self.translations))]

    def propose(self, strategy: str, k: int) -> Proposal:
        """Up to k documents to translate next; none when the pool is empty."""
        candidates = self.candidates()
        if not candidates.size:
            return Proposal((), ())
        query = Query(
            candidates=candidates,
            bought=np.array(sorted(self.translations), dtype=np.intp),
            k=min(k, len(candidates)),
            model=self.model,
            source_model=self.groundwork.source_model(self.parameters.rank),
        )
        rows, scores = STRATEGIES[strategy].select(query)
        return Proposal(
            tuple(self.groundwork.task.ids[row] for row in rows), tuple(scores.tolist())
        )

    def receive(self, translations: Mapping[str, str], on_sweep: Hook = None) -> "Loop":
        """The loop after these translations, by id, have been added and the model refitted."""
        groundwork, parameters = self.groundwork, self.parameters
        rows = {groundwork.task.ids[row]: int(row) for row in self.candidates()}
        for id_ in translations:
            if id_ not in rows:
                raise InputError(f"Document {id_!r} is not awaiting translation.")
        owned = {**self.translations, **{rows[id_]: text for id_, text in translations.items()}}

        problem = Problem(
            groundwork.matrix(owned), groundwork.gamma(parameters), parameters.mu, parameters.lam
        )
        completion = solve(problem, parameters.rank, self.warm_start, on_sweep=on_sweep)
        zero = completion.is_zero
        return replace(
            self,
            translations=owned,
            model=None if zero else Model.fit(completion.latent, groundwork.labels),
            converged=completion.converged,
            warm_start=None if zero else completion.rows,
        )
