"""The learned weighting of words: on new topics, on other corpora, and inside SVM-SC."""

import pandas as pd

import htla
from benchmarks.report import difference, table, verdicts
from benchmarks.tasks import BOOKS, JAVANESE
from htla.analysis.intervals import Estimate, estimate
from htla.compute.executors import Workers
from htla.compute.splits import Splits
from htla.datasets import topics
from htla.experiments import few_shot
from htla.reporting import weighting_text
from htla.settings import TEST_TASKS, ExperimentConfig, SamplingConfig
from htla.weighting.classifiers import CLASSIFIERS, LEARNED_FORMS

PLAN, TASKS = ExperimentConfig(seed=1_000), 1_000
ENGLISH = "sib200:eng_Latn"
CASES = [
    ("r52", None), (ENGLISH, None), ("sib200:swh_Latn", None), ("sim:en", None),
    (ENGLISH, "r52"), ("r52", ENGLISH), ("sib200:zho_Hans", ENGLISH),
]  # fmt: skip


def run_case(
    spec: str,
    other: str | None,
    methods: list[str],
    samplings: list[SamplingConfig],
    tasks: int = TASKS,
) -> pd.DataFrame:
    corpus = topics.load(spec)
    corpus = topics.with_learning_corpus(topics.load(other), corpus) if other else corpus
    return few_shot.weighting_comparison(Splits(corpus), methods, samplings, PLAN, tasks).run(
        Workers(-1)
    )


def cells(records: pd.DataFrame) -> list[object]:
    means = records.groupby("method", sort=False)["accuracy"].mean()
    leads = weighting_text.paired_gains(records).set_index("method")
    paired = [difference(Estimate(*leads.loc[name])) for name in LEARNED_FORMS]
    return [records["classes"].iloc[0], *(f"{100 * mean:.1f}" for mean in means), *paired]


def corpora_and_sensitivity() -> dict[str, bool]:
    by_case = {case: run_case(*case, list(CLASSIFIERS), [SamplingConfig()]) for case in CASES}
    header = ["Classes", *(f"`{name}`" for name in CLASSIFIERS), "Lead, linear", "Lead, kernel"]
    rows = [
        [f"`{spec}`", f"`{on}`" if on else "Other topics", *cells(group)]
        for (spec, on), group in by_case.items()
    ]
    table("Accuracy in %", ["Tested on", "Learned on", *header], rows)

    sizes = [SamplingConfig(train=size) for size in few_shot.SIZES]
    by_size = run_case("r52", None, list(CLASSIFIERS), sizes, TEST_TASKS).groupby("train")
    table(
        "R52, by training documents a class",
        ["Documents", *header],
        [[n, *cells(group)] for n, group in by_size],
    )

    records = run_case(
        "r52",
        None,
        list(LEARNED_FORMS),
        [SamplingConfig(penalty=each) for each in few_shot.PENALTIES],
        TEST_TASKS,
    )
    means = 100 * records.pivot_table("accuracy", "method", "penalty")
    table(
        "R52, by penalty",
        ["Form", *(f"{each:g}" for each in means)],
        [[name, *group.round(1)] for name, group in means.iterrows()],
    )
    print(weighting_text.penalty_summary(records))

    lead = (
        weighting_text.paired_gains(by_case["r52", None])
        .set_index("method")["gain"][list(LEARNED_FORMS)]
        .max()
    )
    return {
        "on R52, g is within half a point of the best baseline": lead >= -0.005,
        "it leads by two": lead >= 0.02,
    }


def link() -> None:
    rows = []
    for spec in (JAVANESE, "sib200:eng_Latn-swh_Latn", "reuters:FR", BOOKS):
        records = htla.compare(
            spec, method="svm-sc,svm-sc-g", pairs="20,50,100", seed=PLAN.seed, jobs=-1, cache=False
        )
        scores = records.pivot(index=["pairs", "seed"], columns="method", values="accuracy")
        gains = (scores["svm-sc-g"] - scores["svm-sc"]).groupby("pairs")
        rows.append([f"`{spec}`", *(difference(estimate(group)) for _, group in gains)])
    table("A learned g in place of SVM-SC's SVM", ["Task", "20 pairs", "50", "100"], rows)


if __name__ == "__main__":
    link()
    verdicts(corpora_and_sensitivity())
