"""What simulated writers say: documents as concepts, before any language. See docs/simulator.md."""

import csv
import random
import unicodedata
from collections import defaultdict
from functools import cache
from importlib import resources

Concept = dict[str, str]  # A row of the lexicon: its topic, its kind, its word in each language.
Document = list[list[Concept]]  # Its sentences.

GENERAL = "general"
OWN_TOPIC, OTHER_TOPIC = 0.3, 0.2  # Where a content word comes from; the rest is general.
SENTENCES = (2, 6)
DESCRIPTION, WITH_PLACE, WITH_TIME = 0.25, 0.5, 0.3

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
    """One language's writers: the topics and the words that they favour."""

    def __init__(self, *, target: bool, overlap: float, shift: float) -> None:
        # Fixed, because these habits belong to the language pair and not to a sample from it.
        habits = random.Random(0)
        self._shift = shift if target else 0.0
        self._words: dict[tuple[str, str], list[Concept]] = defaultdict(list)
        self._weights: dict[tuple[str, str], list[float]] = defaultdict(list)

        groups = defaultdict(list)
        for concept in lexicon():
            groups[concept["topic"], concept["kind"]].append(concept)
        for (topic, kind), concepts in groups.items():
            usual = _zipf(len(concepts))
            weights = self._shifted(usual, habits.sample(usual, len(usual)))
            for concept, weight in zip(concepts, weights, strict=True):
                shared, targets_own = habits.random() < overlap, habits.random() < 0.5
                if topic == GENERAL or shared or targets_own == target:
                    self._words[topic, kind].append(concept)
                    self._weights[topic, kind].append(weight)

        self._topics = sorted({topic for topic, _ in groups} - {GENERAL})
        count = len(self._topics)
        self._topic_weights = self._shifted([1 / count] * count, _zipf(count))

    def _shifted(self, usual: list[float], own: list[float]) -> list[float]:
        return [(1 - self._shift) * a + self._shift * b for a, b in zip(usual, own, strict=True)]

    def document(self, draw: random.Random) -> tuple[Document, str]:
        """A document and its topic."""
        (topic,) = draw.choices(self._topics, self._topic_weights)
        sentences = [_kinds(draw) for _ in range(draw.randint(*SENTENCES))]
        return [[self._word(topic, kind, draw) for kind in kinds] for kinds in sentences], topic

    def _word(self, topic: str, kind: str, draw: random.Random) -> Concept:
        chance = draw.random()
        if chance >= OWN_TOPIC + OTHER_TOPIC:
            topic = GENERAL
        elif chance >= OWN_TOPIC:
            topic = draw.choice([other for other in self._topics if other != topic])
        group = (topic, kind) if (topic, kind) in self._words else (GENERAL, kind)
        return draw.choices(self._words[group], self._weights[group])[0]


def mistranslate(document: Document, noise: float, draw: random.Random) -> Document:
    """Replace this share of the words, each with any other word of its kind."""

    def word(concept: Concept) -> Concept:
        if draw.random() >= noise:
            return concept
        kind = concept["kind"]
        return draw.choice([c for c in lexicon() if c["kind"] == kind and c is not concept])

    return [[word(concept) for concept in sentence] for sentence in document]


def _kinds(draw: random.Random) -> list[str]:
    if draw.random() < DESCRIPTION:
        return ["thing", "quality"]
    extras = [("place", WITH_PLACE), ("time", WITH_TIME)]
    return ["person", "verb", "thing", *(kind for kind, chance in extras if draw.random() < chance)]


def _zipf(count: int) -> list[float]:
    total = sum(1 / rank for rank in range(1, count + 1))
    return [1 / rank / total for rank in range(1, count + 1)]


def add_scan_errors(text: str, share: float, draw: random.Random) -> str:
    """Replace this share of the letters. A higher share keeps the errors of a lower one."""
    if not share:
        return text
    chances = ((letter, draw.random(), draw.random()) for letter in text)
    return "".join(
        _mistaken(letter, which) if letter.isalpha() and chance < share else letter
        for letter, chance, which in chances
    )


def _mistaken(letter: str, which: float) -> str:
    """A letter loses its accent, or becomes a lookalike, or else a neighbour in Unicode."""
    bare = unicodedata.normalize("NFD", letter)[0]
    if bare != letter:
        return bare
    choices = _LOOKALIKES.get(letter.lower()) or [chr(ord(letter) + step) for step in range(1, 9)]
    return choices[int(which * len(choices))]
