"""Who translates single words in a simulation: a dictionary, the simulator, or an alignment."""

import hashlib
import json
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from htla.datasets import Corpus, simulator
from htla.datasets.download import DownloadProgress
from htla.datasets.task import Oracle, Task
from htla.datasets.words import gatitos
from htla.datasets.words.glossary import GLOSSARY, parse_glossary
from htla.errors import InputError, Remedy
from htla.features.counts import MIN_DOCUMENT_FREQUENCY, TermCounts
from htla.features.text import word_counts
from htla.tables import read

log = logging.getLogger(__name__)

GATITOS, ALIGNED, SIMULATOR = gatitos.NAME, "aligned", "simulator"
# An English ending, and what stands in its place in a dictionary. The list is model-written.
_ENDINGS = (
    ("s", ""), ("es", ""), ("ies", "y"), ("ed", "e"), ("ed", ""), ("ied", "y"), ("ing", "e"),
    ("ing", ""), ("ly", ""), ("er", ""), ("est", ""),
)  # fmt: skip
MIN_STEM = 3

Entries = Mapping[str, str]  # A word, and the cell with its translations.


@dataclass(frozen=True)
class Lexicon:
    """A translator of words. Its name and digest stand for it in the cache."""

    name: str
    digest: str
    credit: str = field(repr=False)
    entries: Callable[[Task, Oracle, int], Entries] = field(repr=False, compare=False)
    free: Entries = field(default_factory=dict, repr=False, compare=False)  # If anyone may have it.


def default_name(spec: str) -> str | None:
    """A pair's own translator, if it has one. Aligned words flatter, so they are never that."""
    if spec.startswith(f"{simulator.FAMILY.name}:"):
        return SIMULATOR
    return GATITOS if spec in gatitos.PAIRS else None


def at_hand(spec: str) -> str | None:
    """That translator, if it needs no download."""
    name = default_name(spec)
    return None if name == GATITOS and not gatitos.on_disk_for(spec) else name


def load(
    corpus: Corpus, name: str | None = None, progress: DownloadProgress = lambda *_: None
) -> Lexicon:
    """The lexicon with this name or path. By default, the corpus's own."""
    if not (name := name or default_name(corpus.spec)):
        raise _no_dictionary(corpus)
    if name == ALIGNED:
        credit = "Words are translated by aligning the pool's hidden translations."
        return Lexicon(name, "", credit, _aligned)
    if name == SIMULATOR:
        if not corpus.content.word_list:
            raise InputError("Only a simulated pair (sim:…) has the simulator's word list.")
        credit = "Words are translated by the simulator's model-written list."
        return Lexicon(name, "", credit, partial(_simulated, corpus.content.word_list))
    if name.partition(":")[0] == GATITOS:
        if not (code := name.partition(":")[2] or gatitos.PAIRS.get(corpus.spec)):
            raise _no_dictionary(corpus)
        entries = gatitos.entries(code, progress)
        lexicon = from_entries(name, f"Words are translated by {gatitos.ATTRIBUTION}", entries)
        return replace(lexicon, free=entries)
    entries, notices = parse_glossary(read(path := Path(name), GLOSSARY))
    for notice in notices:
        log.warning(notice)
    # A file must not pass for one of ours, and a report must not reveal its folder.
    name = f"./{path.name}" if path.name in (GATITOS, ALIGNED, SIMULATOR) else path.name
    return from_entries(name, f"Words are translated by {name}.", entries)


def _no_dictionary(corpus: Corpus) -> InputError:
    return InputError(
        f"No dictionary of GATITOS is known to go with {corpus.spec}. For single words, give ",
        Remedy("lexicon"),
        " a file of word pairs or a language, as in gatitos:fr. Or use ",
        Remedy("lexicon", ALIGNED),
        ", which flatters them.",
    )


def from_entries(name: str, credit: str, entries: Entries) -> Lexicon:
    digest = hashlib.sha256(json.dumps(entries).encode()).hexdigest()[:16]
    return Lexicon(name, digest, credit, partial(_with_endings, entries))


def _with_endings(entries: Entries, *_: object) -> Entries:
    """The entries, and their inflected forms, which a translator would know too."""
    inflected = {
        word.removesuffix(base) + ending: cell
        for ending, base in reversed(_ENDINGS)
        for word, cell in entries.items()
        if word.endswith(base) and len(word) - len(base) >= MIN_STEM
    }
    return inflected | dict(entries)


def _simulated(word_list: Callable[[int], Entries], _: Task, __: Oracle, seed: int) -> Entries:
    return word_list(seed)


def _aligned(task: Task, oracle: Oracle, _: int) -> Entries:
    """Each word that recurs in the pool, with the word of the highest Dice coefficient in the
    pool's translations. The target documents play no part.
    """
    if not task.pool:
        return {}
    translations = oracle.translate(task.ids[row] for row in task.pool).values()
    source, target = (
        TermCounts.from_texts(texts, word_counts)
        for texts in ([task.sources[row] for row in task.pool], list(translations))
    )
    in_source, in_target = source.document_frequency(), target.document_frequency()
    together = (abs(source.counts).sign().T @ abs(target.counts).sign()).tocsr()
    together.data /= np.repeat(in_source, np.diff(together.indptr)) + in_target[together.indices]
    words = list(target.terms)
    best = together.argmax(axis=1) if words else ()
    return {
        word: words[column]
        for word, frequency, column in zip(source.terms, in_source, best, strict=False)
        if frequency >= MIN_DOCUMENT_FREQUENCY
    }
