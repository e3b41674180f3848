"""What a round has learned, ready to label the target documents and new ones."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from htla.arrays import Floats, Labels
from htla.completion.placement import Placement
from htla.completion.solution import Rows, Summary
from htla.completion.steps import Problem
from htla.encoder import Opinion
from htla.groundwork import Groundwork, in_order
from htla.model import Model
from htla.refinement import refine
from htla.settings import PAPER, Learner


class Labeller:
    """Scores have a column for each of `classes`. A document's depend on no other new one."""

    def __init__(
        self,
        groundwork: Groundwork,
        learner: Learner,
        translations: Mapping[int, Any],
        model: Model,
        completed: tuple[Summary, Rows],
    ) -> None:
        self._groundwork, self._translations = groundwork, translations
        self._model, self._completed, self._refined = model, completed, None
        self._encoder: tuple[Opinion, float] | None = None
        self.classes: Labels = model.classifier.classes_
        if learner.model == PAPER:
            self.target_scores = model.scores(model.latent[model.source_rows :])
            return
        texts = groundwork.task.sources
        pairs = {row: (texts[row], translations[row]) for row in sorted(translations)}
        languages = groundwork.source, groundwork.target
        self._refined = refine(groundwork.teacher, languages, pairs, model.latent, learner.without)
        self.target_scores = self._refined.target_scores
        if learner.encoder:
            opinion = Opinion.of(groundwork.task)
            self._encoder = opinion, opinion.share(groundwork.task, translations)
            self.target_scores = self._blended(self.target_scores, groundwork.task.targets)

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
        groundwork, (of_source, of_target) = self._groundwork, self._placements
        if source:
            return of_source.latent(groundwork.source.features(new=documents))
        return of_target.latent(groundwork.target.features(in_order(self._translations), documents))

    def _blended(self, scores: Floats, documents: Sequence[str]) -> Floats:
        if not self._encoder:
            return scores
        opinion, share = self._encoder
        return (1 - share) * scores + share * opinion.scores(documents)

    @cached_property
    def _placements(self) -> tuple[Placement, Placement]:
        (fit, rows), matrix = self._completed, self._groundwork.matrix(self._translations)
        return Placement.both(Problem(matrix, fit.gamma, lam=fit.lam), rows)
