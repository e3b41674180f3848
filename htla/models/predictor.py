"""What a round has learned, ready to label the target documents and new ones."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from htla.completion.objective import Problem
from htla.completion.solution import CompletionSummary, FoldIn, LeftSVD
from htla.config import DMMC, LearnerConfig
from htla.models.encoder import ZeroShotClassifier
from htla.models.featurized import FeaturizedTask, texts_by_row
from htla.models.refined import fit_refined
from htla.models.svm import LatentSVM
from htla.numerics import Floats, Labels


class Predictor:
    """Scores have a column for each of `classes`. A document's depend on no other new one."""

    def __init__(
        self,
        featurized: FeaturizedTask,
        config: LearnerConfig,
        translations: Mapping[int, Any],
        model: LatentSVM,
        completed: tuple[CompletionSummary, LeftSVD],
    ) -> None:
        self._featurized, self._translations = featurized, translations
        self._model, self._completed, self._refined = model, completed, None
        self._encoder: tuple[ZeroShotClassifier, float] | None = None
        self.classes: Labels = model.classifier.classes_
        if config.model == DMMC:
            self.target_scores = model.scores(model.latent[model.source_rows :])
            return
        texts = featurized.task.sources
        pairs = {row: (texts[row], translations[row]) for row in sorted(translations)}
        languages = featurized.source, featurized.target
        self._refined = fit_refined(
            featurized.source_classifier, languages, pairs, model.latent, config.without
        )
        self.target_scores = self._refined.target_scores
        if config.encoder:
            opinion = ZeroShotClassifier.of(featurized.task)
            self._encoder = opinion, opinion.share(featurized.task, translations)
            self.target_scores = self._blended(self.target_scores, featurized.task.targets)

    def labels(self, scores: Floats | None = None) -> Labels:
        """By default, those of the target documents."""
        scores = self.target_scores if scores is None else scores
        return np.asarray(self.classes[scores.argmax(axis=1)])

    def scores(self, documents: Sequence[Any]) -> Floats:
        """For new documents in the target language."""
        latent = self.latent(documents)
        if self._refined:
            return self._blended(self._refined.scores(list(documents), latent), documents)
        return self._model.scores(latent)

    def latent(self, documents: Sequence[Any], *, source: bool = False) -> Floats:
        featurized, (of_source, of_target) = self._featurized, self._fold_ins
        if source:
            return of_source.latent(featurized.source.features(new=documents))
        return of_target.latent(
            featurized.target.features(texts_by_row(self._translations), documents)
        )

    def _blended(self, scores: Floats, documents: Sequence[str]) -> Floats:
        if not self._encoder:
            return scores
        opinion, share = self._encoder
        return (1 - share) * scores + share * opinion.scores(documents)

    @cached_property
    def _fold_ins(self) -> tuple[FoldIn, FoldIn]:
        (fit, rows), matrix = self._completed, self._featurized.matrix(self._translations)
        return FoldIn.both(Problem(matrix, fit.gamma, lam=fit.lam), rows)
