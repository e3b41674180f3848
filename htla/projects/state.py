"""A project's state at one moment, as its log gives it. A document is known by its place."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse
from statistics import fmean
from typing import NamedTuple

from htla.active.strategies import buys_words
from htla.datasets.classes import classes_in
from htla.datasets.corpus import Row, rows_digest
from htla.features.text import count_words, fold_text
from htla.models.linear import TargetLabels
from htla.models.vocabulary import evenly
from htla.projects.log import LABELS, TRANSLATIONS, Addition, Entry, Kind, versions
from htla.settings import (
    PROJECT_STRATEGY,
    PROJECT_TABLE_LABELS,
    SAMPLE_SIZE,
    ExperimentConfig,
    LearnerConfig,
)
from htla.settings.prices import PER_DOCUMENT, Prices
from htla.tables import Schema
from htla.wording import money

MAX_UNSAMPLED = 0.15  # By how much later documents' share of the sample may fall short.


class ProjectSettings(NamedTuple):
    """A project's settings. Their names are part of the file format."""

    title: str
    strategy: str = PROJECT_STRATEGY
    seed: int = ExperimentConfig.seed
    offer_labelled: bool = False
    learner: LearnerConfig = LearnerConfig()
    table_labels: str = PROJECT_TABLE_LABELS  # One of `TABLE_LABELS`.
    several_labels: bool = False
    prices: Prices = Prices()
    budget: float | None = None

    def in_pool(self, row: Row) -> bool:
        return self.offer_labelled or not row.label

    @property
    def buys_words(self) -> bool:
        return buys_words([self.strategy])


def typical_texts(rows: Sequence[Row]) -> list[str]:
    """Some texts of each language, by which to tell a file's encoding."""
    sides = [row.target for row in rows if row.target], [row.source for row in rows if row.source]
    return [text for side in sides for text in evenly(side)]


@dataclass(frozen=True)
class ProjectState:
    settings: ProjectSettings
    stored: tuple[Row, ...] = ()  # By place, withdrawn ones too. None is ever changed.
    checksum: str = rows_digest([])
    # The places that are single words, each with its example sentence. They are offered, translated
    # and skipped as documents are, but they are no part of the corpus or of its digest.
    terms: Mapping[int, str] = field(default_factory=dict)
    additions: tuple[Addition, ...] = ()  # Addition 1 is the first.
    log: tuple[Entry, ...] = ()  # As they arrived. None is ever removed.
    batches: tuple[tuple[int, ...], ...] = ()
    withdrawn_batches: frozenset[int] = frozenset()

    # The documents.

    @cached_property
    def arrivals(self) -> dict[int, int]:
        """The project's documents in their order, each with the addition that brought it."""
        added = [entry for entry in self.log if entry.kind == Kind.DOCUMENT]
        later = {entry.document for entry in added}.union(self.terms)
        arrivals = {i: 0 for i in range(len(self.stored)) if i not in later}
        for entry in added:
            if not entry.withdrawn:
                arrivals.setdefault(entry.document, entry.addition)
        return arrivals

    def has(self, document: int) -> bool:
        return document in self.arrivals or document in self.terms

    @cached_property
    def entries(self) -> list[Entry]:
        """The entries that are in force, after those that the stored rows stand for."""
        rows = [(i, self.stored[i]) for i in self.arrivals]
        return [
            *(Entry(i, Kind.OWNED, row.target) for i, row in rows if row.source and row.target),
            *(Entry(i, Kind.GIVEN, row.label) for i, row in rows if row.label),
            *(entry for entry in self.log if not entry.withdrawn and self.has(entry.document)),
        ]

    @cached_property
    def given_labels(self) -> dict[int, list[Entry]]:
        return versions(self.entries, [Kind.GIVEN])

    @cached_property
    def rows(self) -> list[Row]:
        """By place, each row with the label that its owner's files gave it."""
        rows = list(self.stored)
        for i, (*_, entry) in self.given_labels.items():
            if entry.addition:
                rows[i] = rows[i]._replace(label=entry.text)
        return rows

    @cached_property
    def documents(self) -> list[Row]:
        return [self.rows[i] for i in self.arrivals]

    @cached_property
    def stored_documents(self) -> list[Row]:
        """The rows that the checksum covers: all that were ever stored, but for single words."""
        return [row for i, row in enumerate(self.stored) if i not in self.terms]

    @cached_property
    def digest(self) -> str:
        return self._digest(self.documents)

    @cached_property
    def identity(self) -> str:
        """The digest of the first documents, which no change alters and every copy shares."""
        return self._digest([self.stored[i] for i, number in self.arrivals.items() if not number])

    def _digest(self, rows: Sequence[Row]) -> str:
        return self.checksum if rows == self.stored_documents else rows_digest(rows)

    @cached_property
    def index(self) -> dict[str, int]:
        """The document or word that has each id."""
        return {self.stored[i].id: i for i in (*self.terms, *self.arrivals)}

    @cached_property
    def sources(self) -> list[int]:
        return [i for i in self.arrivals if self.stored[i].source]

    @cached_property
    def targets(self) -> list[int]:
        return [i for i in self.arrivals if not self.stored[i].source]

    @cached_property
    def skipped(self) -> set[int]:
        skips = (entry for entry in self.entries if entry.kind in (Kind.SKIP, Kind.UNSKIP))
        last = {entry.document: entry.kind for entry in skips}
        return {i for i, kind in last.items() if kind == Kind.SKIP}

    @cached_property
    def withheld(self) -> set[int]:
        """The documents whose text no sheet may hand out: those skipped, and their duplicates."""

        def text(i: int) -> str:
            return fold_text(self.stored[i].source or self.stored[i].target)

        texts = set(map(text, self.skipped - self.terms.keys()))
        return {i for i in self.arrivals if texts and text(i) in texts}

    def examples(self, places: Iterable[int]) -> dict[int, str]:
        """For each word among these, its example, unless that is from a document to withhold."""
        gone = (i for i in range(len(self.stored)) if not self.has(i))
        hidden = " ".join(" ".join(self.stored[i].source for i in (*self.withheld, *gone)).split())
        examples = {i: self.terms[i] for i in places if i in self.terms}
        return {i: "" if text.strip("…") in hidden else text for i, text in examples.items()}

    # Translations and labels.

    @cached_property
    def translations(self) -> dict[int, list[Entry]]:
        """Each pair's versions, the current one last.

        The dictionary's word gives way once a batch has offered it, or someone has translated it.
        """
        offers = {
            i: number
            for number, batch in enumerate(self.batches, start=1)
            if number not in self.withdrawn_batches
            for i in batch
        }
        paid = {entry.document for entry in self.entries if entry.kind == Kind.TRANSLATION}

        def gives_way(entry: Entry) -> bool:
            is_offered = offers.get(entry.document, 0) > entry.batch
            return entry.is_from_dictionary and (is_offered or entry.document in paid)

        return versions(filterfalse(gives_way, self.entries), TRANSLATIONS)

    @cached_property
    def dictionary(self) -> set[int]:
        """The words whose translation is the free dictionary's."""
        return {i for i, (*_, entry) in self.translations.items() if entry.is_from_dictionary}

    @cached_property
    def labels(self) -> dict[int, list[Entry]]:
        """The versions of the target documents' labels that may be learnt from."""
        kinds = {*LABELS} - {Kind.GIVEN} if self.settings.table_labels == "score" else LABELS
        return versions((e for e in self.entries if not self.stored[e.document].source), kinds)

    def versions_of(self, document: int) -> list[Entry]:
        return self.translations.get(document) or self.labels.get(document, [])

    def current(self, document: int) -> str:
        """A source document's translation, or a target document's label."""
        found = self.versions_of(document)
        return found[-1].text if found else ""

    def known(self, document: int) -> str:
        """As `current`, but also a label that is for scoring only."""
        row = self.rows[document]
        is_test = not row.source and self.settings.table_labels == "score"
        return self.current(document) or (row.label if is_test else "")

    def answer(self, document: int, text: str, *, in_review: bool = False) -> Entry:
        """The entry for a person's translation or label. A corrected owned pair stays owned."""
        if not self.stored[document].source:
            return Entry(document, Kind.REVIEW if in_review else Kind.LABEL, text)
        found = self.versions_of(document)
        return Entry(document, found[0].kind if found else Kind.TRANSLATION, text)

    @cached_property
    def on_record(self) -> dict[int, list[str]]:
        """Each document's translations or labels that do not count."""
        texts: dict[int, list[str]] = {}
        for entry in (*self.entries, *(entry for entry in self.log if entry.withdrawn)):
            i, versions = entry.document, self.versions_of(entry.document)
            if entry.text and entry.kind in (TRANSLATIONS if self.stored[i].source else LABELS):
                is_former = entry.withdrawn or any(entry is each for each in versions[:-1])
                if is_former or entry.text != self.known(i):
                    texts.setdefault(i, []).append(entry.text)
        return texts

    @property
    def is_taught(self) -> bool:
        return bool(self.translations or self.labels or self.settings.learner.encoder)

    # What was bought, and what is on offer.

    @cached_property
    def bought(self) -> dict[int, int]:
        """The batch number of each pair that was paid for."""
        firsts = (first for first, *_ in self.translations.values())
        return {entry.document: entry.batch for entry in firsts if entry.kind == Kind.TRANSLATION}

    @property
    def words_bought(self) -> int:
        return sum(map(self.words_in, self.bought))

    def words_in(self, document: int) -> int:
        return 1 if document in self.terms else count_words(self.rows[document].source)

    @property
    def document_pairs(self) -> int:
        return len(self.translations.keys() - self.terms.keys())

    @cached_property
    def excluded(self) -> set[int]:
        """The documents never to offer: those translated or skipped, and their duplicates."""
        settled = {*self.translations, *self.skipped}
        texts = {fold_text(self.rows[i].source) for i in settled - self.terms.keys()}
        documents = {i for i in self.sources if texts and fold_text(self.rows[i].source) in texts}
        return documents | (settled & self.terms.keys())

    @property
    def open_batch(self) -> tuple[int, ...]:
        is_open = self.batches and len(self.batches) not in self.withdrawn_batches
        return tuple(filter(self.has, self.batches[-1])) if is_open else ()

    def outstanding(self) -> list[int]:
        """The documents of the open batch that still await translation."""
        return [i for i in self.open_batch if i not in self.excluded]

    def usual_size(self) -> int:
        """The size of the last batch that was not withdrawn."""
        sizes = (len(b) for n, b in enumerate(self.batches, 1) if n not in self.withdrawn_batches)
        return [ExperimentConfig.k, *sizes][-1]

    @cached_property
    def pool(self) -> list[int]:
        """The source documents that could still be translated."""
        offered = (i for i in self.sources if self.settings.in_pool(self.rows[i]))
        return [i for i in offered if i not in self.excluded]

    def pool_size(self) -> int:
        """The number of distinct texts among those."""
        return len({fold_text(self.rows[i].source) for i in self.pool})

    # Money. Today's prices count for all that was bought.

    @cached_property
    def prices(self) -> Prices:
        return self.settings.prices.resolved(self.settings.learner.term_price)

    @cached_property
    def config(self) -> LearnerConfig:
        """The learner's settings, with a single word weighed at those prices."""
        by_document = self.prices.per == PER_DOCUMENT
        words = fmean(map(self.words_in, evenly(self.sources))) if by_document else 1
        return replace(self.settings.learner, term_price=self.prices.term_price(max(words, 1)))

    def money(self, amount: float) -> str:
        return money(amount, self.prices.symbol)

    def cost(self, places: Sequence[int]) -> float:
        """The price of these words' and documents' translations, and these targets' labels."""
        documents = [i for i in places if self.rows[i].source and i not in self.terms]
        terms, words = sum(i in self.terms for i in places), sum(map(self.words_in, documents))
        labels = len(places) - len(documents) - terms
        return round(float(self.prices.cost(len(documents), words, terms, labels)), 9)

    @cached_property
    def purchases(self) -> list[int]:
        """The translations and labels that were paid for, in the order of their arrival."""
        paid = (e for e in self.entries if e.kind in (Kind.TRANSLATION, Kind.LABEL, Kind.REVIEW))
        return [e.document for e in paid if e is next(iter(self.versions_of(e.document)), None)]

    @cached_property
    def spent(self) -> float:
        return self.cost(self.purchases)

    def uncommitted(self) -> float:
        """What the budget has left once the open batch and sample are paid. It may be negative."""
        budget, ordered = self.settings.budget, [*self.outstanding(), *self.awaiting_label()]
        return math.inf if budget is None else budget - self.spent - self.cost(ordered)

    # The sample.

    @cached_property
    def classes(self) -> list[str]:
        """The source's classes, and any that a target label has added."""
        labels = (self.rows[i].label for i in self.sources)
        return classes_in([*labels, *map(self.current, self.labels)], self.several)

    @property
    def several(self) -> bool:
        return self.settings.several_labels

    def expecting(self, schema: Schema) -> Schema:
        """A kind of file, with what this project knows of its texts and its labels."""
        like = typical_texts(self.documents)
        return schema._replace(like=like, classes=self.classes, several=self.several)

    @cached_property
    def drawn(self) -> dict[int, int]:
        """The target documents that count as drawn at random, each with its sample's number."""
        is_sample = self.settings.table_labels == "sample"
        drawn = {i: 0 for i in self.targets if is_sample and self.rows[i].label}
        for entry in self.entries:
            if entry.kind == Kind.DRAW:
                drawn[entry.document] = entry.batch
            elif entry.kind == Kind.RELEASE:
                drawn.pop(entry.document, None)
        return drawn

    @cached_property
    def last_sample(self) -> list[int]:
        last = max(self.drawn.values(), default=0)
        return [i for i, sample in self.drawn.items() if sample == last > 0]

    def awaiting_label(self) -> list[int]:
        return [i for i in self.drawn if not (self.current(i) or i in self.withheld)]

    def usual_sample_size(self) -> int:
        """That of the open sample, or else the usual one, as far as the budget goes."""
        if self.awaiting_label():
            return len(self.last_sample)
        affordable = max(self.uncommitted(), 0) / self.prices.label_price + 1e-6
        return int(min(SAMPLE_SIZE, affordable))

    @cached_property
    def unlabelled(self) -> int:
        """How many target documents could still be labelled."""
        return sum(not (self.current(i) or i in self.withheld) for i in self.targets)

    @property
    def can_label(self) -> bool:
        return bool(self.unlabelled and self.usual_sample_size())

    @cached_property
    def target_labels(self) -> TargetLabels:
        labels = {row: label for row, i in enumerate(self.targets) if (label := self.current(i))}
        drawn = self.drawn.keys() & self.labels.keys()
        if self.awaiting_label():  # A reviewer picks out the errors, which are no random part.
            drawn = {i for i in drawn if self.labels[i][0].kind != Kind.REVIEW}
        sample = frozenset(row for row in labels if self.targets[row] in drawn)
        given = (row for row in labels if self.labels[self.targets[row]][0].kind == Kind.GIVEN)
        return TargetLabels(labels, sample, frozenset(given) - sample)

    @cached_property
    def test_labels(self) -> dict[int, str]:
        """By target row, the table's labels that are for scoring only."""
        if self.settings.table_labels != "score":
            return {}
        documents = ((row, i) for row, i in enumerate(self.targets) if not self.current(i))
        return {row: label for row, i in documents if (label := self.rows[i].label)}

    @cached_property
    def unsampled(self) -> set[int]:
        """The target documents that came later, if the sample has too few of them."""
        sample = {self.targets[row] for row in self.target_labels.sample}
        drawable = [i for i in self.targets if i in sample or not self.current(i)]
        for number in sorted({self.arrivals[i] for i in drawable if sample} - {0}):
            later = {i for i in drawable if self.arrivals[i] >= number}
            if len(later) / len(drawable) - len(later & sample) / len(sample) > MAX_UNSAMPLED:
                return later
        return set()
