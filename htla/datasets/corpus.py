"""What every corpus comes down to: rows of the table format, drawn by seed."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from htla.config import SimulatorConfig
from htla.datasets.storage import CorpusFiles
from htla.errors import InputError
from htla.numerics import Stream, seeded_rng

LABELLED_SHARE, TARGET_SHARE = 0.35, 0.25


class Row(NamedTuple):
    """A missing cell is the empty string."""

    id: str
    source: str
    target: str
    label: str


@dataclass(frozen=True)
class CorpusContent:
    digest: str
    split: Callable[[int], Sequence[Row]]
    fixed: bool  # Whether every seed gives the same split.
    recipe: str = ""  # What else decides the splits, where the digest covers only the first.

    @property
    def key(self) -> str:
        """For caches."""
        return f"{self.digest} {self.recipe}"


@dataclass(frozen=True)
class LanguagePair:
    """Two languages, and how to get their documents."""

    source: str
    target: str
    read: Callable[[SimulatorConfig], CorpusContent]
    files: CorpusFiles | None = None
    remark: str = ""

    def on_disk(self) -> bool:
        return self.files is None or self.files.on_disk()

    @property
    def title(self) -> str:
        return f"{self.source} to {self.target}" + (f" ({self.remark})" if self.remark else "")


@dataclass(frozen=True)
class CorpusFamily:
    """A published corpus or the simulator, with all the language pairs that it offers."""

    name: str
    title: str
    about: str
    credit: str
    terms: str
    listed: tuple[str, ...]  # The pairs on offer; the first is the default.
    pair: Callable[[str], LanguagePair | None]
    simulated: bool = False

    @property
    def specs(self) -> list[str]:
        return [f"{self.name}:{pair}" for pair in self.listed]

    @property
    def attribution(self) -> str:
        return f"{self.credit} Terms: {self.terms}"


def digest_of(rows: Sequence[Row]) -> str:
    digest = hashlib.sha256()
    for row in rows:
        digest.update(json.dumps(row).encode())
    return digest.hexdigest()[:16]


def content_of(rows: Sequence[Row]) -> CorpusContent:
    """Fully parallel and labelled rows are split by seed. Any others already have their roles."""
    if not rows:
        raise InputError("The corpus's files hold no documents.")
    if all(row.source and row.target and row.label for row in rows):
        return CorpusContent(digest_of(rows), partial(split_parallel, rows), fixed=False)
    return CorpusContent(digest_of(rows), lambda seed: rows, fixed=True)


def split_parallel(rows: Sequence[Row], seed: int) -> list[Row]:
    """Labelled, pool and target rows, each stripped of what its role must not have."""
    groups = _copy_groups(rows)
    shuffled = seeded_rng(seed, Stream.SPLIT).permutation(groups.max() + 1)
    position = shuffled[groups]
    labelled_end = round(LABELLED_SHARE * len(shuffled))
    target_end = round((LABELLED_SHARE + TARGET_SHARE) * len(shuffled))

    labelled, pool, target = [], [], []
    for row, place in zip(rows, position, strict=True):
        if place < labelled_end:
            labelled.append(row._replace(target=""))
        elif place < target_end:
            target.append(row._replace(source=""))
        else:
            pool.append(row._replace(label=""))
    return labelled + pool + target


def _copy_groups(rows: Sequence[Row]) -> np.ndarray:
    """Number the rows so that those sharing a text in either language share a number."""
    first: dict[tuple[int, str], int] = {}
    links = [
        (index, first.setdefault(text, index))
        for index, row in enumerate(rows)
        for text in enumerate((row.source, row.target))
    ]
    graph = sparse.coo_array((np.ones(len(links)), np.array(links).T), shape=(len(rows),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1])
