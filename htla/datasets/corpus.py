"""The types that describe a corpus: rows of the table format, split by seed."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from htla.datasets.classes import classes_in
from htla.datasets.metrics import is_dominated
from htla.datasets.storage import CorpusFiles
from htla.errors import InputError
from htla.numerics import Stream, seeded_rng
from htla.settings import SimulatorConfig

TABLE_COLUMNS = "id", "source", "target", "label"
LABELLED_SHARE, TARGET_SHARE = 0.35, 0.25


class Row(NamedTuple):
    """One row of the table format. A missing cell is the empty string."""

    id: str
    source: str
    target: str
    label: str


@dataclass(frozen=True)
class CorpusContent:
    """A corpus's documents, as a function from a seed to rows. It is pickled for workers."""

    digest: str
    split: Callable[[int], Sequence[Row]]
    fixed: bool  # Whether every seed gives the same split.
    split_key: str = ""  # What else decides the splits, where the digest covers only the first.
    classes: frozenset[str] = frozenset()  # Of all splits, of which one may lack a rare class.
    word_list: Callable[[int], Mapping[str, str]] | None = None  # The simulator's, by seed.
    several: bool = False  # Whether a document may have any number of classes.
    metric: str = "accuracy"  # The one to lead with.

    @property
    def key(self) -> str:
        """The content's identity in cache keys."""
        return f"{self.digest} {self.split_key} {self.several}"


@dataclass(frozen=True)
class LanguagePair:
    """A source and a target language, and how to read their documents."""

    source: str
    target: str
    read: Callable[[SimulatorConfig], CorpusContent]
    files: CorpusFiles | None = None
    note: str = ""

    def on_disk(self) -> bool:
        return self.files is None or self.files.on_disk()

    @property
    def title(self) -> str:
        return f"{self.source} to {self.target}" + (f" ({self.note})" if self.note else "")


@dataclass(frozen=True)
class CorpusFamily:
    """A published corpus or the simulator, with all the language pairs that it offers."""

    name: str
    title: str
    about: str
    credit: str
    license: str
    pair_names: tuple[str, ...]  # The listed pairs; the first is the default.
    pair: Callable[[str], LanguagePair | None]
    simulated: bool = False

    @property
    def specs(self) -> list[str]:
        return [f"{self.name}:{pair}" for pair in self.pair_names]

    @property
    def attribution(self) -> str:
        return f"{self.credit} Terms: {self.license}"


def rows_digest(rows: Sequence[Row]) -> str:
    digest = hashlib.sha256()
    for row in rows:
        digest.update(json.dumps(row).encode())
    return digest.hexdigest()[:16]


def classes_of(rows: Sequence[Row], several: bool = False) -> frozenset[str]:
    return frozenset(classes_in((row.label for row in rows), several))


def content_from_rows(rows: Sequence[Row], several: bool = False) -> CorpusContent:
    """Content that is split by seed if all rows are parallel and labelled, and otherwise fixed."""
    if not rows:
        raise InputError("The corpus's files hold no documents.")
    content = fixed_content(rows, several)
    if all(row.source and row.target and row.label for row in rows):
        split = partial(_split_parallel, rows, _duplicate_groups(rows))
        return replace(content, split=split, fixed=False)
    return content


def content_with_target(rows: Sequence[Row], share: float, several: bool) -> CorpusContent:
    """Labelled rows, where a seed makes this share of the translated ones target documents."""
    split = partial(_split_off_target, rows, _duplicate_groups(rows), share)
    return replace(fixed_content(rows, several), split=split, fixed=False)


def fixed_content(rows: Sequence[Row], several: bool = False) -> CorpusContent:
    split, classes = partial(_same_rows, rows), classes_of(rows, several)
    counts = np.array([*Counter(row.label for row in rows if row.source and row.label).values()])
    metric = "macro_f1" if several or (counts.size and is_dominated(counts)) else "accuracy"
    return CorpusContent(
        rows_digest(rows), split, fixed=True, classes=classes, several=several, metric=metric
    )


def _same_rows(rows: Sequence[Row], seed: int) -> Sequence[Row]:
    return rows


def _split_parallel(rows: Sequence[Row], groups: np.ndarray, seed: int) -> list[Row]:
    """Split into labelled, pool and target rows, blanking the cell that each role must not have."""
    shuffled = seeded_rng(seed, Stream.SPLIT).permutation(groups.max() + 1)
    ranks = shuffled[groups].tolist()
    labelled_end = round(LABELLED_SHARE * len(shuffled))
    target_end = round((LABELLED_SHARE + TARGET_SHARE) * len(shuffled))

    labelled, pool, target = [], [], []
    for row, rank in zip(rows, ranks, strict=True):
        if rank < labelled_end:
            labelled.append(row._replace(target=""))
        elif rank < target_end:
            target.append(row._replace(source=""))
        else:
            pool.append(row._replace(label=""))
    return labelled + pool + target


def _split_off_target(
    rows: Sequence[Row], groups: np.ndarray, share: float, seed: int
) -> list[Row]:
    """No copy of a target document stays among the source ones."""
    translated = np.unique(groups[[bool(row.target) for row in rows]])
    drawn = seeded_rng(seed, Stream.SPLIT).permutation(translated)[: round(share * len(translated))]
    is_target = np.isin(groups, drawn)
    targets = (row._replace(source="") for row in compress(rows, is_target) if row.target)
    return [*compress(rows, ~is_target), *targets]


def _duplicate_groups(rows: Sequence[Row]) -> np.ndarray:
    """A group number for each row, shared by rows that share a text in either language."""
    first_row: dict[tuple[int, str], int] = {}
    edges = [
        (index, first_row.setdefault(text, index))
        for index, row in enumerate(rows)
        for text in enumerate((row.source, row.target))
        if text[1]
    ]
    graph = sparse.coo_array((np.ones(len(edges)), np.array(edges).T), shape=(len(rows),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1])
