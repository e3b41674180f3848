"""Tasks with several labels a document: the relief messages, and simulated ones."""

import numpy as np

from htla import datasets
from htla.datasets.classes import joined
from htla.datasets.corpus import Row

MESSAGES = "messages:english-haitian"
SIZES = {1: 0.7, 2: 0.25, 3: 0.05}  # The sentences in a simulated document, and how often.
SOURCE_SHARE = 0.3
UNNAMED = 2  # The commonest topics, which stand for no class.


def rows_of(spec: str, seed: int) -> list[Row]:
    """A split. Of a parallel corpus with one label, sentences are joined, each used once."""
    content = datasets.load(spec).content
    if content.several:
        return list(content.split(seed))
    rng, sentences = np.random.default_rng(seed), content.split.args[0]
    topics, counts = np.unique([row.label for row in sentences], return_counts=True)
    named = set(topics[np.argsort(counts)[:-UNNAMED]].tolist())
    sizes = rng.choice(list(SIZES), len(sentences), p=list(SIZES.values()))
    groups = filter(len, np.split(rng.permutation(len(sentences)), np.cumsum(sizes)))
    rows = []
    for number, group in enumerate(groups):
        _, sources, targets, labels = zip(*(sentences[i] for i in group), strict=True)
        source = " ".join(sources) if rng.random() < SOURCE_SHARE else ""
        rows.append(Row(str(number), source, " ".join(targets), joined(named.intersection(labels))))
    return rows
