"""The encoder on whole reviews, against their first tokens alone. It needs the extra."""

from functools import cache
from unittest.mock import patch

import numpy as np

from benchmarks.report import difference, table
from htla import datasets
from htla.analysis.intervals import estimate
from htla.datasets.storage import find_file
from htla.datasets.task import Task
from htla.features import embeddings
from htla.models import encoder

SAMPLE = 400  # Of the labelled reviews and of the target ones, since embedding is slow.
TASKS = [f"{domain}-{code}" for domain in ("books", "dvd", "music") for code in ("de", "fr")]


def first_tokens(texts):
    return embeddings.load().encode(list(texts), normalize_embeddings=True).astype(float)


def sample(rows):
    return [rows[i] for i in np.random.default_rng(1_000).permutation(len(rows))[:SAMPLE]]


def correct(labelled, targets):
    """For each target review, whether the zero-shot classifier labels it rightly."""
    ids, sources, _, labels = zip(*labelled, strict=True)
    _, _, texts, truth = zip(*targets, strict=True)
    classifier = encoder.ZeroShotClassifier.of(Task(ids, sources, labels, (), texts))
    return (classifier.classes[classifier.scores(texts).argmax(axis=1)] == truth).astype(float)


if __name__ == "__main__":
    scores, truncated = {}, cache(first_tokens)
    for name in TASKS:
        rows = datasets.load(str(find_file(f"cls-t5/{name}.csv.gz"))).content.split(0)
        labelled = sample([row for row in rows if row.source and row.label])
        targets = sample([row for row in rows if not row.source])
        with patch.object(encoder, "embed", truncated):
            before = correct(labelled, targets)
        is_long = [len(embeddings._pieces(embeddings.load(), row.target)) > 1 for row in targets]
        scores[name] = np.array([is_long, before, correct(labelled, targets)])
    scores["All"] = np.hstack(list(scores.values()))
    table(
        "Accuracy in % with no pairs. Intervals are over the target reviews",
        ["Task", "Long reviews", "First tokens", "In pieces", "Gain"],
        [
            [name, *(f"{100 * row.mean():.1f}" for row in s), difference(estimate(s[2] - s[1]))]
            for name, s in scores.items()
        ],
    )
