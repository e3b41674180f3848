"""A project's state at one moment. A document is identified by its index in `rows`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from htla.active.strategies import buys_words
from htla.datasets.corpus import Row
from htla.features.text import count_words, fold_text
from htla.models.linear import TargetLabels
from htla.settings import (
    PROJECT_STRATEGY,
    PROJECT_TABLE_LABELS,
    SAMPLE_SIZE,
    ExperimentConfig,
    LearnerConfig,
)


class ProjectSettings(NamedTuple):
    """A project's settings. Their names are part of the file format."""

    title: str
    strategy: str = PROJECT_STRATEGY
    seed: int = ExperimentConfig.seed
    offer_labelled: bool = False
    learner: LearnerConfig = LearnerConfig()
    table_labels: str = PROJECT_TABLE_LABELS  # One of `TABLE_LABELS`.

    def in_pool(self, row: Row) -> bool:
        return self.offer_labelled or not row.label

    @property
    def buys_words(self) -> bool:
        return buys_words([self.strategy])


class Entry(NamedTuple):
    """One version of a source document's translation, or of a target document's label."""

    number: int
    document: int
    text: str
    batch: int  # The latest batch when it arrived.
    added: str  # The time in UTC, which the entries of one addition share.


class Term(NamedTuple):
    """A word or a phrase, before it has a row."""

    id: str
    word: str
    owned: str = ""  # Its translations, if it came with them.
    example: str = ""

    @property
    def row(self) -> Row:
        return Row(self.id, self.word, self.owned, "")


class Extension(NamedTuple):
    first: int  # The first of the documents that it added.
    batch: int  # The latest batch when they arrived.


@dataclass(frozen=True)
class ProjectState:
    settings: ProjectSettings
    digest: str = ""
    rows: tuple[Row, ...] = ()  # As they were given.
    batches: tuple[tuple[int, ...], ...] = ()
    history: tuple[Entry, ...] = ()  # As they arrived. None is ever removed.
    skipped: frozenset[int] = frozenset()
    withdrawn: frozenset[int] = frozenset()  # The numbers of the entries that do not count.
    withdrawn_batches: frozenset[int] = frozenset()
    samples: tuple[tuple[int, ...], ...] = ()  # The target documents drawn to be labelled.
    extensions: tuple[Extension, ...] = ()
    # The rows that are single words, each with its example sentence. They are offered, translated
    # and skipped as documents are, but they are no part of the corpus or of its digest.
    terms: Mapping[int, str] = field(default_factory=dict)

    @cached_property
    def documents(self) -> list[Row]:
        return [row for i, row in enumerate(self.rows) if i not in self.terms]

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for entry in self.history if entry.number not in self.withdrawn]

    @cached_property
    def translations(self) -> list[Entry]:
        return [entry for entry in self.entries if self.rows[entry.document].source]

    @cached_property
    def additions(self) -> list[list[Entry]]:
        """The history in the groups that arrived together. Addition 1 is the first."""
        return [list(group) for _, group in groupby(self.history, attrgetter("added"))]

    @cached_property
    def index(self) -> dict[str, int]:
        """The document that has each id."""
        return {row.id: i for i, row in enumerate(self.rows)}

    @cached_property
    def sources(self) -> list[int]:
        return [i for i, row in enumerate(self.rows) if row.source and i not in self.terms]

    @cached_property
    def targets(self) -> list[int]:
        return [i for i, row in enumerate(self.rows) if not row.source]

    @cached_property
    def versions(self) -> dict[int, list[str]]:
        """Each pair's translations, the current one last."""
        versions = {i: [row.target] for i, row in enumerate(self.rows) if row.source and row.target}
        for entry in self.translations:
            versions.setdefault(entry.document, []).append(entry.text)
        return versions

    @cached_property
    def label_versions(self) -> dict[int, list[str]]:
        """The target documents' labels that may be learnt from, the current one last."""
        from_table = self.targets if self.settings.table_labels != "score" else ()
        versions = {i: [label] for i in from_table if (label := self.rows[i].label)}
        for entry in self.entries:
            if not self.rows[entry.document].source:
                versions.setdefault(entry.document, []).append(entry.text)
        return versions

    def current(self, document: int) -> str:
        """A source document's translation, or a target document's label."""
        return (self.versions.get(document) or self.label_versions.get(document, [""]))[-1]

    @cached_property
    def on_record(self) -> dict[int, list[str]]:
        """Each document's texts that no longer count, being replaced or withdrawn."""
        texts = {i: versions[:-1] for i, versions in (self.versions | self.label_versions).items()}
        for entry in self.history:
            if entry.number in self.withdrawn:
                texts.setdefault(entry.document, []).append(entry.text)
        return texts

    @cached_property
    def bought(self) -> dict[int, int]:
        """The batch number of each pair that was not there from the start."""
        batches: dict[int, int] = {}
        for entry in self.translations:
            if not self.rows[entry.document].target:
                batches.setdefault(entry.document, entry.batch)
        return batches

    @property
    def words_bought(self) -> int:
        return sum(map(self.words_in, self.bought))

    def words_in(self, document: int) -> int:
        return 1 if document in self.terms else count_words(self.rows[document].source)

    @property
    def document_pairs(self) -> int:
        return len(self.versions.keys() - self.terms.keys())

    @cached_property
    def excluded(self) -> set[int]:
        """The documents never to offer: those translated or skipped, and their duplicates."""
        settled = {*self.versions, *self.skipped}
        texts = {fold_text(self.rows[i].source) for i in settled - self.terms.keys()}
        documents = {i for i in self.sources if texts and fold_text(self.rows[i].source) in texts}
        return documents | (settled & self.terms.keys())

    @property
    def open_batch(self) -> tuple[int, ...]:
        is_open = self.batches and len(self.batches) not in self.withdrawn_batches
        return self.batches[-1] if is_open else ()

    def outstanding(self) -> list[int]:
        """The documents of the open batch that still await translation."""
        return [i for i in self.open_batch if i not in self.excluded]

    def usual_size(self) -> int:
        """The size of the last batch that was not withdrawn."""
        sizes = (len(b) for n, b in enumerate(self.batches, 1) if n not in self.withdrawn_batches)
        return [ExperimentConfig.k, *sizes][-1]

    def pool_size(self) -> int:
        """The number of distinct texts that could still be translated."""
        rows = (self.rows[i] for i in self.sources if i not in self.excluded)
        return len({fold_text(row.source) for row in rows if self.settings.in_pool(row)})

    @cached_property
    def classes(self) -> list[str]:
        """The source's classes, and any that a target label has added."""
        labels = (self.rows[i].label for i in self.sources)
        return sorted({*labels, *map(self.current, self.label_versions)} - {""})

    @cached_property
    def drawn(self) -> list[int]:
        """The target documents that count as drawn at random, labelled or not."""
        from_table = self.targets if self.settings.table_labels == "sample" else ()
        return list(
            dict.fromkeys(chain((i for i in from_table if self.rows[i].label), *self.samples))
        )

    def awaiting_label(self) -> list[int]:
        return [i for i in self.drawn if not (self.current(i) or i in self.skipped)]

    def usual_sample_size(self) -> int:
        return len(self.samples[-1]) if self.awaiting_label() else SAMPLE_SIZE

    @cached_property
    def target_labels(self) -> TargetLabels:
        labels = {row: label for row, i in enumerate(self.targets) if (label := self.current(i))}
        drawn = set(self.drawn)
        return TargetLabels(labels, frozenset(row for row in labels if self.targets[row] in drawn))

    @cached_property
    def test_labels(self) -> dict[int, str]:
        """By target row, the table's labels that are for scoring only."""
        documents = ((row, i) for row, i in enumerate(self.targets) if not self.current(i))
        return {row: label for row, i in documents if (label := self.rows[i].label)}

    def unsampled_share(self) -> float:
        """How far the sample under-represents the documents that came later, as a share."""
        sample = [self.targets[row] for row in self.target_labels.sample]

        def share(documents: list[int], first: int) -> float:
            return sum(i >= first for i in documents) / len(documents)

        firsts = (first for first, _ in self.extensions if sample)
        return max((share(self.targets, i) - share(sample, i) for i in firsts), default=0.0)
