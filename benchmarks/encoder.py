"""The pretrained encoder with no pairs, our model with 100, and both. It needs the extra."""

from dataclasses import replace

import pandas as pd

from benchmarks import tasks
from benchmarks.report import difference, table
from htla import corpora
from htla.encoder import Opinion
from htla.loop import Loop
from htla.settings import Learner
from htla.studies.splits import Splits
from htla.studies.statistics import estimate

TASKS = [
    "nusax:english-indonesian", tasks.JAVANESE, "nusax:english-buginese",
    *(f"sib200:eng_Latn-{code}" for code in ("deu_Latn", "hin_Deva", "swh_Latn")),
]  # fmt: skip


def measure(splits: Splits, seed: int) -> dict[str, float]:
    groundwork, oracle, scorer = splits[seed]
    task, loop = groundwork.task, Loop(groundwork, Learner(), seed)
    for _ in range(5):
        loop = loop.receive(oracle.translate(loop.propose("design", 20).ids))
    opinion, both = Opinion.of(task), replace(loop, parameters=Learner(encoder=True))
    return {
        "encoder": scorer.accuracy(opinion.classes[opinion.scores(task.targets).argmax(axis=1)]),
        "ours": scorer.accuracy(loop.labeller().labels()),
        "both": scorer.accuracy(both.labeller().labels()),
        "say": opinion.share(task, loop.translations),
    }


if __name__ == "__main__":
    rows = []
    for spec in TASKS:
        splits = Splits(corpora.load(spec))
        found = pd.DataFrame(measure(splits, seed) for seed in range(1_000, 1_010))
        better = found[["encoder", "ours"]].mean().idxmax()
        means = (f"{100 * found[name].mean():.1f}" for name in ("encoder", "ours", "both"))
        rows.append(
            [
                f"`{spec}`",
                *means,
                difference(estimate(found["both"] - found[better])),
                f"{found['say'].mean():.0%}",
            ]
        )
    header = [
        "Task",
        "Encoder, no pairs",
        "Refined",
        "Both",
        "Both, over the better",
        "The encoder's say",
    ]
    table("Accuracy in %, with 100 pairs by design", header, rows)
