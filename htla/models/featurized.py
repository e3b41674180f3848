"""The features of a task, and all else that needs no translation. Every strategy shares them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse

from htla.completion.factored import spectrum_size
from htla.completion.matrix import BlockMatrix, Half
from htla.datasets.task import Task
from htla.errors import InputError
from htla.features.languages import Features, TextFeatures, featurize_languages
from htla.features.text import count_words
from htla.models.shares import resolve_shares, source_weights
from htla.models.source_classifier import SourceClassifier
from htla.models.svm import LatentSVM, word_svm_scores
from htla.models.teacher import Teacher
from htla.models.vocabulary import Vocabulary
from htla.models.word_pairs import Glossary, WordPairs
from htla.numerics import Floats, Indices, Stream, column_rms, seeded_rng
from htla.settings import ClassShares, CompletionConfig

MAX_AUTO_GAMMA_INDEX = 50
DOCUMENTS_PER_FACTOR = 10
SOURCE_SHRINKAGE = 0.9  # As a fraction of the automatic γ.


def texts_by_row(translations: Mapping[int, str]) -> list[str]:
    return [translations[row] for row in sorted(translations)]


class FeaturizedTask:
    """A task with both languages' features, from which the matrix for any pairs is built."""

    def __init__(self, task: Task, languages: tuple[Features, Features] | None = None) -> None:
        """Featurize the task's texts, unless `languages` gives features that are not text."""
        self.task = task
        self.labels, self.several = np.array(task.labels), task.several
        self.source, self.target = languages or featurize_languages(task.sources, task.targets)
        self.source_features = self.source.features()
        self._source_svms: dict[int, LatentSVM] = {}
        self._pools: dict[int, Indices] = {}
        self._word_pairs: tuple[tuple[Glossary, bool], WordPairs | None] = ({}, False), None

    @property
    def n_target(self) -> int:
        target = self.target
        return len(self.task.targets) if isinstance(target, TextFeatures) else target.rows.shape[0]

    def shuffled_pool(self, seed: int) -> Indices:
        if seed not in self._pools:
            pool = np.array(self.task.pool, dtype=np.intp)
            self._pools[seed] = seeded_rng(seed, Stream.PICKS).permutation(pool)
        return self._pools[seed]

    @cached_property
    def pool_by_id(self) -> dict[str, int]:
        return {self.task.ids[row]: row for row in self.task.pool}

    def texts(self) -> tuple[TextFeatures, TextFeatures]:
        """Both languages' features, for a use that needs their words."""
        if not (isinstance(self.source, TextFeatures) and isinstance(self.target, TextFeatures)):
            raise InputError("Only texts have words to translate, and these are features.")
        return self.source, self.target

    def example(self, word: str) -> str:
        """A sentence of the source documents that has this word."""
        return self.texts()[0].example(word, self.task.sources)

    def word_pairs(self, glossary: Glossary, taught: bool = False) -> WordPairs | None:
        """The pairs. The last are kept, since fits to other documents have the same glossary."""
        last, pairs = self._word_pairs
        if (glossary, taught) != last:
            pairs = WordPairs.of(*self.texts(), glossary, taught) if glossary else None
            self._word_pairs = (dict(glossary), taught), pairs
        return pairs if pairs and pairs.translations else None

    def matrix(
        self,
        translations: Mapping[int, str],
        shares: ClassShares = (),
        words: WordPairs | None = None,
    ) -> BlockMatrix:
        """M with these pairs. Its MMD compares the target with a source in these class shares.

        The words' rows follow the source documents', and count in neither language's mean.
        """
        target = self.target.features(texts_by_row(translations))
        weights = None
        if shares and not self.several:
            weights = source_weights(self.labels, resolve_shares(shares, self.labels))
        (source, before), pairs, n_source = self._halves, sorted(translations), len(self.labels)
        if words:
            in_source, in_target = words.contexts(source.rows, target)
            source = Half(sparse.vstack([source.rows, in_source], format="csr"), source)
            target = sparse.vstack([target, in_target], format="csr")
            pairs += range(n_source, source.rows.shape[0])
            weights = np.full(n_source, 1 / n_source) if weights is None else weights
            weights = np.pad(weights, (0, in_source.shape[0]))
        return BlockMatrix.assemble(source, Half(target, before), pairs, weights)

    def column_terms(self, translations: Mapping[int, str]) -> list[str]:
        return self.source.vocabulary() + self.target.vocabulary(texts_by_row(translations))

    @cached_property
    def lengths(self) -> Floats:
        """The words of each source document, which are at least one."""
        return np.maximum([count_words(text) for text in self.task.sources], 1.0)

    @cached_property
    def feature_scores(self) -> Floats:
        """The source documents' class scores, by an SVM on their features."""
        rows = self.source_features
        scores = word_svm_scores(rows, self.labels, self.several, rows, C=0.3)
        if self.several:
            return scores
        return scores if scores.shape[1] > 2 else 2 * scores[:, 1:]

    @cached_property
    def source_classifier(self) -> SourceClassifier:
        return SourceClassifier.fit(self.source, self.labels, self.several)

    @cached_property
    def teacher(self) -> Teacher:
        return Teacher(self.task, self.source)

    def ngram_weights(self) -> Floats:
        """The source classifier's weights. With several labels, each class weighs the same."""
        classifier = self.source_classifier
        return classifier.weights() / (column_rms(classifier.scores) if self.several else 1)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.task, *self.texts(), self.ngram_weights())

    @cached_property
    def _halves(self) -> tuple[Half, Half]:
        return Half(self.source_features), Half(self.target.features())

    @cached_property
    def spectrum(self) -> Floats:
        """The leading singular values of M with no pairs, down to the one that `auto` takes."""
        shape = np.add(*(half.rows.shape for half in self._halves))
        index = min(MAX_AUTO_GAMMA_INDEX, max(min(shape) // DOCUMENTS_PER_FACTOR, 4))
        values = [half.spectrum(spectrum_size()).values for half in self._halves]
        return -np.sort(-np.concatenate(values, dtype=float))[:index]  # M is block diagonal.

    @property
    def auto_gamma(self) -> float:
        return float(self.spectrum[-1])

    def resolve(self, config: CompletionConfig) -> CompletionConfig:
        """The config with a number in place of an automatic γ."""
        return replace(config, gamma=config.gamma or self.auto_gamma)

    def source_svm(self, rank: int) -> LatentSVM:
        """An SVM on the source documents' shrunk SVD, which stands in until there are pairs."""
        if rank not in self._source_svms:
            left, values, _ = self._halves[0].spectrum(spectrum_size(rank))
            values = np.maximum(values[:rank].astype(float) - SOURCE_SHRINKAGE * self.auto_gamma, 0)
            latent = left[:, :rank] * values
            self._source_svms[rank] = LatentSVM.fit(latent, self.labels, self.several)
        return self._source_svms[rank]
