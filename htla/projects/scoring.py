"""How good a project's labels are."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import betabinom, binomtest
from sklearn.metrics import confusion_matrix

from htla.datasets.classes import classes_in, indicators, labels_of
from htla.datasets.metrics import leading_metric, macro_f1, measure
from htla.models.thresholds import expected_recall, leads, resolve_recall
from htla.numerics import Flags, Floats, Labels, Stream, seeded_rng
from htla.projects.fits import Fits, TargetFit
from htla.projects.predictions import Doubts, final_classes

REVIEW_SHARES = np.linspace(0, 1, 21)
RECALLS = REVIEW_SHARES[1:]
RESAMPLES, PRIOR_WEIGHT = 400, 0.35
SCORE_FIELDS = (
    "scored", "accuracy", "accuracy_low", "accuracy_high", "macro_f1", "macro_f1_low",
    "macro_f1_high", "majority", "guessing_f1", "beats_majority", "by_class", "confusion",
    "reviewed_accuracy", "reviewed_misses",
)  # fmt: skip
ROUTING_FIELDS = "measure", "routed", "asked_recall", "to_read"


class HeldOut(NamedTuple):
    """The documents that can be scored: each was labelled by a fit that never saw its label."""

    truth: Labels
    predictions: Labels
    risks: Floats
    others: int  # The target documents that have no label at all.
    several: bool = False

    def record(self, metric: str = "accuracy") -> dict[str, Any]:
        """The fields of `SCORE_FIELDS`. The `metric` decides whether the model beats guessing."""
        truth, predictions, several = self.truth, self.predictions, self.several
        metrics, is_right = measure(truth, predictions, several), truth == predictions
        names = np.array(classes_in([*truth.tolist(), *predictions.tolist()], several))
        true, predicted = (indicators(each, names, several) for each in (truth, predictions))
        low, high = share_interval(is_right.sum(), len(truth), self.others)
        f1_low, f1_high = _f1_interval(true, predicted, self.others)

        labels, counts = np.unique(truth, return_counts=True)
        is_commonest, guessing = truth == labels[counts.argmax()], _shuffled_f1(true, predicted)
        # A sign test on the documents that only one of the two gets right.
        wins, losses = int(np.sum(is_right > is_commonest)), int(np.sum(is_right < is_commonest))
        is_more_accurate = wins > losses and binomtest(wins, wins + losses).pvalue < 0.05
        has_higher_f1 = metrics["macro_f1"] > np.quantile(guessing, 0.975) + 1e-9
        misses = (true & ~predicted).sum(axis=1)
        return {
            "scored": len(truth),
            **metrics,
            "accuracy_low": low,
            "accuracy_high": high,
            "macro_f1_low": min(f1_low, metrics["macro_f1"]),
            "macro_f1_high": max(f1_high, metrics["macro_f1"]),
            "majority": float(is_commonest.mean()),
            "guessing_f1": float(guessing.mean()),
            "beats_majority": bool(is_more_accurate if metric == "accuracy" else has_higher_f1),
            "by_class": list(map(self._of_class, names.tolist(), true.T, predicted.T)),
            "confusion": None if several else _confusion(truth, predictions, names),
            "reviewed_accuracy": _rounded(is_right.mean() + self._found(~is_right) / len(truth)),
            "reviewed_misses": _rounded(self._found(misses) / misses.sum())
            if misses.any()
            else None,
        }

    def _of_class(self, name: str, true: Flags, predicted: Flags) -> dict[str, Any]:
        record, hits = {"class": name, "documents": int(true.sum())}, int(np.sum(true & predicted))
        for measure_, count in {
            "precision": int(predicted.sum()),
            "recall": int(true.sum()),
        }.items():
            others = max(round(self.others * count / len(true)), min(self.others, 1))
            figures = (hits / count, *_class_interval(hits, count, others)) if count else [None] * 3
            record |= zip((measure_, f"{measure_}_low", f"{measure_}_high"), figures, strict=True)
        return record

    def _found(self, errors: Any) -> Floats:
        """How many of the errors each of `REVIEW_SHARES` finds, the riskiest documents first."""
        found = np.append(0, np.cumsum(errors[np.argsort(-self.risks, kind="stable")]))
        return np.asarray(np.interp(REVIEW_SHARES, np.linspace(0, 1, len(found)), found))


def score(fits: Fits) -> dict[str, Any]:
    """The fields of `ROUTING_FIELDS` and `SCORE_FIELDS`, from the sample and the table's labels."""
    state, fit = fits.state, fits.target
    labels, tests = state.target_labels, state.test_labels
    final, names = final_classes(state, fit), fit.classes.tolist()
    asked = resolve_recall(state.settings.learner.recall, names, fit.shares, fit.several)
    is_sought = fit.several | ~np.isnan(asked)
    record: dict[str, Any] = {
        "measure": leading_metric(fit.shares, fit.several),
        "routed": int(final[:, is_sought].any(axis=1).sum()) if is_sought.any() else None,
        "asked_recall": {n: r for n, r in zip(names, asked.tolist(), strict=True) if r > 0},
        "to_read": dict(zip(names, _to_read(fit, list(labels.labels)).tolist(), strict=True)),
    }
    truth = [*(labels.labels[row] for row in sorted(labels.scored)), *tests.values()]
    if not truth:
        return record | dict.fromkeys(SCORE_FIELDS) | {"scored": 0}
    scores = np.vstack([fit.held_out, fit.scores[list(tests)]])
    chances = np.vstack([fit.held_out_probabilities(), fit.probabilities()[list(tests)]])
    others = len(state.targets) - len(labels.labels) - len(tests)
    predictions, risks = (
        labels_of(scores, fit.classes, fit.several),
        Doubts.of(fit, scores, chances).risk,
    )
    record |= HeldOut(np.array(truth), predictions, risks, others, fit.several).record(
        record["measure"]
    )
    counts = dict(zip(names, final.sum(axis=0).tolist(), strict=True))
    # A class that the sample never met still has its row.
    unseen = dict.fromkeys(
        f"{m}{end}" for m in ("precision", "recall") for end in ("", "_low", "_high")
    )
    rows = {name: {"class": name, "documents": 0} | unseen for name in names}
    rows |= {row["class"]: row for row in record["by_class"]}
    record["by_class"] = [rows[name] | {"predicted": counts.get(name, 0)} for name in sorted(rows)]
    return record


def share_interval(hits: int, count: int, others: int) -> tuple[float, float]:
    """A 95% interval for the share of hits in the `others`, or with none, in cases like these.

    One is the beta-binomial prediction interval from a uniform prior, and the other Wilson's.
    """
    if others:
        low, high = np.divide(betabinom.interval(0.95, others, hits + 1, count - hits + 1), others)
    else:
        low, high = binomtest(hits, count).proportion_ci(method="wilson")
    return float(min(low, hits / count)), float(max(high, hits / count))


def _class_interval(hits: int, count: int, others: int) -> tuple[float, float]:
    """Wider than `share_interval`, as Clopper and Pearson's is, since a class has few counts."""
    if not others:
        return tuple(binomtest(hits, count).proportion_ci())
    low = betabinom.ppf(0.025, others, hits, count - hits + 1) / others if hits else 0
    high = betabinom.ppf(0.975, others, hits + 1, count - hits) / others if hits < count else 1
    return float(min(low, hits / count)), float(max(high, hits / count))


def _f1_interval(true: Flags, predicted: Flags, others: int) -> tuple[float, float]:
    """A 95% interval for the macro-F1 of the `others`, or with none, of documents like these.

    It is the Bayesian bootstrap. A small sample may lack errors or hits by chance, so each class
    gets a little of a miss and a false alarm for the lower end, and of two hits for the upper.
    """
    rng = seeded_rng(0, Stream.BOOTSTRAP)
    weights = rng.dirichlet(np.append(np.ones(len(true)), [PRIOR_WEIGHT] * 2), RESAMPLES)
    weights = rng.multinomial(others, weights).astype(float) if others else weights
    every, none = np.ones(true.shape[1], bool), np.zeros(true.shape[1], bool)
    low = macro_f1(weights, np.vstack([true, every, none]), np.vstack([predicted, none, every]))
    high = macro_f1(weights, np.vstack([true, every, every]), np.vstack([predicted, every, every]))
    return float(np.quantile(low, 0.025)), float(np.quantile(high, 0.975))


def _to_read(fit: TargetFit, labelled: list[int]) -> Any:
    """For each class, the documents that it should take to reach each of `RECALLS`.

    Those that a person has labelled are left out, unless all are.
    """
    left = labelled if len(labelled) < len(fit.scores) else []
    margins, chances = (
        np.delete(x, left, axis=0) for x in (leads(fit.scores, fit.several), fit.probabilities())
    )
    curves = expected_recall(margins, chances).T
    return np.array([np.minimum(curve.searchsorted(RECALLS) + 1, len(curve)) for curve in curves])


def _shuffled_f1(true: Flags, predicted: Flags) -> Floats:
    """The macro-F1 of the same predictions in random orders, which is that of guessing."""
    rng, (rows, columns) = seeded_rng(0, Stream.BOOTSTRAP), np.nonzero(true)
    weights = (2 / (true.sum(axis=0) + predicted.sum(axis=0)) / max(true.shape[1], 1))[columns]
    orders = (rng.permutation(len(true)) for _ in range(RESAMPLES))
    return np.array([predicted[order[rows], columns] @ weights for order in orders])


def _confusion(truth: Labels, predictions: Labels, names: Labels) -> Any:
    with warnings.catch_warnings(action="ignore"):  # It warns of a sample with one class.
        counts = confusion_matrix(truth, predictions)
    return pd.DataFrame(counts, names.tolist(), names.tolist()).to_dict("index")


def _rounded(values: Floats) -> list[float]:
    return list(values.round(4).tolist())
