"""Accuracy is no worse than at commit 3fbb63d, whose means these are, in percent.

A strategy's picks and a solver's rounding are free to change: over this many seeds, that moves a
mean by a few tenths of a point. The splits and the random pairs must stay those of their seeds.
"""

from io import StringIO

import numpy as np
import pandas as pd
import pytest

import htla

pytestmark = pytest.mark.slow

ALLOWED_LOSS = 1.0


def assert_no_worse(accuracies, released):
    now = (100 * accuracies.mean()).round(2).to_dict()
    assert all(now[name] >= mean - ALLOWED_LOSS for name, mean in released.items()), (now, released)


@pytest.mark.parametrize(
    ("settings", "released"),
    [
        ({"model": "dmmc", "seeds": 40}, {"random": 58.47, "mmd": 57.48, "design": 67.78}),
        ({"model": "refined", "seeds": 24}, {"random": 72.73, "mmd": 72.05, "design": 74.38}),
        ({"model": "dmmc", "mu": 0.001, "seeds": 16}, {"random": 56.51}),
        ({"model": "dmmc", "gamma": 0.55, "seeds": 24}, {"random": 47.95}),  # A quarter of auto.
    ],
    ids=["dmmc", "refined", "sparse", "low gamma"],
)
def test_a_run(settings, released):
    table = htla.run(strategy=list(released), k=20, rounds=4, **settings)
    assert_no_worse(table.groupby("strategy")["accuracy"], released)


def test_a_comparison():
    assert_no_worse(
        htla.compare(pairs="50,200", seeds=8).groupby("method")["accuracy"],
        {"svm-sc": 61.35, "lsi": 56.9, "opca": 64.03, "kcca": 58.08, "tsl": 63.02, "dmmc": 66.18},
    )


def test_a_sweep():
    table = htla.sweep(param="lam", values="0,1,10", seeds=16)
    assert_no_worse(table.groupby("value")["accuracy"], {0: 67.35, 1: 68.6, 10: 68.73})


def test_the_estimator(output):
    scores = []
    for seed in range(16):
        table = pd.read_csv(StringIO(output(f"export --seed {seed}")), keep_default_na=False)
        sources, targets = table[table["source"] != ""], table[table["source"] == ""]
        texts, translations = targets["target"].tolist(), sources["target"].tolist()
        labels = [label or None for label in sources["label"]]
        model = htla.CrossLanguageClassifier(random_state=seed)
        model.fit(sources["source"].tolist(), labels, target=texts)
        for _ in range(3):
            model.receive({row: translations[row] for row in model.propose(20)})
            scores.append(model.score(texts, targets["label"].tolist()))
    assert 100 * np.mean(scores) >= 74.42 - ALLOWED_LOSS
