"""The words that `mixed` pays to match 40 random documents. It records that for the pages."""

from itertools import product

import numpy as np
import pandas as pd

import htla
from benchmarks.support import tasks
from benchmarks.support.report import difference, geometric, percent, record, table
from benchmarks.support.scale import Scale, Targets, run
from benchmarks.support.trial import Trial
from htla.analysis.curves import Curve
from htla.analysis.intervals import MULTIPLE, bootstrap, resample

SEEDS, DOCUMENTS, WORDS = 20, 40, 100
# A title, with its strategy, batch and term price.
RUNS = {
    "design": ("design", 5, 1),
    "mixed": ("mixed", 10, 1),
    **{f"mixed at {price}": ("mixed", 10, price) for price in (3, 10)},
}


def measure(scale: Scale, spec: str, seed: int, budget: int) -> pd.DataFrame:
    """`random`'s one point, and each run's curve from nothing bought up to the budget."""

    def point(title: str, trial: Trial) -> dict[str, object]:
        learner = trial.learner
        words = learner.featurized.lengths[list(learner.translations)].sum()
        terms = len(learner.glossary)
        cost = words + terms * learner.config.term_price
        return {"run": title, "cost": cost, "terms": terms, "accuracy": trial.accuracy()}

    fresh = Trial.of(spec, seed, with_words=True, name=scale.lexicon).using(pay="word")
    points = [point("random", fresh.buy("random", DOCUMENTS // 2, rounds=2))]
    for title, (strategy, k, price) in RUNS.items():
        trial = fresh.using(term_price=price)
        points.append(point(title, trial))
        while points[-1]["cost"] < budget:
            points.append(point(title, trial := trial.buy(strategy, k)))
    return pd.DataFrame(points).assign(seed=seed)


class TaskCurves:
    """One task's runs, interpolated at the same costs."""

    def __init__(self, points: pd.DataFrame, budget: int) -> None:
        self.points, self.costs = points, np.arange(10, budget + 1, 5.0)
        self.random = points[points["run"] == "random"]

    def of(self, title: str, field: str = "accuracy") -> np.ndarray:
        """A row for each seed."""
        seeds = self.points[self.points["run"] == title].groupby("seed")
        return np.array([np.interp(self.costs, curve["cost"], curve[field]) for _, curve in seeds])

    def savings(self, title: str) -> np.ndarray:
        """Random's cost over the run's for the same mean accuracy, and then in each resample.

        A run that does not get there within the budget counts as having spent twice as much.
        """
        goals, costs = (resample(self.random[field].to_numpy()) for field in ("accuracy", "cost"))
        paid = Curve(self.of(title), np.tile(self.costs, (len(self.random), 1))).crossing(goals)
        return costs / np.minimum(paid, 2 * self.costs[-1])

    def break_even(self) -> float:
        """The term price at which what `mixed` bought costs as much as `design`'s documents."""
        paid, other = (self.random["cost"].mean() / self.savings(t)[0] for t in ("mixed", "design"))
        terms = np.interp(paid, self.costs, self.of("mixed", "terms").mean(axis=0))
        return (other - paid + terms) / terms


def savings(scale: Scale) -> Targets:
    specs, seeds = scale.tasks(tasks.WORDS_REPORT, tasks.WORDS_DEVELOPMENT), scale.seeds(SEEDS)
    budget, curves = scale.size(1_000, 60), {}
    for spec in specs:
        points = scale.map(measure, ((spec, seed, budget) for seed in seeds))
        curves[spec] = TaskCurves(pd.concat(points), budget)
    # By run, task and resample.
    saved = np.array([[each.savings(title) for each in curves.values()] for title in RUNS])
    leads = np.array([(each.of("mixed") - each.of("design"))[:, -1] for each in curves.values()])
    prices = [each.break_even() for each in curves.values()]

    def multiples(by_run: np.ndarray) -> list[str]:
        return [bootstrap(samples, len(seeds), MULTIPLE).cell() for samples in by_run]

    rows = []
    for n, (spec, each) in enumerate(curves.items()):
        cells = *multiples(saved[:, n]), difference(leads[n]), f"{prices[n]:.1f}"
        rows.append([tasks.name(spec), percent(each.random["accuracy"]), *cells])
    means = np.exp(np.log(saved).mean(axis=1))
    rows.append(["Over seeds", "", *multiples(means), difference(leads.mean(axis=0)), ""])
    rows.append(["Over languages", "", *map(geometric, saved[:, :, 0]), "", geometric(prices)])
    header = ["Task", "random", *RUNS, f"Lead at {budget:,} words", "Break-even term price"]
    table(f"The saving in words, to match {DOCUMENTS} random documents", header, rows)

    quoted = pd.DataFrame(
        [(name, price, spec) for (name, _, price), spec in product(RUNS.values(), specs)],
        columns=["strategy", "term_price", "task"],
    ).assign(saving=saved[:, :, 0].ravel(), goal=f"to match {DOCUMENTS} random documents")
    record(scale, quoted[quoted["strategy"] == "mixed"].assign(unit="word", model="refined"))
    return {
        "mixed pays a fifth of the words": means[list(RUNS).index("mixed"), 0] >= 5,
        f"at {budget:,} words, it is no worse than design": leads.mean() >= 0,
    }


def words_alone(scale: Scale) -> None:
    def accuracy(**setting: str) -> pd.Series:
        options = scale.options(SEEDS) | {"strategy": "words", "k": WORDS, "rounds": 1}
        options |= {"lexicon": scale.lexicon} | setting
        specs = scale.tasks(tasks.WORDS_REPORT, tasks.WORDS_DEVELOPMENT)
        return sum(htla.run(spec, **options)["accuracy"] for spec in specs) / len(specs)

    usual = accuracy()
    changes = (
        difference(each - usual) for each in (accuracy(model="dmmc"), accuracy(lexicon="aligned"))
    )
    header = ["Accuracy in %", "Change with `dmmc`", "Change with aligned words"]
    table(f"With {WORDS} words and no document", header, [[percent(usual), *changes]])


if __name__ == "__main__":
    run(__doc__, savings, words_alone)
