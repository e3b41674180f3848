"""Simulated language pairs, so that there is something to show with no data and no network."""

import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial

from htla.datasets.corpus import (
    CorpusContent,
    CorpusFamily,
    LanguagePair,
    Row,
    classes_of,
    rows_digest,
)
from htla.datasets.simulator.generator import (
    DocumentGenerator,
    add_scan_errors,
    lexicon,
    mistranslate,
)
from htla.datasets.simulator.grammar import render
from htla.features.words import join_translations, word_key
from htla.numerics import Stream, seeded_rng
from htla.settings import SimulatorConfig

N_LABELLED, N_POOL, N_TARGET = 350, 400, 250

# Each pair's target language, its distance from English, and its default controls.
_PAIRS = {
    "en-de": ("German", "near", SimulatorConfig(overlap=0.85, topic_shift=0.15, noise=0.05)),
    "en-nl": ("Dutch", "nearest", SimulatorConfig(overlap=0.9, topic_shift=0.1, noise=0.0)),
    "en-tr": ("Turkish", "distant", SimulatorConfig(overlap=0.7, topic_shift=0.3, noise=0.1)),
    "en-zh": ("Chinese", "farthest", SimulatorConfig(overlap=0.6, topic_shift=0.4, noise=0.15)),
}


def controls(name: str, overrides: SimulatorConfig) -> SimulatorConfig:
    """The pair's default controls, with those overrides that are not None."""
    given = {key: value for key, value in asdict(overrides).items() if value is not None}
    return replace(_PAIRS[name][2], **{"scan_errors": 0.0, "skew": 0.0} | given)


def controls_of(spec: str, overrides: SimulatorConfig) -> SimulatorConfig | None:
    """Likewise for any `--data` name. None if it is not one of the simulator's."""
    family, _, name = spec.partition(":")
    return controls(name, overrides) if family == FAMILY.name and name in _PAIRS else None


def _pair(name: str) -> LanguagePair | None:
    if name not in _PAIRS:
        return None
    language, distance, _ = _PAIRS[name]
    return LanguagePair("English", language, partial(_read, name), note=distance)


def _read(name: str, overrides: SimulatorConfig) -> CorpusContent:
    settings, language = asdict(controls(name, overrides)), name.removeprefix("en-")
    split: Callable[[int], list[Row]] = partial(_sample, language=language, **settings)
    word_list = partial(_word_list, language, settings["noise"], settings["scan_errors"])
    rows, key = split(0), f"{name} {settings}"
    return CorpusContent(rows_digest(rows), split, False, key, classes_of(rows), word_list)


def _word_list(language: str, noise: float, scan_errors: float, seed: int) -> dict[str, str]:
    """Each English word's translations, which go wrong as often as those in a document."""
    rng = random.Random(int(seeded_rng(seed, Stream.WORD_LIST).integers(2**62)))
    (mistranslated,) = mistranslate([lexicon()], noise, rng)
    cells = defaultdict(list)
    for concept, given in zip(lexicon(), mistranslated, strict=True):
        word = given[language].split()[-1]  # Without its article.
        cells[word_key(concept["en"])].append(add_scan_errors(word, scan_errors, rng))
    return {word: join_translations(each) for word, each in cells.items()}


def _sample(
    seed: int,
    *,
    language: str,
    overlap: float,
    topic_shift: float,
    noise: float,
    scan_errors: float,
    skew: float,
) -> list[Row]:
    # One stream a part, so that moving one control leaves the other parts as they were.
    source_rng, target_rng, noise_rng, scan_rng = (
        random.Random(int(number))
        for number in seeded_rng(seed, Stream.SIMULATOR).integers(2**62, size=4)
    )
    source = DocumentGenerator(target=False, overlap=overlap, shift=topic_shift)
    target = DocumentGenerator(target=True, overlap=overlap, shift=topic_shift, skew=skew)

    rows = []
    for number in range(1, N_LABELLED + 1):
        document, topic = source.document(source_rng)
        rows.append(Row(f"L{number}", render(document, "en"), "", topic))
    for number in range(1, N_POOL + 1):
        document, _ = source.document(source_rng)
        translation = render(mistranslate(document, noise, noise_rng), language)
        rows.append(Row(f"P{number}", render(document, "en"), translation, ""))
    for number in range(1, N_TARGET + 1):
        document, topic = target.document(target_rng)
        rows.append(Row(f"T{number}", "", render(document, language), topic))
    return [row._replace(target=add_scan_errors(row.target, scan_errors, scan_rng)) for row in rows]


FAMILY = CorpusFamily(
    name="sim",
    title="Simulated",
    about="Short generated texts on five topics. They show the idea, and are no evidence for it.",
    credit="Simulated by htla from a model-written word list.",
    license="Part of htla.",
    pair_names=tuple(_PAIRS),
    pair=_pair,
    simulated=True,
)
