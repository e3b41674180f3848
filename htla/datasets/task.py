"""One seed's problem, divided into what a learner may see and what it may not.

The learner gets a `Task`. Translations not yet bought stay in the `Oracle`, and such labels
in the `Scorer`. Neither is ever passed to features, fitting or selection.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from htla.datasets.corpus import Row
from htla.datasets.metrics import METRICS, measure
from htla.errors import InputError
from htla.features.text import fold_text
from htla.features.words import word_id
from htla.numerics import Indices, Labels, Stream, seeded_rng

LABEL_PREFIX = "label:"  # Of the id by which a target row's label is bought.


@dataclass(frozen=True)
class Task:
    """What a learner may see: the source documents, their labels, and the target texts."""

    ids: tuple[str, ...]
    sources: tuple[str, ...]
    labels: tuple[str, ...]  # One for each source document; "" where it has none.
    pool: tuple[int, ...]  # The source documents whose translation can be bought.
    targets: tuple[str, ...]
    # For each source document that repeats one in the pool, that one.
    duplicates: Mapping[int, int] = field(default_factory=dict)
    several: bool = False  # Whether a document may have any number of classes.

    @cached_property
    def sizes(self) -> dict[str, int]:
        labelled = sum(map(bool, self.labels))
        return {"labelled": labelled, "pool": len(self.pool), "target": len(self.targets)}


class Oracle:
    """The simulated translator, which holds the pool's translations."""

    def __init__(self, translations: dict[str, str]) -> None:
        self._translations = translations

    def translate(self, ids: Iterable[str]) -> dict[str, str]:
        return {id_: self._translations[id_] for id_ in ids}

    def with_words(self, entries: Mapping[str, str]) -> "Oracle":
        """The translator who knows these single words too."""
        return Oracle({word_id(word): cell for word, cell in entries.items()} | self._translations)

    def with_labels(self, labels: Mapping[int, str]) -> "Oracle":
        """The translator who also labels these target rows."""
        return Oracle({label_id(row): label for row, label in labels.items()} | self._translations)


def label_id(row: int) -> str:
    return f"{LABEL_PREFIX}{row}"


class Scorer:
    """Scores predictions for the target documents, over those that have a label."""

    def __init__(self, labels: Sequence[str], several: bool = False) -> None:
        self._labels, self._several = np.array(labels), several
        self._labelled = self._labels != ""

    @property
    def n_labelled(self) -> int:
        return int(self._labelled.sum())

    def reveal_sample(self, count: int, seed: int) -> tuple[dict[int, str], "Scorer"]:
        """The labels of a random sample by target row, and a scorer for the other documents."""
        if not count:
            return {}, self
        order = sample_order(seed, len(self._labels))
        if count >= len(order := order[self._labelled[order]]):
            raise InputError(
                f"{count:,} labels would leave none to score: {len(order):,} target documents "
                "have one."
            )
        rows, rest = order[:count].tolist(), self._labels.copy()
        rest[rows] = ""
        labels = dict(zip(rows, self._labels[rows].tolist(), strict=True))
        return labels, Scorer(rest.tolist(), self._several)

    def accuracy(self, predictions: Labels | None) -> float | None:
        return self.metrics(predictions)["accuracy"]

    def metrics(self, predictions: Labels | None) -> dict[str, float | None]:
        """The accuracy and the macro-F1, under their record fields."""
        if predictions is None or not self._labelled.any():
            return dict.fromkeys(METRICS)
        scored = self._labelled
        return {**measure(self._labels[scored], predictions[scored], self._several)}

    def commonest(self) -> Labels:
        """The predictions of the majority-class baseline."""
        counts = Counter(self._labels[self._labelled])
        return np.full(len(self._labels), max(counts, key=counts.__getitem__, default=""))


def sample_order(seed: int, n_target: int) -> Indices:
    """The target rows in the order of their drawing. Further rows do not reorder earlier ones."""
    return np.argsort(seeded_rng(seed, Stream.LABELS).random(n_target))


def distinct_pool(
    keys: Sequence[Hashable], offered: Iterable[int]
) -> tuple[tuple[int, ...], dict[int, int]]:
    """A task's pool and duplicates. Only a first copy is in the pool, so that nobody pays twice."""
    firsts: dict[Hashable, int] = {}
    for row in offered:
        firsts.setdefault(keys[row], row)
    duplicates = {row: firsts[key] for row, key in enumerate(keys) if firsts.get(key, row) != row}
    return tuple(firsts.values()), duplicates


def make_task(
    rows: Sequence[Row],
    several: bool = False,
    can_buy: Callable[[Row], object] = lambda row: row.target,
) -> tuple[Task, Oracle, Scorer]:
    """Divide the rows. By default, a source document is in the pool if it has a translation."""
    sources = [row for row in rows if row.source]
    targets = [row for row in rows if not row.source]
    labels = {row.label for row in sources if row.label}
    if not labels:
        raise InputError("There are no labelled documents: no row has a source and a label.")
    if len(labels) == 1:
        raise InputError(
            f"Every labelled document has the label {labels.pop()!r}; two classes are needed."
        )
    if not targets:
        raise InputError("There are no target documents: no row has a target without a source.")

    offered = [position for position, row in enumerate(sources) if can_buy(row)]
    pool, duplicates = distinct_pool([fold_text(row.source) for row in sources], offered)
    task = Task(
        ids=tuple(row.id for row in sources),
        sources=tuple(row.source for row in sources),
        labels=tuple(row.label for row in sources),
        pool=pool,
        targets=tuple(row.target for row in targets),
        duplicates=duplicates,
        several=several,
    )
    oracle = Oracle({row.id: row.target for row in sources if row.target})
    return task, oracle, Scorer([row.label for row in targets], several)
