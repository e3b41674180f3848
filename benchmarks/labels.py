"""What labels of target documents bring, and whether the score and the probabilities hold."""

import zlib
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from benchmarks.support import tasks
from benchmarks.support.report import difference, percent, table
from benchmarks.support.scale import Scale, Targets, run
from benchmarks.support.trial import Trial, skewed, with_larger_target
from htla import datasets
from htla.models.linear import TargetLabels
from htla.projects.fits import TargetFit
from htla.projects.held_out import HeldOut, share_interval
from htla.projects.predictions import Uncertainty, needs_review, review_cut

MATCHING, SKEWED = "Matching", "Skewed"
LEFT = "All", "20"
CHOICES = "At random", "Of one class", "Of one class thrice as often", "Evenly", "The errors"
OTHERS = "commonest", "no labels", "true shares", "no pairs", "svm"


def cases(scale: Scale) -> list[tuple[str, int, str]]:
    """The parallel texts with either shares, and xSID's intents, which are uneven already."""
    intents = (
        tasks.tables("xsid", *names) for names in (["en-ar.csv", "en-kk.csv"], ["en-tr.csv"])
    )
    texts = scale.tasks(tasks.REPORT, tasks.DEVELOPMENT)
    texts = [spec for spec in texts if tasks.family(spec) not in ("reuters", "cls")]
    chosen = [(spec, SKEWED) for spec in texts]
    chosen += [(spec, MATCHING) for spec in dict.fromkeys(texts + scale.tasks(*intents))]
    return [(spec, seed, shares) for spec, shares in chosen for seed in scale.seeds()]


def start(spec: str, seed: int, shares: str) -> tuple[Trial, np.ndarray]:
    """A trial and its target labels."""
    rows = with_larger_target(datasets.load(spec).content, seed)
    sources, targets = [row for row in rows if row.source], [row for row in rows if not row.source]
    if shares == SKEWED:
        classes = sorted({row.label for row in targets})
        targets = skewed(targets, classes[seed % len(classes)], np.random.default_rng(seed))
    return Trial.of_rows(sources + targets, seed), np.array([row.label for row in targets])


def confidence(trial: Trial, sample: dict[int, str], truth: np.ndarray) -> tuple:
    """A row for each document outside the sample, and the score that a project would give."""
    learner, rows = trial.with_sample(sample), sorted(sample)
    fit = TargetFit.of(learner)
    top, risks = Uncertainty.of(fit, fit.scores, fit.probabilities())
    flagged = needs_review(fit, risks, review_cut(fit, rows))
    seen = {"probability": top, "right": learner.predictions() == truth, "flagged": flagged}
    documents = pd.DataFrame(seen).drop(rows).assign(labels=len(rows))
    if not sample:
        return documents, None
    predictions = learner.classifier().labels(fit.held_out)
    score = HeldOut(truth[rows], predictions, risks[rows], len(documents))
    return documents, score.record()


def measure(scale: Scale, spec: str, seed: int, shares: str) -> tuple[dict, pd.DataFrame]:
    fresh, truth = start(spec, seed, shares)
    task, rounds = fresh.learner.featurized.task, scale.size(3, 1)
    known = pd.Series(truth[np.isin(truth, task.labels)]).value_counts(normalize=True)
    bought = fresh.buy("design", rounds=rounds)
    told = fresh.using(class_shares=tuple(known.items())).buy("design", rounds=rounds)
    # Languages share their documents, and one sample for them all would be one trial.
    draw = zlib.crc32(f"{Path(spec).name} {seed} {shares}".encode())
    sample, rest = fresh.scorer.reveal_sample(scale.size(100, 15), draw)

    texts = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), sublinear_tf=True)
    features, rows = texts.fit_transform(task.targets), sorted(sample)
    svm = LinearSVC(C=10, class_weight="balanced").fit(features[rows], truth[rows])
    predictions = {
        "labels": bought.with_sample(sample).predictions(),
        "commonest": rest.commonest(),
        "no labels": bought.learner.predictions(),
        "true shares": told.learner.predictions(),
        "no pairs": fresh.with_sample(sample).predictions(),
        "svm": svm.predict(features),
    }
    record = {name: rest.accuracy(each) for name, each in predictions.items()}
    (rough, _), (calibrated, score) = (confidence(bought, each, truth) for each in ({}, sample))
    few = calibrated.sample(min(20, len(calibrated)), random_state=draw)
    for left, right in zip(LEFT, (calibrated["right"], few["right"]), strict=True):
        low, high = share_interval(round(score["accuracy"] * len(sample)), len(sample), len(right))
        record |= {f"covered {left}": low <= right.mean() <= high, f"width {left}": high - low}
    case = {"family": tasks.family(spec), "shares": shares, "seed": seed}
    return record | case, pd.concat([rough, calibrated]).assign(**case)


def calibration_error(documents: pd.DataFrame) -> float:
    """The expected calibration error, over ten bins of equal width."""
    gaps = documents["probability"] - documents["right"]
    return gaps.groupby(documents["probability"] // 0.1).sum().abs().sum() / len(documents)


def labels(scale: Scale) -> Targets:
    results = scale.map(measure, cases(scale))
    records = pd.DataFrame(record for record, _ in results)
    documents = pd.concat((frame for _, frame in results), ignore_index=True)

    levels, gains = [], []
    for case, group in records.groupby(["shares", "family"]):
        # A corpus's languages share their documents, so a seed is the unit.
        means = group.groupby("seed")[[*OTHERS, "labels"]].mean()
        levels.append([*case, *(percent(means[name]) for name in means)])
        gains.append([*case, *(difference(means["labels"] - means[name]) for name in OTHERS)])
    table("Accuracy in %", ["Shares", "Corpus", *OTHERS, "labels"], levels)
    table("The gain from pairs and labels, over", ["Shares", "Corpus", *OTHERS], gains)

    rows = (
        [left, len(records), *(percent(records[f"{name} {left}"]) for name in ("covered", "width"))]
        for left in LEFT
    )
    header = ["Documents left", "Runs", "Covers", "Width"]
    table("The score's 95% interval against the accuracy on the documents left", header, rows)

    rows = []
    for case, group in documents.groupby(["shares", "labels"]):
        errors = ", ".join(percent(calibration_error(each)) for _, each in group.groupby("family"))
        flagged = group["flagged"]
        rows.append([*case, errors, percent(flagged), percent(flagged[~group["right"]])])
    header = ["Shares", "Labels", "Calibration error by corpus", "Flagged", "Errors flagged"]
    table("Probabilities, in %", header, rows)
    covered = records[[f"covered {left}" for left in LEFT]].mean()
    return {"the interval covers 92 to 99%": bool(covered.between(0.92, 0.99).all())}


def with_given_labels(scale: Scale, spec: str, seed: int, shares: str) -> list[dict]:
    """For each way of choosing a third of the target, at most 100: the accuracy on the rest."""
    fresh, truth = start(spec, seed, shares)
    learner, rng = fresh.buy("design", scale.size(60, 10)).learner, np.random.default_rng(seed)
    favoured, sizes = truth == rng.choice(np.unique(truth)), pd.Series(truth).value_counts()
    is_wrong = learner.predictions() != truth
    odds = (
        np.ones(len(truth)),
        favoured,
        1 + 2 * favoured,
        1 / sizes[truth].to_numpy() ** 2,
        is_wrong,
    )
    records = []
    for choice, weights in zip(CHOICES, odds, strict=True):
        count = min(100, len(truth) // 3, int(0.7 * np.count_nonzero(weights)))
        rows = frozenset(rng.choice(len(truth), count, False, weights / weights.sum()).tolist())
        labels, rest = {row: truth[row] for row in rows}, np.setdiff1d(range(len(truth)), [*rows])
        uses = {
            "unused": TargetLabels(),
            "no shares": TargetLabels(labels),
            "as a sample": TargetLabels(labels, rows),
            "default": TargetLabels(labels, given=rows),
        }
        right = {
            use: learner.with_labels(each).predictions() == truth for use, each in uses.items()
        }
        record = {use: each[rest].mean() for use, each in right.items()}
        records.append(record | {"shares": shares, "choice": choice, "seed": seed})
    return records


def given(scale: Scale) -> Targets:
    """Labels that come with the target file, and may have been chosen in any way."""
    results = scale.map(with_given_labels, cases(scale))
    records, rows, worst = pd.DataFrame(each for result in results for each in result), [], 0.0
    for case, group in records.groupby(["shares", "choice"], sort=False):
        means = group.drop(columns=["shares", "choice"]).groupby("seed").mean()
        gains = [means["default"] - means[use] for use in means.columns[:-1]]
        rows.append([*case, percent(means["default"]), *map(difference, gains)])
        worst = min(worst, gains[1].mean())
    header = ["Shares", "Chosen", "Accuracy", *(f"Over {use}" for use in means.columns[:-1])]
    table("The default use of a target file's labels", header, rows)
    return {"their class shares never cost a point on average": worst > -0.01}


if __name__ == "__main__":
    run(__doc__, labels, given)
