"""The corpora, by `--data` name. A new one is a file and a line here."""

import difflib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from htla.corpora import cls, nusax, reuters, sib200, simulator
from htla.corpora.corpus import Content, Family, Pair, Row, content_of
from htla.corpora.download import Progress
from htla.corpora.table import read_table
from htla.errors import InputError
from htla.settings import Simulation
from htla.tables.files import NO_HINTS, File, Hints

FAMILIES = {
    family.name: family
    for family in (nusax.FAMILY, sib200.FAMILY, cls.FAMILY, reuters.FAMILY, simulator.FAMILY)
}
DEFAULT = "sim:en-de"
UNCHANGED = Simulation()


@dataclass(frozen=True)
class Corpus:
    spec: str
    title: str
    credit: str
    languages: tuple[str, str]
    simulated: bool
    content: Content


def is_named(spec: str) -> bool:
    """Whether `spec` names a pair, as opposed to being a table's path."""
    prefix, colon, _ = spec.partition(":")
    return bool(colon) and prefix in FAMILIES


def find(spec: str) -> tuple[Family, Pair]:
    prefix, _, name = spec.partition(":")
    family = FAMILIES[prefix]
    if pair := family.pair(name):
        return family, pair
    nearest = [*difflib.get_close_matches(name, family.listed, n=1), family.listed[0]][0]
    raise InputError(
        f"{family.title} has no pair {name!r}. Try {prefix}:{nearest}, or see `htla corpora`."
    )


def load(
    spec: str,
    simulation: Simulation = UNCHANGED,
    progress: Progress = lambda *_: None,
    hints: Hints = NO_HINTS,
) -> Corpus:
    """A named pair, downloaded if need be, or the table at this path."""
    if simulation != UNCHANGED and not spec.startswith(f"{simulator.FAMILY.name}:"):
        raise InputError("The simulator's controls apply only to simulated pairs (sim:…).")
    if not is_named(spec):
        if not os.path.exists(spec):  # noqa: PTH110, since Path raises on a name that is too long.
            raise InputError(f"{spec!r} is neither a file nor a corpus that `htla corpora` lists.")
        return of_table(spec, read_table(File.at(Path(spec)), hints))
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


def of_table(spec: str, rows: Sequence[Row]) -> Corpus:
    languages = "source-language", "target-language"
    return Corpus(spec, Path(spec).name, "Your own table.", languages, False, content_of(rows))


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
                "terms": family.terms,
            }


def first_on_disk() -> str:
    """A real pair if one can be read without the network, else the simulator's default."""
    return next(str(record["data"]) for record in listing() if record["on_disk"])
