"""The words that `mixed` pays to match 40 random documents, and what each of its parts adds."""

from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks import tasks
from benchmarks.report import difference, geometric, level, record, table, verdicts
from htla import datasets
from htla.active.learner import ActiveLearner
from htla.active.vocabulary import Vocabulary
from htla.analysis.intervals import BootstrapInterval, bootstrap_weights, estimate
from htla.analysis.savings import first_crossing
from htla.compute.splits import Splits
from htla.datasets.words import lexicons
from htla.features.words import Speller
from htla.models import word_pairs
from htla.settings import DMMC, LearnerConfig

SEEDS, DOCUMENTS, BUDGET, WORDS = 20, 40, 1_000, 100
# A title, with its strategy, batch and term price.
RUNS = {
    "design": ("design", 5, 1),
    "mixed": ("mixed", 10, 1),
    **{f"mixed at {price}": ("mixed", 10, price) for price in (3, 10)},
}
COSTS = np.arange(10, BUDGET + 1, 5.0)


def without_parts() -> dict[str, object]:
    return {
        "No rows in the matrix": patch.object(word_pairs, "MAX_CONTEXTS", 0),
        "No respelling": patch.object(Speller, "respell", lambda _, text: text),
        "Only the first translation": patch.object(
            word_pairs,
            "split_translations",
            lambda cell, f=word_pairs.split_translations: f(cell)[:1],
        ),
        "No discount for shared strings": patch.object(
            Vocabulary, "word_input", lambda *given, f=Vocabulary.word_input: f(*given[:-1], False)
        ),
    }


def measure(spec: str, seed: int) -> tuple[list[dict], dict]:
    splits = Splits(datasets.load(spec))
    featurized, _, scorer = splits[seed]

    def start(lexicon: str = lexicons.GATITOS, **options: object):
        oracle, known = splits.translator(seed, lexicons.load(splits.corpus, lexicon))
        config = LearnerConfig(pay="word", **options)
        return ActiveLearner(featurized, config, seed, known_words=known), oracle

    def buy(learner, oracle, strategy: str, k: int):
        return learner.receive(oracle.translate(learner.propose(strategy, k).ids))

    def accuracy(learner, **options: object) -> float:
        changed = replace(learner, config=replace(learner.config, **options))
        return scorer.accuracy(changed.predictor().labels())

    def point(run: str, learner) -> dict:
        terms, words = len(learner.glossary), featurized.prices("word")[list(learner.translations)]
        cost = words.sum() + terms * learner.config.term_price
        where = {"spec": spec, "seed": seed, "run": run}
        return where | {"cost": cost, "terms": terms, "accuracy": accuracy(learner)}

    fresh, oracle = start()
    points = [point("random", buy(buy(fresh, oracle, "random", 20), oracle, "random", 20))]
    for run, (strategy, k, price) in RUNS.items():
        learner = replace(fresh, config=replace(fresh.config, term_price=price))
        points.append(point(run, learner.completed()))
        while points[-1]["cost"] < BUDGET:
            points.append(point(run, learner := buy(learner, oracle, strategy, k)))

    whole = buy(fresh, oracle, "words", WORDS)
    parts = {
        "The paper's DMMC": accuracy(whole, model=DMMC),
        "No regression on the words": accuracy(whole, without="pairs"),
        "No self-training": accuracy(whole, without="self-training"),
    }
    for name, patched in (without_parts() | {"Aligned words": nullcontext()}).items():
        with patched:
            given = start(lexicons.ALIGNED) if name == "Aligned words" else (fresh, oracle)
            parts[name] = accuracy(buy(*given, "words", WORDS))
    counts = featurized.source.words
    frequency = dict(zip(counts.terms, counts.document_frequency(), strict=True))
    commonest = sorted(fresh.word_candidates(), key=lambda word: -frequency[word])[:WORDS]
    parts["The commonest words"] = accuracy(
        fresh.receive(oracle.translate(map(fresh.id_of, commonest)))
    )
    changes = {name: value - accuracy(whole) for name, value in parts.items()}
    return points, {"spec": spec, "seed": seed, "Accuracy": accuracy(whole)} | changes


def on_costs(points: pd.DataFrame, run: str, field: str = "accuracy") -> np.ndarray:
    """A row for each seed, with its values interpolated at `COSTS`."""
    curves = points[points["run"] == run].groupby("seed")
    return np.array([np.interp(COSTS, curve["cost"], curve[field]) for _, curve in curves])


def savings(points: pd.DataFrame, run: str) -> np.ndarray:
    """Random's cost over the run's for the same mean accuracy, and then in each resample.

    A run that does not get there within the budget counts as having spent twice as much.
    """
    random = points[points["run"] == "random"]
    weights = bootstrap_weights(len(random))
    paid = first_crossing(COSTS, weights @ on_costs(points, run), weights @ random["accuracy"])
    return weights @ random["cost"] / np.minimum(paid, 2 * BUDGET)


def break_even(points: pd.DataFrame, saved: dict[str, np.ndarray]) -> list[float]:
    """The term prices at which what `mixed` bought costs as much as random, and as design."""
    cost = points[points["run"] == "random"]["cost"].mean()
    paid = cost / saved["mixed"][0]
    terms = np.interp(paid, COSTS, on_costs(points, "mixed", "terms").mean(axis=0))
    return [(other - paid + terms) / terms for other in (cost, cost / saved["design"][0])]


def multiple(samples: np.ndarray) -> str:
    return "{:.1f}× ({:.1f} to {:.1f})".format(*BootstrapInterval.of(samples, SEEDS))


if __name__ == "__main__":
    specs, seeds = tasks.chosen(__doc__, SEEDS, (tasks.WORDS_DEVELOPMENT, tasks.WORDS_REPORT))
    results = Parallel(-1)(delayed(measure)(spec, seed) for spec in specs for seed in seeds)
    all_points = pd.DataFrame([point for points, _ in results for point in points])
    rows, saved, leads, prices = [], [], [], []
    for spec, points in all_points.groupby("spec", sort=False):
        saved.append({run: savings(points, run) for run in RUNS})
        prices.append(break_even(points, saved[-1]))
        leads.append((on_costs(points, "mixed") - on_costs(points, "design"))[:, -1])
        cost, goal = points[points["run"] == "random"][["cost", "accuracy"]].mean()
        paid = cost / saved[-1]["mixed"][0]
        rows.append(
            [f"`{spec}`", f"{100 * goal:.1f}", f"{cost:.0f}", f"{paid:.0f}"]
            + [multiple(saved[-1][run]) for run in RUNS]
            + [difference(estimate(leads[-1]))]
        )
    means = {run: np.exp(np.mean([np.log(each[run]) for each in saved], axis=0)) for run in RUNS}
    lead = estimate(np.mean(leads, axis=0))
    rows.append(["Mean, over seeds", "", "", "", *map(multiple, means.values()), difference(lead)])
    by_language = (geometric([each[run][0] for each in saved]) for run in RUNS)
    rows.append(["Mean, over languages", "", "", "", *by_language, ""])
    header = ["Task", "random", "Its words", "mixed's words", *RUNS, f"Lead at {BUDGET:,} words"]
    table(f"To match {DOCUMENTS} random documents", header, rows)
    print("\nBreak-even term prices, against random and design:", np.round(prices, 1).tolist())
    print("Their geometric means:", np.exp(np.log(prices).mean(axis=0)).round(1))

    if specs is tasks.WORDS_REPORT:
        goal = f"to match {DOCUMENTS} random documents"
        setting = {"unit": "word", "model": LearnerConfig.model, "goal": goal}
        quoted = [
            setting | {"strategy": name, "term_price": price, "task": spec, "saving": each[run][0]}
            for spec, each in zip(specs, saved, strict=True)
            for run, (name, _, price) in RUNS.items()
            if name == "mixed"
        ]
        record(pd.DataFrame(quoted))

    parts = pd.DataFrame(changes for _, changes in results).groupby("seed").mean(numeric_only=True)
    print(f"\nWith {WORDS} words:", level(estimate(parts.pop("Accuracy"))))
    table("Change", ["Variant", "Points"], [[n, difference(estimate(parts[n]))] for n in parts])
    verdicts(
        {
            "mixed pays a fifth of the words": means["mixed"][0] >= 5,
            f"at {BUDGET:,} words, it is no worse than design": lead.mean >= 0,
        }
    )
