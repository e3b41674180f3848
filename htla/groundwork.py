"""What can be computed from a task before any purchase. Every strategy shares it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from htla.arrays import Floats
from htla.completion.matrix import BlockMatrix, truncated_svd
from htla.features.languages import Language, read_texts
from htla.features.text import count_words
from htla.model import Model, word_scores
from htla.refinement import Teacher
from htla.settings import Parameters
from htla.task import Task

AUTO_INDEX = 50
DOCUMENTS_PER_THEME = 10
SOURCE_SHRINKAGE = 0.9  # As a share of the automatic γ.


def in_order(translations: Mapping[int, str]) -> list[str]:
    return [translations[row] for row in sorted(translations)]


class Groundwork:
    def __init__(self, task: Task, languages: tuple[Language, Language] | None = None) -> None:
        """`languages` are for documents that are not text."""
        self.task = task
        self.labels = np.array(task.labels)
        self.source, self.target = languages or read_texts(task.sources, task.targets)
        self.source_features = self.source.features()
        self.word_scores = word_scores(self.source_features, self.labels)
        self._source_models: dict[int, Model] = {}

    def matrix(self, translations: Mapping[int, str]) -> BlockMatrix:
        target = self.target.features(in_order(translations))
        return BlockMatrix.assemble(self.source_features, target, sorted(translations))

    def vocabulary(self, translations: Mapping[int, str]) -> list[str]:
        """The term of each of the matrix's columns."""
        return self.source.vocabulary() + self.target.vocabulary(in_order(translations))

    def prices(self, pay: str) -> Floats:
        return self._lengths if pay == "word" else np.ones(len(self.labels))

    @cached_property
    def _lengths(self) -> Floats:
        return np.maximum([count_words(text) for text in self.task.sources], 1.0)

    @cached_property
    def teacher(self) -> Teacher:
        return Teacher.fit(self.source, self.labels)

    @cached_property
    def spectrum(self) -> Floats:
        """The leading singular values of M with no pairs, down to the one that `auto` takes."""
        values = self.matrix({}).values
        index = min(AUTO_INDEX, max(min(values.shape) // DOCUMENTS_PER_THEME, 4))
        spectrum = truncated_svd(values, index)[1]
        return spectrum[: np.count_nonzero(spectrum > 1e-6 * spectrum[0])]

    @property
    def auto_gamma(self) -> float:
        return float(self.spectrum[-1])

    def resolved(self, parameters: Parameters) -> Parameters:
        """These parameters with a number in place of an automatic γ."""
        return replace(parameters, gamma=parameters.gamma or self.auto_gamma)

    def source_model(self, rank: int) -> Model:
        """A stand-in for the completion until there are pairs, shrunk much as that will be."""
        if rank not in self._source_models:
            left, values = truncated_svd(self.source_features, rank, rough=True)
            values = np.maximum(values - SOURCE_SHRINKAGE * self.auto_gamma, 0)
            self._source_models[rank] = Model.fit(left * values, self.labels)
        return self._source_models[rank]
