"""All that a project holds at one moment. Documents are known by their place in `rows`."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from htla.config import ExperimentConfig, LearnerConfig
from htla.datasets.corpus import Row
from htla.features.text import count_words, fold_text

LEARNER_OPTIONS = "gamma", "mu", "lam", "rank", "model", "encoder", "pay"


class ProjectSettings(NamedTuple):
    """What is settled when a project is made."""

    title: str
    strategy: str = "design"
    seed: int = ExperimentConfig.seed
    offer_labelled: bool = False
    learner: LearnerConfig = LearnerConfig()

    def offers(self, row: Row) -> bool:
        return self.offer_labelled or not row.label


class Translation(NamedTuple):
    document: int
    text: str
    batch: int  # The latest one when it arrived.


@dataclass(frozen=True)
class ProjectState:
    terms: ProjectSettings
    digest: str
    rows: tuple[Row, ...]  # As they were given.
    batches: tuple[tuple[int, ...], ...]
    translations: tuple[Translation, ...]  # As they arrived. None is ever removed.
    skipped: frozenset[int]

    @cached_property
    def versions(self) -> dict[int, list[str]]:
        """Each pair's translations, the current one last."""
        found = {at: [row.target] for at, row in enumerate(self.rows) if row.source and row.target}
        for document, text, _ in self.translations:
            found.setdefault(document, []).append(text)
        return found

    @cached_property
    def bought(self) -> dict[int, int]:
        """The batch of each pair that was not owned from the start."""
        found: dict[int, int] = {}
        for document, _, batch in self.translations:
            if not self.rows[document].target:
                found.setdefault(document, batch)
        return found

    @property
    def words_bought(self) -> int:
        return sum(count_words(self.rows[document].source) for document in self.bought)

    def rounds(self) -> list[dict[int, str]]:
        """The pairs by batch, so it makes no difference in what parts or order one came back."""
        found: dict[int, dict[int, str]] = defaultdict(dict)
        for document in sorted(self.versions):
            found[self.bought.get(document, 0)][document] = self.versions[document][-1]
        return [found[batch] for batch in sorted(found)]

    @cached_property
    def unwanted(self) -> set[int]:
        """The documents that are translated or skipped, and their copies."""
        texts = {fold_text(self.rows[at].source) for at in (*self.versions, *self.skipped)}
        return {at for at, row in enumerate(self.rows) if texts and fold_text(row.source) in texts}

    def outstanding(self) -> list[int]:
        """What is still with the translator."""
        return [at for batch in self.batches[-1:] for at in batch if at not in self.unwanted]

    def left(self) -> int:
        """How many different texts could still be translated."""
        open_ = (row for at, row in enumerate(self.rows) if at not in self.unwanted)
        return len(
            {fold_text(row.source) for row in open_ if row.source and self.terms.offers(row)}
        )


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]


def batch_table(state: ProjectState, documents: Sequence[int]) -> Table:
    rows = (state.rows[at] for at in documents)
    cells = [(row.id, row.source, "", count_words(row.source)) for row in rows]
    return Table(("id", "source", "target", "words"), cells)


def export_table(state: ProjectState) -> Table:
    """In the table format, with what became of each document in further columns."""
    states = dict.fromkeys(state.outstanding(), "outstanding")
    states |= dict.fromkeys(state.skipped, "skipped") | dict.fromkeys(state.versions, "owned")
    states |= dict.fromkeys(state.bought, "bought")
    rows = []
    for at, row in enumerate(state.rows):
        *earlier, current = state.versions.get(at, [row.target])
        replaced = json.dumps(earlier, ensure_ascii=False) if earlier else ""
        more = states.get(at, ""), state.bought.get(at, ""), replaced
        rows.append((*row._replace(target=current), *more))
    return Table(("id", "source", "target", "label", "state", "batch", "replaced"), rows)


def status_counts(state: ProjectState) -> dict[str, Any]:
    terms = state.terms
    return {
        "pairs": len(state.versions),
        "bought": len(state.bought),
        "words": state.words_bought,
        "outstanding": len(state.outstanding()),
        "skipped": len(state.skipped - state.versions.keys()),
        "labelled": sum(bool(row.source and row.label) for row in state.rows),
        "pool": state.left(),
        "target": sum(not row.source for row in state.rows),
        "digest": state.digest,
        "strategy": terms.strategy,
        "seed": terms.seed,
        **{name: getattr(terms.learner, name) for name in LEARNER_OPTIONS},
    }
