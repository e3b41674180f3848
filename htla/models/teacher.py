"""The encoder as a teacher: it may not know the target language, but it knows the source."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from htla.datasets.task import Task
from htla.features.languages import Features
from htla.models.encoder import EncoderClassifier
from htla.models.source_classifier import SourceClassifier
from htla.models.vocabulary import evenly
from htla.models.word_pairs import WordPairs
from htla.numerics import Floats, Indices, rms

MAX_UNLABELLED = 2_000  # Each must be embedded.
REFERENCE_WORDS = 100
WORD_WEIGHT = 0.7  # Of its score of a word, where the student's has 1.


@dataclass(frozen=True)
class Teacher:
    """It labels source documents and words. Nothing is embedded before it is needed."""

    task: Task
    source: Features

    @cached_property
    def classifier(self) -> EncoderClassifier:
        return EncoderClassifier.fit(self.task)

    @cached_property
    def rows(self) -> Indices:
        """The source rows that it labels."""
        return np.asarray(evenly(np.flatnonzero(np.array(self.task.labels) == ""), MAX_UNLABELLED))

    @cached_property
    def student(self) -> SourceClassifier:
        """The n-gram classifier, fitted to its scores of those rows as well as to the labels."""
        task, classifier = self.task, self.classifier
        texts = [task.sources[row] for row in self.rows]
        soft = (self.rows, classifier.scores(texts) + classifier.priors) if texts else None
        return SourceClassifier.fit(self.source, np.array(task.labels), task.several, soft)

    def word_scores(self, pairs: WordPairs) -> Floats:
        """The class scores of the pairs' source words.

        Words lie apart from documents, so they are centred on words. A glossary may have too few.
        """
        reference = evenly(list(pairs.source.words.terms), REFERENCE_WORDS)
        scores = self.classifier.scores([*pairs.words, *reference])
        scores -= scores.mean(axis=0)
        # Most words are neutral, and their small scores are noise.
        sizes = np.linalg.norm(scores, axis=1, keepdims=True)
        scores *= WORD_WEIGHT * np.sqrt(sizes / rms(sizes))
        return np.asarray(scores[: len(pairs.words)] - scores.mean(axis=0))
