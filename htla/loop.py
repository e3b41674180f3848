"""One round at a time: propose, receive translations, refit.

Asking and answering are separate calls on stable ids, so that an oracle or a person can sit
between them. A `Loop` is immutable: `receive` returns the next one, and a round that is
interrupted leaves nothing half done.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from htla.arrays import Indices, Stream, generator
from htla.completion.solution import Hook, Rows, Summary
from htla.completion.solvers import complete
from htla.errors import InputError
from htla.groundwork import Groundwork
from htla.labeller import Labeller
from htla.model import Model
from htla.selection import STRATEGIES
from htla.selection.query import Query
from htla.settings import Learner


class Proposal(NamedTuple):
    ids: tuple[str, ...]
    scores: tuple[float, ...]


@dataclass(frozen=True)
class Loop:
    groundwork: Groundwork
    parameters: Learner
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

    def propose(
        self, strategy: str, k: int, pending: Collection[int] = (), skipped: Collection[int] = ()
    ) -> Proposal:
        """Up to k documents to translate next; none when the pool is empty.

        The `pending` rows are with the translator, and count as bought.
        """
        query = self.query(k, pending, skipped)
        if not query.k:
            return Proposal((), ())
        rows, scores, _ = STRATEGIES[strategy].select(query)
        return Proposal(
            tuple(self.groundwork.task.ids[row] for row in rows), tuple(scores.tolist())
        )

    def query(self, k: int, pending: Collection[int] = (), skipped: Collection[int] = ()) -> Query:
        candidates = self.candidates()
        candidates = candidates[~np.isin(candidates, [*pending, *skipped])]
        return Query(
            candidates=candidates,
            bought=np.array(sorted([*self.translations, *pending]), dtype=np.intp),
            k=min(k, len(candidates)),
            model=self.model,
            source_model=self.groundwork.source_model(self.parameters.rank),
            word_scores=self.groundwork.word_scores,
            prices=self.groundwork.prices(self.parameters.pay),
            kernel=self.parameters.kernel,
            width=self.parameters.width,
        )

    def labeller(self) -> Labeller | None:
        """None before the first pairs, and while the completion is zero."""
        if not (self.model and self.fit and self.warm_start):
            return None
        completed = self.fit, self.warm_start
        return Labeller(self.groundwork, self.parameters, self.translations, self.model, completed)

    def receive(self, translations: Mapping[str, str], on_sweep: Hook = None) -> "Loop":
        """The loop after these translations, by id, have been added and the model refitted."""
        rows = {self.groundwork.task.ids[row]: int(row) for row in self.candidates()}
        for id_ in translations:
            if id_ not in rows:
                raise InputError(f"Document {id_!r} is not awaiting translation.")
        return self.refit({rows[id_]: text for id_, text in translations.items()}, on_sweep)

    def refit(self, translations: Mapping[int, Any], on_sweep: Hook = None) -> "Loop":
        """Like `receive`, but by row, and for any source document."""
        groundwork, parameters = self.groundwork, self.groundwork.resolved(self.parameters)
        owned = {**self.translations, **translations}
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
