"""The learned weighting of words: on new topics, on other corpora, and inside SVM-SC."""

import pandas as pd

import htla
from benchmarks.support import tasks
from benchmarks.support.commands import records_of
from benchmarks.support.report import difference, percent, table
from benchmarks.support.scale import Scale, run
from htla.compute.splits import Splits
from htla.datasets import topics
from htla.experiments import few_shot
from htla.settings import ExperimentConfig, SamplingConfig
from htla.weighting.classifiers import CLASSIFIERS

FORMS, ENGLISH = ["linear", "kernel"], "sib200:eng_Latn"
HEADER = ["Best baseline", *(f"Lead, {form}" for form in FORMS)]
# A corpus to test on, and another to learn on.
CASES = [
    ("r52", None), (ENGLISH, None), ("sib200:swh_Latn", None), ("sim:en", None),
    (ENGLISH, "r52"), ("r52", ENGLISH), ("sib200:zho_Hans", ENGLISH),
]  # fmt: skip


def leads(records: pd.DataFrame) -> list[str]:
    scores = records.pivot_table("accuracy", "seed", "method")
    best = scores[scores.drop(columns=FORMS).mean().idxmax()]
    return [f"{best.name}, {percent(best)}", *(difference(scores[f] - best) for f in FORMS)]


def corpora(scale: Scale) -> None:
    options = scale.options() | scale.size({"tasks": 1_000}, {"tasks": 5, "learning_tasks": 5})
    rows = []
    for spec, other in scale.size(CASES, [("sim:en", None)]):
        records = records_of("meta", data=spec, learn_on=other, **options)
        rows.append([spec, other or "Other topics", *leads(records)])
    table("With two documents a class", ["Tested on", "Learned on", *HEADER], rows)


def sizes(scale: Scale) -> None:
    """`htla meta` takes one size at a time, and would then keep other topics for each."""
    seeds, count = scale.seeds(), scale.size(300, 5)
    samplings = [
        SamplingConfig(train=size, learning_tasks=count) for size in scale.size(few_shot.SIZES, [5])
    ]
    splits = Splits(topics.load(scale.size("r52", "sim:en")))
    plan = ExperimentConfig(seed=seeds[0], seeds=len(seeds))
    records = few_shot.weighting_comparison(splits, list(CLASSIFIERS), samplings, plan, count).run()
    rows = ([size, *leads(group)] for size, group in records.groupby("train"))
    table("By training documents a class, on the same topics", ["Documents", *HEADER], rows)


def across_languages(scale: Scale) -> None:
    budgets, rows = scale.size([20, 50, 100], [10]), []
    for spec in scale.tasks(tasks.ONE_OF_EACH):
        records = htla.compare(spec, method="svm-sc,svm-sc-g", pairs=budgets, **scale.options())
        scores = records.pivot(index=["pairs", "seed"], columns="method", values="accuracy")
        gains = (scores["svm-sc-g"] - scores["svm-sc"]).groupby("pairs")
        rows.append([tasks.name(spec), *(difference(group) for _, group in gains)])
    table("A learned g in place of SVM-SC's SVM", ["Task", *(f"{n} pairs" for n in budgets)], rows)


if __name__ == "__main__":
    run(__doc__, corpora, sizes, across_languages)
