"""Generates simulated documents as concepts, before any language renders them."""

import csv
import random
import unicodedata
from collections import defaultdict
from functools import cache
from importlib import resources

Concept = dict[str, str]  # A row of the lexicon: its topic, its kind, its word in each language.
Document = list[list[Concept]]  # A list of sentences.

GENERAL = "general"
P_SAME_TOPIC, P_OTHER_TOPIC = 0.3, 0.2  # Where a content word comes from; the rest is general.
SENTENCE_RANGE = (2, 6)
P_DESCRIPTION, P_PLACE, P_TIME = 0.25, 0.5, 0.3

# Model-written, from the shapes of the letters.
_LOOKALIKES = {
    "a": "oe", "b": "h", "c": "eo", "d": "a", "e": "co", "f": "t", "g": "q", "h": "bn", "i": "lj",
    "j": "i", "k": "h", "l": "it", "m": "n", "n": "mu", "o": "ce", "p": "b", "q": "g", "r": "nt",
    "s": "az", "t": "fl", "u": "nv", "v": "uy", "w": "v", "x": "k", "y": "v", "z": "s",
}  # fmt: skip


@cache
def lexicon() -> list[Concept]:
    text = (resources.files(__package__) / "lexicon.tsv").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines(), delimiter="\t"))


class DocumentGenerator:
    """Samples documents from one language's distributions of topics and words."""

    def __init__(self, *, target: bool, overlap: float, shift: float, skew: float = 0.0) -> None:
        # Fixed, because the distributions belong to the language pair and not to a sample.
        pair_rng = random.Random(0)
        self._shift = shift if target else 0.0
        self._words: dict[tuple[str, str], list[Concept]] = defaultdict(list)
        self._weights: dict[tuple[str, str], list[float]] = defaultdict(list)

        groups = defaultdict(list)
        for concept in lexicon():
            groups[concept["topic"], concept["kind"]].append(concept)
        for (topic, kind), concepts in groups.items():
            base = _zipf(len(concepts))
            weights = self._interpolate(base, pair_rng.sample(base, len(base)))
            for concept, weight in zip(concepts, weights, strict=True):
                shared, target_only = pair_rng.random() < overlap, pair_rng.random() < 0.5
                if topic == GENERAL or shared or target_only == target:
                    self._words[topic, kind].append(concept)
                    self._weights[topic, kind].append(weight)

        self._topics = sorted({topic for topic, _ in groups} - {GENERAL})
        count = len(self._topics)
        weights = self._interpolate([1 / count] * count, _zipf(count))
        self._topic_weights = [(1 - skew) * weight for weight in weights]
        self._topic_weights[0] += skew

    def _interpolate(self, base: list[float], shifted: list[float]) -> list[float]:
        return [(1 - self._shift) * a + self._shift * b for a, b in zip(base, shifted, strict=True)]

    def document(self, rng: random.Random) -> tuple[Document, str]:
        """Sample a document, and give its topic too."""
        (topic,) = rng.choices(self._topics, self._topic_weights)
        sentences = [_sentence_kinds(rng) for _ in range(rng.randint(*SENTENCE_RANGE))]
        return [[self._word(topic, kind, rng) for kind in kinds] for kinds in sentences], topic

    def _word(self, topic: str, kind: str, rng: random.Random) -> Concept:
        chance = rng.random()
        if chance >= P_SAME_TOPIC + P_OTHER_TOPIC:
            topic = GENERAL
        elif chance >= P_SAME_TOPIC:
            topic = rng.choice([other for other in self._topics if other != topic])
        group = (topic, kind) if (topic, kind) in self._words else (GENERAL, kind)
        return rng.choices(self._words[group], self._weights[group])[0]


def mistranslate(document: Document, noise: float, rng: random.Random) -> Document:
    """Replace each word, with probability `noise`, by another word of its kind."""

    def word(concept: Concept) -> Concept:
        if rng.random() >= noise:
            return concept
        kind = concept["kind"]
        return rng.choice([c for c in lexicon() if c["kind"] == kind and c is not concept])

    return [[word(concept) for concept in sentence] for sentence in document]


def _sentence_kinds(rng: random.Random) -> list[str]:
    if rng.random() < P_DESCRIPTION:
        return ["thing", "quality"]
    extras = [("place", P_PLACE), ("time", P_TIME)]
    return ["person", "verb", "thing", *(kind for kind, chance in extras if rng.random() < chance)]


def _zipf(count: int) -> list[float]:
    total = sum(1 / rank for rank in range(1, count + 1))
    return [1 / rank / total for rank in range(1, count + 1)]


def add_scan_errors(text: str, rate: float, rng: random.Random) -> str:
    """Replace letters at this rate, as OCR would. A higher rate keeps the errors of a lower one."""
    if not rate:
        return text
    draws = ((letter, rng.random(), rng.random()) for letter in text)
    return "".join(
        _misread(letter, variate) if letter.isalpha() and chance < rate else letter
        for letter, chance, variate in draws
    )


def _misread(letter: str, variate: float) -> str:
    """The letter without its accent, or else a lookalike, or else a neighbour in Unicode."""
    unaccented = unicodedata.normalize("NFD", letter)[0]
    if unaccented != letter:
        return unaccented
    choices = _LOOKALIKES.get(letter.lower()) or [chr(ord(letter) + step) for step in range(1, 9)]
    return choices[int(variate * len(choices))]
