"""Small inputs that several test files use."""

import random
from functools import cache
from pathlib import Path

import diskcache
import numpy as np
import pandas as pd

from htla import datasets
from htla.active.strategies import TRANSLATION_STRATEGIES, buys_words
from htla.completion.matrix import BlockMatrix
from htla.compute.cache import Cache
from htla.compute.splits import Splits
from htla.datasets.classes import joined
from htla.datasets.corpus import TABLE_COLUMNS, Row, fixed_content
from htla.datasets.simulator.generator import DocumentGenerator
from htla.datasets.simulator.grammar import render
from htla.datasets.words import lexicons
from htla.experiments.active_run import ActiveRun
from htla.settings import SimulatorConfig
from htla.tables.writing import table_bytes

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests/fixtures"
SPECIMENS = FIXTURES / "inputs"
NEEDS = ["food", "health", "money"]  # The classes of `several_rows`.
DOCUMENT_STRATEGIES = [name for name in TRANSLATION_STRATEGIES if not buys_words([name])]


@cache
def small_rows():
    """A quarter of a simulated split: 88 labelled, 100 pool and 62 target documents."""
    return tuple(datasets.load("sim:en-de").content.split(0)[::4])


@cache
def skewed_rows():
    """All 250 simulated target documents, of which seven in ten have one topic."""
    rows = datasets.load("sim:en-de", SimulatorConfig(skew=0.6)).content.split(0)
    return tuple(row for place, row in enumerate(rows) if not row.source or place % 2)


@cache
def several_rows(count=480, seed=0):
    """Simulated documents of one or two texts, of which two topics count as no class.

    Half are labelled and have a translation, and half are target documents.
    """
    generator, rng = DocumentGenerator(target=False, overlap=1, shift=0), random.Random(seed)
    rows = []
    for number in range(count):
        texts, topics = zip(
            *(generator.document(rng) for _ in range(1 + (number % 3 == 0))), strict=True
        )
        english, german = (" ".join(render(text, code) for text in texts) for code in ("en", "de"))
        label = joined(set(topics) & set(NEEDS))
        rows.append(Row(f"d{number}", english if number < count / 2 else "", german, label))
    return tuple(rows)


def corpus_of(rows):
    content = fixed_content(rows)
    return datasets.Corpus("sample", "Sample", "", ("English", "German"), True, content)


@cache
def german_words():
    """The simulator's word list, with no mistranslation."""
    return datasets.load("sim:en-de", SimulatorConfig(noise=0)).content.word_list(0)


def lexicon_of(entries=None):
    return lexicons.from_entries("list", "", entries or german_words())


def run_rounds(corpus, strategies, plan, config, lexicon=None):
    lexicon = lexicon or (lexicon_of() if buys_words(strategies) else None)
    return ActiveRun(Splits(corpus), strategies, plan, config, lexicon).run()


def save(rows, path):
    path.write_bytes(table_bytes(path.name, TABLE_COLUMNS, rows))
    return path


def halves(seed, source_rows=12, target_rows=7, pairs=4, widths=(9, 8)):
    """Two non-negative, partly zero views of three latent factors, and the rows that are pairs."""
    rng = np.random.default_rng(seed)
    factors = rng.random((source_rows + target_rows, 3)) ** 2
    source, target = (
        factors @ rng.random((3, width)) * (rng.random((len(factors), width)) < 0.7)
        for width in widths
    )
    paired = np.sort(rng.choice(source_rows, pairs, replace=False))
    return source[:source_rows], np.vstack([target[source_rows:], target[paired]]), paired


def block_matrix(seed, **sizes):
    return BlockMatrix.assemble(*halves(seed, **sizes))


def stored_results():
    """The keys in the cache of results on disk."""
    with diskcache.Cache(Cache().folder, disk=diskcache.JSONDisk) as disk:
        return set(disk)


RANDOM, DESIGN = [0.4, 0.5, 0.6, 0.7, 0.8], [0.5, 0.7, 0.75]


def made_up_rounds(noise=0.0, seeds=8, design=DESIGN, draw=0):
    """Ten documents a round. Random's have 100 words, and design's 300."""
    rng = np.random.default_rng(draw)
    return pd.DataFrame(
        {
            "strategy": name, "seed": seed, "round": n, "pairs": 10 * n, "words": 10 * n * length,
            "terms": 0, "cost": 10 * n * length, "accuracy": accuracy + noise * rng.normal(),
        }
        for name, curve, length in (("random", RANDOM, 100), ("design", design, 300))
        for seed in range(seeds)
        for n, accuracy in enumerate(curve, start=1)
    )  # fmt: skip
