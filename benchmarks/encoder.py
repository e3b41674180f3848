"""The pretrained encoder with no pairs, our model with 100, and both. It needs the extra."""

from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import patch

import pandas as pd
from sklearn.feature_extraction.text import HashingVectorizer

import htla
from benchmarks.support import tasks
from benchmarks.support.report import difference, percent, table
from benchmarks.support.scale import Scale, run
from htla.features import embeddings

TASKS = [
    *(f"nusax:english-{name}" for name in ("indonesian", "javanese", "buginese")),
    *(f"sib200:eng_Latn-{code}" for code in ("deu_Latn", "hin_Deva", "swh_Latn")),
]


def stand_in() -> SimpleNamespace:
    """An encoder that needs no weights: hashed character n-grams."""
    hashing = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 3), n_features=64)
    return SimpleNamespace(encode=lambda texts, **_: hashing.transform(texts).toarray())


def measure(scale: Scale, spec: str) -> list[str]:
    # One process, so that the encoder is loaded and each text embedded once.
    options, rounds = scale.options() | {"jobs": 1}, scale.size(5, 1)
    runs = {"encoder": htla.compare(spec, method="encoder", pairs=1, **options)}
    for name, encoder in {"refined": False, "both": True}.items():
        records = htla.run(spec, strategy="design", rounds=rounds, encoder=encoder, **options)
        runs[name] = records[records["round"] == rounds]
    scores = pd.DataFrame({name: each.set_index("seed")["accuracy"] for name, each in runs.items()})
    better = scores[["encoder", "refined"]].mean().idxmax()
    means = (percent(scores[name]) for name in runs)
    return [tasks.name(spec), *means, difference(scores["both"] - scores[better])]


def accuracy(scale: Scale) -> None:
    with scale.size(nullcontext(), patch.multiple(embeddings, load=stand_in, _cache={})):
        rows = [measure(scale, spec) for spec in scale.tasks(TASKS)]
    header = ["Task", "Encoder, no pairs", "Refined", "Both", "Both, over the better"]
    table("Accuracy in %, with design's pairs", header, rows)


if __name__ == "__main__":
    run(__doc__, accuracy)
