"""One round at a time: propose, receive translations, refit.

Asking and answering are separate calls on stable ids, so that an oracle or a person can sit
between them. A `Loop` is immutable: `receive` returns the next one, and a round that is
interrupted leaves nothing half done.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from htla.arrays import Indices, Stream, generator
from htla.completion.solution import Hook, Rows, Summary
from htla.completion.solvers import complete
from htla.errors import InputError
from htla.groundwork import Groundwork
from htla.model import Model
from htla.selection import STRATEGIES
from htla.selection.query import Query
from htla.settings import Parameters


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
    fit: Summary | None = None
    warm_start: Rows | None = None

    def candidates(self) -> Indices:
        """The pool rows not yet bought, in the one order that the seed gives them."""
        pool = np.array(self.groundwork.task.pool, dtype=np.intp)
        shuffled = generator(self.seed, Stream.PICKS).permutation(pool)
        return shuffled[~np.isin(shuffled, list(self.translations))]

    def propose(self, strategy: str, k: int) -> Proposal:
        """Up to k documents to translate next; none when the pool is empty."""
        if not self.candidates().size:
            return Proposal((), ())
        rows, scores, _ = STRATEGIES[strategy].select(self.query(k))
        return Proposal(
            tuple(self.groundwork.task.ids[row] for row in rows), tuple(scores.tolist())
        )

    def query(self, k: int) -> Query:
        candidates = self.candidates()
        return Query(
            candidates=candidates,
            bought=np.array(sorted(self.translations), dtype=np.intp),
            k=min(k, len(candidates)),
            model=self.model,
            source_model=self.groundwork.source_model(self.parameters.rank),
            word_scores=self.groundwork.word_scores,
            kernel=self.parameters.kernel,
            width=self.parameters.width,
        )

    def receive(self, translations: Mapping[str, str], on_sweep: Hook = None) -> "Loop":
        """The loop after these translations, by id, have been added and the model refitted."""
        groundwork, parameters = self.groundwork, self.groundwork.resolved(self.parameters)
        rows = {groundwork.task.ids[row]: int(row) for row in self.candidates()}
        for id_ in translations:
            if id_ not in rows:
                raise InputError(f"Document {id_!r} is not awaiting translation.")
        owned = {**self.translations, **{rows[id_]: text for id_, text in translations.items()}}

        matrix = groundwork.matrix(owned)
        completion = complete(matrix, parameters, self.seed, self.warm_start, on_sweep)
        zero = completion.is_zero
        return replace(
            self,
            translations=owned,
            model=None if zero else Model.fit(completion.latent, groundwork.labels),
            fit=completion.summary(),
            warm_start=None if zero else completion.rows,
        )
