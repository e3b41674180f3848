"""Few-shot classification tasks, sampled from labelled documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from htla.errors import InputError, Message, Remedy
from htla.features.languages import featurize_texts
from htla.features.text import fold_text
from htla.numerics import Indices, Labels
from htla.settings import SamplingConfig


class FewShotTask(NamedTuple):
    """Counts of the words that the training documents have. Classes are numbered from 0."""

    train: sparse.csr_array
    y_train: Indices
    test: sparse.csr_array
    y_test: Indices
    columns: Indices  # Each word's index among the corpus's terms.
    class_names: Labels

    @classmethod
    def of(
        cls, counts: sparse.csr_array, labels: Labels, train: Indices, test: Indices
    ) -> "FewShotTask":
        """The task on these rows. Every test document's class must be among the training ones."""
        class_names, y_train = np.unique(labels[train], return_inverse=True)
        train_counts = counts[train]
        columns = np.unique(train_counts.indices)
        test_counts, y_test = counts[test][:, columns], np.searchsorted(class_names, labels[test])
        return cls(train_counts[:, columns], y_train, test_counts, y_test, columns, class_names)


@dataclass(frozen=True)
class TopicCorpus:
    """Labelled documents in one language."""

    counts: sparse.csr_array
    labels: Labels
    terms: Sequence[str]
    by_ngrams: bool

    @classmethod
    def of(cls, texts: Sequence[str], labels: Sequence[str]) -> "TopicCorpus":
        """Count the texts' terms, without duplicates, so that no task tests on a training text."""
        rows = sorted({fold_text(texts[row]): row for row in reversed(range(len(texts)))}.values())
        features = featurize_texts([texts[row] for row in rows])
        terms = features.term_counts()
        if not terms.recurrence():
            raise InputError("No word appears in two documents, so there is nothing to learn from.")
        counts = abs(terms.counts)  # A weighting takes logarithms, so it drops a weight's sign.
        return cls(counts, np.array(labels)[rows], list(terms.terms), features.by_ngrams)

    def usable_topics(self, min_documents: int, min_topics: int) -> Labels:
        """The topics that have at least `min_documents`. Fewer than `min_topics` is an error."""
        topics, sizes = np.unique(self.labels, return_counts=True)
        if (n_usable := int(np.count_nonzero(sizes >= min_documents))) < min_topics:
            hint = Message(" Or learn on another corpus, with ", Remedy("learn_on"), ".")
            raise InputError(
                f"This takes {min_topics} topics of at least {min_documents:,} different "
                f"documents, and there are {n_usable}.",
                hint if n_usable > 1 else "",
            )
        return np.asarray(topics[sizes >= min_documents])

    def sample(
        self, topics: Labels, sampling: SamplingConfig, count: int, rng: np.random.Generator
    ) -> list[FewShotTask]:
        """Sample `count` tasks. With fewer topics than `sampling.classes`, each has them all."""
        members = [np.flatnonzero(self.labels == topic) for topic in topics]
        tasks = []
        for _ in range(count):
            chosen = rng.permutation(len(topics))[: sampling.classes]
            size = sampling.train + sampling.test
            rows = np.array([rng.choice(members[index], size, replace=False) for index in chosen])
            train, test = np.hsplit(rows, [sampling.train])
            tasks.append(FewShotTask.of(self.counts, self.labels, train.ravel(), test.ravel()))
        return tasks
