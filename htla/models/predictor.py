"""The classifier of one round, for the target documents and for new ones."""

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
    """DMMC's SVM or the refined model. Scores have a column for each of `classes`."""

    def __init__(
        self,
        featurized: FeaturizedTask,
        config: LearnerConfig,
        translations: Mapping[int, Any],
        svm: LatentSVM,
        summary: CompletionSummary,
        svd: LeftSVD,
    ) -> None:
        self._featurized, self._translations = featurized, translations
        self._svm, self._summary, self._svd, self._refined = svm, summary, svd, None
        self._encoder: tuple[ZeroShotClassifier, float] | None = None
        self.classes: Labels = svm.classes
        if config.model == DMMC:
            self.target_scores = svm.scores(svm.latent[svm.source_rows :])
            return
        task, languages = featurized.task, (featurized.source, featurized.target)
        pairs = {row: (task.sources[row], translations[row]) for row in sorted(translations)}
        self._refined = fit_refined(
            featurized.source_classifier, languages, pairs, svm.latent, config.without
        )
        if config.encoder:
            classifier = ZeroShotClassifier.of(task)
            self._encoder = classifier, classifier.blend_weight(task, translations)
        self.target_scores = self._blend_encoder(self._refined.target_scores, task.targets)

    def labels(self, scores: Floats | None = None) -> Labels:
        """The predicted labels for these scores; by default, for the target documents."""
        scores = self.target_scores if scores is None else scores
        return np.asarray(self.classes[scores.argmax(axis=1)])

    def scores(self, documents: Sequence[Any]) -> Floats:
        """The class scores of new target-language documents, each independent of the others."""
        latent = self.latent(documents)
        if self._refined:
            return self._blend_encoder(self._refined.scores(list(documents), latent), documents)
        return self._svm.scores(latent)

    def latent(self, documents: Sequence[Any], *, source: bool = False) -> Floats:
        """The latent rows of new documents."""
        source_map, target_map = self._fold_ins
        if source:
            return source_map.transform(self._featurized.source.features(new=documents))
        translations = texts_by_row(self._translations)
        return target_map.transform(self._featurized.target.features(translations, documents))

    def _blend_encoder(self, scores: Floats, documents: Sequence[str]) -> Floats:
        if not self._encoder:
            return scores
        classifier, weight = self._encoder
        return (1 - weight) * scores + weight * classifier.scores(documents)

    @cached_property
    def _fold_ins(self) -> tuple[FoldIn, FoldIn]:
        matrix, summary = self._featurized.matrix(self._translations), self._summary
        return FoldIn.per_language(Problem(matrix, summary.gamma, lam=summary.lam), self._svd)
