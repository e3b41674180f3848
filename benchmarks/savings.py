"""The translations and words that `design` saves, and what each part of the model contributes."""

import os
import tempfile
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks import tasks
from benchmarks.report import difference, geometric, level, record, table, verdicts
from htla import datasets
from htla.active.learner import ActiveLearner
from htla.analysis.intervals import estimate
from htla.analysis.savings import SavingRun, saving, savings_by_strategy
from htla.compute.cache import Cache
from htla.compute.splits import Splits
from htla.dashboard.state.view import MODELS
from htla.datasets.task import make_task
from htla.experiments.active_run import ActiveRun
from htla.models.featurized import FeaturizedTask
from htla.reporting.summaries import format_multiple
from htla.settings import DEFAULT_STRATEGIES, DMMC, ExperimentConfig, LearnerConfig

K, ROUND = 20, 3
VARIANTS = {
    "The paper's DMMC": LearnerConfig(model=DMMC),
    **{
        f"Without `{p}`": LearnerConfig(without=p)
        for p in LearnerConfig.options()["without"].choices[1:]
    },
}


def measure(spec: str, seeds: range) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The strategies' records, and the accuracy of each variant on `design`'s pairs."""
    splits = Splits(datasets.load(spec), keep=len(seeds))
    plan = ExperimentConfig(K, ROUND, seeds[0], len(seeds))
    with tempfile.TemporaryDirectory() as os.environ["HTLA_CACHE"]:
        cache, strategies = Cache(), ("random", "design")
        runs = [
            ActiveRun(splits, strategies, replace(plan, rounds=5), LearnerConfig()),
            SavingRun(splits, strategies, plan, LearnerConfig()),
            ActiveRun(splits, ["design"], plan, LearnerConfig(pay="word")),
        ]
        five_rounds, extended, by_word = (run.run(cache=cache) for run in runs)
    records = pd.concat([five_rounds, extended, by_word.assign(strategy="by word")])
    records = records.drop_duplicates(["strategy", "seed", "round"])

    parts = []
    for seed in seeds[: 1 if splits.corpus.content.fixed else None]:
        featurized, oracle, scorer = splits[seed]
        learner = ActiveLearner(featurized, LearnerConfig(), seed)
        for round_ in extended.query(f"strategy == 'design' and seed == {seed}").itertuples():
            learner = learner.receive(oracle.translate(round_.picks))
        changes = {
            name: scorer.accuracy(replace(learner, config=config).predictor().labels())
            - round_.accuracy
            for name, config in VARIANTS.items()
        }
        parts.append(
            changes | {"family": tasks.family(spec), "seed": seed} | skewed(splits, learner)
        )
    return records, pd.DataFrame(parts)


def quoted_savings(spec: str, seeds: range) -> list[dict]:
    """The savings of the pages' default strategies, with either model and in either unit."""
    splits, rows = Splits(datasets.load(spec), keep=len(seeds)), []
    plan = ExperimentConfig(K, ROUND, seeds[0], len(seeds))
    for model in MODELS:
        config = LearnerConfig(model=model)
        records = SavingRun(splits, DEFAULT_STRATEGIES, plan, config).run()
        for unit, field in {"translation": "pairs", "word": "words"}.items():
            savings = savings_by_strategy(records.assign(pairs=records[field]), ROUND)
            setting = {"unit": unit, "model": model, "term_price": 1, "task": spec}
            setting["goal"] = f"at {K * ROUND} translations"
            rows += [
                setting | {"strategy": name, "saving": saved.capped.value}
                for name, saved in savings.items()
            ]
    return rows


def skewed(splits: Splits, bought: ActiveLearner) -> dict[str, float]:
    """The same pairs, when every class but one has lost three quarters of its target documents."""
    rows, rng = splits.corpus.content.split(bought.seed), np.random.default_rng(bought.seed)
    common = rng.choice(sorted({row.label for row in rows} - {""}))
    task, _, scorer = make_task(
        [r for r in rows if r.source or r.label == common or rng.random() < 0.25]
    )
    learner = ActiveLearner(FeaturizedTask(task), LearnerConfig(), bought.seed).refit(
        bought.translations
    )
    learners = LearnerConfig(), LearnerConfig(model=DMMC), LearnerConfig(without="self-training")
    refined, paper, plain = (
        scorer.accuracy(replace(learner, config=each).predictor().labels()) for each in learners
    )
    return {
        "Skewed classes: the paper's DMMC": paper - refined,
        "Skewed classes: without `self-training`": plain - refined,
    }


if __name__ == "__main__":
    specs, seeds = tasks.chosen(__doc__)
    results = Parallel(-1)(delayed(measure)(spec, seeds) for spec in specs)
    rows, ratios, targets = [], [], {}
    for spec, (records, _) in zip(specs, results, strict=True):
        in_words = records.assign(pairs=records["words"])
        saved = [saving(records, "design", ROUND)]
        saved += [saving(in_words, name, ROUND) for name in ("design", "by word")]
        ratios.append([each.capped.value for each in saved])
        at = records.set_index(["strategy", "round"])["accuracy"].sort_index()
        third = (f"{100 * at[name, ROUND].mean():.1f}" for name in ("random", "design", "by word"))
        high = f"{'over ' * np.isinf(saved[0].high).item()}{saved[0].capped.high:.1f}"
        pairs = f"{format_multiple(saved[0])} ({saved[0].low:.1f} to {high})"
        last = (
            level(estimate(at["design", 5]))
            if spec != tasks.BOOKS
            else f"{100 * at['design', 5].mean():.1f}"
        )
        rows.append([f"`{spec}`", *third, last, pairs, *map(format_multiple, saved[1:])])
        targets[f"every fit on {spec} converged"] = records["converged"].all()
        if spec == tasks.JAVANESE:
            targets["75% on Javanese from 100 pairs"] = at["design", 5].mean() >= 0.75
    rows.append(["Geometric mean", "", "", "", "", *map(geometric, np.transpose(ratios))])
    header = ["Task", "random", "design", "By word", "design, 100 pairs", "Pairs saved"]
    table("At 60 pairs", [*header, "Words saved", "Words saved, by word"], rows)
    print("Exactly:", np.exp(np.log(ratios).mean(axis=0)))

    parts = (
        pd.concat(changes for _, changes in results).groupby(["family", "seed"], sort=False).mean()
    )
    families = parts.index.unique("family")
    table(
        "Change from the refined model in points, on design's 60 pairs",
        ["Model", *families],
        [[name, *(difference(estimate(parts.loc[f, name])) for f in families)] for name in parts],
    )
    by_task = Parallel(-1)(delayed(quoted_savings)(spec, seeds) for spec in specs)
    quoted = pd.concat(map(pd.DataFrame, by_task))
    means = quoted.groupby(["strategy", "model", "unit"])["saving"].agg(geometric).unstack()
    table("Across tasks", ["Strategy", "Model", *means], means.reset_index().to_numpy().tolist())
    if specs is tasks.REPORT:
        record(quoted)
    verdicts(
        targets | {"random needs three times the pairs": np.log(ratios)[:, 0].mean() >= np.log(3)}
    )
