"""Several labels a document: one project against separate ones, recall, review, and the cost."""

from itertools import combinations

import numpy as np
import pandas as pd

from benchmarks.projects import documents, fit_costs
from benchmarks.support import tasks
from benchmarks.support.report import difference, percent, table
from benchmarks.support.scale import Scale, Targets, run
from benchmarks.support.several import MESSAGES, rows_of
from benchmarks.support.trial import Trial
from htla.active.learner import ActiveLearner
from htla.analysis.intervals import PERCENT, estimate
from htla.datasets.classes import chosen, indicators, joined, labels_of, members
from htla.datasets.corpus import Row
from htla.datasets.task import sample_order
from htla.projects.fits import TargetFit
from htla.projects.held_out import HeldOut
from htla.projects.predictions import Uncertainty, review_cut
from htla.settings import EVERY_CLASS

ASKED = 0.85


def cases(scale: Scale) -> list[tuple[str, int]]:
    specs = scale.tasks(tasks.REPORT, tasks.DEVELOPMENT)
    specs = specs if scale.tiny else [MESSAGES, *(s for s in specs if tasks.family(s) == "sib200")]
    return [(spec, seed) for spec in specs for seed in scale.seeds(20)]


def f1_scores(true: np.ndarray, given: np.ndarray) -> np.ndarray:
    return 2 * (true & given).sum(axis=0) / np.maximum(true.sum(axis=0) + given.sum(axis=0), 1)


def recalls(true: np.ndarray, given: np.ndarray) -> np.ndarray:
    return (true & given).sum(axis=0) / np.where(true.any(axis=0), true.sum(axis=0), np.nan)


class Job:
    """A project that has bought its documents, and whose target labels come in a fixed order."""

    def __init__(self, scale: Scale, rows: list[Row], seed: int, several: bool) -> None:
        self.trial = Trial.of_rows(rows, seed, several).buy("design", scale.size(20, 5), rounds=3)
        self.truth = np.array([row.label for row in rows if not row.source])
        self.order, classes = sample_order(seed, len(self.truth)), self.trial.learner.classes
        self.true = indicators(self.truth, classes, several)

    def labelled(self, count: int, **settings: object) -> ActiveLearner:
        sample = {row: self.truth[row].item() for row in self.order[:count].tolist()}
        return self.trial.using(**settings).with_sample(sample)

    def given(self, count: int) -> np.ndarray:
        fitted = self.labelled(count).classifier()
        return chosen(fitted.target_scores, fitted.several)


def score_of(job: Job, fit: TargetFit, count: int) -> dict:
    """What `status` would say."""
    sample, predictions = np.sort(job.order[:count]), labels_of(fit.held_out, fit.classes, True)
    return HeldOut(
        job.truth[sample], predictions, np.zeros(count), len(job.truth) - count, True
    ).record()


def measure(scale: Scale, spec: str, seed: int) -> tuple[dict, list[dict], list[dict]]:
    rows, (count, counts) = (
        rows_of(spec, seed),
        scale.size((150, (0, 25, 50, 100, 200, 400)), (40, (0, 40))),
    )
    job, case = Job(scale, rows, seed, several=True), {"task": tasks.family(spec), "seed": seed}
    rest, fit = job.order[count:], TargetFit.of(job.labelled(count))
    true, given, score = job.true[rest], chosen(fit.scores, True)[rest], score_of(job, fit, count)
    alone = []
    for name in fit.classes:
        binary = [row._replace(label=str(name in members(row.label, True))) for row in rows]
        alone.append(Job(scale, binary, seed, several=False).given(count)[rest, 1])
    missed, risks = (
        (true & ~given).sum(axis=1),
        Uncertainty.of(fit, fit.scores, fit.probabilities()).risk,
    )
    is_flagged = risks[rest] > review_cut(fit, job.order[:count].tolist())
    gaps = pd.Series((fit.probabilities()[rest] - true).ravel())
    record = case | {
        "one": (f1 := f1_scores(true, given).mean()),
        "separate": f1_scores(true, np.transpose(alone)).mean(),
        "covered": score["macro_f1_low"] <= f1 <= score["macro_f1_high"],
        "flagged": is_flagged.mean(),
        "predicted": 1 - missed.sum() / true.sum(),
        "seen": 1 - missed[~is_flagged].sum() / true.sum(),
        "misses found": missed[is_flagged].sum() / max(missed.sum(), 1),
        "error": gaps.groupby(fit.probabilities()[rest].ravel() // 0.1).sum().abs().sum()
        / len(gaps),
    }

    fit = TargetFit.of(job.labelled(count, recall=((EVERY_CLASS, ASKED),)))
    given = chosen(fit.scores, True)[rest]
    truths = dict(zip(fit.classes.tolist(), recalls(true, given), strict=True))
    record["routed"], record["precision"] = (
        given.any(axis=1).mean(),
        np.nanmean(recalls(given, true)),
    )
    by_class = [
        case
        | {
            "recall": (truth := truths[row["class"]]),
            "covered": row["recall"] is not None
            and row["recall_low"] <= truth <= row["recall_high"],
        }
        for row in score_of(job, fit, count)["by_class"]
    ]

    # On the documents that none of these samples has.
    rest, rarest, curve = job.order[counts[-1] :], job.true.sum(axis=0).argmin(), []
    for labels in counts:
        true, given = job.true[rest], job.given(labels)[rest]
        figures = {
            "macro-F1": f1_scores(true, given).mean(),
            "rarest's recall": recalls(true, given)[rarest],
        }
        curve.append(case | figures | {"labels": labels})
    return record, by_class, curve


def quality(scale: Scale) -> Targets:
    results, targets = scale.map(measure, cases(scale)), {}
    records = pd.DataFrame(record for record, _, _ in results)
    by_class, curves = (
        pd.DataFrame(each for result in results for each in result[n]) for n in (1, 2)
    )
    columns, rising = {}, []
    for task, group in records.groupby("task", sort=False):
        # A corpus's languages share their documents, so a seed is the unit.
        means = group.drop(columns="task").groupby("seed").mean()
        asked = (
            by_class[by_class["task"] == task]
            .dropna()
            .groupby("seed")[["recall", "covered"]]
            .mean()
        )
        columns[task] = {
            "Macro-F1 of one project": percent(means["one"]),
            "Of separate projects": percent(means["separate"]),
            "One minus separate": difference(means["one"] - means["separate"]),
            "The macro-F1's interval covers": percent(means["covered"]),
            f"True recall at {ASKED:.0%}": estimate(asked["recall"], PERCENT).cell(),
            "Its interval covers": percent(asked["covered"]),
            "Documents then routed": percent(means["routed"]),
            "At a mean precision of": percent(means["precision"]),
            "Flagged for review": percent(means["flagged"]),
            "Missed labels among them": estimate(means["misses found"], PERCENT).cell(),
            "Labels that are predicted": percent(means["predicted"]),
            "Predicted, or in a flagged document": percent(means["seen"]),
            "Calibration error of the classes' probabilities": percent(means["error"]),
        }
        for figure in ("macro-F1", "rarest's recall"):
            by_count = curves[curves["task"] == task].pivot_table(figure, "seed", "labels")
            changes = (
                estimate((by_count[b] - by_count[a]).dropna()) for a, b in combinations(by_count, 2)
            )
            worst = min(changes, key=lambda change: change.high)
            rising.append(
                [task, figure, *(percent(by_count[n].dropna()) for n in by_count), worst.cell()]
            )
            targets[f"{task}: the {figure} never falls beyond the noise"] = not worst.high < 0
        targets |= {
            f"{task}: one project is as good as separate ones": means["one"].mean()
            >= means["separate"].mean(),
            f"{task}: the true recall is at least 80%": asked["recall"].mean() >= 0.8,
            f"{task}: its interval covers at least 92%": asked["covered"].mean() >= 0.92,
            f"{task}: review finds over half of the missed labels": means["misses found"].mean()
            > 0.5,
        }
    figures = pd.DataFrame(columns)
    title = "With 60 documents and 150 labels, in %. SIB-200's documents are simulated"
    table(title, ["", *figures], figures.itertuples())
    table(
        "By the number of labels",
        ["Task", "", *by_count, "The clearest fall, or least rise"],
        rising,
    )
    return targets


def with_classes(rows: list[Row], count: int) -> list[Row]:
    """The documents, of which a third get a second class by lot and a third have none."""
    rng = np.random.default_rng(0)
    relabelled = []
    for number, row in enumerate(rows):
        names = [row.label, f"topic {rng.integers(count)}"][: number % 3]
        relabelled.append(row._replace(label=row.label and joined(names)))
    return relabelled


def cost(scale: Scale) -> Targets:
    """Not of `status`, which fits more for one label than for several."""
    size, vocabulary = scale.size((10_000, 20_000), (300, 1_000))
    projects = {"One label, 4 classes": documents(size, vocabulary, 4)}
    projects |= {
        f"Several, {n} classes": with_classes(documents(size, vocabulary, n), n) for n in (4, 40)
    }
    costs = {
        name: fit_costs(scale, rows, steps=("predict", "next")) for name, rows in projects.items()
    }
    totals = {
        name: np.array(
            [
                sum(c.processor_seconds for c in each.values()),
                max(c.gigabytes for c in each.values()),
            ]
        )
        for name, each in costs.items()
    }
    one, few, many = totals.values()
    rows = [
        [
            name,
            *(f"{ratio:.2f}× ({own:.2f})" for ratio, own in zip(total / one, total, strict=True)),
        ]
        for name, total in totals.items()
    ]
    table(
        f"`predict` and `next` on {size:,} simulated documents",
        ["Project", "Processor seconds", "Peak GB"],
        rows,
    )
    return {
        "4 classes cost at most 1.5×": (few / one).max() <= 1.5,
        "40 classes cost at most 4×": (many / one).max() <= 4,
    }


if __name__ == "__main__":
    # Costs come first, since a child's peak memory starts from this process's.
    run(__doc__, cost, quality)
