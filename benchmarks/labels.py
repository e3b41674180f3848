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
from benchmarks.support.trial import Trial, skewed
from htla import datasets
from htla.models.calibration import probabilities
from htla.projects import advice, scoring

MATCHING, SKEWED = "Matching", "Skewed"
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
    """A trial and its target labels. Half of the pool joins the target, to leave enough."""
    content = datasets.load(spec).content
    rows, whole = content.split(seed), {row.id: row for row in content.split.args[0]}
    moved = [row for row in rows if row.source and not row.label][::2]
    sources = [row for row in rows if row.source and row not in moved]
    targets = [row for row in rows if not row.source]
    targets += [whole[row.id]._replace(source="") for row in moved]
    if shares == SKEWED:
        classes = sorted({row.label for row in targets})
        targets = skewed(targets, classes[seed % len(classes)], np.random.default_rng(seed))
    return Trial.of_rows(sources + targets, seed), np.array([row.label for row in targets])


def confidence(trial: Trial, sample: dict[int, str], truth: np.ndarray) -> tuple:
    """A row for each document outside the sample, and the score that a project would give."""
    learner, rows = trial.with_sample(sample), sorted(sample)
    held_out, factor = learner.calibration()
    top = probabilities(learner.classifier().target_scores, factor).max(axis=1)
    flagged = scoring.needs_review(top, learner.predictor().coverage(sample))
    seen = {"probability": top, "right": learner.predictions() == truth, "flagged": flagged}
    documents = pd.DataFrame(seen).drop(rows).assign(labels=len(rows))
    if not sample:
        return documents, None
    predictions = learner.classifier().labels(held_out)
    score = scoring.HeldOut(truth[rows], predictions, top[rows], len(documents))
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
    record |= {
        "few left": len(calibrated) < len(sample),
        "covered": score["accuracy_low"] <= record["labels"] <= score["accuracy_high"],
        "width": score["accuracy_high"] - score["accuracy_low"],
    }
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
        [few, len(group), percent(group["covered"]), percent(group["width"])]
        for few, group in records.groupby("few left")
    )
    header = ["Fewer left than labelled", "Runs", "Covers", "Width"]
    table("The score's 95% interval against the accuracy on the documents left", header, rows)

    rows = []
    for case, group in documents.groupby(["shares", "labels"]):
        errors = ", ".join(percent(calibration_error(each)) for _, each in group.groupby("family"))
        flagged = group["flagged"]
        rows.append([*case, errors, percent(flagged), percent(flagged[~group["right"]])])
    header = ["Shares", "Labels", "Calibration error by corpus", "Flagged", "Errors flagged"]
    table("Probabilities, in %", header, rows)
    covered = records["covered"][~records["few left"]].mean()
    return {"the interval covers 92 to 98%": 0.92 <= covered <= 0.98}


def further_gains(scale: Scale, spec: str, seed: int, shares: str) -> dict[object, float]:
    fresh, count = start(spec, seed, shares)[0], scale.size(100, 15)
    (few, _), (many, rest) = (fresh.scorer.reveal_sample(n, seed) for n in (count, 2 * count))
    trial, gains = fresh.buy("design"), {}
    for pairs in (20, 60):
        before, with_labels = (
            rest.accuracy(trial.with_sample(each).predictions()) for each in (few, many)
        )
        trial = trial.buy("design", scale.size(20, 5), rounds=2)
        gains[f"{pairs} pairs"] = rest.accuracy(trial.with_sample(few).predictions()) - before
        gains[f"{pairs} labels"] = with_labels - before
    return gains | {"seed": seed}


def purchases(scale: Scale) -> Targets:
    """With 100 labels in hand: what 40 more pairs add, and what 100 more labels do."""
    matching = (case for case in cases(scale) if MATCHING in case)
    gains = pd.DataFrame(scale.map(further_gains, matching)).groupby("seed").mean()
    rows = (
        [n, difference(gains[f"{n} pairs"]), difference(gains[f"{n} labels"])] for n in (20, 60)
    )
    table("Points gained", ["Pairs", "40 more pairs", "100 more labels"], rows)
    quoted = *advice.GAINS_WITH_FEW_PAIRS, *advice.GAINS_WITH_ENOUGH_PAIRS
    return {"`status` quotes these rightly": np.allclose(quoted, 100 * gains.mean(), atol=0.1)}


if __name__ == "__main__":
    run(__doc__, labels, purchases)
