"""The registry of corpora, and loading one by its `--data` name or a table's path."""

import difflib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from htla.datasets import simulator
from htla.datasets.corpus import CorpusContent, CorpusFamily, LanguagePair, content_from_rows
from htla.datasets.download import DownloadProgress
from htla.datasets.readers import aligned, bags, messages
from htla.datasets.table import TABLE, Documents, parse_table
from htla.errors import InputError
from htla.settings import SimulatorConfig
from htla.tables import AUTO_DETECT, ReadOptions, read

# In the order of the listing, which also decides the corpus that the dashboard opens.
FAMILIES = {
    family.name: family
    for family in (*aligned.FAMILIES, messages.FAMILY, *bags.FAMILIES, simulator.FAMILY)
}
DEFAULT_SIMULATION = SimulatorConfig()


@dataclass(frozen=True)
class Corpus:
    """A loaded corpus, with its title and credit."""

    spec: str
    title: str
    credit: str
    languages: tuple[str, str]
    simulated: bool
    content: CorpusContent


def is_named(spec: str) -> bool:
    """Whether `spec` names a pair, as opposed to being a table's path."""
    prefix, colon, _ = spec.partition(":")
    return bool(colon) and prefix in FAMILIES


def find(spec: str) -> tuple[CorpusFamily, LanguagePair]:
    """The family and the language pair that a name such as `cls:books-de` stands for."""
    prefix, _, name = spec.partition(":")
    family = FAMILIES[prefix]
    if pair := family.pair(name):
        return family, pair
    nearest = [*difflib.get_close_matches(name, family.pair_names, n=1), family.pair_names[0]][0]
    raise InputError(f"{family.title} has no pair {name!r}. Try {prefix}:{nearest}.")


def load(
    spec: str | pd.DataFrame,
    simulation: SimulatorConfig = DEFAULT_SIMULATION,
    progress: DownloadProgress = lambda *_: None,
    read_options: ReadOptions = AUTO_DETECT,
) -> Corpus:
    """Load a named pair, downloading it if need be, the table at this path, or a DataFrame."""
    is_simulated = isinstance(spec, str) and spec.startswith(f"{simulator.FAMILY.name}:")
    if simulation != DEFAULT_SIMULATION and not is_simulated:
        raise InputError("The simulator's controls apply only to simulated pairs (sim:…).")
    if not isinstance(spec, str):
        documents = parse_table(read(spec, TABLE, read_options))
        return corpus_from_table(documents.name, documents.for_simulation().logged())
    if not is_named(spec):
        if not os.path.exists(spec):  # noqa: PTH110, since Path raises on a name that is too long.
            examples = ", ".join(family.specs[0] for family in FAMILIES.values())
            raise InputError(f"{spec!r} is neither a file nor a corpus such as {examples}.")
        documents = parse_table(read(Path(spec), TABLE, read_options))
        return corpus_from_table(spec, documents.for_simulation().logged())
    family, pair = find(spec)
    if pair.files:
        pair.files.fetch(progress)
    return Corpus(
        spec=spec,
        title=f"{family.title}, {pair.title}",
        credit=family.attribution,
        languages=(pair.source, pair.target),
        simulated=family.simulated,
        content=pair.read(simulation),
    )


def corpus_from_table(spec: str, documents: Documents) -> Corpus:
    languages = "source-language", "target-language"
    content = content_from_rows(documents.rows, documents.several)
    return Corpus(spec, Path(spec).name, "Your own table.", languages, False, content)


def listing() -> Iterator[dict[str, Any]]:
    """One record for each listed pair, the real corpora first."""
    for family in FAMILIES.values():
        for spec in family.specs:
            _, pair = find(spec)
            yield {
                "data": spec,
                "corpus": family.title,
                "languages": pair.title,
                "on_disk": pair.on_disk(),
                "simulated": family.simulated,
                "credit": family.credit,
                "terms": family.license,
            }
