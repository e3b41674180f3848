"""All that a project holds at one moment. Documents are known by their place in `rows`."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from htla.corpora.corpus import Row
from htla.features.text import count_words, folded
from htla.settings import Learner, Plan

LEARNER_OPTIONS = "gamma", "mu", "lam", "rank", "model", "encoder", "pay"


class Terms(NamedTuple):
    """What is settled when a project is made."""

    title: str
    strategy: str = "design"
    seed: int = Plan.seed
    offer_labelled: bool = False
    learner: Learner = Learner()

    def offers(self, row: Row) -> bool:
        return self.offer_labelled or not row.label


class Translation(NamedTuple):
    document: int
    text: str
    batch: int  # The latest one when it arrived.


@dataclass(frozen=True)
class Ledger:
    terms: Terms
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
        texts = {folded(self.rows[at].source) for at in (*self.versions, *self.skipped)}
        return {at for at, row in enumerate(self.rows) if texts and folded(row.source) in texts}

    def outstanding(self) -> list[int]:
        """What is still with the translator."""
        return [at for batch in self.batches[-1:] for at in batch if at not in self.unwanted]

    def left(self) -> int:
        """How many different texts could still be translated."""
        open_ = (row for at, row in enumerate(self.rows) if at not in self.unwanted)
        return len({folded(row.source) for row in open_ if row.source and self.terms.offers(row)})
