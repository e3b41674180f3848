"""What labels of target documents bring, and whether the score and the probabilities hold."""

import logging
import os
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from benchmarks import tasks
from benchmarks.report import difference, table, verdicts
from htla import datasets
from htla.active.learner import ActiveLearner
from htla.analysis.intervals import estimate
from htla.datasets.task import make_task
from htla.models.calibration import probabilities
from htla.models.featurized import FeaturizedTask
from htla.models.linear import TargetLabels
from htla.projects import scoring
from htla.settings import LearnerConfig

MATCHING, SKEWED = "Matching", "Skewed"


def cases(about: str | None, seeds: int = 10) -> list[tuple[str, int, str]]:
    specs, seed_range = tasks.chosen(about, seeds)
    codes = ["tr"] if specs is tasks.DEVELOPMENT else ["ar", "kk"]
    intents = [str(Path(os.environ["HTLA_DATA"], f"xsid/en-{code}.csv")) for code in codes]
    specs = [spec for spec in specs if spec.startswith(("nusax", "sib200"))]
    chosen = [(spec, shares) for spec in specs for shares in (MATCHING, SKEWED)]
    chosen += [(spec, MATCHING) for spec in intents]
    return [(spec, seed, shares) for spec, shares in chosen for seed in seed_range]


def split(spec: str, seed: int, shares: str) -> tuple:
    """The usual split, with half of the pool moved to the target so that enough is left to score.

    Skewed, every class but one loses three quarters of its target documents.
    """
    logging.disable()  # The intents' similar names draw a warning at each reading.
    content = datasets.load(spec).content
    rows, whole = content.split(seed), {row.id: row for row in content.split.args[0]}
    moved = [row for row in rows if row.source and not row.label][::2]
    sources = [row for row in rows if row.source and row not in moved]
    targets = [row for row in rows if not row.source]
    targets += [whole[row.id]._replace(source="") for row in moved]
    if shares == SKEWED:
        rng, classes = np.random.default_rng(seed), sorted({row.label for row in targets})
        kept = classes[seed % len(classes)]
        targets = [row for row in targets if row.label == kept or rng.random() < 0.25]
    return *make_task(sources + targets), np.array([row.label for row in targets])


def buy(learner: ActiveLearner, oracle: object, batches: int) -> ActiveLearner:
    for _ in range(batches):
        learner = learner.receive(oracle.translate(learner.propose("design", 20).ids))
    return learner


def family(spec: str) -> str:
    return "xSID" if spec.endswith(".csv") else tasks.family(spec)


def measure(spec: str, seed: int, shares: str) -> tuple[list[dict], list[pd.DataFrame]]:
    task, oracle, scorer, truth = split(spec, seed, shares)
    start = ActiveLearner(FeaturizedTask(task), LearnerConfig(), seed)
    learner, known = buy(start, oracle, 3), truth[np.isin(truth, task.labels)]
    true_shares = tuple(pd.Series(known).value_counts(normalize=True).items())
    told = buy(replace(start, config=LearnerConfig(class_shares=true_shares)), oracle, 3)
    texts = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), sublinear_tf=True)
    features, case = texts.fit_transform(task.targets), {"family": family(spec), "shares": shares}

    records, documents = [], []
    for count in (0, 30, 100):
        # Languages share their documents, and one sample for them all would be one trial.
        bought, rest = scorer.reveal_sample(
            count, zlib.crc32(f"{Path(spec).name} {seed} {shares}".encode())
        )
        labels, rows = TargetLabels(bought, frozenset(bought)), sorted(bought)
        predictor, others = learner.predictor(labels), np.delete(np.arange(len(truth)), rows)
        held_out, scale = learner.trainer().calibrate(predictor.classifier, labels)
        top = probabilities(predictor.target_scores, scale).max(axis=1)
        flagged = scoring.needs_review(top, predictor.coverage(bought))
        seen = {"probability": top, "right": predictor.labels() == truth, "flagged": flagged}
        documents.append(pd.DataFrame(seen | case | {"labels": count}).iloc[others])
        if not count:
            continue
        svm = LinearSVC(C=10, class_weight="balanced").fit(features[rows], truth[rows])
        predictions = {
            "labels": predictor.labels(),
            "none": learner.predictor().labels(),
            "commonest": rest.commonest(),
            "svm": svm.predict(features),
            "no pairs": start.completed().predictor(labels).labels(),
            "true shares": told.predictor().labels(),
            "both": told.predictor(labels).labels(),
        }
        record = {
            (name, metric): value
            for name, p in predictions.items()
            for metric, value in rest.metrics(p).items()
        }
        score = scoring.HeldOut(
            truth[rows], predictor.labels(held_out), top[rows], len(others)
        ).record()
        accuracy = record["labels", "accuracy"]
        record |= {
            "few left": len(others) < count,
            "covered": score["accuracy_low"] <= accuracy <= score["accuracy_high"],
            "width": score["accuracy_high"] - score["accuracy_low"],
            "bias": score["accuracy"] - accuracy,
        }
        records.append(record | case | {"labels": count, "seed": seed})
    return records, [each.assign(run=f"{spec} {seed}") for each in documents]


def calibration_error(documents: pd.DataFrame) -> float:
    """The expected calibration error, over ten bins of equal width."""
    gaps = documents["probability"] - documents["right"]
    return gaps.groupby(documents["probability"] // 0.1).sum().abs().sum() / len(documents)


def accuracy_tables(records: pd.DataFrame) -> dict[str, bool]:
    names = "commonest", "none", "svm", "no pairs", "true shares", "both", "labels"
    levels, gains, targets = [], [], {}
    for (shares, name, count), group in records.groupby(["shares", "family", "labels"]):
        means = (
            f"{100 * group[n, 'accuracy'].mean():.1f}, {100 * group[n, 'macro_f1'].mean():.0f}"
            for n in names
        )
        levels.append([shares, name, count, *means])

        def gain(other: str, metric: str = "accuracy", group: pd.DataFrame = group) -> object:
            # A corpus's languages share their documents, so a seed is the unit.
            return estimate(
                (group["labels", metric] - group[other, metric]).groupby(group["seed"]).mean()
            )

        title = f"{shares} {name}, {count} labels"
        gains.append([title, *(difference(gain(other)) for other in names[:-1])])
        if shares == MATCHING:
            targets[f"{title}: at most a point below none"] = gain("none").mean >= -0.01
        elif count == 100:
            rivals = [
                gain(n, m)
                for n in ("commonest", "svm", "no pairs")
                for m in ("accuracy", "macro_f1")
            ]
            targets[f"{title}: above the commonest class and no pairs"] = all(
                g.mean > 0 for g in rivals
            )
            targets[f"{title}: within 3 points of the true shares"] = (
                gain("true shares").mean >= -0.03
            )
    table("Accuracy, macro-F1", ["Shares", "Corpus", "Labels", *names], levels)
    table("The gain in accuracy from pairs and labels, over", ["Case", *names[:-1]], gains)
    return targets


def trust_tables(records: pd.DataFrame, documents: pd.DataFrame) -> dict[str, bool]:
    groups = records.groupby(["few left", "labels"])
    means = groups[["covered", "width", "bias"]].mean()
    rows = [
        [*key, groups.size()[key], *(f"{100 * x:.1f}" for x in row)]
        for key, row in means.iterrows()
    ]
    header = ["Fewer left than labelled", "Labels", "Runs", "Covers", "Width", "Score minus truth"]
    table("The 95% interval against the accuracy on the documents left, in %", header, rows)
    rows = []
    for (shares, count), group in documents.groupby(["shares", "labels"]):
        errors = [calibration_error(each) for _, each in group.groupby("family")]
        in_run = np.mean([calibration_error(each) for _, each in group.groupby("run")])
        flagged, right = group["flagged"], group["right"]
        figures = *errors, in_run, flagged.mean(), flagged[~right].mean(), right[~flagged].mean()
        cells = [f"{100 * figure:.1f}" for figure in figures]
        rows.append([shares, count, ", ".join(cells[:-4]), *cells[-4:]])
    header = [
        "Shares",
        "Labels",
        "Calibration error by corpus",
        "In one run",
        "Flagged",
        "Errors flagged",
        "Unflagged right",
    ]
    table("Probabilities, in %", header, rows)
    return {"the interval covers 92 to 98%": means["covered"][False].between(0.92, 0.98).all()}


if __name__ == "__main__":
    results = Parallel(-1)(delayed(measure)(*case) for case in cases(__doc__))
    measured = pd.DataFrame([record for records, _ in results for record in records])
    labelled = pd.concat([frame for _, frames in results for frame in frames], ignore_index=True)
    verdicts(accuracy_tables(measured) | trust_tables(measured, labelled))
