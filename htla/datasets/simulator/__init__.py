"""Simulated language pairs, so that there is something to show with no data and no network."""

import random
from dataclasses import asdict, replace
from functools import partial

from htla.config import SimulatorConfig
from htla.datasets.corpus import CorpusContent, CorpusFamily, LanguagePair, Row, digest_of
from htla.datasets.simulator.generator import (
    Document,
    DocumentGenerator,
    add_scan_errors,
    mistranslate,
)
from htla.datasets.simulator.grammar import render
from htla.numerics import Stream, seeded_rng

LABELLED, POOL, TARGET = 350, 400, 250

_LANGUAGES = {
    "en-de": ("German", "near", SimulatorConfig(overlap=0.85, topic_shift=0.15, noise=0.05)),
    "en-nl": ("Dutch", "nearest", SimulatorConfig(overlap=0.9, topic_shift=0.1, noise=0.0)),
    "en-tr": ("Turkish", "distant", SimulatorConfig(overlap=0.7, topic_shift=0.3, noise=0.1)),
    "en-zh": ("Chinese", "farthest", SimulatorConfig(overlap=0.6, topic_shift=0.4, noise=0.15)),
}


def controls(name: str, chosen: SimulatorConfig) -> SimulatorConfig:
    """The pair's own controls, overridden by those that were chosen."""
    given = {key: value for key, value in asdict(chosen).items() if value is not None}
    return replace(_LANGUAGES[name][2], **{"scan_errors": 0.0} | given)


def _pair(name: str) -> LanguagePair | None:
    if name not in _LANGUAGES:
        return None
    language, distance, _ = _LANGUAGES[name]
    return LanguagePair("English", language, partial(_read, name), remark=distance)


def _read(name: str, chosen: SimulatorConfig) -> CorpusContent:
    settled = asdict(controls(name, chosen))

    def split(seed: int) -> list[Row]:
        return _sample(seed, name.removeprefix("en-"), **settled)

    return CorpusContent(digest_of(split(0)), split, fixed=False, recipe=f"{name} {settled}")


def _sample(
    seed: int, language: str, overlap: float, topic_shift: float, noise: float, scan_errors: float
) -> list[Row]:
    # One stream a part, so that moving one control leaves the other parts as they were.
    source_draw, target_draw, slips, smudges = (
        random.Random(int(number))
        for number in seeded_rng(seed, Stream.SIMULATOR).integers(2**62, size=4)
    )
    source = DocumentGenerator(target=False, overlap=overlap, shift=topic_shift)
    target = DocumentGenerator(target=True, overlap=overlap, shift=topic_shift)

    rows = []
    for number in range(1, LABELLED + 1):
        document, topic = source.document(source_draw)
        rows.append(Row(f"L{number}", _text(document, "en"), "", topic))
    for number in range(1, POOL + 1):
        document, _ = source.document(source_draw)
        translation = _text(mistranslate(document, noise, slips), language)
        rows.append(Row(f"P{number}", _text(document, "en"), translation, ""))
    for number in range(1, TARGET + 1):
        document, topic = target.document(target_draw)
        rows.append(Row(f"T{number}", "", _text(document, language), topic))
    return [row._replace(target=add_scan_errors(row.target, scan_errors, smudges)) for row in rows]


def _text(document: Document, language: str) -> str:
    return render([{c["kind"]: c[language] for c in sentence} for sentence in document], language)


FAMILY = CorpusFamily(
    name="sim",
    title="Simulated",
    about="Short generated texts on five topics. They show the idea, and are no evidence for it.",
    credit="Simulated by htla from a model-written word list.",
    terms="Part of htla.",
    listed=tuple(_LANGUAGES),
    pair=_pair,
    simulated=True,
)
