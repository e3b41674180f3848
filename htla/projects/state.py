"""A project's state at one moment. A document is identified by its index in `rows`."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from htla.config import PROJECT_OPTIONS, PROJECT_STRATEGY, ExperimentConfig, LearnerConfig
from htla.datasets.corpus import TABLE_COLUMNS, Row
from htla.features.text import count_words, fold_text


class ProjectSettings(NamedTuple):
    """The settings that are fixed when a project is created."""

    title: str
    strategy: str = PROJECT_STRATEGY
    seed: int = ExperimentConfig.seed
    offer_labelled: bool = False
    learner: LearnerConfig = LearnerConfig()

    def in_pool(self, row: Row) -> bool:
        return self.offer_labelled or not row.label

    def learner_options(self) -> dict[str, Any]:
        return {name: getattr(self.learner, name) for name in PROJECT_OPTIONS}


class Translation(NamedTuple):
    number: int
    document: int
    text: str
    batch: int  # The latest batch when the translation arrived.
    added: str  # The time in UTC, which the translations of one addition share.


@dataclass(frozen=True)
class ProjectState:
    settings: ProjectSettings
    digest: str
    rows: tuple[Row, ...]  # As they were given.
    batches: tuple[tuple[int, ...], ...]
    history: tuple[Translation, ...]  # As they arrived. None is ever removed.
    skipped: frozenset[int]
    withdrawn: frozenset[int]  # The numbers of the translations that do not count.
    withdrawn_batches: frozenset[int]

    @cached_property
    def translations(self) -> list[Translation]:
        return [entry for entry in self.history if entry.number not in self.withdrawn]

    @cached_property
    def additions(self) -> list[list[Translation]]:
        """The history in the groups that arrived together. Addition 1 is the first."""
        return [list(group) for _, group in groupby(self.history, attrgetter("added"))]

    @cached_property
    def index(self) -> dict[str, int]:
        """The document that has each id."""
        return {row.id: i for i, row in enumerate(self.rows)}

    @cached_property
    def versions(self) -> dict[int, list[str]]:
        """Each pair's translations, the current one last."""
        versions = {i: [row.target] for i, row in enumerate(self.rows) if row.source and row.target}
        for entry in self.translations:
            versions.setdefault(entry.document, []).append(entry.text)
        return versions

    def current(self, document: int) -> str:
        return self.versions.get(document, [""])[-1]

    @cached_property
    def on_record(self) -> dict[int, list[str]]:
        """Each document's texts that no longer count, being replaced or withdrawn."""
        texts = {document: versions[:-1] for document, versions in self.versions.items()}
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
        return sum(count_words(self.rows[document].source) for document in self.bought)

    def rounds(self) -> list[dict[int, str]]:
        """The pairs by batch, whatever the parts and the order in which a batch came back."""
        by_batch: dict[int, dict[int, str]] = defaultdict(dict)
        for document in sorted(self.versions):
            by_batch[self.bought.get(document, 0)][document] = self.versions[document][-1]
        return [by_batch[batch] for batch in sorted(by_batch)]

    @cached_property
    def excluded(self) -> set[int]:
        """The documents never to offer: those translated or skipped, and their duplicates."""
        texts = {fold_text(self.rows[i].source) for i in (*self.versions, *self.skipped)}
        return {i for i, row in enumerate(self.rows) if texts and fold_text(row.source) in texts}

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
        rows = (row for i, row in enumerate(self.rows) if row.source and i not in self.excluded)
        return len({fold_text(row.source) for row in rows if self.settings.in_pool(row)})


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]


def batch_table(state: ProjectState, documents: Sequence[int]) -> Table:
    rows = (state.rows[index] for index in documents)
    cells = [(row.id, row.source, "", count_words(row.source)) for row in rows]
    return Table(("id", "source", "target", "words"), cells)


def export_table(state: ProjectState) -> Table:
    """The project in the table format, with each document's state in further columns."""
    states = dict.fromkeys(state.outstanding(), "outstanding")
    states |= dict.fromkeys(state.skipped, "skipped") | dict.fromkeys(state.versions, "owned")
    states |= dict.fromkeys(state.bought, "bought")
    rows = []
    for index, row in enumerate(state.rows):
        earlier, current = state.on_record.get(index), state.current(index) or row.target
        replaced = json.dumps(earlier, ensure_ascii=False) if earlier else ""
        extra_cells = states.get(index, ""), state.bought.get(index, ""), replaced
        rows.append((*row._replace(target=current), *extra_cells))
    return Table((*TABLE_COLUMNS, "state", "batch", "replaced"), rows)


def history_table(state: ProjectState) -> Table:
    """Each addition, with how many of its translations are withdrawn and its first one."""
    rows = []
    for number, entries in enumerate(state.additions, start=1):
        first, withdrawn = entries[0], sum(entry.number in state.withdrawn for entry in entries)
        sample = state.rows[first.document].id, " ".join(first.text[:40].split())
        rows.append((number, first.added[:19], len(entries), withdrawn, *sample))
    return Table(("addition", "time", "translations", "withdrawn", "id", "target"), rows)


def status_counts(state: ProjectState) -> dict[str, Any]:
    return {
        "pairs": len(state.versions),
        "bought": len(state.bought),
        "words": state.words_bought,
        "outstanding": len(state.outstanding()),
        "skipped": len(state.skipped - state.versions.keys()),
        "labelled": sum(bool(row.source and row.label) for row in state.rows),
        "pool": state.pool_size(),
        "target": sum(not row.source for row in state.rows),
        "digest": state.digest,
        "strategy": state.settings.strategy,
        "seed": state.settings.seed,
        **state.settings.learner_options(),
    }
