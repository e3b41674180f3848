"""The pretrained encoder with no pairs, our model with 100, and both. It needs the extra."""

from dataclasses import replace

import pandas as pd

from benchmarks import tasks
from benchmarks.report import difference, table
from htla import datasets
from htla.active.learner import ActiveLearner
from htla.analysis.intervals import estimate
from htla.compute.splits import Splits
from htla.models.encoder import ZeroShotClassifier
from htla.settings import LearnerConfig

TASKS = [
    "nusax:english-indonesian", tasks.JAVANESE, "nusax:english-buginese",
    *(f"sib200:eng_Latn-{code}" for code in ("deu_Latn", "hin_Deva", "swh_Latn")),
]  # fmt: skip


def measure(splits: Splits, seed: int) -> dict[str, float]:
    featurized, oracle, scorer = splits[seed]
    task, learner = featurized.task, ActiveLearner(featurized, LearnerConfig(), seed)
    for _ in range(5):
        learner = learner.receive(oracle.translate(learner.propose("design", 20).ids))
    encoder_alone, both = (
        ZeroShotClassifier.of(task),
        replace(learner, config=LearnerConfig(encoder=True)),
    )
    return {
        "encoder": scorer.accuracy(
            encoder_alone.classes[encoder_alone.scores(task.targets).argmax(axis=1)]
        ),
        "ours": scorer.accuracy(learner.predictor().labels()),
        "both": scorer.accuracy(both.predictor().labels()),
        "weight": encoder_alone.blend_weight(
            [(task.sources[row], text) for row, text in learner.translations.items()]
        ),
    }


if __name__ == "__main__":
    rows = []
    for spec in TASKS:
        splits = Splits(datasets.load(spec))
        accuracies = pd.DataFrame(measure(splits, seed) for seed in range(1_000, 1_010))
        better = accuracies[["encoder", "ours"]].mean().idxmax()
        means = (f"{100 * accuracies[name].mean():.1f}" for name in ("encoder", "ours", "both"))
        rows.append(
            [
                f"`{spec}`",
                *means,
                difference(estimate(accuracies["both"] - accuracies[better])),
                f"{accuracies['weight'].mean():.0%}",
            ]
        )
    header = [
        "Task",
        "Encoder, no pairs",
        "Refined",
        "Both",
        "Both, over the better",
        "The encoder's weight",
    ]
    table("Accuracy in %, with 100 pairs by design", header, rows)
