"""The active learner, one round at a time: propose, receive translations, refit.

`propose` and `receive` are separate calls on stable ids, so that an oracle or a person can sit
between them. The learner is immutable, so an interrupted round leaves nothing half done.
"""

from base64 import b64decode, b64encode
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
from htla.models.linear import NO_LABELS, LinearClassifier, TargetLabels
from htla.models.predictor import Predictor
from htla.models.svm import LatentSVM
from htla.models.training import Trainer
from htla.numerics import Indices, Stream, pack, seeded_rng, unpack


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

    def trainer(self) -> Trainer:
        assert self.svm
        return Trainer(self.featurized, self.config, self.translations, self.svm)

    def predictor(self, labels: TargetLabels = NO_LABELS) -> Predictor | None:
        """The fitted classifier; None before the first fit, and while the completion is zero.

        Target labels reach neither the completion nor the picks.
        """
        return self.predictor_of(self.trainer().fit(labels)) if self.svm else None

    def predictor_of(self, classifier: LinearClassifier) -> Predictor:
        assert self.summary and self.warm_start
        completion = self.config.class_shares, self.summary, self.warm_start
        return Predictor(self.featurized, self.translations, *completion, classifier)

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
        matrix = featurized.matrix(translations, self.config.class_shares)
        completion = complete(matrix, config, self.seed, self.warm_start, on_step)
        zero = completion.is_zero
        return replace(
            self,
            translations=translations,
            svm=None if zero else LatentSVM.fit(completion.latent, featurized.labels),
            summary=completion.summary(),
            warm_start=None if zero else completion.svd,
        )

    def completed(self) -> "ActiveLearner":
        """The learner with a completion, even without pairs. Labels alone can then teach it."""
        return self if self.summary else self.refit({})

    def encode_fit(self) -> dict[str, Any]:
        """The completion and the SVM as JSON, with no bit lost."""
        assert self.summary
        svd, svm, encoded = self.warm_start, self.svm, {"summary": list(self.summary)}
        if not (svd and svm):
            return encoded
        return encoded | {
            "vectors": b64encode(pack(svd.vectors)).decode(),
            "values": svd.values.tolist(),
            "weights": svm.weights.tolist(),
            "intercepts": svm.intercepts.tolist(),
        }

    def with_fit(self, encoded: dict[str, Any]) -> "ActiveLearner":
        """The learner with an encoded fit to its translations, which is then not made again."""
        summary = CompletionSummary(*encoded["summary"])
        if summary.zero:
            return replace(self, svm=None, summary=summary, warm_start=None)
        values, *svm = (np.array(encoded[name]) for name in ("values", "weights", "intercepts"))
        svd = LeftSVD(unpack(b64decode(encoded["vectors"]), len(values)), values)
        labels = self.featurized.labels
        fitted = LatentSVM(svd.latent, len(labels), np.unique(labels[labels != ""]), *svm)
        return replace(self, svm=fitted, summary=summary, warm_start=svd)
