"""Small classification tasks, drawn from labelled documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from htla.config import SamplingConfig
from htla.errors import InputError
from htla.features.languages import featurize_texts
from htla.features.text import fold_text
from htla.numerics import Indices, Labels


class FewShotTask(NamedTuple):
    """Counts of the words that the training documents have. Classes are numbered from 0."""

    train: sparse.csr_array
    train_classes: Indices
    test: sparse.csr_array
    test_classes: Indices
    columns: Indices  # Each word's place among the corpus's terms.
    names: Labels  # Of the classes.

    @classmethod
    def of(
        cls, counts: sparse.csr_array, labels: Labels, train: Indices, test: Indices
    ) -> "FewShotTask":
        """Every test document's class must be among the training documents'."""
        names, classes = np.unique(labels[train], return_inverse=True)
        known = counts[train]
        columns = np.unique(known.indices)
        asked = counts[test][:, columns], np.searchsorted(names, labels[test])
        return cls(known[:, columns], classes, *asked, columns, names)


@dataclass(frozen=True)
class TopicCorpus:
    """Labelled documents in one language."""

    counts: sparse.csr_array
    labels: Labels
    terms: Sequence[str]
    by_ngrams: bool

    @classmethod
    def of(cls, texts: Sequence[str], labels: Sequence[str]) -> "TopicCorpus":
        """Copies count once, so that no task tests on a document that it trained on."""
        kept = sorted({fold_text(texts[at]): at for at in reversed(range(len(texts)))}.values())
        language = featurize_texts([texts[at] for at in kept])
        counted = language.terms()
        if not counted.recurrence():
            raise InputError("No word appears in two documents, so there is nothing to learn from.")
        return cls(counted.counts, np.array(labels)[kept], list(counted.terms), language.by_ngrams)

    def usable(self, documents: int, needed: int) -> Labels:
        """The topics that have this many documents."""
        names, sizes = np.unique(self.labels, return_counts=True)
        if (found := int(np.count_nonzero(sizes >= documents))) < needed:
            raise InputError(
                f"This takes {needed} topics of at least {documents:,} different documents, and "
                f"there are {found}."
                + " Or learn on another corpus, with --learn-on."
                * (found > 1)
            )
        return np.asarray(names[sizes >= documents])

    def sample(
        self, topics: Labels, sampling: SamplingConfig, count: int, rng: np.random.Generator
    ) -> list[FewShotTask]:
        """With fewer topics than `sampling.classes`, every task has them all."""
        members = [np.flatnonzero(self.labels == topic) for topic in topics]
        tasks = []
        for _ in range(count):
            chosen = rng.permutation(len(topics))[: sampling.classes]
            size = sampling.train + sampling.test
            rows = np.array([rng.choice(members[at], size, replace=False) for at in chosen])
            train, test = np.hsplit(rows, [sampling.train])
            tasks.append(FewShotTask.of(self.counts, self.labels, train.ravel(), test.ravel()))
        return tasks
