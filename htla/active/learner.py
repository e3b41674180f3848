"""The active learner, one round at a time: propose, receive translations, refit.

`propose` and `receive` are separate calls on stable ids, so that an oracle or a person can sit
between them. The learner is immutable, so an interrupted round leaves nothing half done.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from htla.active.strategies import STRATEGIES
from htla.active.strategies.query import Query
from htla.completion.solution import CompletionSummary, LeftSVD, StepCallback
from htla.completion.solvers import complete
from htla.config import LearnerConfig
from htla.errors import InputError
from htla.models.featurized import FeaturizedTask
from htla.models.predictor import Predictor
from htla.models.svm import LatentSVM
from htla.numerics import Indices, Stream, seeded_rng


class Proposal(NamedTuple):
    ids: tuple[str, ...]
    scores: tuple[float, ...]


@dataclass(frozen=True)
class ActiveLearner:
    featurized: FeaturizedTask
    config: LearnerConfig
    seed: int
    translations: Mapping[int, str] = field(default_factory=dict)  # By source row.
    svm: LatentSVM | None = None  # None before the first pairs, and while the completion is zero.
    summary: CompletionSummary | None = None
    warm_start: LeftSVD | None = None

    def candidates(self) -> Indices:
        """The pool rows not yet bought, in the one order that the seed gives them."""
        pool = np.array(self.featurized.task.pool, dtype=np.intp)
        shuffled = seeded_rng(self.seed, Stream.PICKS).permutation(pool)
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
        selection = STRATEGIES[strategy].select(query)
        ids = tuple(self.featurized.task.ids[row] for row in selection.rows)
        return Proposal(ids, tuple(selection.scores.tolist()))

    def query(self, k: int, pending: Collection[int] = (), skipped: Collection[int] = ()) -> Query:
        candidates = self.candidates()
        candidates = candidates[~np.isin(candidates, [*pending, *skipped])]
        return Query(
            candidates=candidates,
            bought=np.array(sorted([*self.translations, *pending]), dtype=np.intp),
            k=min(k, len(candidates)),
            svm=self.svm,
            source_svm=self.featurized.source_svm(self.config.rank),
            word_scores=self.featurized.word_scores,
            prices=self.featurized.prices(self.config.pay),
            kernel=self.config.kernel,
            width=self.config.width,
        )

    def predictor(self) -> Predictor | None:
        """The fitted classifier; None before the first pairs, and while the completion is zero."""
        if not (self.svm and self.summary and self.warm_start):
            return None
        return Predictor(
            self.featurized, self.config, self.translations, self.svm, self.summary, self.warm_start
        )

    def receive(
        self, translations: Mapping[str, str], on_step: StepCallback = None
    ) -> "ActiveLearner":
        """The next learner: with these translations, by id, added and the model refitted."""
        rows = {self.featurized.task.ids[row]: int(row) for row in self.candidates()}
        for id_ in translations:
            if id_ not in rows:
                raise InputError(f"Document {id_!r} is not awaiting translation.")
        return self.refit({rows[id_]: text for id_, text in translations.items()}, on_step)

    def refit(
        self, translations: Mapping[int, Any], on_step: StepCallback = None
    ) -> "ActiveLearner":
        """Like `receive`, but by row, and for any source document."""
        featurized, config = self.featurized, self.featurized.resolve(self.config)
        translations = {**self.translations, **translations}
        matrix = featurized.matrix(translations)
        completion = complete(matrix, config, self.seed, self.warm_start, on_step)
        zero = completion.is_zero
        return replace(
            self,
            translations=translations,
            svm=None if zero else LatentSVM.fit(completion.latent, featurized.labels),
            summary=completion.summary(),
            warm_start=None if zero else completion.svd,
        )
